"""Training a map model on a workspace's masks, and testing it on the test split."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from ....db.connection import Cursor
from ....db.files import write_file
from ....db.queries.catalogue import photo_pictures
from ....db.queries.groups import held_out_photo_ids, training_photo_ids
from ....db.queries.masks import winning_masks
from ....db.queries.planning import class_photo_counts
from ....db.workspace import Workspace
from ...arrays import Bools, Floats, Ints
from ...errors import InputError
from ...features.classic import CLASSIC
from ...features.dinov2 import DEFAULT_OPTIONS, DINOV2, PATCH_PIXELS, Dinov2Options, load_dinov2
from ...masks.legend import Names, class_name
from ...models.maps.assess import count_answers, report_rows
from ...models.maps.augment import LabelledPhoto
from ...models.maps.decoded import DecoderModel, Tiling, patch_features
from ...models.maps.files import MOST_CLASSES, MOST_CLASSIC_CLASSES, Model, SavedModel
from ...models.maps.fit import TrainingSet, fit_model
from ...models.maps.fit_decoder import TileSample, draw_tiles, fit_decoder
from ...models.maps.model import Prediction
from ...photos.read import decode_photo
from ...runtime.progress import Progress, silent
from ...runtime.weights import WeightsUnavailableError
from ...runtime.workers import Workers
from ...stats.rates import COUNTS
from ..data.grouping import group_photos
from ..photo_sources import PhotoSource, photo_sources
from ..photo_work import PhotoWork, map_photo_batches, map_photos
from ..study.plan import choose_datasets, plan_run
from ..study.settings import Settings
from .classifying import DEMO, TRAINED, ChosenModel, model_path

LEAST_PHOTOS = 3
"""The training photos that must show a class."""
COPIES_PER_PHOTO = 10
LEAST_COPIES, MOST_COPIES = 200, 24_000
MOST_DECODER_PHOTOS = 2000
MOST_TEST_PHOTOS = 2000
FINE_OPTIONS = Dinov2Options(patches=884)
"""The features of photos that are large enough: a stored 4:3 photo at nearly its own size."""
_BATCH_SIZE = 4


@dataclass(frozen=True)
class TrainingOptions:
    """What to learn, and from what.

    Attributes
    ----------
    classes, datasets
        By default those of a run.
    all_classes
        Learn every class that has enough photos, or the 150 commonest.
    features
        ``dinov2`` or ``classic``. By default the former, unless its weights cannot be had or the
        photos are the demo's.
    patches
        As in `Dinov2Options`. By default 884, or 432 if most photos are small.
    """

    classes: Sequence[str] = ()
    datasets: Sequence[str] = ()
    seed: int = 0
    all_classes: bool = False
    features: str | None = None
    patches: int | None = None

    def __post_init__(self) -> None:
        if len(set(map(class_name, self.classes))) > MOST_CLASSES:
            raise InputError(f"A model has at most {MOST_CLASSES} classes. Name fewer.")
        if self.classes and self.all_classes:
            raise InputError("Name some classes or ask for all of them, not both.")
        if self.features not in (None, DINOV2.name, CLASSIC.name):
            raise InputError(f"features must be dinov2 or classic, not {self.features!r}.")
        if self.patches is not None:
            Dinov2Options(self.patches)
            if self.features == CLASSIC.name:
                raise InputError("patches is a setting of the dinov2 features, not the classic.")


@dataclass(frozen=True)
class Trained:
    """A new model.

    Attributes
    ----------
    left_out
        Why any class that it would have had by default was left out.
    fallback
        Why it has the classic features in place of the pretrained ones, if it does.
    """

    chosen: ChosenModel
    left_out: list[str]
    fallback: str | None = None


@dataclass(frozen=True, eq=False)
class LabelledSources:
    """Stored photos with masks, each one's data set, and whether it `shows` each class."""

    classes: tuple[str, ...]
    sources: Sequence[PhotoSource]
    datasets: Sequence[str]
    shows: Bools


