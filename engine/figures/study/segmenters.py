"""Which segmenter is best: by fit, by the paper's distance, and for the time that it takes."""

import altair as alt
import pandas as pd

from ...names import HUMAN
from ..charts import Figure, by_segmenter, clickable
from ..markdown import bold, listed, plain
from ..measures import DISTANCES, FIT
from ..predictions import predictions_lead
from . import verdicts
from .marks import heatmap, intervals, layers, sized, tooltips
from .results import Results, rows_of

SCORES_MEANING = (
    "The 95% interval is that of fit. The spread is how far resampling the photos moves the "
    "distance: it leans upward, and is no confidence interval. Matched IoU is the overlap of the "
    "matched regions with the mask, and Missed the share of photos where no region matches."
)
_KEYS = ("class", "segmenter")


def ranked(results: Results, class_name: str) -> pd.DataFrame:
    """Return the scores of the segmenters that have a fit on a class, the best first."""
    return verdicts.by_fit(rows_of(results.scores, class_name))


def leaders(results: Results, class_name: str) -> list[str]:
    """Return the segmenter with the best fit and those tied with it; none if nothing is found."""
    return list(verdicts.leading(ranked(results, class_name))["segmenter"])


def closest(results: Results, class_name: str) -> pd.DataFrame:
    """Return the segmenters' distances to the human basis of a class, the closest first."""
    distances = rows_of(results.to_human(), class_name).dropna(subset="distance")
    return distances.sort_values("distance", kind="stable")


def why_undefined(results: Results, class_name: str) -> str:
    """Say why a class has no scores, or no winner."""
    if nothing := verdicts.no_winner(ranked(results, class_name)):
        return f"For {bold(class_name)} there is no winner: {nothing}."
    tables = (results.classes, results.scores, results.bases)
    reasons = pd.concat([rows_of(table, class_name)["reason"] for table in tables]).dropna()
    reason = next(iter(reasons), "it has too few photos")
    return f"Nothing can be said of {bold(class_name)}: {plain(reason)}."


def best_answer(results: Results, class_name: str) -> str:
    """Say which segmenter fits a class best, and whether the paper's distance agrees."""
    scores, names = ranked(results, class_name), leaders(results, class_name)
    if not names:
        return why_undefined(results, class_name)
    best, fit = scores.iloc[0], f"{scores['fit'].iloc[0]:.2f}"
    if len(scores) == 1:
        verdict = f"{bold(names[0])}, the only segmenter, has a fit of {fit}"
    elif pd.isna(best["verdict"]):
        verdict = f"{bold(names[0])} has the highest fit ({fit}), on too few photos to be sure"
    elif len(names) > 1:
        named = listed(map(bold, names), 2 if len(names) > verdicts.MOST_TIED else None)
        verdict = f"{named} are tied for the best fit ({fit})"
    else:
        second = scores.iloc[1]
        verdict = (
            f"{bold(names[0])} fits best ({fit}), "
            f"clearly ahead of {plain(second['segmenter'])} ({second['fit']:.2f})"
        )
    if missed := verdicts.misses(scores):
        verdict += f", but {missed}"
    lead = predictions_lead(rows_of(results.predictions, class_name))
    return (
        f"{lead} For {bold(class_name)}, {verdict}. {distance_remark(results, class_name)}".lstrip()
    )


def distance_remark(results: Results, class_name: str) -> str:
    """Say whether the closest segmenter by distance is also the best by fit."""
    distances = closest(results, class_name)
    if len(distances) < 2:
        return ""
    name, degrees = distances.iloc[0][["segmenter", "distance"]]
    if name in leaders(results, class_name):
        return f"The paper's distance agrees: {plain(name)} is the closest ({degrees:.0f}°)."
    return f"The closest by distance, {plain(name)} ({degrees:.0f}°), is not the best by fit."


def paper_remark(results: Results, class_name: str) -> str:
    """Say where the closest of the paper's segmenters is not the one that it found."""
    published = results.published(class_name)
    ours = [name for name in closest(results, class_name)["segmenter"] if name in published]
    theirs = min(ours, key=published.__getitem__, default=None)
    if not ours or ours[0] == theirs:
        return ""
    return (
        f"On its own photos the paper found {plain(theirs)} closer than {plain(ours[0])}; "
        "here it is the reverse."
    )


