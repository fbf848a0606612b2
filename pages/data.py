"""The data sets of the workspace, and the ways in and out."""

from collections.abc import Sequence

import streamlit as st

from ..db.queries.catalogue import DatasetSummary, dataset_summaries, imported_totals
from .parts.cache import read
from .parts.data import browse, importing, transfer
from .parts.navigation import HOME, link
from .parts.server.access import is_owner
from .parts.widgets.controls import choose
from .parts.widgets.empty import demo_button, follow_demo
from .parts.widgets.header import header
from .parts.widgets.text import bold, listed

VIEWS = {"browse": "Browse", "import": "Import", "public": "Public data sets", "export": "Export"}


def show() -> None:
    """Draw the page."""
    page = header("Which photos and masks are here?")
    datasets = read(dataset_summaries)
    imported = [dataset for dataset in datasets if dataset.kind == "imported"]
    page.answer(_answer(datasets, imported))
    if not is_owner():
        if datasets:
            browse.browse(datasets)
        st.stop()

    with page.notices:
        importing.follow_import()
        demo_under_way = follow_demo()

    with page.controls:
        first = "browse" if datasets else "import"
        view = choose("View", "view", VIEWS, default=first, show=VIEWS.__getitem__)
        has_demo = any(dataset.kind == "generated" for dataset in datasets)
        if not demo_under_way and not has_demo:
            demo_button()
        elif not demo_under_way and not imported:
            link(HOME, "See the demo's results")

    if view == "import":
        importing.import_form(datasets)
    elif view == "public":
        transfer.public_datasets()
    elif not datasets:
        st.info(
            "Data sets appear here once you import photos or try the demo.", icon=":material/info:"
        )
    elif view == "browse":
        browse.browse(datasets)
    else:
        transfer.export_form(datasets)


def _answer(datasets: Sequence[DatasetSummary], imported: Sequence[DatasetSummary]) -> str:
    if not imported:
        return "There are no imported photos." if datasets else "None yet."
    names = listed([bold(d.name) for d in imported]) if len(imported) <= 6 else "the data sets"
    photos, masks = read(imported_totals)
    return f"**{photos:,} photos** are in {names}, and {masks:,} of them have a mask."
