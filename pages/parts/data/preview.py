"""What an import would bring in."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from ....engine.formats.dataset import one_per_cause
from ....engine.formats.rasters.meanings import UNNAMED_PREFIXES
from ....engine.masks.legend import class_name
from ....engine.workflows.data.import_preview import Preview
from ..widgets.text import bold, listed, plain
from .browse import CLASS_COLUMNS, picture_grid
from .choices import ask

_MOST_NAMED = 6


def show_preview(preview: Preview, key: str) -> dict[str, str] | None:
    """Draw `preview`. Return the user's names for classes, or None if it cannot be imported yet."""
    if preview.question:
        st.subheader("One question first", anchor=False)
        ask(preview.question, key)
        _plan(preview)
        return None
    if not preview.samples:
        st.error("Nothing here can be imported.", icon=":material/error:")
        _messages("Why", preview.problems, expanded=True)
        return None
    found = [
        f"{bold(name)} ({plain(format)}, {photos:,} photos)"
        for name, format, photos in preview.datasets[:_MOST_NAMED]
    ]
    more = len(preview.datasets) - len(found)
    st.subheader("Preview", anchor=False)
    st.markdown(
        f"Found {listed([*found, f'{more} more'] if more else found)}. Nothing is stored yet."
    )
    _plan(preview)
    read = len(preview.samples)
    sampled = read + len(preview.problems) < preview.photos
    if sampled:
        st.caption(f"Counts are for an even sample of {read}. The import checks every file.")
    _messages(f"To be skipped: {len(preview.problems):,}", preview.problems, expanded=True)
    _messages(f"Notes: {len(preview.notes):,}", preview.notes, expanded=False)

    pictures = st.container()
    counts = preview.class_counts()
    renames = _renames(counts, key) if len(counts) else {}
    with pictures:
        picture_grid(preview.shown(renames))
    unnamed = {name for name in counts["class"] if name.startswith(UNNAMED_PREFIXES)}
    return None if unnamed and unnamed.isdisjoint(renames) else renames


def _plan(preview: Preview) -> None:
    if len(preview.plan):
        several = preview.plan["dataset"].nunique() > 1
        st.dataframe(
            preview.plan.assign(count=preview.plan["count"].astype("string").fillna("")),
            hide_index=True,
            column_order=[*["dataset"] * several, "part", "count", "value", "reason"],
            column_config={
                "dataset": "Data set", "reason": "Why",
                "part": st.column_config.Column("Plan", width=110),
                "count": st.column_config.Column("Files", width=50),
                "value": st.column_config.Column("What", width=480),
            },
            key="import-plan",
        )  # fmt: skip


def _renames(counts: pd.DataFrame, key: str) -> dict[str, str]:
    unnamed = counts["class"].str.startswith(UNNAMED_PREFIXES)
    if unnamed.any():
        st.info(
            "These masks have no legend. Type what each value means under **Import as**, with "
            "**other** for the background, or upload a legend above.",
            icon=":material/info:",
        )
    edited = st.data_editor(
        counts.assign(new=counts["class"].mask(unnamed, "")),
        hide_index=True,
        disabled=list(CLASS_COLUMNS),
        column_config={**CLASS_COLUMNS, "new": "Import as"},
        placeholder="\N{EN DASH}",
        key=f"renames-{key}",
    )
    st.caption(
        "Edit **Import as** to rename or merge classes, such as tree and grass to vegetation. "
        "**other** makes a class background; **unknown** keeps its pixels out of every score."
    )
    pairs = zip(edited["class"], map(class_name, edited["new"].fillna("")), strict=True)
    return {old: new for old, new in pairs if new not in ("", old)}


def _messages(title: str, messages: Sequence[str], *, expanded: bool) -> None:
    if messages:
        text = "\n".join(one_per_cause(messages)[:500])
        with st.expander(title, expanded=expanded):
            st.code(
                text,
                language=None,
                wrap_lines=True,
                height=200 if text.count("\n") > 5 else "content",
            )
