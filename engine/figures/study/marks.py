"""The kinds of chart that the study's figures are made of."""

from collections.abc import Sequence
from typing import Any, cast

import altair as alt
import numpy as np
import pandas as pd
from PIL.ImageColor import getrgb

from ...arrays import Floats, SizeWH
from ...photos.write import data_url, encode_png
from .. import labels
from ..charts import INK, Figure, clickable
from ..colours import BETTER, WORSE
from ..measures import Measure
from ..tables import column_title

_WORST_TO_BEST = ("#f3f8fb", "#bfe0ee", "#6fb7d9", "#1f74ad", "#0a3d6e")
_UNDEFINED = "#c9ced4"
_TILE_WIDTH = 128
_LEAST_TILE_WIDTH = 60


def layers(*parts: alt.Chart | alt.LayerChart, data: Any = alt.Undefined) -> alt.LayerChart:
    """Draw `parts` over one another. Giving `data` here, and not to each, is much quicker."""
    return cast(alt.LayerChart, alt.layer(*parts, data=data))


def sized(figure: alt.Chart | alt.LayerChart, height: int, least_width: int = 0) -> Figure:
    """Give the plot itself `height`, and let it fill a page's width. Files keep the set width.

    Where a page has less than `least_width` pixels, the chart scrolls sideways.
    """
    fit = alt.AutoSizeParams(type="fit-x", contains="padding")
    return figure.properties(height=height, autosize=fit, usermeta={"least_width": least_width})


def names_axis(order: Sequence[str], field: str, title: str | None = None) -> alt.Y:
    """Return a vertical axis of names, in `order`. Leave each at least 28 pixels."""
    scale = alt.Scale(domain=list(order))
    return alt.Y(f"{field}:N", scale=scale, axis=labels.row_axis(order), title=title)


def _top_axis(
    order: Sequence[str], rows: Sequence[str], field: str, title: str | None = None
) -> alt.X:
    scale = alt.Scale(domain=list(order))
    return alt.X(f"{field}:N", scale=scale, axis=labels.column_axis(order, rows), title=title)


def swatches(values: Sequence[float], number_format: str) -> alt.Legend:
    """Return a key to a colour scale, as a few of its steps.

    A gradient would be an SVG reference to the page's address, and vanish when that changes.
    """
    return alt.Legend(
        type="symbol",
        orient="bottom",
        direction="horizontal",
        values=list(values),
        format=number_format,
        symbolType="square",
        symbolSize=170,
        symbolStrokeWidth=0,
        columnPadding=5,
        labelOffset=2,
        titleLimit=0,
        offset=10,
    )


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
    columns = rows if set(rows) == set(columns) else columns
    base = alt.Chart().encode(
        x=_top_axis(columns, rows, x, f"Rows: {y}. Columns: {x}" if titled else None),
        y=names_axis(rows, y),
        tooltip=tooltips(cells.drop(columns="note", errors="ignore")),
    )
    stops = np.linspace(measure.worst, measure.best, len(_WORST_TO_BEST)).tolist()
    domain, colours = zip(*sorted(zip(stops, _WORST_TO_BEST, strict=True)), strict=True)
    scale = alt.Scale(domain=list(domain), range=list(colours), clamp=True, interpolate="rgb")
    key = swatches(domain[:: 2 if measure.format == ".0f" else 1], _key_format(measure))
    fill = alt.Color(f"{measure.column}:Q", scale=scale, legend=key, title=measure.axis_title)
    rect = base.mark_rect(cornerRadius=3, width=alt.RelativeBandSize(0.98), height={"band": 0.94})
    text = base.encode(color=alt.Color("ink:N", scale=None))
    noted = bool((notes != "").any())
    lift = alt.ExprRef("datum.note ? -7 : 0")
    parts = [
        clickable(rect.encode(color=alt.ColorValue(_UNDEFINED)), *keys),
        rect.encode(fill=fill),
        text.mark_text(fontSize=13, fontWeight=600, dy=lift).encode(text=alt.Text("number:N")),
        text.mark_text(fontSize=11, dy=9).encode(text=alt.Text("note:N")),
    ]
    cell = round(
        max([30, *(7.2 * len(n) + 7 for n in numbers), *(5.6 * len(n) + 6 for n in notes)])
    )
    in_a_file = len(columns) * max(64, cell, labels.column_width(columns))
    padding = {"left": 2, "top": 2, "right": 12, "bottom": 16}  # the last name may slant out
    figure = layers(*parts, data=drawn).properties(width=max(330, in_a_file), padding=padding)
    slant = 40 * (len(columns) > 3 and labels.column_width(columns) > cell + 14)
    least = labels.names_width(rows) + cell * len(columns) + slant + 12
    return sized(figure, len(rows) * (44 if noted else 36), least)


