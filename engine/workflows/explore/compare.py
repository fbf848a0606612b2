"""Comparing runs, or segmenters inside them, photo by photo."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import NamedTuple

import pandas as pd

from ....db.connection import Cursor
from ....db.queries.differences import data_differences
from ....db.queries.photo_figures import ResultKey
from ....db.queries.results import view_records
from ....db.queries.runs import Run
from ....db.workspace import Workspace
from ...errors import InputError
from ...figures.measures import COMPARED, MEASURES
from ...names import BEST, GAUSSIAN, HUMAN
from ...segmenters.table import SegmenterSpec
from ..study.left_out import require_view
from ..study.settings import settings_of
from .outline import settings_text, versions_text
from .paired import paired_scores

COLUMNS = [
    "measure", "class", "baseline_run", "baseline_segmenter", "run", "segmenter", "eigenregions",
    "classifier", "before", "after", "difference", "low", "high", "verdict", "photos",
    "whole_before", "whole_after", "reason",
]  # fmt: skip
_USUAL_VARIANTS = ((None, None), ("specific", GAUSSIAN))
_LEAST_CHANGE = 5e-4
_DATA = {
    "shared": "Photos shared with the baseline", "added": "Photos added",
    "dropped": "Photos dropped", "remasked": "Photos with another mask",
    "remapped": "Photos with another label map",
}  # fmt: skip


@dataclass(frozen=True)
class Side:
    """A finished run, or one segmenter of it."""

    run: Run
    segmenter: str | None = None

    @classmethod
    def checked(cls, run: Run, segmenter: str | None) -> "Side":
        """Find `segmenter` in the run, by its short name or however its spec is spelled."""
        settings = settings_of(run)
        known, segmenter = settings.segmenters, segmenter and settings.spec(segmenter)
        if not segmenter or segmenter in known:
            return cls(run, segmenter or None)
        try:
            spelled = str(SegmenterSpec.parse(segmenter))
        except InputError:
            spelled = segmenter
        if spelled not in known:
            raise InputError(f"Run {run.run_id} has no {segmenter!r}. It has: {', '.join(known)}.")
        return cls(run, spelled)

    @property
    def segmenters(self) -> tuple[str, ...]:
        """Its one segmenter, or all of the run's."""
        return (self.segmenter,) if self.segmenter else settings_of(self.run).segmenters


class _Pair(NamedTuple):
    """A score of the baseline, its counterpart, and both as their runs give them."""

    before: ResultKey
    after: ResultKey
    whole_before: float | None
    whole_after: float | None


def setting_differences(workspace: Workspace, baseline: Run, others: Sequence[Run]) -> pd.DataFrame:
    """Return the settings, versions and data that differ: a row each, and a column for each run."""
    runs, columns = (baseline, *others), {}
    with workspace.read() as cursor:
        changes = [data_differences(cursor, baseline.run_id, run.run_id) for run in runs]
    for run, counts in zip(runs, changes, strict=True):
        data = {"Photos": f"{run.photos:,}"} | {_DATA[key]: f"{n:,}" for key, n in counts.items()}
        columns[f"run {run.run_id}"] = settings_text(settings_of(run)) | data | versions_text(run)
    table = pd.DataFrame(columns).dropna()
    return table[table.nunique(axis=1) > 1].rename_axis("what").reset_index()


def result_differences(
    workspace: Workspace,
    baseline: Side,
    others: Sequence[Side],
    measures: Sequence[str],
    classes: Sequence[str] = (),
    variant: tuple[str, str] | None = None,
) -> pd.DataFrame:
    """Return how each of `others` differs from the baseline, in rows of `COLUMNS`.

    `before` and `after` are scores on the photos that both sides share, and `low` to `high` is
    the 95% interval of their difference, paired by photo. `whole_before` and `whole_after` are
    the scores on each run's photos; they stand in where there is nothing to pair. A `variant`, of
    eigenregions and a classifier, keeps to one classifier's balanced accuracy.
    """
    for side in (baseline, *others) if "rate" in measures else ():
        require_view(side.run, "rates")
    rows: list[dict[str, object]] = []
    batches: dict[tuple[int, str, str], list[_Pair]] = defaultdict(list)
    comparisons: Counter[tuple[str, str]] = Counter()
    for (number, side), measure in product(enumerate(others), measures):
        for pair in _pairs(workspace, baseline, side, measure, classes):
            if variant in (None, (pair.after.eigenregions, pair.after.classifier)):
                batches[number, measure, pair.after.class_name].append(pair)
                comparisons[measure, pair.after.class_name] += 1
    for (number, measure, name), pairs in batches.items():
        run = others[number].run
        rows += _compare(workspace, baseline.run, run, measure, pairs, comparisons[measure, name])
    table = pd.DataFrame(rows, columns=COLUMNS)
    numbers = ["before", "after", "low", "high", "whole_before", "whole_after"]
    table = table.astype(dict.fromkeys(numbers, float) | {"photos": "Int64"})
    return table.assign(
        difference=(table["after"] - table["before"]).mask(table["verdict"] == "same", 0)
    )


