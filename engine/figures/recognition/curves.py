"""Error curves, and the words for their methods and figures."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from ..charts import Figure, by_class
from ..colours import BETTER, NEUTRAL, WORSE
from ..study.marks import layers, sized

METHOD_NAMES = {
    "searched": "Surviving features",
    "all": "All features",
    "global": "Global features only",
    "regions": "With regions",
    "cascade": "Cascade, with regions",
    "stronger": "Stronger detector",
}
_METHOD_COLOURS = {"global": NEUTRAL, "regions": BETTER, "cascade": BETTER, "stronger": WORSE}
CURVES = (
    "Each point of a curve is one threshold; the lower left corner is perfect. The axes are "
    "stretched near 0. Every photo is judged by a classifier that did not learn from it."
)
RATE = (
    "Balanced accuracy is the mean of the true-positive and true-negative rates: 0.5 is chance. "
    "Found and False alarms are the shares of each side that are taken for the class."
)
_TICKS = [0, 0.02, 0.1, 0.2, 0.4, 0.6, 1]


def by_method(methods: pd.Series) -> alt.Color:
    """Return the colour channel for a column ``method`` of `METHOD_NAMES`' values."""
    shown = list(methods.unique())
    scale = alt.Scale(
        domain=[METHOD_NAMES[method] for method in shown],
        range=[_METHOD_COLOURS[method] for method in shown],
    )
    legend = alt.Legend(orient="top", labelLimit=200, columns=1, symbolOpacity=1)
    return alt.Color("method:N", scale=scale, legend=legend, title=None)


def named(rows: pd.DataFrame) -> pd.DataFrame:
    """Return `rows` with their methods in words."""
    return rows.assign(method=rows["method"].map(METHOD_NAMES))


def with_interval(row: pd.Series, column: str = "rate", form: str = ".3f") -> str:
    """Write a figure of ``error_rates`` in bold, with its 95% interval if it has one."""
    prefix = "" if column == "rate" else f"{column}_"
    low, high = row[f"{prefix}low"], row[f"{prefix}high"]
    interval = f" ({low:{form}} to {high:{form}})" if pd.notna(low) else ""
    return f"**{row[column]:{form}}**{interval}"


def rates_table(rates: pd.DataFrame) -> pd.DataFrame:
    """Return the columns of ``error_rates`` or ``detectors`` that a page has room for."""
    figures = ["rate", "low", "high", "found", "false_alarms", "accuracy", "positives", "negatives"]
    shown = named(rates).filter(["class", "method", *figures, "reason"])
    return shown.dropna(axis="columns", how="all")


def class_curves(curves: pd.DataFrame, marks: pd.DataFrame, classes: Sequence[str] = ()) -> Figure:
    """Draw each class's curve (Fig. 4), faint unless it has `marks`. `classes` are the run's."""
    colour = by_class(curves["class"], classes)
    names, marked = list(curves["class"].unique()), set(marks["class"])
    strengths = alt.Scale(domain=names, range=[1 if name in marked else 0.4 for name in names])
    opacity = alt.StrokeOpacity("class:N", scale=strengths, legend=None)
    points = _plot(marks).encode(color=colour, tooltip=["class:N", "mark:N", *_rate_tips()])
    shape = alt.Shape(
        "mark:N",
        scale=alt.Scale(domain=list(marks["mark"].unique()), range=["circle", "diamond"]),
        legend=alt.Legend(orient="bottom", symbolFillColor=NEUTRAL),
        title=None,
    )
    dots = points.mark_point(size=130, filled=True, opacity=1).encode(shape=shape)
    lines = _lines(curves, "class").encode(color=colour, strokeOpacity=opacity)
    return sized(layers(lines, dots), 330)


def method_curves(curves: pd.DataFrame, rates: pd.DataFrame) -> Figure:
    """Draw each method's curve (Figs. 5-7 and 11), with a dot at the threshold that it chose."""
    colour = by_method(curves["method"])
    dashed = alt.when(alt.datum.method == METHOD_NAMES["global"]).then(alt.value([6, 4]))
    lines = _lines(named(curves), "method").encode(strokeDash=dashed.otherwise(alt.value([1, 0])))
    chosen = named(rates.dropna(subset="rate")).assign(
        false_positive_rate=rates["false_alarms"], false_negative_rate=1 - rates["found"]
    )
    dots = _plot(chosen[["method", "false_positive_rate", "false_negative_rate"]])
    dots = dots.mark_circle(size=120, opacity=1).encode(tooltip=["method:N", *_rate_tips()])
    return sized(layers(lines.encode(color=colour), dots.encode(color=colour)), 330)


def _lines(curves: pd.DataFrame, by: str) -> alt.Chart:
    rates = [by, "false_positive_rate", "false_negative_rate"]
    points = curves[[*rates, "threshold"]].round(4).drop_duplicates(rates)
    lines: alt.Chart = _plot(points).mark_line(strokeWidth=2)
    return lines.encode(order="threshold:Q")


def _plot(points: pd.DataFrame) -> alt.Chart:
    scale, axis = alt.Scale(type="sqrt", domain=[0, 1]), alt.Axis(values=_TICKS, format=".0%")
    return alt.Chart(points).encode(
        x=alt.X(
            "false_positive_rate:Q",
            scale=scale,
            axis=axis,
            title="False positives (less is better)",
        ),
        y=alt.Y(
            "false_negative_rate:Q",
            scale=scale,
            axis=axis,
            title="False negatives (less is better)",
        ),
    )


def _rate_tips() -> list[alt.Tooltip]:
    return [
        alt.Tooltip(f"false_{side}_rate:Q", format=".1%", title=f"false {side}s")
        for side in ("positive", "negative")
    ]
