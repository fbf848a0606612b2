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


def noise(seed, size_wh=(40, 30)):
    """A photo that is no near-copy of any other."""
    return np.random.default_rng(seed).integers(0, 256, (*size_wh[::-1], 3), np.uint8)


def save_mask(path, sky_rows, size_wh=(40, 30)):
    values = np.zeros(size_wh[::-1], np.uint8)
    values[:sky_rows] = 1
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(values).save(path)


def small_dataset(folder, stems, first_seed=0):
    """Write 40x30 photos whose top ten rows are sky."""
    (folder / "images").mkdir(parents=True)
    for seed, stem in enumerate(stems, first_seed):
        Image.fromarray(noise(seed)).save(folder / "images" / f"{stem}.jpg")
        save_mask(folder / "masks" / f"{stem}.png", 10)
    (folder / "classes.csv").write_text("value,class\n0,other\n1,sky\n")
    return folder


def sky_rows(workspace):
    """(Data set, photo, rows of sky) for each current mask of a `small_dataset`."""
    sql = "SELECT dataset, photo, round(share * 30)::INTEGER FROM results.masks WHERE class = 'sky'"
    return sorted(query(workspace, sql))
