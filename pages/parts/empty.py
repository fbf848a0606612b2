"""What a page says when it has nothing to show yet."""

from typing import NoReturn

import streamlit as st

from pages.parts.access import is_owner
from pages.parts.navigation import PAGES, link


def stop_without_photos() -> NoReturn:
    """End the page by offering the demo and import."""
    st.info("This workspace has no photos yet.", icon=":material/photo_library:")
    if is_owner() and any(entry.url == "data" for entry in PAGES):
        link("data", "Try the demo, or import photos")
    st.stop()


def stop_with(message: str, page: str | None = None, label: str = "") -> NoReturn:
    """End the page by saying what is missing, in Markdown, and where the owner can make it."""
    st.info(message, icon=":material/info:")
    if is_owner() and any(entry.url == page for entry in PAGES):
        link(str(page), label)
    st.stop()
