"""How results show in a notebook. Users' text is escaped here, and nowhere else."""

import json
import re
from collections.abc import Iterable
from html import escape

import altair as alt
import pandas as pd

from ..arrays import Pixels
from ..figures.charts import Figure, unchecked_charts
from ..figures.tables import cell_text
from ..photos.write import data_url, encode_jpeg
from ..text import printable

_SCRIPT_MARKUP = re.compile(r"<(?=/script|!--)", re.IGNORECASE)


def card_html(title: str, *parts: str | pd.DataFrame | Pixels) -> str:
    """Return the HTML of a result: a title, then plain sentences, tables and pictures."""
    body = "".join(map(_part_html, parts))
    # The classes keep Jupyter from reading text between dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore"><b>{_escaped(title)}</b>{body}</div>'


def notebook_chart(chart: Figure) -> Figure:
    """Return a chart that shows under Altair's default settings, whatever its data.

    Altair refuses tables of over 5,000 rows, and writes labels into a script element unescaped.
    Such a chart is rebuilt with its data inline, and with a zero-width space inside the markup.
    """
    try:
        if not _SCRIPT_MARKUP.search(json.dumps(chart.to_dict(validate=False), default=str)):
            return chart
    except alt.MaxRowsError:
        pass
    with unchecked_charts():
        text = _SCRIPT_MARKUP.sub("<\u200b", json.dumps(chart.to_dict(validate=False)))
        spec = json.loads(text)
        parts = {key: value for key, value in spec.items() if key != "$schema"}
        return type(chart).from_dict(parts, validate=False)


def _part_html(part: str | pd.DataFrame | Pixels) -> str:
    if isinstance(part, str):
        return f"<p>{_escaped(part)}</p>" if part else ""
    if isinstance(part, pd.DataFrame):
        rows = "".join(_row_html("td", row) for row in part.itertuples(index=False))
        table = (
            f"<table><thead>{_row_html('th', part.columns)}</thead><tbody>{rows}</tbody></table>"
        )
        return table if len(part) else ""
    return f'<p><img alt="" src="{data_url(encode_jpeg(part, 88), "jpeg")}"></p>'


def _row_html(tag: str, values: Iterable[object]) -> str:
    return f"<tr>{''.join(f'<{tag}>{_escaped(cell_text(v))}</{tag}>' for v in values)}</tr>"


def _escaped(text: str) -> str:
    return escape(printable(text))
