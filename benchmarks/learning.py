"""``python -m benchmarks.learning WORKSPACE [PART...]``: how well and how fast `train` learns.

It imports what it needs into WORKSPACE, which should be a new folder; the time of ``camvid``
includes the features only the first time. The photos on which the decoder was designed are in no
score here: the video 0006R0, and those that `_guided_design` names.
"""

import argparse
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from benchmarks.harness import DATA
from eigenregions.db.queries.catalogue import datasets, photo_pictures
from eigenregions.db.queries.groups import held_out_photo_ids, training_photo_ids
from eigenregions.db.queries.masks import winning_masks
from eigenregions.db.queries.members import places
from eigenregions.db.workspace import Workspace
from eigenregions.engine.arrays import Ints
from eigenregions.engine.features.dinov2 import DEFAULT_OPTIONS, Dinov2Options
from eigenregions.engine.masks.legend import DEFAULT_CLASSES, Legend
from eigenregions.engine.masks.mask import Mask
from eigenregions.engine.models.maps.assess import count_answers
from eigenregions.engine.models.maps.files import Model
from eigenregions.engine.models.maps.model import label_legend
from eigenregions.engine.runtime.workers import Workers, threads
from eigenregions.engine.stats.intervals import estimate
from eigenregions.engine.stats.overlap import score_classes
from eigenregions.engine.stats.tallies import Tallies
from eigenregions.engine.workflows.apply import training
from eigenregions.engine.workflows.data.grouping import group_photos
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.photo_sources import photo_sources
from eigenregions.engine.workflows.photo_work import PhotoWork, map_photos

OBJECTS = ("cow", "car", "bicycle", "sheep", "aeroplane", "book", "sign", "water")
PHOTOS_PER_CLASS = 8
COLOUR_PHOTOS = 500


class Photos:
    """Some data sets of a workspace, with a `table` that has a row for each photo."""

    def __init__(
        self,
        workspace: Workspace,
        workers: Workers,
        folders: Sequence[Path],
        classes: Sequence[str],
    ) -> None:
        self.workspace, self.workers, self.classes = workspace, workers, tuple(classes)
        with workspace.read() as cursor:
            missing = [folder for folder in folders if folder.name not in datasets(cursor)]
        if missing:
            import_paths(workspace, missing)
        group_photos(workspace)
        with workspace.read() as cursor:
            ids = {folder.name: datasets(cursor)[folder.name].dataset_id for folder in folders}
            masks = winning_masks(cursor, classes, list(ids.values()))
            rows = [(p.photo_id, name, p.path) for name in ids for p in places(cursor, ids[name])]
            table = pd.DataFrame(rows, columns=["photo_id", "dataset", "path"]).set_index(
                "photo_id"
            )
            table["training"] = table.index.isin(training_photo_ids(cursor))
            table["test"] = table.index.isin(held_out_photo_ids(cursor))
            pictures = photo_pictures(cursor, table.index.tolist())
            found = masks[["photo_id", "class", "mask_id"]].to_numpy().tolist()
            sources = {each.photo_id: each for each in photo_sources(cursor, pictures, found)}
        table["source"] = table.index.map(sources)
        table["lot"] = [zlib.crc32(path.encode()) for path in table["path"]]
        self.table = table.join(masks.pivot_table("share", "photo_id", "class")).sort_values("lot")

    def fit(self, rows: pd.DataFrame, pretrained: Dinov2Options) -> Model:
        """Fit a model to some rows, as `train` does."""
        shows = rows[list(self.classes)].to_numpy() > 0
        photos = training.LabelledSources(
            self.classes, [*rows["source"]], [*rows["dataset"]], shows
        )
        return training.fit_stored(self.workspace, photos, pretrained, 0, self.workers)[0]

    def areas(self, task: Callable[..., Ints], model: Model, rows: pd.DataFrame) -> Ints:
        """Return the pixels hit, missed and false, by `task`: shape (photos, classes, 3)."""
        each, sources, pretrained = partial(task, model), [*rows["source"]], [model.pretrained]
        return np.array(
            [*map_photos(self.workspace, self.workers, each, sources, pretrained=pretrained)]
        )


def by_maps(model: Model, photo: PhotoWork) -> Ints:
    """Score each class's map at 0.5, as the report of `train` does."""
    truth = training.labelled_photo(photo, model.classes)
    return count_answers(training.predict_stored(model, photo), truth)[:, 0, :3]


def by_maps_in_grey(model: Model, photo: PhotoWork) -> Ints:
    """Score the maps of the photo in black and white."""
    grey = cv2.merge([cv2.cvtColor(photo.pixels, cv2.COLOR_RGB2GRAY)] * 3)
    return count_answers(model.predict(grey), training.labelled_photo(photo, model.classes))[
        :, 0, :3
    ]


