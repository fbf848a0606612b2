"""The worst mistakes of a run's classifier, as pictures."""

import streamlit as st

from ....db.queries.runs import Run
from ....engine.workflows.explore.evidence import mistake_panels
from ..cache import current_workspace
from ..runs.choice import results
from ..widgets.panels import panel_style, show_panels
from ..widgets.text import plain


def show_mistakes(run: Run, name: str, segmenter: str) -> None:
    """Show the surest false positives and false negatives of a class."""
    mistakes = results(run, "mistakes")
    titles = {
        "false positive": f"Taken for {plain(name)}, wrongly",
        "false negative": f"Missed, though {plain(name)}",
    }
    panel_style()
    for kind, title in titles.items():
        st.subheader(title, anchor=False)
        own = mistakes[(mistakes["class"] == name) & (mistakes["kind"] == kind)]
        if own.empty:
            st.caption("None.")
        else:
            show_panels(mistake_panels(current_workspace(), run, name, segmenter, own))
    st.caption(
        "The tinted region is the mistake; the surest come first, one of each kind from a photo. "
        "Sometimes it is the mask that is wrong."
    )
