"""What every chart shares: its colours, its clicks, and the files that it can become."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import altair as alt

from ..text import printable
from .colours import class_colours, segmenter_colours
from .labels import legend

Figure = (
    alt.Chart | alt.LayerChart | alt.FacetChart | alt.HConcatChart | alt.VConcatChart
    | alt.ConcatChart
)  # fmt: skip
Spec = dict[str, Any]
"""A Vega-Lite specification, with its data."""

INK = "currentColor"
"""The colour of the text around a chart, in either theme."""

PICK = "pick"
FIGURE_TYPES = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf"}

_FILE_STYLE = {
    "background": "white",
    "font": "Liberation Sans, Arial, sans-serif",
    "view": {"stroke": None, "continuousWidth": 460, "discreteWidth": 460, "continuousHeight": 300},
    "axis": {"gridColor": "#e8ebef", "labelFontSize": 11, "titleFontWeight": "normal"},
    "legend": {"labelFontSize": 11, "titleFontWeight": "normal"},
    "header": {"labelFontSize": 12},
}


@contextmanager
def unchecked_charts() -> Iterator[None]:
    """Turn off two checks of Altair's, which are settings of the whole process, for a while.

    It would check each object against its schema as it is made, which takes most of a page's
    time, and would refuse a table of over 5,000 rows. The tests check whole figures instead.
    """
    with alt.utils.schemapi.debug_mode(False), alt.data_transformers.disable_max_rows():
        yield


def by_class(names: Iterable[str], among: Iterable[str] = ()) -> alt.Color:
    """Return the colour channel for the column ``class``, with a legend of `names` in order.

    `among` is the whole set, if the chart shows only some of it.
    """
    domain = list(dict.fromkeys(names))
    return _colours("class", domain, class_colours([*domain, *among]))


def by_segmenter(names: Iterable[str], among: Iterable[str] = ()) -> alt.Color:
    """Return the colour channel for the column ``segmenter``, as `by_class` does."""
    domain = list(dict.fromkeys(names))
    return _colours("segmenter", domain, segmenter_colours([*domain, *among]))


def _colours(field: str, names: list[str], colours: Mapping[str, str]) -> alt.Color:
    scale = alt.Scale(domain=names, range=[colours[name] for name in names])
    return alt.Color(f"{field}:N", scale=scale, legend=legend(names), title=None)


def clickable(marks: alt.Chart, *fields: str) -> alt.Chart:
    """Let a page learn the `fields`, if any, of the mark that was clicked. Once in a figure."""
    if not fields:
        return marks
    return marks.add_params(alt.selection_point(PICK, fields=list(fields), toggle=False))


def to_spec(figure: Figure) -> Spec:
    """Return a figure's specification."""
    with unchecked_charts():
        spec: Spec = figure.to_dict(validate=False)
    config = spec.setdefault("config", {})
    config.pop("view", None)
    config.setdefault("text", {"color": INK})
    return spec


def least_width(spec: Spec) -> int:
    """Return the pixels below which a chart's text would collide, or 0. A page scrolls it."""
    return int(spec.get("usermeta", {}).get("least_width", 0))


def titled(spec: Spec, title: str, *notes: str) -> Spec:
    """Return a chart that can stand alone, under a title and paragraphs of plain text."""
    heading = {
        "text": textwrap.wrap(title, 64),
        "subtitle": [line for note in notes for line in textwrap.wrap(note, 96)],
        "anchor": "start",
        "fontSize": 15,
        "subtitleFontSize": 11,
        "subtitleColor": "#4a5563",
        "subtitlePadding": 6,
        "offset": 14,
    }
    return {**spec, "title": heading}


def figure_file(spec: Spec, suffix: str) -> bytes:
    """Draw a figure as one of `FIGURE_TYPES`, offline. SVG and PDF keep their text as text."""
    import vl_convert

    styled = {**spec, "autosize": "pad", "config": _FILE_STYLE | spec.get("config", {})}
    svg = printable(vl_convert.vegalite_to_svg(styled, allowed_base_urls=[]))
    if suffix == "png":
        return vl_convert.svg_to_png(svg, scale=2)
    return vl_convert.svg_to_pdf(svg) if suffix == "pdf" else svg.encode()


def file_stem(*parts: str) -> str:
    """Return a safe name for the file of a figure or a table, from its title and what it is of."""
    stems = (re.sub(r"\W+", "-", part.lower())[:60].strip("-") for part in parts)
    return "-".join(filter(None, stems))
