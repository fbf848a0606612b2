"""A representative subset beside random ones."""

import altair as alt
import pandas as pd

from .charts import INK, Figure
from .colours import ACCENT, NEUTRAL
from .markdown import bold, plain
from .measures import DISTANCES
from .study.marks import layers, names_axis, sized

_SUBSETS = {
    "distance": "Picked",
    "random_best": "Best of 200 random",
    "random_mean": "Average random",
}


def pick_answer(checks: pd.DataFrame) -> str:
    """Say how the two rows of ``picks`` for one class and size compare with random draws."""
    whole, outside = (checks[checks["against"] == key].iloc[0] for key in ("whole", "outside"))
    answer = (
        f"These {whole['size']:,} photos are **{whole['distance']:.1f}°** from the eigenregions of "
        f"all {bold(whole['class'])}, where the best of 200 random draws is "
        f"{whole['random_best']:.1f}°."
    )
    if pd.isna(outside["distance"]):
        return f"{answer} The pick is unchecked on other photos: {plain(outside['reason'])}."
    return (
        f"{answer} Against photos outside its pool, a pick is at {outside['distance']:.1f}°, and "
        f"the average random draw at {outside['random_mean']:.1f}°."
    )


def pick_bars(checks: pd.DataFrame, against: str) -> Figure:
    """Draw the distance of the picked photos and of random ones."""
    row, most = checks[checks["against"] == against].iloc[0], checks["random_mean"].max()
    bars = pd.DataFrame({"subset": _SUBSETS.values(), "distance": row[list(_SUBSETS)].to_list()})
    scale = alt.Scale(domain=[0, float(most) * 1.15])
    base = alt.Chart().encode(
        x=alt.X("distance:Q", title=DISTANCES["angle"].axis_title, scale=scale),
        y=names_axis(list(_SUBSETS.values()), "subset"),
    )
    colour = alt.when(alt.datum.subset == "Picked").then(alt.value(ACCENT))
    marks = base.mark_bar(cornerRadiusEnd=3).encode(color=colour.otherwise(alt.value(NEUTRAL)))
    numbers = base.mark_text(align="left", dx=5, color=INK)
    text = numbers.encode(text=alt.Text("distance:Q", format=".1f"))
    return sized(layers(marks, text, data=bars), 110)
