"""Differences between two runs' figures on the photos that they share."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ....db.queries.differences import shared_photos
from ....db.queries.photo_figures import Cell, photo_figures
from ....db.queries.runs import Run
from ....db.workspace import Workspace
from ...arrays import Floats
from ...figures.explore.measures import MEASURES
from ...stats.bootstrap import MIN_GROUPS, interval, resampled_sums
from ...stats.rates import COUNTS, rate
from ..study.settings import settings_of

_ROUNDING = 1e-9


def photo_changes(
    workspace: Workspace, baseline: Run, before: Cell, run: Run, after: Cell, figure: str
) -> pd.DataFrame:
    """Return each shared photo's `figure` `before` and `after`, the greatest rise first."""
    with workspace.read() as cursor:
        photos = shared_photos(cursor, baseline.run_id, run.run_id)
        old = photo_figures(cursor, baseline.run_id, before)[figure].rename("before")
        new = photo_figures(cursor, run.run_id, after)[figure].rename("after")
    table = pd.concat([photos[["photo", "dataset"]], old, new], axis=1, join="inner").reset_index()
    table["difference"] = table["after"] - table["before"]
    return table.sort_values(["difference", "photo"], ascending=[False, True], ignore_index=True)


def paired_figures(
    workspace: Workspace,
    baseline: Run,
    run: Run,
    measure: str,
    pairs: Sequence[tuple[Cell, Cell]],
) -> list[dict[str, object]]:
    """Compare each figure of the baseline with one of `run`, on the photos that both have.

    Groups of near-copies are resampled whole, with the same draws for both sides. Each result has
    `photos`, `before` and `after`, with `low`, `high` and a `verdict`, or else a `reason`.
    """
    with workspace.read() as cursor:
        photos = shared_photos(cursor, baseline.run_id, run.run_id)
        old = {cell: photo_figures(cursor, baseline.run_id, cell) for cell in dict(pairs)}
        sides = [(old[before], photo_figures(cursor, run.run_id, after)) for before, after in pairs]
    ids = [before.index.intersection(after.index) for before, after in sides]
    found: list[dict[str, object]] = [{"photos": 0, "reason": "no photo is shared"}] * len(pairs)
    batches = defaultdict(list)
    for place, shared in enumerate(ids):
        if len(shared):
            batches[shared.to_numpy().tobytes()].append(place)
    for places in batches.values():
        shared = ids[places[0]]
        tallies = [[_tallies(own, shared, measure) for own in sides[p]] for p in places]
        by_photo = np.moveaxis(np.array(tallies), 2, 0)  # (photos, pairs, sides, tallies)
        groups = photos["photo_group"].loc[shared].to_numpy()
        drawn = _figure(resampled_sums(by_photo, groups, seed=settings_of(baseline).seed))
        for k, (before, after) in enumerate(_figure(by_photo.sum(axis=0))):
            found[places[k]] = {"before": before, "after": after, "photos": len(shared)} | _judge(
                by_photo[:, k], drawn[:, k], len(np.unique(groups)), measure
            )
    return found


def _tallies(figures: pd.DataFrame, photo_ids: pd.Index, measure: str) -> Floats:
    """Return what each photo adds to a figure: its four counts, or its value and a count of one."""
    rows = figures.index.get_indexer(photo_ids)
    if measure == "rate":
        return figures[list(COUNTS)].to_numpy(float)[rows]
    return np.column_stack([figures[measure].to_numpy()[rows], np.ones(len(rows))])


def _figure(sums: Floats) -> Floats:
    return rate(sums) if sums.shape[-1] == len(COUNTS) else sums[..., 0] / sums[..., 1]


def _judge(by_photo: Floats, drawn: Floats, groups: int, measure: str) -> dict[str, object]:
    if np.isnan(_figure(by_photo.sum(axis=0))).any():
        return {"reason": "the shared photos have no region on one side of the class"}
    if np.allclose(by_photo[:, 0], by_photo[:, 1], rtol=0, atol=_ROUNDING):
        return {"low": 0, "high": 0, "verdict": "same"}
    if groups < MIN_GROUPS:
        return {"reason": f"intervals need at least {MIN_GROUPS} different shared photos"}
    low, high = interval(drawn[:, 1] - drawn[:, 0])
    rise_is_good = MEASURES[measure].best > MEASURES[measure].worst
    verdict = "better" if (low > 0) == rise_is_good else "worse"
    real = low > _ROUNDING or high < -_ROUNDING
    return {"low": low, "high": high, "verdict": verdict if real else "tied"}
