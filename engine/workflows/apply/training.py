"""Training a map model on a workspace's masks, and testing it on the test split."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ....db.files import write_file
from ....db.queries.catalogue import dataset_named, photo_pictures
from ....db.queries.groups import held_out_photo_ids, training_photo_ids
from ....db.queries.masks import winning_masks
from ....db.workspace import Workspace
from ...arrays import Ints
from ...errors import InputError
from ...models.maps.assess import count_answers, report_rows
from ...models.maps.augment import LabelledPhoto
from ...models.maps.files import SavedModel
from ...models.maps.fit import MOST_CLASSES, TrainingSet, fit_model
from ...models.maps.model import MapModel
from ...runtime.progress import Progress, silent
from ...runtime.workers import Workers
from ...stats.rates import COUNTS
from ..data.grouping import group_photos
from ..photo_sources import PhotoSource, photo_sources
from ..photo_work import PhotoWork, map_photo_batches, map_photos
from ..study.plan import plan_run
from ..study.settings import Settings
from .classifying import DEMO, TRAINED, ChosenModel, model_path

LEAST_PHOTOS = 5
"""The training photos that must show a class."""
COPIES_PER_PHOTO = 10
LEAST_COPIES, MOST_COPIES = 200, 24_000
MOST_TEST_PHOTOS = 2000


@dataclass(frozen=True)
class Trained:
    """A new model, and why any class that it would have had by default was left out."""

    chosen: ChosenModel
    left_out: list[str]


def train_model(
    workspace: Workspace, settings: Settings, workers: Workers, progress: Progress = silent
) -> Trained:
    """Train on the data sets, classes and seed of `settings`, and store the model.

    The defaults are those of a run. A model of generated scenes is kept apart from one of photos.
    """
    if len(settings.classes) > MOST_CLASSES:
        raise InputError(f"A model has at most {MOST_CLASSES} classes. Name fewer.")
    group_photos(workspace)
    with workspace.read() as cursor:
        plan = plan_run(cursor, settings)
        ids = [dataset_named(cursor, name).dataset_id for name in plan.settings.datasets]
        masks = winning_masks(cursor, plan.settings.classes, ids)
        splits = training_photo_ids(cursor), held_out_photo_ids(cursor)
        labelled = set(masks["photo_id"].tolist())
        training, test = ([i for i in split if i in labelled] for split in splits)
        test = test[:MOST_TEST_PHOTOS]  # in the order of their digests, so a fair draw
        marked = masks[masks["share"] > 0]
        shows = {
            name: np.isin(training, marked["photo_id"][marked["class"] == name])
            for name in plan.settings.classes
        }
        showing = {name: int(shown.sum()) for name, shown in shows.items()}
        classes, left_out = _learnable(showing, named=bool(settings.classes))
        wanted = masks[masks["class"].isin(classes)][["photo_id", "class", "mask_id"]]
        pictures = photo_pictures(cursor, training + test)
        sources = photo_sources(cursor, pictures, wanted.to_numpy().tolist())
    source_of = {source.photo_id: source for source in sources}
    about = plan.photos.set_index("photo_id")
    photos = TrainingSet(
        classes,
        about["dataset"][training].tolist(),
        np.column_stack([shows[name] for name in classes]),
        partial(_map_stored, workspace, [source_of[i] for i in training], classes),
    )
    copies = int(np.clip(COPIES_PER_PHOTO * len(training), LEAST_COPIES, MOST_COPIES))
    model = fit_model(photos, copies=copies, seed=settings.seed, workers=workers, progress=progress)
    counts = _test(workspace, model, [source_of[i] for i in test], workers, progress)
    report = report_rows(classes, counts, about["photo_group"][test].to_numpy())

    saved = SavedModel(model, list(plan.settings.datasets), len(training), report)
    name = DEMO if plan.generated else TRAINED
    write_file(model_path(workspace, name), saved.encode())
    return Trained(ChosenModel(name, saved), left_out)


def _learnable(showing: Mapping[str, int], *, named: bool) -> tuple[tuple[str, ...], list[str]]:
    """Separate the classes that have enough photos from the others, which must not be `named`."""
    short = [
        f"Too few examples of {name!r}: training needs {LEAST_PHOTOS} photos that show it, "
        f"outside the test split, and has {count}. Import or label more."
        for name, count in showing.items()
        if count < LEAST_PHOTOS
    ]
    enough = tuple(name for name, count in showing.items() if count >= LEAST_PHOTOS)
    if short and (named or not enough):
        raise InputError("\n".join(short))
    return enough, short


def labelled_photo(photo: PhotoWork, classes: Sequence[str]) -> LabelledPhoto:
    """Return a stored photo with its truth for `classes`, at the stored size."""
    records = photo.source.masks
    masks = {record: photo.full_mask(record) for record in set(records.values())}
    return LabelledPhoto.of(photo.pixels, {name: masks[records[name]] for name in records}, classes)


def _map_stored(
    workspace: Workspace,
    sources: Sequence[PhotoSource],
    classes: Sequence[str],
    workers: Workers,
    task: Callable[..., Any],
    batches: Iterable[Ints],
    *arguments: Iterable[Any],
) -> Iterator[Any]:
    """`TrainingSet.map_batches` for the photos of a workspace."""
    chosen = ([sources[i] for i in batch] for batch in batches)
    labelled_task = partial(_with_labels, classes, task)
    return map_photo_batches(workspace, workers, labelled_task, chosen, *arguments)


def _with_labels(
    classes: Sequence[str], task: Callable[..., Any], batch: list[PhotoWork], *arguments: Any
) -> Any:
    return task([labelled_photo(photo, classes) for photo in batch], *arguments)


def _test(
    workspace: Workspace,
    model: MapModel,
    sources: Sequence[PhotoSource],
    workers: Workers,
    progress: Progress,
) -> Ints:
    task, stage = partial(_count_answers, model), "Testing on the test split"
    counts = list(map_photos(workspace, workers, task, sources, progress=progress, stage=stage))
    return np.array(counts, np.int64).reshape(len(sources), len(model.classes), 2, len(COUNTS))


def _count_answers(model: MapModel, photo: PhotoWork) -> Ints:
    return count_answers(model, labelled_photo(photo, model.classes))
