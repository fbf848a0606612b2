"""What every chart shares: its colours, its clicks, and the files that it can become."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import altair as alt

from ..text import printable
from .colours import class_colour, segmenter_colour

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


def by_class(names: Iterable[str], field: str = "class") -> alt.Color:
    """Return the colour channel for a column of classes, with a legend in the order given."""
    return _colours(field, names, class_colour)


def by_segmenter(names: Iterable[str], field: str = "segmenter") -> alt.Color:
    """Return the colour channel for a column of segmenters, with a legend in the order given."""
    return _colours(field, names, segmenter_colour)


def _colours(field: str, names: Iterable[str], colour: Callable[[str], str]) -> alt.Color:
    domain = list(dict.fromkeys(names))
    scale = alt.Scale(domain=domain, range=[colour(name) for name in domain])
    legend = alt.Legend(orient="top", labelLimit=170, columns=3, symbolOpacity=1)
    return alt.Color(f"{field}:N", scale=scale, legend=legend, title=None)


def clickable(marks: alt.Chart, *fields: str) -> alt.Chart:
    """Let a page learn the `fields` of the mark that was clicked. Once in a figure."""
    return marks.add_params(alt.selection_point(PICK, fields=list(fields), toggle=False))


def to_spec(figure: Figure) -> Spec:
    """Return a figure's specification."""
    with unchecked_charts():
        spec: Spec = figure.to_dict(validate=False)
    config = spec.setdefault("config", {})
    config.pop("view", None)
    config.setdefault("text", {"color": INK})
    return spec


def figure_file(spec: Spec, suffix: str) -> bytes:
    """Draw a figure as one of `FIGURE_TYPES`, offline. SVG and PDF keep their text as text."""
    import vl_convert

    styled = {**spec, "autosize": "pad", "config": _FILE_STYLE | spec.get("config", {})}
    svg = printable(vl_convert.vegalite_to_svg(styled, allowed_base_urls=[]))
    if suffix == "png":
        return vl_convert.svg_to_png(svg, scale=2)
    return vl_convert.svg_to_pdf(svg) if suffix == "pdf" else svg.encode()


def file_stem(title: str) -> str:
    """Return a safe name for the file of a figure or a table."""
    return re.sub(r"\W+", "-", title.lower())[:60].strip("-")
