import numpy as np
from PIL import Image

from eigenregions.db.queries import catalogue
from eigenregions.db.queries.masks import add_masks, mask_records, winning_masks
from eigenregions.engine.masks.legend import Legend
from eigenregions.engine.masks.mask import Mask
from eigenregions.engine.workflows.photo_sources import load_mask, store_mask


def query(workspace, sql):
    with workspace.read() as cursor:
        return cursor.execute(sql).fetchall()


def count(workspace, table):
    return query(workspace, f"SELECT count(*) FROM {table}")[0][0]


def stored_files(workspace):
    return {path.name for path in workspace.pictures.folder.glob("*/*")}


def fill_mask(path, value):
    Image.fromarray(np.full((240, 320), value, np.uint8)).save(path)


def stripes(*names, looked_for=(), may_contain=None):
    """A 4:3 mask with one upright stripe for each name; "a+b" is two classes."""
    values = np.tile(np.arange(320, dtype=np.int32) * len(names) // 320, (240, 1))
    legend = Legend({v: tuple(name.split("+")) for v, name in enumerate(names)}, may_contain or {})
    return Mask(values, legend, frozenset(looked_for))


def put_mask(workspace, dataset, photo, mask, kind="labelled"):
    """Give the photo called `photo` a mask in a data set."""
    [(photo_id,)] = query(
        workspace, f"SELECT DISTINCT photo_id FROM photo_names WHERE photo = '{photo}'"
    )
    new = store_mask(workspace.pictures, mask)
    with workspace.write() as cursor:
        dataset_id = catalogue.ensure_dataset(cursor, dataset, kind)
        catalogue.add_members(cursor, dataset_id, [(photo_id, f"{photo}.jpg", photo)])
        add_masks(cursor, dataset_id, {photo_id: new})


def verdicts(workspace, classes):
    """What the workspace says: (photo, class) -> whether it was looked for, and each pixel."""
    names = dict(query(workspace, "SELECT photo_id, photo FROM photo_names"))
    with workspace.read() as cursor:
        winners = winning_masks(cursor, classes)
        records = mask_records(cursor, winners["mask_id"])
    return {
        (names[row["photo_id"]], row["class"]): (
            row["looked"],
            load_mask(workspace.pictures, records[row["mask_id"]]).truth(row["class"]).tobytes(),
        )
        for row in winners.to_dict("records")
    }
