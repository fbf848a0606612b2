"""How two sets of masks differ: the maps and the dots."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd

from ...audit.shift import ClassShift
from ...basis.coverage import GRID_WH
from ..charts import Figure
from ..colours import BETTER, NEUTRAL, WORSE, class_colour
from ..study.marks import coverage_tile, eigenregion_tile, layers, names_axis, sized, tiles


def shift_maps(name: str, found: ClassShift) -> Figure:
    """Draw a class's mean coverage on each side, their difference, and the eigenregion."""
    colour = class_colour(name)
    peak, difference = max(found.maps.max(), 1e-9), found.maps[1] - found.maps[0]
    cells = [
        (title, coverage_tile(cover / peak, GRID_WH, colour), f"at most {cover.max():.0%}")
        for title, cover in zip(("A", "B"), found.maps, strict=True)
    ]
    if found.groups.all() and difference.any():
        note = f"{difference.min():+.0%} to {difference.max():+.0%}"
        cells.append(("B \N{MINUS SIGN} A", eigenregion_tile(difference, GRID_WH), note))
    if found.eigenregion is not None:
        tile = eigenregion_tile(found.eigenregion, GRID_WH)
        cells.append(("Eigenregion", tile, f"no. {found.component}: {found.moved:.1f} SD"))
    rows = pd.DataFrame(cells, columns=["column", "url", "note"]).assign(row="")
    return tiles(rows, GRID_WH, height=110)


def shift_dots(table: pd.DataFrame, sides: Sequence[str], aspect: str) -> Figure:
    """Draw the ``frequency`` or the ``size`` of each class of `Shift.table` on both sides."""
    names = [f"{letter}: {name}" for letter, name in zip("AB", sides, strict=True)]
    classes, values = table["class"].tolist(), table[[f"{aspect}_a", f"{aspect}_b"]]
    rows = pd.DataFrame(
        {"class": np.repeat(classes, 2), "side": names * len(classes)}
        | {aspect: values.to_numpy(float).ravel()}
    ).dropna()
    title = "Share of the photos" if aspect == "frequency" else "Share of the frame, where present"
    base = alt.Chart().encode(
        x=alt.X(f"{aspect}:Q", title=title, axis={"format": "%", "tickCount": 5}),
        y=names_axis(classes, "class"),
    )
    legend = alt.Legend(orient="top", title=None, labelLimit=140)
    dots = base.mark_point(size=90, filled=True, opacity=0.9).encode(
        color=alt.Color(
            "side:N", scale=alt.Scale(domain=names, range=[WORSE, BETTER]), legend=legend
        ),
        shape=alt.Shape("side:N", scale=alt.Scale(domain=names), legend=legend),
        tooltip=["class:N", "side:N", alt.Tooltip(f"{aspect}:Q", format=".1%")],
    )
    line = base.mark_line(color=NEUTRAL).encode(detail=alt.Detail("class:N"))
    return sized(layers(line, dots, data=rows), 30 * len(classes))
