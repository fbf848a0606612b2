"""The kinds of chart that the study's figures are made of."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import altair as alt
import numpy as np
import pandas as pd
from PIL.ImageColor import getrgb

from ...arrays import Floats, SizeWH
from ...photos.write import data_url, encode_png
from ..charts import INK, Figure, clickable
from ..colours import BETTER, WORSE

_WORST_TO_BEST = ("#f3f8fb", "#bfe0ee", "#6fb7d9", "#1f74ad", "#0a3d6e")
_UNDEFINED = "#c9ced4"
_TILE_WIDTH = 128
_LABEL_WIDTH = 190


class Measure(NamedTuple):
    """A column, its title with its unit and better end, its format, and its worst and best."""

    column: str
    title: str
    format: str
    worst: float
    best: float

    def beside_paper(self) -> "Measure":
        """Say in the title, which goes wherever the figure goes, whose photos the paper's are."""
        return self._replace(title=f"{self.title}. Paper: other photos")


def layers(*parts: alt.Chart | alt.LayerChart, data: Any = alt.Undefined) -> alt.LayerChart:
    """Draw `parts` over one another. Giving `data` here, and not to each, is much quicker."""
    return cast(alt.LayerChart, alt.layer(*parts, data=data))


def sized(figure: alt.Chart | alt.LayerChart, height: int) -> Figure:
    """Give the plot itself `height`, and let it fill a page's width. Files keep the set width."""
    fit = alt.AutoSizeParams(type="fit-x", contains="padding")
    return figure.properties(height=height, autosize=fit)


def names_axis(order: Sequence[str], field: str, title: str | None = None) -> alt.Y:
    """Return a vertical axis of names, in `order`."""
    axis = alt.Axis(
        labelLimit=_LABEL_WIDTH, ticks=False, domain=False, labelPadding=8, labelFlush=False
    )
    return alt.Y(f"{field}:N", scale=alt.Scale(domain=list(order)), axis=axis, title=title)


def _top_axis(order: Sequence[str], field: str, title: str | None = None) -> alt.X:
    angle = -35 if len(order) > 4 and max(map(len, order)) > 4 else 0
    axis = alt.Axis(orient="top", labelAngle=angle, ticks=False, domain=False, labelOverlap=False)
    return alt.X(f"{field}:N", scale=alt.Scale(domain=list(order)), axis=axis, title=title)


def heatmap(
    cells: pd.DataFrame, x: str, y: str, measure: Measure, keys: Sequence[str], titled: bool = False
) -> Figure:
    """Draw a `measure` by two columns, darker where better. A click gives the cell's `keys`.

    A column ``note`` is written under the number. Every column shows in the tooltip.
    """
    value = cells[measure.column].astype(float)
    notes = cells["note"].fillna("") if "note" in cells else pd.Series("", cells.index)
    numbers = value.map(lambda number: format(number, measure.format)).where(value.notna(), "n/a")
    dark = (value - measure.worst) / (measure.best - measure.worst) > 0.64
    drawn = cells.assign(number=numbers, note=notes, ink=np.where(dark, "white", "#14212b"))
    rows, columns = list(cells[y].unique()), list(cells[x].unique())
    base = alt.Chart().encode(
        x=_top_axis(rows if set(rows) == set(columns) else columns, x, x if titled else None),
        y=names_axis(rows, y, y if titled else None),
        tooltip=tooltips(cells.drop(columns="note", errors="ignore")),
    )
    stops = np.linspace(measure.worst, measure.best, len(_WORST_TO_BEST)).tolist()
    domain, colours = zip(*sorted(zip(stops, _WORST_TO_BEST, strict=True)), strict=True)
    scale = alt.Scale(domain=list(domain), range=list(colours), clamp=True, interpolate="rgb")
    legend = alt.Legend(
        orient="bottom", gradientLength=200, gradientThickness=8, titleLimit=400, offset=10
    )
    fill = alt.Color(f"{measure.column}:Q", scale=scale, legend=legend, title=measure.title)
    rect = base.mark_rect(cornerRadius=3, width=alt.RelativeBandSize(0.98), height={"band": 0.94})
    text = base.encode(color=alt.Color("ink:N", scale=None))
    noted = bool((notes != "").any())
    lift = alt.ExprRef("datum.note ? -7 : 0")
    parts = [
        clickable(rect.encode(color=alt.ColorValue(_UNDEFINED)), *keys),
        rect.encode(fill=fill),
        text.mark_text(fontSize=14, fontWeight=600, dy=lift).encode(text=alt.Text("number:N")),
        text.mark_text(fontSize=11, dy=9).encode(text=alt.Text("note:N")),
    ]
    figure = layers(*parts, data=drawn).properties(width=max(330, 64 * len(columns)))
    return sized(figure, len(rows) * (46 if noted else 40))


