"""Correct: drop photos, compare before and after, and download them."""

from functools import partial

import streamlit as st

from ..engine.correct.table import METHODS
from ..engine.workflows.apply.correcting import (
    MAX_STRENGTH,
    correct_photo,
    corrected_zip,
    download_name,
)
from .parts.apply.correcting import Dropped, before_and_after, methods_side_by_side
from .parts.navigation import link
from .parts.server.access import require_owner
from .parts.widgets.controls import select, slider
from .parts.widgets.dropping import dropped_photos
from .parts.widgets.header import header
from .parts.widgets.text import plain


def show() -> None:
    """Draw the page."""
    page = header("Does this photo have a colour cast?")
    require_owner("correct photos here")
    photos = dropped_photos(Dropped.of)
    if not photos:
        page.answer(
            "Drop photos to find out. A cast, such as the orange of a lamp or the blue of "
            "shade, is removed; a good photo is left alone. Nothing is added to the workspace."
        )
        link("corrections", "See which method suits which photos")
        st.stop()

    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        labels = [f"{number}. {photo.name}" for number, photo in enumerate(photos, 1)]
        photo = photos[labels.index(st.selectbox("Photo", labels, width=260))]
        name = select("Method", "method", METHODS, width=180)
        percent = slider(
            "Strength", "strength", 0, round(100 * MAX_STRENGTH), default=100, step=5, format="%d%%"
        )
    method, strength = METHODS[name], percent / 100
    advice = photo.advice(name)
    correction = advice.correction.scaled(strength)
    page.answer(plain(advice.at_strength(strength)))
    if photo.notes and not correction.is_none:
        st.info(plain(" ".join(photo.notes)), icon=":material/info:")

    views = st.grid(2, min_column_width=420, gap="medium")
    with views.container():
        st.subheader("Before and after", anchor=False)
        before_and_after(photo.preview, correction.apply(photo.preview))
    with views.container():
        st.subheader("The methods side by side", anchor=False)
        methods_side_by_side(photo, strength, name)
        st.caption(f"**{name}**: {method.summary}")

    with st.container(horizontal=True):
        st.download_button(
            "Download this photo",
            lambda: correct_photo(photo.data, photo.name, method, strength).content,
            download_name(photo.data, photo.name, changed=not correction.is_none),
            type="primary",
            icon=":material/download:",
            on_click="ignore",
        )
        if len(photos) > 1:
            st.download_button(
                f"Download all {len(photos)} as a zip",
                partial(
                    corrected_zip, [(each.name, each.data) for each in photos], method, strength
                ),
                "corrected.zip",
                icon=":material/folder_zip:",
                on_click="ignore",
            )
    st.caption(
        "Downloads are at full size, and keep all else that a file holds. Any exception is named "
        "above, and in the zip's notes.txt."
    )
    link("corrections", "See which method suits which photos")
