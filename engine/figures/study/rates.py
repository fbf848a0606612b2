"""Whether eigenregions help to classify regions (the paper's Table 2)."""

import pandas as pd

from ...names import BEST, GAUSSIAN, HUMAN, usual_segmenter
from ..charts import Figure, by_class
from ..markdown import bold, listed, plain
from ..measures import RATES
from . import paper
from .marks import heatmap, intervals, sized
from .results import Results, rows_of

MEANING = (
    "Balanced accuracy, the paper's classification rate, is the mean of the true-positive and "
    "true-negative rates on held-out photos: 0.5 is chance. On different segmenters' regions it "
    "counts different things, and a missed class "
    "costs nothing there, so compare segmenters on pixels. The best segmenter is the closest by "
    "distance on the training folds. The first five rows use the paper's Gaussian classifier; the "
    "network is a stronger one, with features of its own."
)
_MOST_NAMED = 4
KEYS = ("class", "segmenter", "eigenregions", "classifier")


def default_segmenter(results: Results) -> str:
    """Return the paper's segmenter if the run has it, else the first."""
    return results.label(usual_segmenter([results.spec(name) for name in results.segmenters]))


def table_2(results: Results, segmenter: str, with_paper: bool = False) -> pd.DataFrame:
    """Return each class's five rows, the first three on the regions of `segmenter`.

    Any other classifier that was tested on those regions follows.
    """
    rows = [
        ("No eigenregions", segmenter, "none", GAUSSIAN),
        ("General eigenregions", segmenter, "general", GAUSSIAN),
        ("Class-specific", segmenter, "specific", GAUSSIAN),
        ("Best segmenter", BEST, "specific", GAUSSIAN),
        ("Human regions", HUMAN, "specific", GAUSSIAN),
    ]
    names = [row[0] for row in rows]
    tested = results.rates["classifier"][results.rates["segmenter"] == segmenter].unique()
    rows += [(f"Our {name}", segmenter, "none", name) for name in tested if name != GAUSSIAN]
    layout = pd.DataFrame(rows, columns=["row", *KEYS[1:]])
    table = pd.DataFrame({"class": results.class_names}).merge(layout, "cross")
    if with_paper:
        published = pd.DataFrame(paper.RATES).assign(row=names)
        table = table.merge(published.melt("row", var_name="class", value_name="paper"), "left")
    return table.merge(results.rates, "left", list(KEYS))


def rates_answer(results: Results, segmenter: str, gains: pd.DataFrame) -> str:
    """Say what class-specific eigenregions add, and whether they beat the general ones.

    `gains` has each ``class`` with the interval, ``low`` to ``high``, of that difference.
    """
    table = table_2(results, segmenter)
    rates = table.pivot(index="class", columns="row", values="rate").loc[results.class_names]
    pairs = rates[["No eigenregions", "Class-specific"]].dropna()
    if pairs.empty:
        reason = next(iter(table["reason"].dropna()), "there are too few photos")
        return f"No classifier can be scored on the regions of {bold(segmenter)}: {plain(reason)}."
    changes = [
        f"from {before:.3f} to {bold(f'{after:.3f}')} for {plain(name)}"
        for name, before, after in pairs[:_MOST_NAMED].itertuples()
    ]
    gains = gains.dropna(subset="low")
    verdicts = {
        "beat the general ones for {}, as in the paper": gains["low"] > 0,
        "cannot be told from the general ones for {}": (gains["low"] <= 0) & (gains["high"] >= 0),
        "do worse than the general ones for {}": gains["high"] < 0,
    }
    said = [
        words.format(listed(map(bold, gains["class"][where]), _MOST_NAMED))
        for words, where in verdicts.items()
        if where.any()
    ]
    answer = (
        f"On {plain(segmenter)} regions, class-specific eigenregions move the balanced accuracy "
        f"{listed(changes)}."
    )
    if said:
        answer += f" They {'; they '.join(said)}."
    if (gains["low"] <= 0).any():
        answer += " The paper found them ahead for every class that it studied."
    return answer


def best_remark(results: Results) -> str:
    """Say where taking the closest segmenter does not bring the gain that the paper found."""
    usual = default_segmenter(results)
    if results.spec(usual) != paper.SEGMENTER:
        return ""
    table = table_2(results, usual)
    rates = table.pivot(index="class", columns="row", values="rate").loc[results.class_names]
    lower = rates.index[rates["Best segmenter"] < rates["Class-specific"]]
    if lower.empty:
        return ""
    return (
        f"For {listed(map(plain, lower), _MOST_NAMED)} the best segmenter's balanced accuracy is "
        f"below that of {plain(usual)}; in the paper it never is."
    )


def rates_heatmap(
    results: Results,
    segmenter: str,
    measure: str = "rate",
    with_paper: bool = False,
) -> Figure:
    """Draw Table 2."""
    table = table_2(results, segmenter, with_paper)
    cells = table[["row", *KEYS, *RATES, "low", "high", "chosen", "reason"]]
    shown = RATES[measure]
    if with_paper and measure == "rate":
        shown = shown.beside_paper()
        cells = cells.assign(note=table["paper"].map("paper: {:.2f}".format, na_action="ignore"))
    return heatmap(cells, "class", "row", shown, KEYS)


def rate_intervals(results: Results, class_name: str, segmenter: str) -> Figure:
    """Draw one class's balanced accuracies with their 95% intervals."""
    rows = rows_of(table_2(results, segmenter), class_name)
    rows = rows[["row", *KEYS, "rate", "low", "high"]]
    colour = by_class([class_name], results.class_names)
    return sized(intervals(rows, "row", RATES["rate"], colour, KEYS), 46 * len(rows))