def intervals(
    rows: pd.DataFrame, y: str, measure: Measure, colour: alt.Color, keys: Sequence[str]
) -> alt.LayerChart:
    """Draw a `measure` for each row as a dot, with a bar from ``low`` to ``high``."""
    scale = alt.Scale(zero=False, padding=24)
    base = alt.Chart().encode(
        x=alt.X(f"{measure.column}:Q", title=measure.title, scale=scale, axis={"tickCount": 6}),
        y=names_axis(list(rows[y]), y),
        tooltip=tooltips(rows),
    )
    coloured = base.encode(color=colour.copy(deep=True).legend(None))
    bars = coloured.mark_rule(strokeWidth=3, strokeCap="round", opacity=0.6)
    return layers(
        bars.encode(x=alt.X("low:Q", title=measure.title), x2=alt.X2("high:Q")),
        clickable(coloured.mark_circle(size=130, opacity=1), *keys),
        base.mark_text(dy=-13, fontSize=12, color=INK).encode(
            text=alt.Text(f"{measure.column}:Q", format=measure.format)
        ),
        data=rows,
    )


def tooltips(rows: pd.DataFrame) -> list[alt.Tooltip]:
    """Return a line of tooltip for each column that has anything in it."""
    return [
        alt.Tooltip(f"{name}:Q", format=".3~f")
        if pd.api.types.is_float_dtype(rows[name])
        else alt.Tooltip(f"{name}:N")
        for name in rows.dropna(axis="columns", how="all")
    ]


def tiles(cells: pd.DataFrame, grid_wh: SizeWH, height: int = 78) -> Figure:
    """Lay out small pictures (``url``) by ``row`` and ``column``, with a ``note`` under each."""
    rows, columns = list(cells["row"].unique()), list(cells["column"].unique())
    step = round(min(height, 920 / max(len(columns), 1) * grid_wh[1] / grid_wh[0]))
    base = alt.Chart().encode(x=_top_axis(columns, "column"), y=names_axis(rows, "row"))
    pictures = base.mark_image(
        width=alt.ExprRef("bandwidth('x') * 0.92"),
        height=step,
        yOffset=-7,
        smooth=False,
        aria=False,
    )
    size = alt.ExprRef("min(11, bandwidth('x') / 4.4)")
    notes = base.mark_text(dy=step / 2 + 2, fontSize=size, color=INK, opacity=0.75)
    figure = layers(
        pictures.encode(url=alt.Url("url:N")), notes.encode(text=alt.Text("note:N")), data=cells
    )
    width = round(len(columns) * step * grid_wh[0] / grid_wh[1] / 0.92)
    return sized(figure.properties(width=width), len(rows) * (step + 24))


def eigenregion_tile(vector: Floats, grid_wh: SizeWH) -> str:
    """Return the address of a picture of an eigenregion: blue is positive and orange negative."""
    return _tile(vector / np.abs(vector).max(), grid_wh, BETTER)


def coverage_tile(coverage: Floats, grid_wh: SizeWH, colour: str) -> str:
    """Return the address of a picture of a coverage, from pale at 0 to `colour` at 1."""
    return _tile(np.clip(coverage, 0, 1), grid_wh, colour)


def _tile(values: Floats, grid_wh: SizeWH, positive: str) -> str:
    stops = np.array([getrgb(colour) for colour in (WORSE, "#f1f3f5", positive)])
    colours = np.stack([np.interp(values, (-1, 0, 1), channel) for channel in stops.T], axis=-1)
    zoom = max(1, _TILE_WIDTH // grid_wh[0])  # PDF viewers smooth a tiny picture whatever it says
    pixels = colours.reshape(*grid_wh[::-1], 3).astype(np.uint8).repeat(zoom, 0).repeat(zoom, 1)
    return data_url(encode_png(pixels), "png")
