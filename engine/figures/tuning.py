"""A tuning: what it gained, and its trials."""

import textwrap
from collections.abc import Mapping
from typing import Any

import altair as alt
import pandas as pd

from ..segmenters.search import is_logarithmic
from ..segmenters.segmenter import Parameter
from ..segmenters.table import SegmenterSpec
from .charts import Figure
from .colours import ACCENT, NEUTRAL, WORSE
from .markdown import bold, plain
from .measures import DISTANCES, FIT, Measure
from .study.marks import layers, sized, tooltips

OBJECTIVES = {"fit": FIT, "distance": DISTANCES["angle"]}
_ROLES = {"trial": NEUTRAL, "start": WORSE, "winner": ACCENT}


def tuning_answer(tuning: Mapping[str, Any]) -> str:
    """Say what a row of ``tunings`` found, on the test split."""
    name, winner = bold(tuning["class"]), bold(tuning["winner"])
    if tuning["winner"] == tuning["start"]:
        return f"For {name}, no trial beat {winner}, where the search began."
    if not tuning["test_photos"]:
        return f"For {name}, {winner} did best, but is untested: {plain(tuning['reason'])}."
    before, after, low, high = (
        tuning[key] for key in ("start_test_fit", "winner_test_fit", "low", "high")
    )
    answer = (
        f"For {name}, {winner} takes fit from {before:.2f} to **{after:.2f}** on "
        f"{tuning['test_photos']:,} test photos that the search never saw"
    )
    if pd.isna(low):
        answer += ": too few to tell whether that is real."
    else:
        verdict = "a real gain" if low > 0 else "a real loss" if high < 0 else "a tie"
        answer += f": {verdict} ({after - before:+.2f}, 95% interval {low:+.2f} to {high:+.2f})."
    before, after = tuning["start_test_distance"], tuning["winner_test_distance"]
    if tuning["objective"] == "distance" and pd.notna(before) and pd.notna(after):
        answer += f" The distance, which it was tuned by, goes from {before:.0f}° to {after:.0f}°."
    return answer


def search_progress(trials: pd.DataFrame, objective: str, winner: str) -> Figure:
    """Draw each trial's score in order, with the best so far."""
    measure, scores = OBJECTIVES[objective], trials[objective].astype(float)
    rows = _with_roles(trials, winner)
    x = alt.X("trial:Q", title="Trial", axis={"tickMinStep": 1, "format": "d"})
    best = alt.Chart().mark_line(interpolate="step-after", color=ACCENT)
    so_far = (scores.cummax() if objective == "fit" else scores.cummin()).ffill()
    line = best.encode(x=x, y=alt.Y("best:Q", title=measure.axis_title))
    return sized(layers(line, _dots(rows, measure).encode(x=x), data=rows.assign(best=so_far)), 260)


def parameter_effect(
    trials: pd.DataFrame, objective: str, winner: str, parameter: Parameter
) -> Figure:
    """Draw each trial's score against one of its parameters."""
    rows = _with_roles(trials, winner)
    values = [SegmenterSpec.parse(spec).values[parameter.name] for spec in trials["segmenter"]]
    logarithmic = is_logarithmic(parameter) and min(values) > 0
    scale = alt.Scale(type="log" if logarithmic else "linear", zero=False, nice=False, padding=12)
    x = alt.X(
        "value:Q",
        title=textwrap.wrap(parameter.help.rstrip("."), 40),
        scale=scale,
        axis={"tickCount": 5},
    )
    dots = _dots(rows, OBJECTIVES[objective], legend=False).encode(x=x)
    return sized(layers(dots, data=rows.assign(value=values)), 220)


def _with_roles(trials: pd.DataFrame, winner: str) -> pd.DataFrame:
    roles = pd.Series("trial", trials.index).mask(trials["trial"] == 1, "start")
    return trials.assign(role=roles.mask(trials["segmenter"] == winner, "winner"))


def _dots(rows: pd.DataFrame, measure: Measure, legend: bool = True) -> alt.Chart:
    scale = alt.Scale(domain=list(_ROLES), range=list(_ROLES.values()))
    key = alt.Legend(orient="top", title=None) if legend else None
    plain_trial = alt.when(alt.datum.role == "trial")
    dots: alt.Chart = alt.Chart().mark_circle(opacity=0.85)
    return dots.encode(
        y=alt.Y(f"{measure.column}:Q", title=measure.axis_title, scale=alt.Scale(zero=False)),
        color=alt.Color("role:N", scale=scale, legend=key),
        size=plain_trial.then(alt.value(40)).otherwise(alt.value(150)),
        order=alt.Order("role:N"),
        tooltip=tooltips(rows),
    )
