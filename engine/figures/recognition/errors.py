"""Errors on regions and on photos (2003, sections 4.1 and 5)."""

from collections.abc import Sequence
from dataclasses import dataclass

import altair as alt
import numpy as np
import pandas as pd

from ...models.odds import log_odds, probability
from ...stats.curves import ErrorCurve
from ..charts import Figure, by_class
from ..markdown import bold, plain
from ..measures import Measure
from ..study.marks import heatmap, layers, sized, tooltips
from .curves import with_interval

CONFUSION = (
    "Rows are what a region is, columns what it is taken for, at the run's threshold. "
    "A normal region is known to be none of the classes."
)
LEARNING = (
    "The search and the training are repeated on fewer and fewer photos. A curve that still rises "
    "says that labelling more would help. The band is a 95% interval."
)
PHOTOS = (
    "With regions, a photo's score is the area of its likely regions times their probability. The "
    "global features are its mean L, a and b and two entropies. Dots mark the thresholds chosen "
    "in training."
)


@dataclass(frozen=True)
class Choice:
    """What a threshold and the costs of the two errors come to, in words and as marks."""

    text: str
    marks: pd.DataFrame


def of_class(rows: pd.DataFrame, level: str, name: str) -> pd.DataFrame:
    """Return the rows of ``error_rates`` or ``error_curves`` for one level and class."""
    return rows[(rows["level"] == level) & (rows["class"] == name)]


def searched(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows about regions classified by their surviving features."""
    return rows[rows["method"] == "searched"]


def regions_answer(rates: pd.DataFrame, name: str) -> str:
    """Say how a class's regions are classified."""
    row = searched(of_class(rates, "region", name)).iloc[0]
    if pd.isna(row["rate"]):
        return f"{bold(name)} cannot be judged. {plain(row['reason'])}"
    return (
        f"The paper's classifier misses **{1 - row['found']:.1%}** of the {row['positives']:,.0f} "
        f"{bold(name)} regions of {plain(row['segmenter'])}, and takes "
        f"**{row['false_alarms']:.1%}** of the {row['negatives']:,.0f} others for it: a balanced "
        "accuracy of "
        f"{with_interval(row)}."
    )


def photos_answer(rates: pd.DataFrame, name: str) -> str:
    """Say whether regions tell better than global features which photos show a class."""
    rows = of_class(rates, "photo", name).set_index("method")
    if rows["rate"].isna().any():
        reason = rows["reason"][rows["rate"].isna()].iloc[0]
        return f"Photos of {bold(name)} cannot be compared. {plain(reason)}"
    regions, overall = (row for _, row in rows.loc[["regions", "global"]].iterrows())
    verdict = "The intervals overlap"
    if pd.isna(regions["low"]):
        verdict = "There are too few photos to tell them apart"
    elif regions["low"] > overall["high"]:
        verdict = "Regions win, as in the paper"
    elif overall["low"] > regions["high"]:
        verdict = "Global features win, unlike in the paper"
    return (
        f"Photos that show {bold(name)} are told with a balanced accuracy of "
        f"{with_interval(regions)} from their "
        f"regions, and {with_interval(overall)} from global features. {verdict}."
    )


def choose_threshold(
    points: pd.DataFrame, name: str, threshold: float, positive_cost: int, negative_cost: int
) -> Choice:
    """Weigh a threshold against the cheapest, from a curve's `points` with each fold's counts."""
    counts = (
        np.stack(points[column].tolist()) for column in ("false_positives", "false_negatives")
    )
    curve = ErrorCurve(points["threshold"].to_numpy(), *counts)
    negatives, positives = curve.false_positives[0].sum(), curve.false_negatives[-1].sum()
    cheapest, *fewest = curve.cheapest(positive_cost, negative_cost)
    outcomes = {"Your threshold": curve.mistakes(log_odds(threshold)), "Cheapest": fewest}
    said = [
        f"{false_positives:,} false positives and {false_negatives:,} false negatives, which cost "
        f"**{positive_cost * false_positives + negative_cost * false_negatives:,}**"
        for false_positives, false_negatives in outcomes.values()
    ]
    marks = pd.DataFrame(
        [(name, mark, fp / negatives, fn / positives) for mark, (fp, fn) in outcomes.items()],
        columns=["class", "mark", "false_positive_rate", "false_negative_rate"],
    )
    return Choice(
        f"At **{threshold:.2f}** there are {said[0]}. The cheapest threshold is "
        f"**{_probability_text(cheapest)}**; chosen for each fold on the others, it gives "
        f"{said[1]}.",
        marks,
    )


def run_marks(rates: pd.DataFrame) -> pd.DataFrame:
    """Return a mark for each class at the run's own threshold."""
    rows = searched(rates).dropna(subset="rate")
    return rows[["class"]].assign(
        mark="The run's threshold",
        false_positive_rate=rows["false_alarms"],
        false_negative_rate=1 - rows["found"],
    )


def confusion_matrix(confusion: pd.DataFrame) -> Figure:
    """Draw the share of each class's regions that is taken for each class."""
    totals = confusion.groupby("class")["regions"].transform("sum")
    cells = confusion.rename(columns={"class": "truth", "taken_for": "taken for"}).assign(
        share=confusion["regions"] / totals.where(totals > 0),
        note=confusion["regions"].map("{:,}".format),
    )
    measure = Measure("share", "Share of the row's regions", ".0%", 0, 1)
    return heatmap(cells, "taken for", "truth", measure, (), titled=True)


def learning_curves(learning: pd.DataFrame, classes: Sequence[str] = ()) -> Figure:
    """Draw each class's balanced accuracy against the number of labelled photos."""
    title, scale = "Balanced accuracy (higher is better)", alt.Scale(zero=False)
    ticks = [step * 10**power for power in range(5) for step in (1, 3)]
    base = alt.Chart(learning).encode(
        x=alt.X(
            "photos:Q",
            scale={"type": "log", "nice": False},
            axis={"values": ticks},
            title="Labelled photos",
        ),
        color=by_class(learning["class"], classes),
    )
    band = base.mark_area(opacity=0.45 / max(3, learning["class"].nunique())).encode(
        y=alt.Y("low:Q", title=title, scale=scale), y2="high:Q"
    )
    line = base.mark_line(point=True).encode(
        y=alt.Y("rate:Q", title=title), tooltip=tooltips(learning)
    )
    return sized(layers(band, line), 240)


def _probability_text(odds: float) -> str:
    if abs(odds) > log_odds(0.9999):
        return "above 0.9999" if odds > 0 else "below 0.0001"
    return f"{probability(np.array(odds)):.{2 if abs(odds) < log_odds(0.99) else 4}f}"
