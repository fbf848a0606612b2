"""Queueing a run: filling in its defaults, and pinning all that it will read."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.metadata import PackageNotFoundError, version

import numpy as np
import pandas as pd

from ....db.connection import Cursor
from ....db.errors import WorkspaceError
from ....db.queries import planning, runs
from ....db.queries.analyses import mark_fresh
from ....db.queries.catalogue import DatasetRecord, dataset_named, datasets, default_datasets
from ....db.queries.labelling import labelled_classes
from ....db.queries.masks import (
    NewMask,
    add_masks,
    current_mask_ids,
    has_segmentations,
    winning_masks,
)
from ....db.queries.rows import insert
from ....db.workspace import Workspace
from ...errors import InputError
from ...features.region import REGION
from ...masks.legend import DEFAULT_CLASSES
from ...names import GENERAL, NORMAL
from ...segmenters.table import DEFAULT_SEGMENTERS, SEGMENTERS, SegmenterSpec
from ..data.grouping import group_photos
from ..photo_sources import PhotoSource, photo_sources
from .naming import checked_labels
from .settings import MAX_CLASSES, Settings
from .stages.table import ANALYSES

_LIBRARIES = (
    "eigenregions", "numpy", "scipy", "numba", "pillow", "opencv-python-headless",
    "scikit-image", "scikit-learn",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Plan:
    """Complete settings, and the rows of ``run_photos``, ``run_masks`` and ``run_maps``."""

    settings: Settings
    generated: bool
    photos: pd.DataFrame
    masks: pd.DataFrame
    maps: pd.DataFrame
    afresh: bool = False
    """Whether to compute even the analyses that an earlier run has for the same input."""


def queue_run(
    workspace: Workspace, settings: Settings, name: str = "", *, afresh: bool = False
) -> int:
    """Record a run of `settings` on the data as they are now, and return its id."""
    with workspace.database.lingering():
        group_photos(workspace)
        with workspace.read() as cursor:
            plan = plan_run(cursor, settings)
        return queue_plan(workspace, replace(plan, afresh=afresh), name)


def queue_plan(
    workspace: Workspace,
    plan: Plan,
    name: str = "",
    new_maps: Mapping[str, Mapping[int, NewMask]] | None = None,
) -> int:
    """Record a run of `plan`, and return its id.

    `new_maps` has, for each segmenter that is a Python function, its label map of each photo id.
    """
    settings, new_maps = plan.settings, new_maps or {}
    pinned = {"run_photos": plan.photos, "run_masks": plan.masks, "run_maps": plan.maps}
    algorithms = algorithm_versions(settings, [*plan.maps["segmenter"], *new_maps])
    versions = json.dumps({"algorithms": algorithms, "libraries": library_versions()})
    with workspace.write() as cursor:
        run_id = runs.add_run(
            cursor,
            name=name.strip() or _usual_name(settings),
            settings=settings.model_dump_json(),
            versions=versions,
            generated=plan.generated,
            datasets=list(settings.datasets),
            photos=len(plan.photos),
        )
        if plan.afresh:
            mark_fresh(cursor, run_id)
        for table, rows in pinned.items():
            insert(cursor, table, rows.assign(run_id=run_id))
        for segmenter, maps in new_maps.items():
            add_masks(cursor, runs.NO_DATASET, maps)
            mask_ids = current_mask_ids(cursor, runs.NO_DATASET, maps)
            rows = pd.DataFrame(mask_ids.items(), columns=["photo_id", "mask_id"])
            insert(cursor, "run_maps", rows.assign(run_id=run_id, segmenter=segmenter))
    return run_id


def _usual_name(settings: Settings) -> str:
    count = len(settings.classes)
    classes = ", ".join(settings.classes) if count <= 4 else f"{count} classes"
    return f"{classes} in {', '.join(settings.datasets)}"


def plan_run(cursor: Cursor, settings: Settings, functions: Collection[str] = ()) -> Plan:
    """Work out what a run of `settings` would read. Ids and import order play no part.

    `functions` are those of its segmenters whose label maps the caller will make.
    """
    chosen = choose_datasets(cursor, settings.datasets)
    ids = [dataset.dataset_id for dataset in chosen]
    counts = planning.class_photo_counts(cursor, ids)
    if not counts and any(has_segmentations(cursor, dataset_id) for dataset_id in ids):
        raise InputError(
            "These photos have regions without classes, and this needs classes. Rank segmenters on "
            "them with `eigenregions evaluate`, or name classes on the Label page."
        )
    classes = _choose_classes(counts, labelled_classes(cursor, ids), settings)
    photos = planning.candidate_photos(cursor, ids, settings.tags, settings.orientation)
    if photos.empty:
        raise InputError("No photo is in these data sets with these tags and this orientation.")
    maps = planning.segmenter_maps(cursor)
    maps = maps[maps["photo_id"].isin(photos["photo_id"])]
    imported = [name for name, found in datasets(cursor).items() if found.kind == "segmenter"]
    spelled = {name: _spelled(name, imported, functions) for name in settings.segmenters}
    segmenters = tuple(dict.fromkeys(spelled.values())) or _default_segmenters(maps, len(photos))
    for name in set(segmenters).intersection(imported):
        photos = photos[photos["photo_id"].isin(maps["photo_id"][maps["segmenter"] == name])]
    if photos.empty:
        raise InputError("The chosen segmenters and data sets have no photo in common.")
    masks = winning_masks(cursor, classes, ids)[["photo_id", "class", "mask_id"]]
    filled = {
        "datasets": tuple(dataset.name for dataset in chosen),
        "classes": classes,
        "segmenters": segmenters,
        "labels": _labels(settings.labels, spelled),
    }
    settings = settings.model_copy(update=filled)
    analyses = settings.analyses or default_analyses(settings, set().union(*photos["tags"]))
    return Plan(
        settings.model_copy(update={"analyses": analyses}),
        chosen[0].kind == "generated",
        _with_folds(photos, settings),
        masks[masks["photo_id"].isin(photos["photo_id"])],
        maps[maps["photo_id"].isin(photos["photo_id"]) & maps["segmenter"].isin(segmenters)],
    )


def available_segmenters(cursor: Cursor, names: Iterable[str]) -> list[str]:
    """Return the `names` that a new run can use: no Python function, and none that was removed."""
    imported = [name for name, found in datasets(cursor).items() if found.kind == "segmenter"]
    available = []
    for name in names:
        with suppress(InputError):
            available.append(_spelled(name, imported, ()))
    return available


def algorithm_versions(settings: Settings, imported: Iterable[str]) -> dict[str, int]:
    """Return the versions of the features and of the segmenters that are not `imported`."""
    computed = set(settings.segmenters) - set(imported)
    specs = map(SegmenterSpec.parse, sorted(computed))
    return {"features": REGION.version} | {spec.name: spec.version for spec in specs}


def choose_datasets(cursor: Cursor, names: Sequence[str]) -> list[DatasetRecord]:
    """Return the data sets named, else the default ones, or raise `InputError`."""
    try:
        chosen = [dataset_named(cursor, name) for name in sorted(set(names))]
    except WorkspaceError as error:
        raise InputError(str(error)) from None
    chosen = chosen or default_datasets(cursor)
    if not chosen:
        raise InputError(
            "The workspace has no photos. Use `eigenregions import FOLDER`, or `eigenregions demo`."
        )
    for dataset in chosen:
        if dataset.kind == "segmenter":
            raise InputError(f"{dataset.name!r} was imported as a segmenter, not as a data set.")
    if len({dataset.kind == "generated" for dataset in chosen}) > 1:
        raise InputError("The demo's generated scenes cannot be in one run with real photos.")
    return chosen


def _choose_classes(
    counts: Mapping[str, int], labelled: Sequence[str], settings: Settings
) -> tuple[str, ...]:
    """Take the classes asked for; else the usual ones, and those `labelled` in the dashboard.

    The usual ones are the memory colours or, without those, the three that are most common.
    """
    common = [name for name, photos in counts.items() if photos and name not in {GENERAL, NORMAL}]
    usual = [name for name in DEFAULT_CLASSES if name in common] or common[:3]
    added = [name for name in labelled if name in common and name not in usual]
    classes = settings.classes or [*usual, *added][:MAX_CLASSES]
    if not classes:
        raise InputError("These photos have no masks yet. Import some, or use the Label page.")
    for name in classes:
        if name in {GENERAL, NORMAL}:
            raise InputError(
                f"Results keep the name {name!r} for a basis. Import again with --classes, and "
                "rename that class."
            )
        if name not in counts:
            known = ", ".join(list(counts)[:30]) or "none"
            raise InputError(f"No mask has the class {name!r}. The commonest classes: {known}.")
    if stray := sorted(set(settings.colours) - set(classes)):
        raise InputError(f"A colour is set for {stray[0]!r}, which this run does not study.")
    return tuple(classes)


def _default_segmenters(maps: pd.DataFrame, photos: int) -> tuple[str, ...]:
    """Return the paper's segmenters, and the imported ones that have a map of every photo."""
    mapped = maps["segmenter"].value_counts()
    return (*DEFAULT_SEGMENTERS, *sorted(mapped.index[mapped == photos]))


