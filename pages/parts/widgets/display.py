"""Charts and tables on a page, each with downloads that are made only when asked for."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from ....engine.figures.charts import (
    FIGURE_TYPES,
    PICK,
    Figure,
    Spec,
    figure_file,
    file_stem,
    to_spec,
)
from ....engine.figures.tables import TABLE_TYPES, table_file
from ..cache import cached
from .controls import unfold
from .text import plain

_FORMAT_NAMES = {"parquet": "Parquet", "tex": "LaTeX"}

# The dashboard's process is ours, and its threads draw at once: `unchecked_charts`, for good.
alt.utils.schemapi.disable_debug_mode()
alt.data_transformers.disable_max_rows()


def chart(
    title: str, draw: Callable[..., Figure], *args: object, caption: str | None = None
) -> dict[str, Any] | None:
    """Show ``draw(*args)`` under `title`, which is plain text and unique on the page.

    The chart is cached by the function's name and its arguments. If it is `clickable`,
    return the fields of the mark that was clicked. `caption` is Markdown.
    """
    spec = cached(_spec, draw, *args)
    _heading(title, FIGURE_TYPES, partial(figure_file, spec))
    picked = None
    if any(parameter["name"] == PICK for parameter in spec.get("params", ())):
        with st.container(key=f"clickable-{title}"):
            event = st.vega_lite_chart(
                spec, key=f"chart-{title}", on_select="rerun", selection_mode=PICK, alt=title
            )
        picked = next(iter(event["selection"][PICK]), None)
    else:
        st.vega_lite_chart(spec, alt=title)
    if caption:
        st.caption(caption)
    return picked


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

    `columns` is Streamlit's column configuration. If `pickable`, return the row that was clicked.
    A `folded` table is drawn only once it is asked for.
    """
    _heading(title, TABLE_TYPES, partial(table_file, rows))
    if folded and not unfold(f"Show the {len(rows):,} rows", title):
        return None
    decimals = st.column_config.NumberColumn(format="%.3f")
    settings: dict[Any, Any] = dict.fromkeys(
        rows.select_dtypes(["float64", "float32"]), decimals
    ) | dict(columns or {})
    event: Any = st.dataframe(
        rows,
        hide_index=True,
        column_config=settings,
        placeholder="\N{EN DASH}",
        key=f"table-{title}",
        on_select="rerun" if pickable else "ignore",
        selection_mode="single-cell",
        alt=title,
    )
    if caption:
        st.caption(caption)
    cells = event["selection"]["cells"] if pickable else []
    if not cells or cells[0][0] >= len(rows):
        return None
    return {str(name): rows[name].iloc[cells[0][0]] for name in rows}


def _spec(draw: Callable[..., Figure], *args: object) -> Spec:
    return to_spec(draw(*args))


def _heading(title: str, types: Mapping[str, str], make: Callable[[str], bytes]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.subheader(plain(title), anchor=False)
        with st.popover("Download", icon=":material/download:", type="tertiary"):
            for suffix, mime in types.items():
                st.download_button(
                    _FORMAT_NAMES.get(suffix, suffix.upper()),
                    partial(make, suffix),
                    f"{file_stem(title)}.{suffix}",
                    mime,
                    key=f"download-{title}-{suffix}",
                    on_click="ignore",
                    type="tertiary",
                )
