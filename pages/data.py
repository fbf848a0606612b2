"""The data sets of the workspace, and the ways in and out."""

import streamlit as st

from db.catalogue import dataset_summaries, imported_totals
from pages.parts import data_browse, data_import, data_transfer
from pages.parts.access import is_owner
from pages.parts.controls import choose
from pages.parts.demo import demo_button, follow_demo
from pages.parts.header import header
from pages.parts.navigation import HOME, link
from pages.parts.text import bold, listed
from pages.parts.workspace import read

VIEWS = {"browse": "Browse", "import": "Import", "public": "Public data sets", "export": "Export"}

page = header("Which photos and masks are here?")
datasets = read(dataset_summaries)
own = [dataset for dataset in datasets if dataset.kind == "imported"]

if own:
    names = listed([bold(dataset.name) for dataset in own]) if len(own) <= 6 else "the data sets"
    photos, masks = read(imported_totals)
    page.answer(f"**{photos:,} photos** are in {names}, and {masks:,} of them have a mask.")
elif datasets:
    page.answer("There are no imported photos yet.")
else:
    page.answer("None yet.")

if not is_owner():
    if datasets:
        data_browse.browse(datasets)
    st.stop()

with page.notices:
    data_import.follow_import()
    demo_under_way = follow_demo()

with page.controls:
    first = "browse" if datasets else "import"
    view = choose("View", "view", VIEWS, default=first, show=VIEWS.__getitem__)
    has_demo = any(dataset.kind == "generated" for dataset in datasets)
    if not demo_under_way and not has_demo:
        demo_button()
    elif not demo_under_way and not own:
        link(HOME, "See the demo's results")

if view == "import":
    data_import.import_form(datasets)
elif view == "public":
    data_transfer.public_datasets()
elif not datasets:
    st.info("Data sets appear here once you import photos or try the demo.", icon=":material/info:")
elif view == "browse":
    data_browse.browse(datasets)
else:
    data_transfer.export_form(datasets)
