"""The table of pages, and moving between them."""

from collections.abc import Mapping
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, NoReturn

import streamlit as st

FOLDER = Path(__file__).parents[1]
HOME = "overview"
_SCRIPT = (FOLDER / "parts/page.js").read_text("utf-8")
ELEMENTS = (
    "ArrowVegaLiteChart", "embed", "DataFrame", "BidiComponent", "Button", "ButtonGroup",
    "Checkbox", "DownloadButton", "FileUploader", "ImageList", "Multiselect", "PageLink",
    "Pagination", "Progress", "Selectbox", "Slider", "Spinner", "TextArea", "TextInput",
)  # fmt: skip
LAZY_MODULES = [
    path.name
    for name in ELEMENTS
    for path in Path(st.__file__).parent.glob(f"static/static/js/{name}.*.js")
]
"""Streamlit's scripts for the elements that we use, which it would fetch only on first use."""


class Entry(NamedTuple):
    """A page. `url` is also the stem of its file in ``pages/``."""

    group: str
    url: str
    title: str
    icon: str
    under: str | None = None
    """The page in the menu beside which this one is a tab. That keeps the menu short."""
    frozen_by: tuple[str, ...] = ("run",)
    """The keys of the address that name all that the page shows, as things that never change.

    Only a view that has them all can be saved. Empty for a page that shows today's data.
    """
    shareable: bool = True
    """Whether its address shows another person the same thing."""


PAGES = [
    Entry("Study", HOME, "Overview", "dashboard"),
    Entry("Study", "eigenregions", "Eigenregions", "grid_view"),
    Entry("Study", "reconstruction", "Reconstruction", "stacked_line_chart"),
    Entry("Study", "distances", "Distances", "straighten"),
    Entry("Study", "subsets", "Subset size", "filter_alt"),
    Entry("Study", "classification", "Classification", "category"),
    Entry(
        "Study",
        "representative",
        "Representative",
        "filter_center_focus",
        under="subsets",
        frozen_by=("run", "size"),
    ),
    Entry("Study", "errors", "Errors", "troubleshoot", under="classification"),
    Entry("Study", "features", "Features", "checklist", under="classification"),
    Entry("Study", "detectors", "Detectors", "radar", under="classification"),
    Entry("Explore", "evaluate", "Evaluate", "fact_check", frozen_by=("evaluation",)),
    Entry("Explore", "photos", "Photos", "photo_library"),
    Entry("Explore", "breakdown", "Breakdown", "splitscreen", under="photos"),
    Entry("Explore", "compare", "Compare", "compare_arrows", frozen_by=("run", "against")),
    Entry("Explore", "playground", "Playground", "science", frozen_by=()),
    Entry("Explore", "tune", "Tune", "tune", frozen_by=("tuning",)),
    Entry("Apply", "classify", "Classify", "image_search", shareable=False),
    Entry("Apply", "correct", "Correct", "auto_fix_high", shareable=False),
    Entry(
        "Apply",
        "corrections",
        "Correction errors",
        "rule",
        under="correct",
        frozen_by=("assessment",),
    ),
    Entry("Workspace", "data", "Data", "database", frozen_by=()),
    Entry("Workspace", "audit", "Audit", "policy", frozen_by=()),
    Entry("Workspace", "label", "Label", "brush", shareable=False),
    Entry("Workspace", "runs", "Runs", "play_circle", frozen_by=()),
    Entry("Workspace", "share", "Share", "share", shareable=False),
]


def show_page() -> None:
    """Draw the menu and run the page that the address names."""
    groups: dict[str, list[st.Page]] = {}
    for entry in PAGES:
        groups.setdefault(entry.group, []).append(_page(entry.url))
    # Streamlit gives the first page the empty path alone.
    groups[PAGES[0].group].append(st.Page(_go_home, url_path=HOME, visibility="hidden"))
    groups[PAGES[0].group].append(
        st.Page(_go_evaluate, url_path="predictions", visibility="hidden")
    )
    # First, or the browser would ask Google for the page's own icon.
    st.set_page_config(
        page_icon=FOLDER / "parts/icon.svg", layout="wide", initial_sidebar_state=220
    )
    page = st.navigation(groups, expanded=True)
    if page.url_path == "predictions":
        page.run()
    st.set_page_config(f"{page.title} · Eigenregions")
    st.logo(FOLDER / "parts/logo.svg", icon_image=FOLDER / "parts/icon.svg")
    st.html(FOLDER / "parts/style.css")
    script = f'<script id="page-script" data-modules="{" ".join(LAZY_MODULES)}">{_SCRIPT}</script>'
    st.html(script, unsafe_allow_javascript=True)
    url = page.url_path or HOME
    if st.session_state.get("page") != url:
        st.session_state.update({"visit": visit_number() + 1, "page": url})
    _tabs(current_page())
    page.run()


def current_page() -> Entry:
    """Return the page that is being drawn."""
    return page_entry(st.session_state.get("page", HOME))


def visit_number() -> int:
    """Return a number that grows each time the visitor comes to a page from another."""
    return int(st.session_state.get("visit", 0))


def page_entry(url: str) -> Entry:
    """Return the row of `PAGES` for `url`."""
    return next(entry for entry in PAGES if entry.url == url)


def link(url: str, label: str, address: Mapping[str, object] | None = None) -> None:
    """Draw a link to a page, with `address` as its query. `label` is Markdown."""
    st.page_link(_page(url), label=label, query_params=_query(address))


def go(url: str, address: Mapping[str, object] | None = None) -> NoReturn:
    """Leave for another page, with `address` as its query."""
    st.switch_page(_page(url), query_params=_query(address))


def _go_home() -> None:
    go(HOME, {key: st.query_params.get_all(key) for key in st.query_params})


def _go_evaluate() -> None:
    """Links to the Predictions page of release 1.0.0 lead here."""
    go("evaluate", {key: st.query_params.get_all(key) for key in st.query_params})


def _tabs(current: Entry) -> None:
    first = current.under or current.url
    family = [entry for entry in PAGES if first in (entry.url, entry.under)]
    with st.container(horizontal=True, gap="xsmall", key="tabs"):
        for entry in family if len(family) > 1 else ():
            st.page_link(_page(entry.url))
    if current.under:
        selector = f'[data-testid="stSidebarNavLink"][href$="/{first}"]'
        st.html(f"<style>{selector} {{ background: rgb(151 166 195 / 0.25) }}</style>")


def _show(url: str) -> None:
    import_module(f"..{url}", __package__).show()


def _page(url: str) -> st.Page:
    entry = page_entry(url)
    icon = f":material/{entry.icon}:"
    home = url == HOME
    return st.Page(
        partial(_show, url),
        title=entry.title,
        icon=icon,
        url_path="home" if home else url,
        default=home,
        visibility="hidden" if entry.under else "visible",
    )


def _query(address: Mapping[str, object] | None) -> dict[str, list[str]]:
    return {
        key: list(map(str, value)) if isinstance(value, list) else [str(value)]
        for key, value in (address or {}).items()
    }