def train_model(
    workspace: Workspace,
    options: TrainingOptions,
    workers: Workers,
    progress: Progress = silent,
) -> Trained:
    """Train a model outside the test split, test it on that split, and store it.

    A model of generated scenes is kept apart from one of photos.
    """
    settings = Settings.checked(datasets=options.datasets, seed=options.seed)
    group_photos(workspace)
    with workspace.read() as cursor:
        ids = [dataset.dataset_id for dataset in choose_datasets(cursor, settings.datasets)]
        plan = plan_run(cursor, settings)
        wanted = _wanted_classes(cursor, ids, options) or plan.settings.classes
        masks = winning_masks(cursor, wanted, ids)
        splits = training_photo_ids(cursor), held_out_photo_ids(cursor)
        labelled = set(masks["photo_id"].tolist()).intersection(plan.photos["photo_id"].tolist())
        training, test = ([i for i in split if i in labelled] for split in splits)
        test = test[:MOST_TEST_PHOTOS]  # in the order of their digests, so a fair draw
        marked = masks[masks["share"] > 0]
        shows = {
            name: np.isin(training, marked["photo_id"][marked["class"] == name]) for name in wanted
        }
        showing = {name: int(shown.sum()) for name, shown in shows.items()}
        classes, left_out = _learnable(showing, named=bool(options.classes))
        rows = masks[masks["class"].isin(classes)][["photo_id", "class", "mask_id"]]
        pictures = photo_pictures(cursor, training + test)
        sources = photo_sources(cursor, pictures, rows.to_numpy().tolist())
    source_of = {source.photo_id: source for source in sources}
    about = plan.photos.set_index("photo_id")
    photos = LabelledSources(
        classes,
        [source_of[i] for i in training],
        about["dataset"][training].tolist(),
        np.column_stack([shows[name] for name in classes]),
    )

    pretrained, fallback = None, None
    insists = options.features == DINOV2.name or options.patches
    if insists or not (options.features or plan.generated):
        try:
            load_dinov2(progress)
            pretrained = _pretrained_options(workspace, photos.sources, options.patches)
        except WeightsUnavailableError as error:
            if insists:
                raise
            fallback = f"Used the classic features, which learn most classes less well. {error}"
    model, count = fit_stored(workspace, photos, pretrained, settings.seed, workers, progress)
    counts = count_stored(workspace, model, [source_of[i] for i in test], workers, progress)
    report = report_rows(classes, counts, about["photo_group"][test].to_numpy())

    saved = SavedModel(model, list(plan.settings.datasets), count, report)
    name = DEMO if plan.generated else TRAINED
    write_file(model_path(workspace, name), saved.encode())
    return Trained(ChosenModel(name, saved), left_out, fallback)


def fit_stored(
    workspace: Workspace,
    photos: LabelledSources,
    pretrained: Dinov2Options | None,
    seed: int,
    workers: Workers,
    progress: Progress = silent,
) -> tuple[Model, int]:
    """Fit a model to stored photos, and return it with the number of photos that it had.

    It is a decoder, unless the features are the classic ones and the classes are few.
    """
    classes, sources = photos.classes, photos.sources
    if not pretrained and len(classes) <= MOST_CLASSIC_CLASSES:
        mapper = partial(_map_stored, workspace, sources, classes)
        training = TrainingSet(classes, photos.datasets, photos.shows, mapper)
        copies = int(np.clip(COPIES_PER_PHOTO * len(sources), LEAST_COPIES, MOST_COPIES))
        model = fit_model(training, copies=copies, seed=seed, workers=workers, progress=progress)
        return model, len(sources)
    sources = [sources[i] for i in some_of_each(photos.shows, MOST_DECODER_PHOTOS)]
    rng = np.random.default_rng(seed)
    samples = map_photos(
        workspace, workers, partial(_draw_tiles, classes, pretrained, len(sources)), sources,
        rng.spawn(len(sources)), pretrained=[pretrained] if pretrained else [],
        batch_size=_BATCH_SIZE, progress=progress, stage="Looking at photos",
    )  # fmt: skip
    return fit_decoder(classes, samples, pretrained, rng, progress), len(sources)


