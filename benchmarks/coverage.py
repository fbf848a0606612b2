"""How often do 95% intervals cover the truth, and how often is a verdict false?

Run ``python -m benchmarks.coverage WORKSPACE`` on a workspace whose first run is done. Each of its
per-photo scores is a population whose true value is known. Samples are drawn from it with
replacement, photo by photo or in groups of unequal size. The output is Markdown.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from eigenregions.db.queries.photo_figures import ResultKey, photo_figures
from eigenregions.db.queries.runs import finished_run
from eigenregions.db.workspace import Workspace
from eigenregions.engine.arrays import Floats
from eigenregions.engine.stats.intervals import Estimate, difference, estimate
from eigenregions.engine.stats.ranking import rank
from eigenregions.engine.stats.rates import COUNTS, rate_tallies
from eigenregions.engine.stats.tallies import Tallies
from eigenregions.engine.workflows.study.settings import settings_of

SIZES = (10, 30, 100)
SAMPLES = 2000
_RANDOM = np.random.default_rng(0)


def populations(workspace: Workspace) -> Iterator[tuple[str, Tallies]]:
    """Yield each kind of score for each class, with a column for each segmenter."""
    with workspace.read() as cursor:
        settings = settings_of(finished_run(cursor, 1))
        cells = [
            ResultKey(name, segmenter, *variant)
            for name in settings.classes
            for segmenter in settings.segmenters
            for variant in [(), ("specific", "gaussian")]
        ]
        photos = {cell: photo_figures(cursor, 1, cell) for cell in cells}
    for name in settings.classes:
        scores = [photos[ResultKey(name, segmenter)] for segmenter in settings.segmenters]
        fits = np.column_stack([rows["fit"] for rows in scores])
        yield "Fit", Tallies.mean(fits)
        frames = np.exp(_RANDOM.normal(size=(len(fits), 1))).clip(max=20)
        yield "Fit, in videos of unequal length", Tallies.ratio(fits * frames, frames)
        yield "Share missed", Tallies.mean(np.column_stack([rows["missed"] for rows in scores]))
        rated = [photos[ResultKey(name, s, "specific", "gaussian")] for s in settings.segmenters]
        counts = [rows[list(COUNTS)].reindex(rated[0].index, fill_value=0) for rows in rated]
        yield "Balanced accuracy", rate_tallies(np.stack(counts, axis=1))


def draw(population: Tallies, size: int) -> Tallies:
    """Draw samples in which about `size` photos have a part in the scarcest term."""
    share = (population.denominators > 0).mean(axis=0).min(axis=-1).max()
    rows = _RANDOM.integers(len(population.numerators), size=(round(size / share), SAMPLES))
    return _taken(population, rows)


def simulate(population: Tallies, size: int) -> tuple[list[float], list[float], float]:
    """Return the coverage of each score and of each difference, and the share of false verdicts.

    For verdicts, each photo's scores are shuffled among the segmenters, which makes them equal.
    """
    drawn, truth = draw(population, size), population.value
    groups = np.arange(len(drawn.numerators))
    before, after = (_taken(drawn, np.s_[:, :, part]) for part in (np.s_[:-1], np.s_[1:]))
    order = _RANDOM.random(drawn.numerators.shape[:-1]).argsort(axis=-1)
    equal = _taken(drawn, (groups[:, None, None], np.arange(SAMPLES)[:, None], order))
    verdicts = rank(equal, groups).verdict
    return (
        _coverage(estimate(drawn, groups), truth),
        _coverage(difference(before, after, groups), np.diff(truth)),
        float((verdicts == "behind").any(axis=-1).mean()),
    )


def main() -> None:
    """Print a row for each kind of score and size of sample."""
    kinds: dict[str, list[Tallies]] = {}
    for kind, population in populations(Workspace(Path(sys.argv[1]))):
        kinds.setdefault(kind, []).append(population)
    print("| Score | Groups | Scores covered | Differences covered | False verdicts, at most |")
    print("|---|---|---|---|---|")
    for kind, members in kinds.items():
        for size in SIZES:
            scores, changes, false = zip(*(simulate(p, size) for p in members), strict=True)
            covered = " | ".join(_range(np.concatenate(part)) for part in (scores, changes))
            print(f"| {kind} | {size} | {covered} | {max(false):.1%} |")


def _taken(tallies: Tallies, index: object) -> Tallies:
    above, below = (part[index] for part in (tallies.numerators, tallies.denominators))  # type: ignore[call-overload]
    return replace(tallies, numerators=above, denominators=below)


def _coverage(found: Estimate, truth: Floats) -> list[float]:
    """Among the samples that get an interval, if a tenth do. Identical sides get "same"."""
    given, covers = found.low < found.high, (found.low <= truth) & (truth <= found.high)
    return [c[g].mean() for c, g in zip(covers.T, given.T, strict=True) if g.mean() > 0.1]


def _range(shares: Floats) -> str:
    low, middle, high = 100 * np.percentile(shares, [0, 50, 100])
    return f"{middle:.1f}% ({low:.0f}-{high:.0f})"


if __name__ == "__main__":
    main()
