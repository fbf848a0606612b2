"""Queueing a run: filling in its defaults, and pinning all that it will read."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version

import numpy as np
import pandas as pd

from ....db.connection import Cursor
from ....db.queries import planning, runs
from ....db.queries.catalogue import DatasetRecord, dataset_named, datasets, default_datasets
from ....db.queries.masks import winning_masks
from ....db.queries.rows import insert
from ....db.workspace import Workspace
from ...errors import InputError
from ...features.region import FEATURES_VERSION
from ...masks.legend import DEFAULT_CLASSES
from ...names import GENERAL, NORMAL
from ...segmenters.table import DEFAULT_SEGMENTERS, SegmenterSpec
from ..data.grouping import group_photos
from ..photo_sources import PhotoSource, photo_sources
from .settings import Settings

_LIBRARIES = ("eigenregions", "numpy", "numba", "pillow", "scikit-image", "scikit-learn")


@dataclass(frozen=True, eq=False)
class Plan:
    """Complete settings, and the rows of ``run_photos``, ``run_masks`` and ``run_maps``."""

    settings: Settings
    generated: bool
    photos: pd.DataFrame
    masks: pd.DataFrame
    maps: pd.DataFrame


def queue_run(workspace: Workspace, settings: Settings, name: str = "") -> int:
    """Record a run of `settings` on the data as they are now, and return its id."""
    group_photos(workspace)
    with workspace.read() as cursor:
        plan = plan_run(cursor, settings)
    return queue_plan(workspace, plan, name)


def queue_plan(workspace: Workspace, plan: Plan, name: str = "") -> int:
    """Record a run of `plan`, and return its id."""
    settings = plan.settings
    pinned = {"run_photos": plan.photos, "run_masks": plan.masks, "run_maps": plan.maps}
    algorithms = algorithm_versions(settings, plan.maps["segmenter"])
    versions = json.dumps({"algorithms": algorithms, "libraries": _libraries()})
    with workspace.write() as cursor:
        run_id = runs.add_run(
            cursor,
            name=name.strip() or f"{', '.join(settings.classes)} in {', '.join(settings.datasets)}",
            settings=settings.model_dump_json(),
            versions=versions,
            generated=plan.generated,
            datasets=list(settings.datasets),
            photos=len(plan.photos),
        )
        for table, rows in pinned.items():
            insert(cursor, table, rows.assign(run_id=run_id))
    return run_id


def plan_run(cursor: Cursor, settings: Settings) -> Plan:
    """Work out what a run of `settings` would read. Ids and import order play no part."""
    chosen = _choose_datasets(cursor, settings.datasets)
    ids = [dataset.dataset_id for dataset in chosen]
    classes = _choose_classes(planning.class_photo_counts(cursor, ids), settings)
    photos = planning.candidate_photos(cursor, ids, settings.tags, settings.orientation)
    if photos.empty:
        raise InputError("No photo is in these data sets with these tags and this orientation.")
    maps = planning.segmenter_maps(cursor)
    maps = maps[maps["photo_id"].isin(photos["photo_id"])]
    imported = [name for name, found in datasets(cursor).items() if found.kind == "segmenter"]
    segmenters = _choose_segmenters(settings.segmenters, imported, maps, len(photos))
    for name in set(segmenters).intersection(imported):
        photos = photos[photos["photo_id"].isin(maps["photo_id"][maps["segmenter"] == name])]
    if photos.empty:
        raise InputError("The chosen segmenters and data sets have no photo in common.")
    masks = winning_masks(cursor, classes, ids)[["photo_id", "class", "mask_id"]]
    filled = {
        "datasets": tuple(dataset.name for dataset in chosen),
        "classes": classes,
        "segmenters": segmenters,
    }
    return Plan(
        settings.model_copy(update=filled),
        chosen[0].kind == "generated",
        _with_folds(photos, settings),
        masks[masks["photo_id"].isin(photos["photo_id"])],
        maps[maps["photo_id"].isin(photos["photo_id"]) & maps["segmenter"].isin(segmenters)],
    )


def algorithm_versions(settings: Settings, imported: Iterable[str]) -> dict[str, int]:
    """Return the versions of the features and of the segmenters that are not `imported`."""
    built_in = set(settings.segmenters) - set(imported)
    specs = map(SegmenterSpec.parse, sorted(built_in))
    return {"features": FEATURES_VERSION} | {spec.name: spec.version for spec in specs}


def _choose_datasets(cursor: Cursor, names: Sequence[str]) -> list[DatasetRecord]:
    if names:
        chosen = [dataset_named(cursor, name) for name in sorted(set(names))]
    else:
        chosen = default_datasets(cursor)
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


def _choose_classes(counts: Mapping[str, int], settings: Settings) -> tuple[str, ...]:
    """Take the classes asked for; else the memory colours; else the three that are most common."""
    common = [name for name, photos in counts.items() if photos and name not in {GENERAL, NORMAL}]
    classes = settings.classes or [name for name in DEFAULT_CLASSES if name in common] or common[:3]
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


def _choose_segmenters(
    names: Sequence[str], imported: Sequence[str], maps: pd.DataFrame, photos: int
) -> tuple[str, ...]:
    """Spell the segmenters asked for. By default, imported ones join if they have every photo."""
    if not names:
        mapped = maps["segmenter"].value_counts()
        return (*DEFAULT_SEGMENTERS, *sorted(mapped.index[mapped == photos]))
    try:
        spelled = [name if name in imported else str(SegmenterSpec.parse(name)) for name in names]
    except InputError as error:
        others = f" Imported segmenters: {', '.join(imported)}." if imported else ""
        raise InputError(f"{error}{others}") from None
    return tuple(dict.fromkeys(spelled))


def _with_folds(photos: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """Number the groups by their content, and deal them into folds."""
    groups, group_of = np.unique(photos["photo_group"].to_numpy(str), return_inverse=True)
    fold_of = np.random.default_rng(settings.seed).permutation(len(groups)) % settings.folds
    return photos.assign(photo_group=group_of, fold=fold_of[group_of])


def _libraries() -> dict[str, str]:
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
