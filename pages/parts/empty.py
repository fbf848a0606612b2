"""What a page says when it has nothing to show yet."""

from typing import NoReturn

import streamlit as st

from pages.parts.access import is_owner
from pages.parts.demo import demo_button, follow_demo
from pages.parts.navigation import link


def stop_without_photos() -> NoReturn:
    """End the page by offering the demo and import."""
    stop_during_demo()
    if not is_owner():
        stop_with("This workspace has no photos yet. Its owner can import some.")
    st.markdown("This workspace has no photos yet. There are two ways to begin.")
    ways = st.grid(2, min_column_width=280, width=820)
    with ways.card("Look around first", caption="Generated scenes, and the whole study on them."):
        demo_button()
    with ways.card("Bring your own", caption="Photos with masks, or without, to label here."):
        link("data", "Import photos", {"view": "import"})
    st.stop()


def stop_during_demo() -> None:
    """End the page with the demo's progress, if it is under way. The page then fills by itself."""
    if follow_demo():
        st.stop()


def stop_with(message: str, page: str | None = None, label: str = "") -> NoReturn:
    """End the page by saying what is missing, in Markdown, and where the owner can make it."""
    st.info(message, icon=":material/info:")
    if is_owner() and page:
        link(page, label)
    st.stop()
