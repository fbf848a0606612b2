"""The charts of an evaluation. Each can be clicked, and keeps its names legible on a phone."""

from collections.abc import Sequence
from typing import cast

import altair as alt
import numpy as np
import pandas as pd

from ...basis.errors import Error, error_basis, error_coverages, error_differences
from ...stats.evaluation import MEAN, Evaluation
from ...stats.overlap import ERROR_GRID_WH
from ..charts import Figure, by_segmenter, clickable
from ..colours import WORSE
from ..labels import names_width
from ..markdown import bold
from ..measures import Measure
from ..study.marks import (
    coverage_tile,
    eigenregion_tile,
    heatmap,
    intervals,
    layers,
    names_axis,
    sized,
    swatches,
    tiles,
    tooltips,
)
from .answers import NAMES, main_rows, mistakes, score_name, subject_and_value

COMPONENTS = 3
ELSEWHERE = "(the rest)"
ERRORS_MEANING = (
    "The first picture is the share of each part of the frame that is wrong, on average. The "
    "numbered ones are error eigenregions: the patterns by which the photos differ most from that, "
    "with their share of the variance."
)
_SIDES = (("top", "middle", "bottom"), ("left", "centre", "right"))


def ranking(scores: pd.DataFrame, subject: str | None = None) -> Figure:
    """Draw each model's score and interval on a class or a measure: by default, the main one."""
    key, value = subject_and_value(scores)
    rows = main_rows(scores, subject)[["segmenter", key, value, "low", "high", "verdict", "photos"]]
    measure = _measure(value, score_name(scores, subject), subject == "vi")
    figure = intervals(
        rows, "segmenter", measure, by_segmenter(rows["segmenter"]), ("segmenter", key)
    )
    return sized(figure, 46 * len(rows))


def score_grid(scores: pd.DataFrame, by: str, measure: str) -> Figure:
    """Draw one of the `NAMES` for each model and each class or tag, in the order of the rows."""
    key, ranked = subject_and_value(scores)
    column = measure if measure in scores else ranked
    keys = list(dict.fromkeys(["segmenter", key, by]))
    cells = scores[[*keys, column, *(["low", "high", "reason"] if column == ranked else [])]]
    if column == ranked and scores["segmenter"].nunique() > 1:
        cells = cells.assign(note=scores["verdict"].where(scores["verdict"] != "behind"))
    scale = _measure(column, NAMES[measure], measure == "vi", scores[column].max())
    return heatmap(cells, "segmenter", by, scale, keys)


def most_confused(cells: pd.DataFrame, count: int) -> list[str]:
    """Return the `count` classes that take most part in a model's mistakes."""
    wrong = mistakes(cells)
    pairs = wrong[["class", "predicted"]].to_numpy().ravel()
    true_classes = set(cells["class"])
    ordered = dict.fromkeys([*pairs, *cells["class"]])
    return sorted([name for name in ordered if name in true_classes][:count])


def confusion_matrix(cells: pd.DataFrame, classes: Sequence[str]) -> Figure:
    """Draw what one model takes each of `classes` for, as shares of that class's pixels."""
    cells = cells[cells["class"].isin(classes)]
    others = cells[~cells["predicted"].isin(classes)]
    named = list(others.groupby("predicted")["pixels"].sum().nlargest(2).index)
    rest = others[~others["predicted"].isin(named)].groupby(["segmenter", "class"])
    summed = rest[["pixels", "share"]].sum().reset_index().assign(predicted=ELSEWHERE)
    columns = [*classes, *named, *([ELSEWHERE] if len(summed) else [])]
    cells = pd.concat([cells[cells["predicted"].isin(columns)], summed], ignore_index=True)
    axis = alt.Axis(orient="top", labelAngle=-90, ticks=False, domain=False, labelOverlap=False)
    axis.labelExpr = "truncate(datum.label, 22)"
    base = alt.Chart().encode(
        x=alt.X("predicted:N", scale=alt.Scale(domain=columns), axis=axis, title="Predicted"),
        y=names_axis(classes, "class", "Truth"),
        tooltip=tooltips(cells),
    )
    scale = alt.Scale(type="sqrt", domain=[0, 1], range=["#eef5fa", "#0a3d6e"], interpolate="rgb")
    legend = swatches([0, 0.1, 0.5, 1], ".0%")
    fill = alt.Color("share:Q", scale=scale, legend=legend, title="Share of the true class")
    numbers = base.transform_calculate(
        percent="bandwidth('x') < 34"
        " ? (datum.share < 0.005 ? '' : format(100 * datum.share, '.0f'))"
        " : datum.share < 0.0005 ? '<0.1' : format(100 * datum.share, '.1f')"
    ).mark_text(fontSize=11)
    ink = alt.when(alt.datum.share > 0.3).then(alt.value("white")).otherwise(alt.value("#14212b"))
    figure = layers(
        clickable(base.mark_rect(cornerRadius=2).encode(fill=fill), "class", "predicted"),
        numbers.encode(text=alt.Text("percent:N"), color=ink),
        data=cells,
    )
    least = names_width(classes) + 24 + 21 * len(columns)
    return sized(figure.properties(width=44 * len(columns)), 32 * len(classes), least)


