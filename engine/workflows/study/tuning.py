"""Tuning a segmenter for a class on the training split, and reporting it on the test split."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Literal

import numpy as np
import pandas as pd

from ....db.queries.catalogue import photo_pictures
from ....db.queries.groups import held_out_photo_ids, training_photo_ids
from ....db.queries.results import add_tuning, view_records
from ....db.queries.runs import all_runs, names_now, record_tuning_datasets
from ....db.workspace import Workspace
from ...arrays import Floats, Pixels
from ...basis.basis import Basis
from ...basis.coverage import cell_counts, coverage
from ...basis.distance import distance
from ...basis.fit import MaskParts, connected_parts
from ...basis.matching import matched, overlaps
from ...errors import InputError
from ...features.dinov2 import PatchFeatures
from ...masks.legend import YES
from ...runtime.progress import Progress, silent
from ...runtime.workers import Workers, chunks
from ...segmenters.search import search_parameters, winner
from ...segmenters.table import DEFAULT_SEGMENTERS, SegmenterSpec
from ...stats.intervals import difference
from ...stats.tallies import Tallies
from ..data.grouping import group_photos
from ..jobs.cluster import open_workers
from ..photo_sources import photo_sources
from ..photo_work import PhotoWork, map_photos, pretrained_for
from .measure import in_sample
from .naming import tuned_name
from .plan import Plan, available_segmenters, choose_datasets, plan_run, queue_run
from .repeating import renamed, settings_now
from .settings import Settings

Objective = Literal["fit", "distance"]

TRIALS = 60
LEAST_PHOTOS = 5
MOST_PHOTOS = 600
"""Of each split. More would cost time and change the winner little."""
_BATCH = 24


@dataclass(frozen=True, eq=False)
class _MaskedPhoto:
    photo_id: int
    working: Pixels
    mask: MaskParts
    features: bytes
    """Its encoded `PatchFeatures`, a quarter of their size, if the segmenter needs them."""


@dataclass(frozen=True, eq=False)
class _Trial:
    fits: Floats
    distance: float
    missed: float


def tune_segmenter(
    workspace: Workspace,
    settings: Settings,
    *,
    objective: Objective = "fit",
    trials: int = TRIALS,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> int:
    """Search the parameters of the one segmenter of `settings` for its one class.

    Store the trials and the winner's scores on the test split, and return the tuning's id.
    """
    started = time.monotonic()
    (name,), (start,) = settings.classes, map(SegmenterSpec.parse, settings.segmenters)
    group_photos(workspace)
    with workspace.read() as cursor:
        plan = plan_run(cursor, settings)
        dataset_ids = {d.name: d.dataset_id for d in choose_datasets(cursor, settings.datasets)}
        splits = training_photo_ids(cursor), held_out_photo_ids(cursor)
    tried: dict[SegmenterSpec, _Trial] = {}
    with open_workers(jobs, scheduler) as (_, workers):
        training, test = (_read_split(workspace, workers, plan, ids, progress) for ids in splits)
        if len(training) < LEAST_PHOTOS:
            raise InputError(
                f"Too few photos of {name!r}: tuning needs {LEAST_PHOTOS} outside the test split, "
                f"and has {len(training)}. Import or label more."
            )

        def score(spec: SegmenterSpec) -> float:
            trial = tried[spec] = _try(workers, settings, training, spec)
            progress(f"Tuning {start.name} for {name}", len(tried), trials)
            return float(trial.fits.mean()) if objective == "fit" else -trial.distance

        best = winner(search_parameters(start, score, trials=trials, seed=settings.seed))
        tested = [_try(workers, settings, test, spec) for spec in (start, best) if test]

    summary = _test_scores(plan, test, tested) | {
        "class": name,
        "start": str(start),
        "winner": str(best),
        "objective": objective,
        "training_photos": len(training),
        "test_photos": len(test),
        "datasets": list(plan.settings.datasets),
        "generated": plan.generated,
        "settings": plan.settings.model_dump_json(),
        "seconds": time.monotonic() - started,
    }
    rows = [
        (number, str(spec), trial.fits.mean(), trial.distance, trial.missed)
        for number, (spec, trial) in enumerate(tried.items(), 1)
    ]
    columns = ["trial", "segmenter", "fit", "distance", "missed"]
    with workspace.write() as cursor:
        tuning_id = add_tuning(cursor, pd.DataFrame([summary]), pd.DataFrame(rows, columns=columns))
        record_tuning_datasets(cursor, tuning_id, dataset_ids)
    return tuning_id


def queue_winner(workspace: Workspace, tuning_id: int) -> int:
    """Queue a run that adds a tuning's winner to the latest comparable run, or else the default.

    That run's Python functions, and its segmenters that have been removed, are left out. The
    winner gets a short name.
    """
    with workspace.read() as cursor:
        (row,) = (row for row in view_records(cursor, "tunings") if row["tuning_id"] == tuning_id)
        names = names_now(cursor, "tuning", tuning_id)
        earlier = [settings_now(cursor, run.run_id) for run in all_runs(cursor)]
    tuned, spec = renamed(Settings.model_validate_json(row["settings"]), names), row["winner"]
    comparable = (
        run
        for run in earlier
        if (run.datasets, run.size_wh) == (tuned.datasets, tuned.size_wh)
        and tuned.classes[0] in run.classes
    )
    base = next(comparable, tuned.model_copy(update={"segmenters": DEFAULT_SEGMENTERS}))
    with workspace.read() as cursor:
        others = available_segmenters(cursor, base.segmenters) or DEFAULT_SEGMENTERS
    settings = Settings.checked(**dict(base) | {"segmenters": (*others, spec)})
    if ":" in spec and spec not in others:
        labels = settings.labels | {spec: tuned_name(spec, row["class"], settings)}
        settings = settings.model_copy(update={"labels": labels})
    return queue_run(workspace, settings, f"With {settings.label(spec)}")


def _read_split(
    workspace: Workspace, workers: Workers, plan: Plan, split: Sequence[int], progress: Progress
) -> list[_MaskedPhoto]:
    """Read the first photos of a split that show the class. Splits are ordered by content hash."""
    settings, masked = plan.settings, set(plan.masks["photo_id"])
    photo_ids = [photo_id for photo_id in split if photo_id in masked]
    with workspace.read() as cursor:
        pictures = photo_pictures(cursor, photo_ids)
        masks = plan.masks.itertuples(index=False, name=None)
        sources = photo_sources(cursor, {i: pictures[i] for i in photo_ids}, masks)
    found = map_photos(
        workspace,
        workers,
        partial(_prepared, settings),
        sources,
        size_wh=settings.size_wh,
        colours=settings.colours,
        pretrained=pretrained_for(settings.segmenters, sources[0]) if sources else [],
        batch_size=_BATCH,
        progress=progress,
    )
    return list(islice(filter(None, found), MOST_PHOTOS))


def _prepared(settings: Settings, photo: PhotoWork) -> _MaskedPhoto | None:
    (name,) = settings.classes
    if not in_sample(photo, name, truth := photo.truth(name), settings.min_share):
        return None
    features = photo.pretrained().encode() if photo.pretrained_options else b""
    return _MaskedPhoto(photo.source.photo_id, photo.working, MaskParts(truth), features)


def _try(
    workers: Workers, settings: Settings, photos: Sequence[_MaskedPhoto], spec: SegmenterSpec
) -> _Trial:
    parts = workers.map(partial(_segment, settings, spec), chunks(photos, _BATCH))
    fits, coverages = zip(*chain.from_iterable(parts), strict=True)
    human = np.array([coverage(e.mask.truth == YES, settings.grid_wh) for e in photos])
    angle = distance(Basis.of(human), Basis.of(np.concatenate(coverages)))
    return _Trial(np.array(fits), angle, float(np.mean([len(rows) == 0 for rows in coverages])))


def _segment(
    settings: Settings, spec: SegmenterSpec, batch: Sequence[_MaskedPhoto]
) -> list[tuple[float, Floats]]:
    """Return each photo's fit, and the coverages of its matched regions."""
    results: list[tuple[float, Floats]] = []
    for photo in batch:
        features = PatchFeatures.decode(photo.features) if spec.pretrained else None
        regions = spec.segment(photo.working, features)
        matches = matched(*overlaps(regions, photo.mask.truth), settings.matching)
        coverages = cell_counts(regions, settings.grid_wh)[matches] / settings.cell_pixels
        if settings.matching == "union" and matches.any():
            coverages = coverages.sum(axis=0, keepdims=True)
        results.append((photo.mask.fit(connected_parts(regions)), coverages))
    return results


def _test_scores(
    plan: Plan, test: Sequence[_MaskedPhoto], tested: Sequence[_Trial]
) -> dict[str, object]:
    if not test:
        return {"reason": "no photo of the test split shows the class"}
    before, after = tested
    groups = plan.photos.set_index("photo_id")["photo_group"][[e.photo_id for e in test]].to_numpy()
    gain = difference(Tallies.mean(before.fits), Tallies.mean(after.fits), groups)
    return {
        "start_test_fit": before.fits.mean(),
        "winner_test_fit": after.fits.mean(),
        "gain": float(gain.value),
        "low": float(gain.low),
        "high": float(gain.high),
        "start_test_distance": before.distance,
        "winner_test_distance": after.distance,
        "reason": gain.reason.item(),
    }