def by_labels(model: Model, photo: PhotoWork) -> Ints:
    """Score the label map at the mask's size, as `evaluate` does."""
    truth = photo.full_mask(photo.source.masks[model.classes[0]])
    labels = training.predict_stored(model, photo).labels(truth.values.shape[::-1])
    legend = Legend(label_legend(model.classes, model.combinations))
    said = Mask(labels.astype(np.int32), legend, legend.classes)
    (scores,) = score_classes(truth, [said], model.classes)
    return scores.areas[[scores.classes.index(name) for name in model.classes]]


def line(title: str, classes: Sequence[str], areas: Ints) -> str:
    """Lay out the mean IoU and each class's, with 95% intervals that take photos as independent."""
    photos, hit, union = np.arange(len(areas)), areas[..., 0], areas.sum(axis=2)
    mean = estimate(Tallies.mean_of_ratios(hit, union), photos)
    each = zip(classes, *estimate(Tallies.ratio(hit, union), photos)[:3], strict=True)
    listed = ", ".join("{} {:.3f} ({:.2f}-{:.2f})".format(*row) for row in each)
    return "{}, {} photos: mean {:.3f} ({:.2f}-{:.2f}); {}".format(
        title, len(areas), *mean[:3], listed
    )


def objects(workspace: Workspace, workers: Workers) -> Iterator[str]:
    """Eight classes of MSRC from eight photos each."""
    photos = Photos(workspace, workers, [DATA / "photos" / "objects"], OBJECTS)
    rest = photos.table
    for name in OBJECTS:
        rest = rest.drop(rest.index[rest[name] > 0.01][:PHOTOS_PER_CLASS])
    model = photos.fit(photos.table.drop(rest.index), DEFAULT_OPTIONS)
    unseen = rest[~_guided_design(rest)]
    areas = photos.areas(by_maps, model, unseen)
    yield line("MSRC, photos that show a class", OBJECTS, areas[areas[..., :2].any(axis=(1, 2))])
    yield line("MSRC, all photos", OBJECTS, areas)


def camvid(workspace: Workspace, workers: Workers) -> Iterator[str]:
    """`train --all-classes` on CamVid with its time, scored on the val split."""
    photos = _driving(workspace, workers)
    options = training.TrainingOptions(datasets=["driving"], all_classes=True)
    started, used = time.perf_counter(), time.process_time()
    saved = training.train_model(workspace, options, workers).chosen.saved
    seconds, processor = time.perf_counter() - started, time.process_time() - used
    val, model = photos.table[photos.table["test"]], saved.model
    yield (
        f"CamVid: {saved.photos} photos learnt and {len(val)} tested in {seconds:.0f} s on "
        f"{workers.count} threads ({processor:.0f} s of processor time)"
    )
    yield line("CamVid val", model.classes, photos.areas(by_labels, model, val))


def video(workspace: Workspace, workers: Workers) -> Iterator[str]:
    """CamVid's val again, by a model that has seen no frame of that video."""
    photos = _driving(workspace, workers)
    others = photos.table[~photos.table["path"].str.contains("0016E5")]
    model, val = photos.fit(others, training.FINE_OPTIONS), photos.table[photos.table["test"]]
    title = f"CamVid val, from {len(others)} frames of other videos"
    yield line(title, model.classes, photos.areas(by_labels, model, val))


def _driving(workspace: Workspace, workers: Workers) -> Photos:
    classes = pd.read_csv(DATA / "driving" / "classes.csv")["class"][:-1].tolist()
    return Photos(workspace, workers, [DATA / "driving"], classes)


def colours(workspace: Workspace, workers: Workers) -> Iterator[str]:
    """Sky, vegetation and skin from the four data sets, in colour and in black and white."""
    folders = [DATA / "photos" / name for name in ("scenes", "objects", "people", "portraits")]
    photos = Photos(workspace, workers, folders, DEFAULT_CLASSES)
    model = photos.fit(photos.table[photos.table["training"]][:COLOUR_PHOTOS], DEFAULT_OPTIONS)
    test = photos.table[photos.table["test"] & ~_guided_design(photos.table)]
    for title, task in (("In colour", by_maps), ("In black and white", by_maps_in_grey)):
        yield line(title, DEFAULT_CLASSES, photos.areas(task, model, test))


def _guided_design(table: pd.DataFrame) -> pd.Series:
    return table["lot"] % np.where(table["dataset"] == "objects", 2, 4) == 0


def main() -> None:
    """Print the IoU of models on photos that they have not seen."""
    parts = {part.__name__: part for part in (objects, camvid, video, colours)}
    parser = argparse.ArgumentParser("python -m benchmarks.learning", description=main.__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    arguments = parser.parse_args()
    with threads() as workers:
        for name in arguments.parts or parts:
            for text in parts[name](Workspace(arguments.workspace), workers):
                print(text, flush=True)


if __name__ == "__main__":
    main()
