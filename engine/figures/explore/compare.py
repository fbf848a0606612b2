"""The chart and the sentences of a comparison. `rows` hold one measure of one class."""

from typing import Any

import altair as alt
import pandas as pd

from ..charts import INK, Figure, clickable
from ..colours import BETTER, NEUTRAL, WORSE
from ..markdown import bold, listed, plain
from ..measures import MEASURES, NOUNS, axis_title
from ..study.marks import layers, names_axis, sized, tooltips

PAIRING = (
    "With Each, a segmenter is set against the same one in the baseline; failing that, against "
    "the same algorithm, and then against the one that fits best."
)
PAIRED = (
    "Bars are 95% intervals, paired on the photos that both sides have: a change is real where "
    "its bar excludes 0. They hold for all the comparisons of a class and measure at once."
)
COLUMNS_MEANING = (
    "Before and After are scores on the shared photos, and the 95% interval is that of their "
    "difference. The whole runs' scores are each on all of that run's photos."
)
_COLOURS = {
    "better": BETTER,
    "worse": WORSE,
    "tied": NEUTRAL,
    "same": NEUTRAL,
    "not paired": NEUTRAL,
}


def pair_names(rows: pd.DataFrame) -> list[str]:
    """Name each comparison by no more than tells it from the others."""
    several_runs = rows["run"].nunique() > 1
    several_rates = len(rows[["eigenregions", "classifier"]].drop_duplicates()) > 1
    names = []
    for row in rows.to_dict("records"):
        name = row["segmenter"]
        if row["baseline_segmenter"] != name:
            name = f"{row['baseline_segmenter']} → {name}"
        if several_runs:
            name = f"run {row['run']}: {name}"
        if several_rates:
            name += f", {row['eigenregions']}, {row['classifier']}"
        names.append(name)
    return names


def differences_chart(rows: pd.DataFrame, measure: str) -> Figure:
    """Draw each difference with its interval. A click gives the `place` of its row."""
    shown, digits = MEASURES[measure], "+.1f" if measure == "distance" else "+.3f"
    title = axis_title(
        f"Change in {NOUNS[measure]} ({'right' if shown.best > shown.worst else 'left'} is better)"
    )
    figures = rows[["before", "after", "difference", "low", "high", "photos"]].astype(float)
    figures = figures.assign(
        pair=pair_names(rows), verdict=rows["verdict"].astype("str").fillna("not paired")
    )
    verdicts = [name for name in _COLOURS if name in set(figures["verdict"])]
    scale = alt.Scale(domain=verdicts, range=[_COLOURS[name] for name in verdicts])
    base = alt.Chart(figures.assign(place=range(len(rows)))).encode(
        x=alt.X("difference:Q", title=title, scale=alt.Scale(padding=32), axis={"tickCount": 5}),
        y=names_axis(list(figures["pair"]), "pair"),
        tooltip=tooltips(figures),
    )
    coloured = base.encode(
        color=alt.Color("verdict:N", scale=scale, title=None).legend(orient="top")
    )
    figure = layers(
        alt.Chart(pd.DataFrame({"zero": [0]})).mark_rule(color=NEUTRAL).encode(x="zero:Q"),
        coloured.mark_rule(strokeWidth=3, strokeCap="round", opacity=0.6).encode(
            x=alt.X("low:Q", title=title), x2="high:Q"
        ),
        clickable(coloured.mark_circle(size=130, opacity=1), "place"),
        base.mark_text(dy=-13, fontSize=12, color=INK).encode(
            text=alt.Text("difference:Q", format=digits)
        ),
    )
    return sized(figure, 42 * len(rows))


def differences_answer(
    rows: pd.DataFrame, measure: str, class_name: str, place: int | None = None
) -> str:
    """Say how many comparisons came out which way, and tell of one: by default, the clearest."""
    lead, noun = f"For {bold(class_name)},", NOUNS[measure]
    verdicts = rows["verdict"].value_counts()
    if verdicts.get("same") == len(rows):
        return f"{lead} the {noun} is the same on every photo that is shared."
    if rows["difference"].isna().all():
        return f"{lead} there is no {noun} to compare: {plain(rows['reason'].iloc[0])}."
    clearest = clearest_change(rows)
    most = rows.iloc[clearest if place is None else place].to_dict()
    change = _change(most, measure)
    if len(rows) == 1 or verdicts.empty:
        return f"{lead} {change}"
    tally = listed(f"{verdicts[name]} {name}" for name in _COLOURS if name in verdicts)
    greatest = {"better": "gain", "worse": "loss"}.get(most["verdict"], "change")
    which = f"greatest {greatest}" if place in (None, clearest) else "chosen one"
    return f"{lead} {len(rows)} comparisons: **{tally}**. In the {which}, {change}"


def other_changes(changed: pd.DataFrame, measure: str) -> str:
    """Name the greatest change in each measure but `measure`, from rows of `changed_numbers`."""
    rows = changed[changed["measure"] != measure].drop_duplicates("measure")
    said = [
        f"{NOUNS[other]} from {before:{MEASURES[other].format}} to "
        f"{after:{MEASURES[other].format}} for {plain(name)}"
        for other, name, before, after in rows.to_numpy()
    ]
    return f"The greatest changes in other numbers: {listed(said)}." if said else ""


def clearest_change(rows: pd.DataFrame) -> int:
    """Return the place of the greatest gain that is real; else, of the greatest change."""
    real = rows["verdict"].map({"better": 2000, "worse": 1000}).fillna(0)
    return int((real + rows["difference"].abs().fillna(-1)).argmax())


def _change(row: dict[Any, Any], measure: str) -> str:
    before, after = (
        format(row[side], ".1f" if measure == "distance" else ".3f") for side in ("before", "after")
    )
    old, new = bold(row["baseline_segmenter"]), bold(row["segmenter"])
    if row["run"] != row["baseline_run"]:
        old, new = f"{old} in run {row['baseline_run']}", f"{new} in run {row['run']}"
    moved = f"the {NOUNS[measure]} goes from {before} for {old} to {after} for {new}"
    if pd.isna(row["difference"]):
        return f"there is no {NOUNS[measure]} to compare for {new}: {plain(row['reason'])}."
    if pd.isna(row["verdict"]):
        return f"{moved}. There is no verdict: {plain(row['reason'])}."
    return (
        f"{moved}: **{row['verdict']}** on {row['photos']:,} shared photos "
        f"(95% interval of the change: {row['low']:+.3f} to {row['high']:+.3f})."
    )