def default_analyses(settings: Settings, tags: Collection[str]) -> tuple[str, ...]:
    """Return the analyses that suit a run of these classes, on photos that have `tags`."""
    return tuple(name for name, analysis in ANALYSES.items() if analysis.suits(settings, tags))


def _spelled(name: str, imported: Sequence[str], functions: Collection[str]) -> str:
    """Return the one spelling of a segmenter, unless it is unknown or could mean two things."""
    if name in functions and name in imported:
        raise InputError(f"{name!r} is an imported segmenter. Give the function another name.")
    if name in functions or (name in imported and name not in SEGMENTERS):
        return name
    try:
        spec = SegmenterSpec.parse(name)
    except InputError as error:
        others = f" Imported segmenters: {', '.join(imported)}." if imported else ""
        if name.partition(":")[0].strip().lower() not in SEGMENTERS:
            others += " A Python function must be given to each run anew, in `Workspace.run`."
        raise InputError(f"{error}{others}") from None
    if spec.name in imported:
        raise InputError(
            f"{spec.name!r} is both a plug-in and an imported segmenter. Rename the imported one "
            "with `eigenregions datasets rename`."
        )
    return str(spec)


def _labels(labels: Mapping[str, str], spelled: Mapping[str, str]) -> dict[str, str]:
    """Key the labels by spelled segmenters, and refuse any that would give two one name."""
    return checked_labels({(spelled[name], labels.get(name, spelled[name])) for name in spelled})


def _with_folds(photos: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """Number the groups by their content, and deal them into folds."""
    groups, group_of = np.unique(photos["photo_group"].to_numpy(str), return_inverse=True)
    fold_of = np.random.default_rng(settings.seed).permutation(len(groups)) % settings.folds
    return photos.assign(photo_group=group_of, fold=fold_of[group_of])


def library_versions() -> dict[str, str]:
    """Return the release of this package, and of each library that results depend on."""
    found = {}
    for name in _LIBRARIES:
        try:
            found[name] = version(name)
        except PackageNotFoundError:  # a checkout that was never installed
            continue
    return found


def pinned_sources(
    workspace: Workspace, run_id: int, photo_ids: list[int] | None = None
) -> tuple[pd.DataFrame, list[PhotoSource]]:
    """Return a run's photos, all or some, and the masks and maps that it pinned for each."""
    with workspace.read() as cursor:
        photos = runs.pinned_photos(cursor, run_id, photo_ids)
        masks, maps = runs.pinned_masks(cursor, run_id, photo_ids)
        pictures = dict(zip(photos["photo_id"].tolist(), photos["picture"].fillna(""), strict=True))
        return photos, photo_sources(cursor, pictures, masks, maps)
