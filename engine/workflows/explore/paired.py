"""Differences between scores, paired on the photos that both have."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ....db.connection import Cursor
from ....db.queries.differences import shared_photos
from ....db.queries.photo_figures import ResultKey, photo_figures
from ....db.queries.results import rate_counts
from ....db.queries.runs import Run, get_run
from ....db.workspace import Workspace
from ...arrays import Ints
from ...figures.measures import MEASURES
from ...names import GAUSSIAN
from ...stats.intervals import ROUNDING, difference
from ...stats.rates import COUNTS, rate_tallies
from ...stats.tallies import Tallies
from ..study.settings import settings_of


def photo_changes(
    workspace: Workspace, baseline: Run, before: ResultKey, run: Run, after: ResultKey, measure: str
) -> pd.DataFrame:
    """Return each shared photo's `measure`, ``before`` and ``after``, the greatest rise first.

    A photo has no balanced accuracy of its own, so for ``rate`` they are what its mistakes take
    from that of all the shared photos: 0 or less. Their differences add up to the whole change.
    """
    with workspace.read() as cursor:
        photos = shared_photos(cursor, baseline.run_id, run.run_id)[["photo", "dataset"]]
        old = photo_figures(cursor, baseline.run_id, before)
        new = photo_figures(cursor, run.run_id, after)
    shared = photos.index.intersection(old.index).intersection(new.index)
    was, now = (_photo_values(side.loc[shared], measure) for side in (old, new))
    table = photos.loc[shared].assign(before=was, after=now, difference=now - was).reset_index()
    return table.sort_values(["difference", "photo"], ascending=[False, True], ignore_index=True)


def _photo_values(photos: pd.DataFrame, measure: str) -> pd.Series:
    if measure != "rate":
        return photos[measure]
    hits, misses, alarms, rejections = (photos[name] for name in COUNTS)
    lost: pd.Series = misses / (hits + misses).sum() + alarms / (alarms + rejections).sum()
    return 0 - lost / 2  # not -lost, which would show as -0


def paired_scores(
    workspace: Workspace,
    baseline: Run,
    run: Run,
    measure: str,
    pairs: Sequence[tuple[ResultKey, ResultKey]],
    comparisons: int,
) -> list[dict[str, object]]:
    """Compare each score of the baseline with one of `run`, on the photos that both have.

    The intervals hold together for this many `comparisons`. Each result has ``photos``, ``before``
    and ``after``, with ``low``, ``high`` and a ``verdict``, or else a ``reason``.
    """
    with workspace.read() as cursor:
        groups = shared_photos(cursor, baseline.run_id, run.run_id)["photo_group"]
        old = {cell: photo_figures(cursor, baseline.run_id, cell) for cell in dict(pairs)}
        sides = [(old[before], photo_figures(cursor, run.run_id, after)) for before, after in pairs]
    results: list[dict[str, object]] = []
    for before, after in sides:
        shared = before.index.intersection(after.index)
        if not len(shared):
            results.append({"photos": 0, "reason": "no photo is shared"})
            continue
        first, second = (_tallies(side.loc[shared], measure) for side in (before, after))
        scores = {"before": float(first.value), "after": float(second.value), "photos": len(shared)}
        shared_groups = groups.loc[shared].to_numpy()
        results.append(scores | _verdict(first, second, measure, shared_groups, comparisons))
    return results


def specific_gains(cursor: Cursor, run_id: int, segmenter: str) -> pd.DataFrame:
    """Return each class's gain in balanced accuracy from class-specific over general eigenregions.

    The columns are ``class``, ``gain``, and its 95% interval ``low`` to ``high``, which is paired
    by photo and NaN where there are too few. `segmenter` is a short name, as in `Results`.
    """
    rows, spec = [], settings_of(get_run(cursor, run_id)).spec(segmenter)
    for name, counts in rate_counts(cursor, run_id, spec, GAUSSIAN).groupby("class"):
        if counts["eigenregions"].nunique() == 2:
            wide = counts.pivot(index="photo_group", columns="eigenregions", values=list(COUNTS))
            by_kind = wide.fillna(0).to_numpy(float).reshape(len(wide), len(COUNTS), 2)
            general, specific = map(rate_tallies, np.moveaxis(by_kind, -1, 0))
            gain = difference(general, specific, wide.index.to_numpy())
            rows.append((name, float(gain.value), float(gain.low), float(gain.high)))
    return pd.DataFrame(rows, columns=["class", "gain", "low", "high"])


def _tallies(photos: pd.DataFrame, measure: str) -> Tallies:
    if measure == "rate":
        return rate_tallies(photos[list(COUNTS)].to_numpy(float))
    return Tallies.mean(photos[measure].to_numpy())


def _verdict(
    before: Tallies, after: Tallies, measure: str, groups: Ints, comparisons: int
) -> dict[str, object]:
    if np.isnan(before.value + after.value):
        return {"reason": "the shared photos have no region on one side of the class"}
    parts = (before.numerators, after.numerators), (before.denominators, after.denominators)
    if all(np.allclose(*pair, rtol=0, atol=ROUNDING) for pair in parts):
        return {"low": 0, "high": 0, "verdict": "same"}
    change = difference(before, after, groups, comparisons=comparisons)
    if reason := change.reason.item():
        return {"reason": reason}
    direction = 1 if MEASURES[measure].best > MEASURES[measure].worst else -1
    verdict = {1: "better", 0: "tied", -1: "worse"}[direction * int(change.sign)]
    return {"low": float(change.low), "high": float(change.high), "verdict": verdict}
