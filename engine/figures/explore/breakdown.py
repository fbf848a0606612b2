"""Charts and sentences for results that are broken down. A table's first column is the part."""

import altair as alt
import pandas as pd

from ...names import HUMAN
from ..charts import Figure, by_segmenter, clickable
from ..markdown import bold, listed, plain
from ..measures import MEASURES, NOUNS
from ..study.marks import heatmap, layers, names_axis, sized, tooltips
from ..study.verdicts import MANY_MISSED

PARTS = {"dataset": "data set", "tag": "tag", "orientation": "orientation"}
_RANKED = ("fit", "iou")
INTERVALS_MEANING = {
    "fit": "Verdicts come from differences paired by photo, which are sharper than these bars.",
    "iou": "Verdicts come from differences paired by photo, which are sharper than these bars.",
    "rate": "The classifiers are the run's own: trained on all parts, and tested here on one.",
}


def parts_heatmap(rows: pd.DataFrame, measure: str) -> Figure:
    """Draw a measure by part and segmenter. Fit and IoU carry each part's verdicts."""
    by = rows.columns[0]
    cells = rows[[by, "segmenter", measure, "photos", "reason"]]
    if measure in _RANKED:
        cells = cells.assign(note=rows["verdict"].where(rows["verdict"] != "behind"))
    return heatmap(cells, by, "segmenter", MEASURES[measure], (by, "segmenter"))


def parts_intervals(rows: pd.DataFrame, measure: str) -> Figure:
    """Draw each segmenter's fit or balanced accuracy in each part, with its 95% interval."""
    by, title = rows.columns[0], MEASURES[measure].axis_title
    rows = rows[[by, "segmenter", measure, "low", "high", "photos"]].dropna(subset=measure)
    parts, names = list(rows[by].unique()), list(rows["segmenter"].unique())
    base = alt.Chart(rows).encode(
        x=alt.X(
            f"{measure}:Q",
            title=title,
            scale=alt.Scale(zero=False, padding=16),
            axis={"tickCount": 5},
        ),
        y=names_axis(parts, by).scale(domain=parts, paddingInner=0.35),
        yOffset=alt.YOffset("segmenter:N", scale=alt.Scale(domain=names)),
        color=by_segmenter(names),
        tooltip=tooltips(rows),
    )
    bars = base.mark_rule(strokeWidth=2.5, strokeCap="round", opacity=0.6)
    figure = layers(
        bars.encode(x=alt.X("low:Q", title=title), x2="high:Q"),
        clickable(base.mark_circle(size=70, opacity=1), by, "segmenter"),
    )
    return sized(figure, max(len(parts), 1) * (12 * len(names) + 24))


def parts_answer(rows: pd.DataFrame, measure: str, class_name: str) -> str:
    """Say where a measure is best and worst, and if ranked, whether one leads in all."""
    by, shown = rows.columns[0], MEASURES[measure]
    rows = rows.dropna(subset=measure)
    if rows.empty:
        return f"No {PARTS[by]} has a {NOUNS[measure]} for {bold(class_name)}."
    if rows[by].nunique() == 1:
        return (
            f"Only one {PARTS[by]}, {bold(rows[by].iloc[0])}, has a {NOUNS[measure]} for "
            f"{bold(class_name)}, so there is nothing to set it against."
        )
    automatic = rows[rows["segmenter"] != HUMAN]
    ranked = automatic if len(automatic) else rows
    tops = ranked.sort_values(measure, ascending=shown.best < shown.worst).drop_duplicates(by)
    first, last = (
        f"{format(row[measure], shown.format)} in {bold(row[by])} ({plain(row['segmenter'])})"
        for row in (tops.iloc[0], tops.iloc[-1])
    )
    spread = f"For {bold(class_name)}, the best {NOUNS[measure]} goes from {first} to {last}."
    if measure not in _RANKED:
        return spread
    said = f"{spread} {_leaders(rows, by)}".rstrip()
    if measure == "iou":
        return said
    worst = tops.sort_values("missed").iloc[-1]
    if worst["missed"] >= MANY_MISSED:
        said += (
            f" In {plain(worst[by])}, {plain(worst['segmenter'])} misses {worst['missed']:.0%} of "
            "the photos."
        )
    return said


def _leaders(rows: pd.DataFrame, by: str) -> str:
    judged = rows.dropna(subset="verdict")
    if judged[by].nunique() < 2 or judged["segmenter"].nunique() < 2:
        return ""
    behind = set(judged["segmenter"][judged["verdict"] == "behind"])
    where = f"{PARTS[by]} that has enough photos" if len(judged) < len(rows) else PARTS[by]
    if always := [name for name in judged["segmenter"].unique() if name not in behind]:
        verb = "are" if len(always) > 1 else "is"
        return f"{listed(map(bold, always))} {verb} best or tied for best in every {where}."
    return f"No segmenter is best in every {where}: the choice depends on the photos."
