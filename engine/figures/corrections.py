"""The errors of the correction methods, from rows of ``results.corrections``."""

import pandas as pd

from ..stats.intervals import MIN_GROUPS
from ..text import counted
from .charts import Figure
from .markdown import bold
from .measures import Measure
from .study.marks import heatmap

MEANING = (
    "The error is the mean CIEDE2000 colour difference from the right photo: about 1 is just "
    "visible, and 5 is plain. Click a cell for the photos behind it."
)

_MOST_CLASSES = 12


def errors_answer(rows: pd.DataFrame, uncorrected: str) -> str:
    """Say which method leaves the least error, from the rows of one class and cast."""
    methods = rows[rows["method"] != uncorrected].sort_values("error")
    best, second = methods.iloc[0], methods.iloc[1]
    before = rows.loc[rows["method"] == uncorrected, "error"].iloc[0]
    photos = counted(best["photos"], "photo")
    if before <= best["error"]:
        answer = (
            f"On {photos}, no method does better than no correction, which leaves an error of "
            f"{before:.2f}. {bold(best['method'])} comes closest, with {best['error']:.2f}."
        )
    else:
        answer = (
            f"On {photos}, {bold(best['method'])} leaves the least error: {best['error']:.2f}, "
            f"against {second['error']:.2f} for {second['method']} and {before:.2f} with no "
            "correction."
        )
    if best["photos"] < MIN_GROUPS:
        return f"{answer} With under {MIN_GROUPS} photos, that may well be chance."
    if second["error"] <= best["high"]:
        return (
            f"{answer} Its 95% interval, {best['low']:.2f} to {best['high']:.2f}, takes in the "
            f"error of {second['method']}."
        )
    return answer


def errors_by_class(rows: pd.DataFrame) -> Figure:
    """Draw each method's error on the commonest classes, the best method first."""
    counts = rows.groupby("class", sort=False)["photos"].max()
    classes = counts.sort_values(ascending=False, kind="stable").index[:_MOST_CLASSES]
    cells = rows.set_index("class").loc[classes].reset_index()
    cells["photos of"] = cells["class"] + cells["photos"].map(" ({:,})".format)
    worst = max(float(cells["error"].quantile(0.9)), 1)
    measure = Measure("error", "Error (CIEDE2000; lower is better)", ".2f", worst, 0)
    columns = ["photos of", "class", "method", "error", "low", "high"]
    return heatmap(cells[columns], "method", "photos of", measure, ["class", "method"])