def _key_format(measure: Measure) -> str:
    return ".0%" if measure.format.endswith("%") else ".2~r"


def intervals(
    rows: pd.DataFrame, y: str, measure: Measure, colour: alt.Color, keys: Sequence[str]
) -> alt.LayerChart:
    """Draw a `measure` for each row as a dot, with a bar from ``low`` to ``high``."""
    title, scale = measure.axis_title, alt.Scale(zero=False, padding=24)
    base = alt.Chart().encode(
        x=alt.X(f"{measure.column}:Q", title=title, scale=scale, axis={"tickCount": 5}),
        y=names_axis(list(rows[y]), y),
        tooltip=tooltips(rows),
    )
    coloured = base.encode(color=colour.copy(deep=True).legend(None))
    bars = coloured.mark_rule(strokeWidth=3, strokeCap="round", opacity=0.6)
    return layers(
        bars.encode(x=alt.X("low:Q", title=title), x2=alt.X2("high:Q")),
        clickable(coloured.mark_circle(size=130, opacity=1), *keys),
        base.mark_text(dy=-13, fontSize=12, color=INK).encode(
            text=alt.Text(f"{measure.column}:Q", format=measure.format)
        ),
        data=rows,
    )


def tooltips(rows: pd.DataFrame) -> list[alt.Tooltip]:
    """Return a line of tooltip for each column that has anything in it."""
    return [
        alt.Tooltip(f"{name}:Q", format=".3~f", title=column_title(name))
        if pd.api.types.is_float_dtype(rows[name])
        else alt.Tooltip(f"{name}:N", title=column_title(name))
        for name in rows.dropna(axis="columns", how="all")
    ]


def tiles(cells: pd.DataFrame, grid_wh: SizeWH, height: int = 68) -> Figure:
    """Lay out small pictures (``url``) by ``row`` and ``column``, with a ``note`` under each."""
    rows, columns = list(cells["row"].unique()), list(cells["column"].unique())
    step = round(min(height, 920 / max(len(columns), 1) * grid_wh[1] / grid_wh[0]))
    base = alt.Chart().encode(x=_top_axis(columns, rows, "column"), y=names_axis(rows, "row"))
    pictures = base.mark_image(
        width=alt.ExprRef("bandwidth('x') * 0.92"),
        height=step,
        yOffset=-7,
        smooth=False,
        aria=False,
    )
    shown = f"min({step}, bandwidth('x') * {0.92 * grid_wh[1] / grid_wh[0]})"
    notes = base.mark_text(dy=alt.ExprRef(f"{shown} / 2 + 2"), fontSize=11, color=INK, opacity=0.8)
    figure = layers(
        pictures.encode(url=alt.Url("url:N")), notes.encode(text=alt.Text("note:N")), data=cells
    )
    width = round(len(columns) * step * grid_wh[0] / grid_wh[1] / 0.92)
    tile = round(max([_LEAST_TILE_WIDTH, *(5.6 * len(n) + 8 for n in cells["note"])]))
    figure = figure.properties(width=max(width, tile * len(columns)))
    return sized(figure, len(rows) * (step + 24), labels.names_width(rows) + tile * len(columns))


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