def error_tiles(
    evaluation: Evaluation, class_name: str, error: Error, pair: tuple[str, str] | None = None
) -> Figure:
    """Draw each model's mean error and error eigenregions, or those of a `pair`'s difference."""
    if pair:
        coverages = {pair[0]: error_differences(evaluation, *pair, class_name, error)}
    else:
        coverages = {
            name: error_coverages(evaluation, name, class_name, error)
            for name in evaluation.segmenters
        }
    bases = {name: error_basis(each) for name, each in coverages.items()}
    highest = max(1e-12, *(np.abs(basis.mean).max() for basis in bases.values()))
    cells = []
    for name, basis in bases.items():
        # A positive difference is more error, which is the colour of the mean errors too.
        mean = coverage_tile(basis.mean / highest, ERROR_GRID_WH, WORSE)
        if pair and basis.mean.any():
            mean = eigenregion_tile(-basis.mean, ERROR_GRID_WH)
        peak = basis.mean[np.abs(basis.mean).argmax()]
        cells.append((name, MEAN, mean, f"to {peak:{'+' if pair else ''}.1%}"))
        for at, share in enumerate(basis.variance_shares[:COMPONENTS]):
            tile = eigenregion_tile(basis.vectors[at], ERROR_GRID_WH)
            cells.append((name, str(at + 1), tile, f"{share:.0%}"))
    figure = tiles(pd.DataFrame(cells, columns=["row", "column", "url", "note"]), ERROR_GRID_WH, 96)
    named = [alt.Tooltip("row:N", title="model"), alt.Tooltip("column:N", title="pattern")]
    # Only a mark that has a tooltip, or the selection itself, takes clicks.
    pictures, notes = (cast(alt.Chart, part).encode(tooltip=named) for part in figure.layer)
    figure.layer = [clickable(pictures, "row", "column"), notes]
    return figure


def errors_answer(evaluation: Evaluation, segmenter: str, class_name: str, error: Error) -> str:
    """Say where in the frame a model's errors of one kind are densest."""
    if segmenter not in set(evaluation.rows["segmenter"].unique()):
        return f"{bold(segmenter)} has no map for these photos."
    mean = error_basis(error_coverages(evaluation, segmenter, class_name, error)).mean
    verb = "misses" if error == "missed" else "invents"
    what = "classes" if class_name == MEAN else bold(class_name)
    if not mean.any():
        return f"{bold(segmenter)} never {verb} {what}."
    row, column = np.unravel_index(mean.argmax(), ERROR_GRID_WH[::-1])
    places = zip(_SIDES, (row, column), ERROR_GRID_WH[::-1], strict=True)
    where = " ".join(names[int(3 * (at + 0.5) / size)] for names, at, size in places)
    where = where.replace("middle centre", "centre")
    return (
        f"{bold(segmenter)} {verb} {what} most at the {bold(where)} "
        f"of the frame: {mean.max():.1%} of the pixels there, against {mean.mean():.1%} overall."
    )


def _measure(column: str, name: str, is_distance: bool, highest: float = 1.0) -> Measure:
    if is_distance:
        return Measure(column, f"{name} (bits, lower is better)", ".3f", max(highest, 1), 0)
    return Measure(column, f"{name} (higher is better)", ".3f", 0, 1)