def with_short_names(rows: pd.DataFrame, runs: Mapping[int, Run]) -> pd.DataFrame:
    """Return rows of `result_differences` with each segmenter named as its run names it."""
    settings = {run_id: settings_of(run) for run_id, run in runs.items()}
    sides = {"baseline_segmenter": "baseline_run", "segmenter": "run"}
    return rows.assign(**{
        column: [settings[run_id].label(spec) for run_id, spec in rows[[run, column]].to_numpy()]
        for column, run in sides.items()
    })  # fmt: skip


def usual_measures(workspace: Workspace, baseline: Side, others: Sequence[Side]) -> list[str]:
    """Return what to compare by default: fit, after IoU where maps that name classes meet."""
    predicted = any(any(_pairs(workspace, baseline, side, "iou", ())) for side in others)
    return ["iou", "fit"] if predicted else ["fit"]


def changed_numbers(workspace: Workspace, baseline: Side, others: Sequence[Side]) -> pd.DataFrame:
    """Return the greatest change in the runs' stored scores, for each measure and class with one.

    The columns are ``measure``, ``class``, ``before`` and ``after``. IoU and then fit come first,
    since segmenters are ranked by them; within those and the rest, the greatest for its range.
    """
    rows = [
        (measure, pair.after.class_name, pair.whole_before, pair.whole_after)
        for measure, side in product(COMPARED, others)
        for pair in _pairs(workspace, baseline, side, measure, ())
        if (pair.after.eigenregions, pair.after.classifier) in _USUAL_VARIANTS
    ]
    table = pd.DataFrame(rows, columns=["measure", "class", "before", "after"]).dropna()
    spans = table["measure"].map(lambda name: MEASURES[name].best - MEASURES[name].worst)
    table["size"] = ((table["after"] - table["before"]) / spans).abs().astype(float)
    table["rank"] = table["measure"].map({"iou": 0, "fit": 1})
    table = table[table["size"] > _LEAST_CHANGE].sort_values(
        ["rank", "size"], ascending=[True, False]
    )
    return table.drop_duplicates(["measure", "class"]).drop(columns=["size", "rank"])


def _pairs(
    workspace: Workspace, baseline: Side, side: Side, measure: str, classes: Sequence[str]
) -> Iterator[_Pair]:
    """Give each score of `side` its counterpart in the baseline.

    That is the same segmenter's, else the same algorithm's, else that of the one that scores best.
    """
    with workspace.read() as cursor:
        old, new = (_run_scores(cursor, each.run, measure) for each in (baseline, side))
        fits = old if measure == "iou" else _run_scores(cursor, baseline.run, "fit")
    whole_runs = measure == "rate" and not (baseline.segmenter or side.segmenter)
    also = (HUMAN, BEST) if whole_runs else ()
    candidates, compared = (*baseline.segmenters, *also), (*side.segmenters, *also)
    for cell, score in new.items():
        if cell.segmenter not in compared or (classes and cell.class_name not in classes):
            continue
        scored = [name for name in candidates if ResultKey(cell.class_name, name) in fits]
        name = max(
            scored if measure == "iou" and scored else candidates,
            key=partial(_likeness, cell, fits),
        )
        before = ResultKey(cell.class_name, name, cell.eigenregions, cell.classifier)
        if before in old and (before, baseline.run.run_id) != (cell, side.run.run_id):
            yield _Pair(before, cell, old[before], score)


def _likeness(
    cell: ResultKey, fits: dict[ResultKey, float | None], name: str
) -> tuple[bool, bool, float]:
    same_algorithm = name.partition(":")[0] == cell.segmenter.partition(":")[0]
    fit = name != HUMAN and fits.get(ResultKey(cell.class_name, name))
    return name == cell.segmenter, same_algorithm, fit or 0


def _run_scores(cursor: Cursor, run: Run, measure: str) -> dict[ResultKey, float | None]:
    """Return a run's stored scores by one measure."""
    view = {"iou": "predictions", "rate": "rates", "distance": "distances"}.get(measure, "scores")
    rows = view_records(cursor, view, run.run_id)
    classes = settings_of(run).classes
    return {
        ResultKey(row["class"], row["segmenter"], row.get("eigenregions"), row.get("classifier")): (
            row[measure]
        )
        for row in rows
        if row["class"] in classes and row.get("reference", HUMAN) == HUMAN
    }


def _compare(
    workspace: Workspace,
    baseline: Run,
    run: Run,
    measure: str,
    pairs: Sequence[_Pair],
    comparisons: int,
) -> Iterator[dict[str, object]]:
    paired: list[dict[str, object]]
    if measure == "distance":
        paired = [{"reason": "a distance belongs to a whole sample: it is not paired"}] * len(pairs)
    else:
        paired = paired_scores(
            workspace, baseline, run, measure, [pair[:2] for pair in pairs], comparisons
        )
    for pair, scores in zip(pairs, paired, strict=True):
        undefined = None in (pair.whole_before, pair.whole_after)
        yield {
            "measure": measure, "class": pair.after.class_name,
            "baseline_run": baseline.run_id, "baseline_segmenter": pair.before.segmenter,
            "run": run.run_id, "segmenter": pair.after.segmenter,
            "eigenregions": pair.after.eigenregions, "classifier": pair.after.classifier,
            "before": pair.whole_before, "after": pair.whole_after,
            "whole_before": pair.whole_before, "whole_after": pair.whole_after,
            **({"reason": "one side has too few examples for a score"} if undefined else scores),
        }  # fmt: skip
