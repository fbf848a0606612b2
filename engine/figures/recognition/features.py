"""The features that survive the search (2003, section 4.1)."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from ..charts import Figure, by_class
from ..markdown import bold, listed, plain
from ..measures import Measure, axis_title
from ..study.marks import heatmap, sized, tooltips
from .curves import with_interval
from .errors import of_class, regions_answer

SEARCH = (
    "Each fold tries every subset of these groups of features on its own training photos, and "
    "keeps the best. A feature that survives in only some folds has a stand-in, or matters little."
)
ALONE = (
    "The balanced accuracy of each group on its own, inside the training folds; 0.5 is chance. "
    "The class is taken to be as likely as not, which shows what the group can tell apart."
)
COUNTS = (
    "The best subset of each size, inside the training folds. The prior is the class's real share "
    "of regions, as in the classifier. One group seldom outweighs a small prior, so a rare class "
    "starts far below its best group with equal priors. The best of many flatters itself: read "
    "the shape here, and the held-out scores below."
)
GLOSSARY = """
- **Eigenregions**: where a region lies, as its projections on the class's first 10 eigenregions.
- **Mean** and **spread** (standard deviation) of R, G and B, and of Lab: L is lightness, a runs
  from green to red, and b from blue to yellow.
- **Mean Delta E**: how far, in Lab, a region's pixels lie from its mean colour.
- **Fourier amplitude**: how strongly its lightness varies, over all frequencies.
- **Energy**, **contrast**, **entropy**, **homogeneity** and **cluster shade** and **prominence**
  describe which levels of lightness lie next to which. A flat region has much energy and
  homogeneity, and little of the rest.
- **Area**: its share of the frame.
"""


def features_answer(features: pd.DataFrame, rates: pd.DataFrame, name: str) -> str:
    """Say which of a class's features survive, and what the search gains."""
    groups = features[features["class"] == name].sort_values("kept", ascending=False, kind="stable")
    if groups.empty:
        return regions_answer(rates, name)
    surviving = groups["feature"][groups["kept"] >= 0.8 * groups["searches"]]
    names = listed(f"*{plain(feature)}*" for feature in surviving) or "no feature"
    rows = {row["method"]: row for _, row in of_class(rates, "region", name).iterrows()}
    return (
        f"For {bold(name)}, at least 80% of the searches keep {names}. On held-out photos the "
        f"surviving features give a balanced accuracy of "
        f"{with_interval(rows['searched'])}, and all of them "
        f"{with_interval(rows['all'])}."
    )


def survival(features: pd.DataFrame) -> Figure:
    """Draw how many of the folds' searches kept each feature, for each class."""
    searches = features["searches"].max()
    title = f"Searches that kept it, of {searches}"
    return _by_feature(features, Measure("kept", title, ".0f", 0, searches))


def rates_alone(features: pd.DataFrame) -> Figure:
    """Draw each feature's balanced accuracy on its own, for each class."""
    return _by_feature(
        features,
        Measure("rate_alone", "Balanced accuracy (in training, equal priors)", ".2f", 0.5, 1),
    )


def by_count(counts: pd.DataFrame, classes: Sequence[str] = ()) -> Figure:
    """Draw the best balanced accuracy in training against the number of groups of features."""
    lines = alt.Chart(counts).mark_line(point=True)
    lines = lines.encode(
        x=alt.X("features:O", title="Groups of features", axis={"labelAngle": 0}),
        y=alt.Y(
            "inner_rate:Q",
            title=axis_title("Balanced accuracy (in training, real priors)"),
            scale={"zero": False},
        ),
        color=by_class(counts["class"], classes),
        tooltip=tooltips(counts),
    )
    return sized(lines, 240)


def _by_feature(features: pd.DataFrame, measure: Measure) -> Figure:
    kept = features.groupby("feature")["kept"].transform("sum")
    cells = features.loc[kept.sort_values(ascending=False, kind="stable").index]
    figure = heatmap(cells, "class", "feature", measure, ())
    return figure.properties(height=30 * cells["feature"].nunique())