def count_stored(
    workspace: Workspace,
    model: Model,
    sources: Sequence[PhotoSource],
    workers: Workers,
    progress: Progress = silent,
) -> Ints:
    """Return `count_answers` for each stored photo: shape (photos, classes, 2, 4)."""
    counts = map_photos(
        workspace, workers, partial(_count_answers, model), sources,
        pretrained=[model.pretrained] if model.pretrained else [],
        batch_size=_BATCH_SIZE, progress=progress, stage="Testing on the test split",
    )  # fmt: skip
    return np.array([*counts], np.int64).reshape(len(sources), len(model.classes), 2, len(COUNTS))


def some_of_each(shows: Bools, most: int) -> Ints:
    """Choose at most `most` photos, in their order, with half of them kept for rare classes.

    `shows` says whether each photo shows each class. Earlier photos are preferred.
    """
    turns = np.where(shows, shows.cumsum(0), len(shows) + 1).min(1)
    chosen = np.zeros(len(shows), bool)
    chosen[np.argsort(turns, kind="stable")[: most // 2]] = True
    chosen[np.flatnonzero(~chosen)[: most - chosen.sum()]] = True
    return np.flatnonzero(chosen)


def stored_patches(photo: PhotoWork, pretrained: Dinov2Options | None) -> Floats:
    """Return `patch_features` of a stored photo. Pretrained ones go through the cache."""
    return (
        photo.pretrained(pretrained).patches if pretrained else patch_features(photo.pixels, None)
    )


def predict_stored(model: Model, photo: PhotoWork) -> Prediction:
    """Classify a stored photo, which must have been opened with the model's pretrained features."""
    if isinstance(model, DecoderModel):
        return model.predict(photo.pixels, stored_patches(photo, model.pretrained))
    return model.predict(photo.pixels)


def _wanted_classes(cursor: Cursor, dataset_ids: list[int], options: TrainingOptions) -> Names:
    counts = class_photo_counts(cursor, dataset_ids)
    if options.all_classes:
        return tuple(name for name, photos in counts.items() if photos)[:MOST_CLASSES]
    named = tuple(dict.fromkeys(map(class_name, options.classes)))
    for name in named:
        if name not in counts:
            known = ", ".join(list(counts)[:30])
            raise InputError(f"No mask has the class {name!r}. The commonest classes: {known}.")
    return named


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


def _pretrained_options(
    workspace: Workspace, sources: Sequence[PhotoSource], patches: int | None
) -> Dinov2Options:
    """Look finely if a typical photo has half as many pixels again as the default looks at."""
    if patches:
        return Dinov2Options(patches)
    some = (decode_photo(workspace.pictures.get(s.picture), s.picture) for s in sources[:25])
    area = np.median([photo.pixels[..., 0].size for photo in some])
    return (
        FINE_OPTIONS if area > 1.5 * DEFAULT_OPTIONS.patches * PATCH_PIXELS**2 else DEFAULT_OPTIONS
    )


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


def _draw_tiles(
    classes: Sequence[str],
    pretrained: Dinov2Options | None,
    photos: int,
    photo: PhotoWork,
    rng: Generator,
) -> TileSample:
    patches = stored_patches(photo, pretrained)
    tiling = Tiling.of(patches, pretrained)
    return draw_tiles(labelled_photo(photo, classes), patches, tiling, photos, rng)


def _count_answers(model: Model, photo: PhotoWork) -> Ints:
    return count_answers(predict_stored(model, photo), labelled_photo(photo, model.classes))
