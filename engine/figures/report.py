"""A report as one HTML file, with no script and nothing to fetch."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

import pandas as pd
from markdown_it import MarkdownIt

from ..photos.write import data_url
from ..text import printable
from .charts import Figure, figure_file, to_spec
from .tables import cell_text, column_title

_STYLE = Path(__file__).with_name("report.css")
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_SVG_IDS = re.compile(r'( id="|="url\(#)')
_markdown = MarkdownIt("zero").enable(["emphasis", "escape", "backticks"]).renderInline

Photos = list[tuple[str, bytes]]
"""Names and JPEG files."""


@dataclass(frozen=True, eq=False)
class Item:
    """A figure, a table or a row of photos. `title` is plain text and `caption` Markdown."""

    title: str
    content: Figure | pd.DataFrame | Photos
    caption: str = ""


@dataclass(frozen=True)
class Section:
    """A question in plain text, its answers in Markdown, and what shows them."""

    title: str
    answers: Sequence[str]
    items: Sequence[Item]


def report_html(title: str, lead: str, sections: Sequence[Section]) -> str:
    """Return the report. `title` is plain text and `lead` Markdown."""
    links = "".join(f'<a href="#s{n}">{escape(one.title)}</a>' for n, one in enumerate(sections))
    parts = [
        '<!doctype html><html lang="en-GB"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{escape(title)}</title><style>{_STYLE.read_text(encoding='utf-8')}</style>",
        f"<h1>{escape(title)}</h1><p>{_markdown(lead)}</p><nav>{links}</nav>",
    ]
    for number, section in enumerate(sections):
        parts += _section(section, f"s{number}")
    return printable("\n".join(parts))


def _section(section: Section, name: str) -> Iterator[str]:
    yield f'<h2 id="{name}">{escape(section.title)}</h2>'
    yield from (f'<p class="answer">{_markdown(answer)}</p>' for answer in section.answers)
    yield "<section>"
    for number, item in enumerate(section.items):
        if isinstance(item.content, pd.DataFrame):
            kind, content = "wide", _table(item.content)
        elif isinstance(item.content, list):
            kind, content = "wide photos", "".join(_photo(*photo) for photo in item.content)
        else:
            svg = figure_file(to_spec(item.content), "svg").decode()
            kind, content = "chart", _own_ids(svg, f"{name}-{number}-")
        yield f'<figure class="{kind}"><h3>{escape(item.title)}</h3><div>{content}</div>'
        yield f"<figcaption>{_markdown(item.caption)}</figcaption></figure>"
    yield "</section>"


def _own_ids(svg: str, prefix: str) -> str:
    """Keep one chart's gradients and clips from standing in for another's."""
    return re.sub("<[^>]+>", lambda tag: _SVG_IDS.sub(rf"\1{prefix}", tag[0]), svg)


def _table(table: pd.DataFrame) -> str:
    def row(tag: str, values: Iterable[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell_text(value))}</{tag}>" for value in values)

    body = "".join(row("td", values) for values in table.itertuples(index=False))
    return f"<table>{row('th', map(column_title, table.columns))}{body}</table>"


def _photo(name: str, jpeg: bytes) -> str:
    source = data_url(jpeg, "jpeg")
    return f'<span><img src="{source}" alt="{escape(name)}">{escape(name)}</span>'
