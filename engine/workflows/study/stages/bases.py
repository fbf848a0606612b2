"""Stages: the bases, their distances, and how far the bases of subsets of photos stray."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from itertools import permutations
from operator import call

import numpy as np
import pandas as pd

from ....arrays import Floats, Ints
from ....basis.basis import Basis
from ....basis.distance import distance, frechet_distance, resampled_distances
from ....basis.subsets import SubsetPoint, subset_curve
from ....names import GENERAL, HUMAN, NORMAL
from ....runtime.workers import chunks
from ....stats.bootstrap import repeats, spread
from ....stats.intervals import enough_groups
from ....stats.moments import Moments
from ..regions import RegionTable
from ..study import Study, Tables, stack

SPREAD_DRAWS = 200
_DRAWS_PER_TASK = 25
_MOST_SENT_BYTES = 16_000_000  # on more, products take most of the time, and threads do as well

_Spreads = Mapping[str, tuple[float, float]]


@dataclass(frozen=True)
class _Fitted:
    basis: Basis
    samples: int

    @property
    def reason(self) -> str | None:
        """Why there is no basis, if there is none."""
        if self.basis.rank:
            return None
        if self.samples < 2:
            return f"{self.samples} matching regions, and a basis needs 2"
        return "all matching regions have the same coverage"


def compare_bases(study: Study) -> Tables:
    """Fill ``bases``, ``eigenregions`` and ``distances``."""
    summed = study.map("Computing eigenregions", partial(_sum_coverages, study), study.segmenters)
    classes = study.settings.classes
    spreads = [_spreads(study, c) for c in range(len(classes))]
    parts = []
    for name, class_spreads in zip((*classes, GENERAL, NORMAL), (*spreads, {}, {}), strict=True):
        human = Basis.from_moments(summed[0][name]).signed()
        fitted = {
            segmenter: _Fitted(Basis.from_moments(sums[name]).signed(human), int(sums[name].count))
            for segmenter, sums in zip(study.segmenters, summed, strict=True)
        }
        fitted[HUMAN] = _Fitted(human, fitted[HUMAN].samples)
        tables = _basis_tables(fitted) | {"distances": _distances(fitted, class_spreads)}
        parts.append({table: rows.assign(**{"class": name}) for table, rows in tables.items()})
    return stack(parts)


def _sum_coverages(study: Study, segmenter: str) -> dict[str, Moments]:
    general = normal = Moments.empty(study.settings.cells)
    for _, table in study.regions(segmenter):
        coverages = study.coverages(table)
        general += Moments.of(coverages)
        normal += Moments.of(coverages[study.normal(table)])
    samples = zip(study.settings.classes, study.class_samples(segmenter), strict=True)
    return {GENERAL: general, NORMAL: normal} | {
        name: Moments.of(coverages) for name, (coverages, _) in samples
    }


def _spreads(study: Study, c: int) -> _Spreads:
    """Resample a class's photos, for the human basis and each segmenter's together."""
    groups = np.unique(study.groups[study.measured.in_sample[:, c]])
    if not enough_groups(groups):
        return {}
    by_segmenter = (study.class_samples(segmenter)[c] for segmenter in study.segmenters)
    samples = [(rows, np.searchsorted(groups, study.groups[of])) for rows, of in by_segmenter]
    draws = list(repeats(len(groups), seed=study.settings.seed, draws=SPREAD_DRAWS))
    task = partial(resampled_distances, samples)
    small = sum(rows.nbytes for rows, _ in samples) < _MOST_SENT_BYTES
    drawn = study.map("Resampling distances", task, chunks(draws, _DRAWS_PER_TASK), portable=small)
    return dict(zip(study.settings.segmenters, map(spread, np.concatenate(drawn).T), strict=True))


def _basis_tables(fitted: Mapping[str, _Fitted]) -> Tables:
    bases = [
        (segmenter, entry.samples, entry.basis.mean if entry.samples else None, entry.reason)
        for segmenter, entry in fitted.items()
    ]
    eigenregions = [
        (segmenter, index + 1, share, entry.basis.vectors[index])
        for segmenter, entry in fitted.items()
        for index, share in enumerate(entry.basis.variance_shares)
    ]
    return {
        "bases": pd.DataFrame(bases, columns=["segmenter", "samples", "mean", "reason"]),
        "eigenregions": pd.DataFrame(
            eigenregions, columns=["segmenter", "component", "variance_share", "vector"]
        ),
    }


def _distances(fitted: Mapping[str, _Fitted], spreads: _Spreads) -> pd.DataFrame:
    rows = []
    for pair in permutations(fitted, 2):
        reference, other = (fitted[name].basis for name in pair)
        ends = spreads.get(pair[1]) if pair[0] == HUMAN else None
        lacking = [
            f"{name} has no basis: {fitted[name].reason}" for name in pair if fitted[name].reason
        ]
        distances = (distance(reference, other), frechet_distance(reference, other))
        rows.append((*pair, *distances, *(ends or (np.nan, np.nan)), "; ".join(lacking) or None))
    columns = ["reference", "segmenter", "distance", "frechet", "low", "high", "reason"]
    return pd.DataFrame(rows, columns=columns)


def draw_subsets(study: Study) -> Tables:
    """Fill ``subsets``, from the human masks of each class and their normal regions."""
    normal = RegionTable.joined(
        table.take(study.normal(table)) for _, table in study.regions(HUMAN)
    )
    samples = [
        *zip(study.settings.classes, study.class_samples(HUMAN), strict=True),
        (NORMAL, (study.coverages(normal), normal.photo)),
    ]
    tasks = [_curve(study, *sample) for _, sample in samples]
    curves = study.map("Drawing subsets", call, tasks, portable=True)
    rows = [
        {"class": name, **asdict(point)}
        for (name, _), points in zip(samples, curves, strict=True)
        for point in points
    ]
    return stack([{"subsets": pd.DataFrame(rows)}])


def _curve(study: Study, coverages: Floats, positions: Ints) -> Callable[[], list[SubsetPoint]]:
    photos, photo_of = np.unique(positions, return_inverse=True)
    groups = study.groups[photos]
    return partial(subset_curve, coverages, photo_of, groups, seed=study.settings.seed)