def fit_heatmap(results: Results) -> Figure:
    """Draw fit by segmenter and class."""
    scores = results.scores[results.scores["segmenter"] != HUMAN]
    cells = scores[[*_KEYS, "fit", "low", "high", "missed", "reason"]]
    won = scores["class"].isin([name for name in results.class_names if leaders(results, name)])
    notes = scores["verdict"].where(won & (scores["verdict"] != "behind"))
    return heatmap(cells.assign(note=notes), "class", "segmenter", FIT, _KEYS)


def distance_heatmap(results: Results, kind: str = "angle", with_paper: bool = False) -> Figure:
    """Draw the distance to the human basis by segmenter and class (the paper's Table 1)."""
    cells = results.to_human()
    cells = cells[cells["class"].isin(results.class_names)].drop(columns="reference")
    measure = DISTANCES[kind]
    if with_paper and kind == "angle":
        measure = measure.beside_paper()
        published = _published(results, cells)
        cells = cells.assign(note=[f"paper: {value:.1f}" if value else "" for value in published])
    cells = cells.rename(columns={"low": "spread from", "high": "spread to"})
    return heatmap(cells, "class", "segmenter", measure, _KEYS)


def pairs_heatmap(results: Results, class_name: str, kind: str = "angle") -> Figure:
    """Draw the distance from each reference to each segmenter."""
    cells = rows_of(results.distances, class_name).drop(columns=["low", "high"])
    order = {name: place for place, name in enumerate([HUMAN, *results.segmenters])}
    cells = cells.sort_values(["reference", "segmenter"], key=lambda names: names.map(order))
    keys = (*_KEYS, "reference") if class_name in results.class_names else ()  # others lack photos
    return heatmap(cells, "segmenter", "reference", DISTANCES[kind], keys, titled=True)


def fit_intervals(results: Results, class_name: str) -> Figure:
    """Draw each segmenter's fit on a class, with its 95% interval."""
    rows = ranked(results, class_name)[[*_KEYS, "fit", "low", "high", "verdict", "missed"]]
    figure = intervals(rows, "segmenter", FIT, by_segmenter(results.segmenters), _KEYS)
    return sized(figure, 46 * max(len(rows), 1))


def fit_against_time(results: Results, class_name: str) -> Figure:
    """Draw fit against the time that a segmenter takes. Imported segmenters have no time."""
    rows = ranked(results, class_name)[[*_KEYS, "fit", "ms_per_photo"]]
    rows = rows[rows["ms_per_photo"] > 0]
    base = alt.Chart().encode(
        x=alt.X(
            "ms_per_photo:Q",
            title="ms per photo (lower is faster)",
            scale=alt.Scale(type="log", padding=24, nice=False),
            axis=alt.Axis(format="~r", tickCount=4, grid=False),
        ),
        y=alt.Y("fit:Q", title=FIT.axis_title, scale=alt.Scale(zero=False, padding=24)),
        tooltip=tooltips(rows),
    )
    colour = by_segmenter(rows["segmenter"], results.segmenters)
    dots = clickable(base.mark_circle(size=150, opacity=1).encode(color=colour), *_KEYS)
    return sized(layers(dots, data=rows), 260)


def scores_table(results: Results, with_paper: bool = False) -> pd.DataFrame:
    """Return every score and distance, one row for each class and segmenter."""
    distances = results.to_human().rename(columns={"low": "spread_low", "high": "spread_high"})
    table = results.scores[results.scores["segmenter"] != HUMAN].merge(
        distances.drop(columns="reference"), "left", list(_KEYS), suffixes=("", "_of_distance")
    )
    table["reason"] = table["reason"].fillna(table["reason_of_distance"])
    table["paper_distance"] = pd.Series(_published(results, table), dtype=float)
    columns = [
        *_KEYS, "verdict", "fit", "low", "high", "distance", "paper_distance", "spread_low",
        "spread_high", "frechet", "matched_iou", "missed", "regions_per_photo", "ms_per_photo",
        "photos",
    ]  # fmt: skip
    if not with_paper:
        columns.remove("paper_distance")
    if table["reason"].notna().any():
        columns.append("reason")
    return table[columns]


def _published(results: Results, rows: pd.DataFrame) -> list[float | None]:
    by_class = {name: results.published(name) for name in rows["class"].unique()}
    return [by_class[name].get(segmenter) for name, segmenter in rows[list(_KEYS)].to_numpy()]
