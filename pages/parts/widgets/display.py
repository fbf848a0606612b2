"""Charts and tables on a page, each with downloads that are made only when asked for."""

import re
import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import altair as alt
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ....engine.figures.charts import (
    FIGURE_TYPES,
    PICK,
    Figure,
    Spec,
    figure_file,
    file_stem,
    least_width,
    titled,
    to_spec,
)
from ....engine.figures.markdown import as_text
from ....engine.figures.tables import TABLE_TYPES, column_title, table_file
from ....engine.text import counted
from ..cache import cached
from .controls import unfold
from .subject import subject
from .text import plain

_FORMAT_NAMES = {"parquet": "Parquet", "tex": "LaTeX"}
_ABOUT_CLICKS = re.compile(r" ?\bClick [^.]*\.")
_HALF_PAGE = 470
"""A chart that needs more pixels than this takes a whole row of a grid."""

# The dashboard's process is ours, and its threads draw at once: `unchecked_charts`, for good.
alt.utils.schemapi.disable_debug_mode()
alt.data_transformers.disable_max_rows()


def chart(
    title: str,
    draw: Callable[..., Figure],
    *args: object,
    caption: str | None = None,
    every_class: bool = False,
) -> dict[str, Any] | None:
    """Show ``draw(*args)`` under `title`, which is plain text and unique on the page.

    The chart is cached by the function's name and its arguments. If it is `clickable`,
    return the fields of the mark that was clicked. `caption` is Markdown. A download has the
    title, the caption, and the page's run and class, unless it shows `every_class`.
    """
    spec = cached(_spec, draw, *args)
    about, stems = subject(every_class=every_class)
    alone = titled(spec, title, about, _ABOUT_CLICKS.sub("", as_text(caption or "")))
    _heading(title, stems, FIGURE_TYPES, partial(figure_file, alone))
    clicks = any(parameter["name"] == PICK for parameter in spec.get("params", ()))
    with _frame(title, least_width(spec), clicks=clicks):
        event: Any = st.vega_lite_chart(
            spec,
            width="stretch",
            key=f"chart-{title}",
            on_select="rerun" if clicks else "ignore",
            selection_mode=PICK if clicks else None,
            alt=title,
        )
    if caption:
        st.caption(caption)
    return next(iter(event["selection"][PICK]), None) if clicks else None


def table(
    title: str,
    rows: pd.DataFrame,
    *,
    columns: Mapping[str, Any] | None = None,
    caption: str | None = None,
    pickable: bool = False,
    folded: bool = False,
) -> dict[str, Any] | None:
    """Show `rows` under `title`, which is plain text and unique on the page.

    `columns` is Streamlit's column configuration. If `pickable`, a selected cell brings up a
    button, which returns its row with the cell's ``column``. Selecting alone does not, since
    tabbing into a table or sorting it by touch also selects. A `folded` table is drawn only once
    it is asked for.
    """
    every_class = "class" in rows and rows["class"].nunique() > 1
    _heading(title, subject(every_class=every_class)[1], TABLE_TYPES, partial(table_file, rows))
    if folded and not unfold(f"Show the {counted(len(rows), 'row')}", title):
        return None
    event: Any = st.dataframe(
        rows,
        hide_index=True,
        column_config=_column_config(rows, columns or {}),
        placeholder="\N{EN DASH}",
        key=f"table-{title}",
        on_select="rerun" if pickable else "ignore",
        selection_mode="single-cell",
        alt=title,
    )
    picked = _picked_row(title, rows, event["selection"]["cells"]) if pickable else None
    if caption:
        st.caption(caption)
    return picked


def _column_config(rows: pd.DataFrame, given: Mapping[str, Any]) -> dict[Any, Any]:
    """Give every column a readable header, and fractions three decimals, unless `given` does."""
    config: dict[Any, Any] = {}
    for name in rows:
        is_fraction = pd.api.types.is_float_dtype(rows[name])
        usual = st.column_config.NumberColumn(format="%.3f") if is_fraction else {}
        setting = given.get(str(name), usual)
        if isinstance(setting, dict) and setting.get("label") is None:
            setting = setting | {"label": column_title(name)}
        config[name] = setting
    return config


def _picked_row(
    title: str, rows: pd.DataFrame, cells: Sequence[tuple[int, str]]
) -> dict[str, Any] | None:
    place, column = cells[0] if cells and cells[0][0] < len(rows) else (None, "")
    label = "Select a number to see its photos" if place is None else "See the photos behind it"
    icon = ":material/photo_library:"
    if st.button(label, key=f"photos-{title}", icon=icon, disabled=place is None) and cells:
        return {str(name): rows[name].iloc[place or 0] for name in rows} | {"column": column}
    return None


def _spec(draw: Callable[..., Figure], *args: object) -> Spec:
    return to_spec(draw(*args))


def _frame(title: str, width: int, *, clicks: bool) -> DeltaGenerator:
    """Return the place of a chart, which scrolls sideways where it has less than `width`."""
    kind = "wide" if width > _HALF_PAGE else "narrow"
    key = f"frame-{kind}-{'clickable' if clicks else 'still'}-{zlib.crc32(title.encode())}"
    if width:
        st.html(f"""<style>
            .st-key-{key} {{ overflow-x: auto; overflow-y: hidden }}
            .st-key-{key} > * {{ min-width: {width}px }}
            @container (width < {width}px) {{
                .st-key-{key}::before {{ content: "Scroll sideways for more →" }}
            }}
        </style>""")
    return st.container(key=key, gap=None)


def _heading(
    title: str, stems: Sequence[str], types: Mapping[str, str], make: Callable[[str], bytes]
) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.subheader(plain(title), anchor=False)
        with st.popover("Download", icon=":material/download:", type="tertiary"):
            for suffix, mime in types.items():
                st.download_button(
                    _FORMAT_NAMES.get(suffix, suffix.upper()),
                    partial(make, suffix),
                    f"{file_stem(title, *stems)}.{suffix}",
                    mime,
                    key=f"download-{title}-{suffix}",
                    on_click="ignore",
                    type="tertiary",
                )
