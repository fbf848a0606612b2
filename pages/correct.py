"""Correct: drop photos, compare before and after, and download them."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from ..engine.correct.table import METHODS
from ..engine.runtime.weights import WeightsUnavailableError
from ..engine.workflows.apply.correcting import (
    KEPT,
    MAX_STRENGTH,
    correct_photo,
    corrected_zip,
    download_name,
)
from .parts.apply.correcting import (
    Dropped,
    batch_answer,
    before_and_after,
    gallery,
    methods_side_by_side,
)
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

    controls = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    with controls:
        name = select("Method", "method", METHODS, width=180)
        percent = slider(
            "Strength", "strength", 0, round(100 * MAX_STRENGTH), default=100, step=5, format="%d%%"
        )
    strength = percent / 100
    try:
        with st.spinner("Fetching the pretrained weights"):
            METHODS[name].prepare()
    except WeightsUnavailableError as error:
        page.answer(f"**{name}** cannot be used here yet. The other methods can.")
        st.warning(plain(error), icon=":material/warning:")
        st.stop()

    if len(photos) == 1:
        page.answer(plain(photos[0].advice(name).at_strength(strength)))
        _one_photo(photos[0], name, strength)
    else:
        with st.spinner("Looking at the photos"):
            page.answer(batch_answer(photos, name, strength))
        with controls:
            _zip_button(photos, name, strength)
        gallery(photos, name, strength)
        labels = [f"{number}. {photo.name}" for number, photo in enumerate(photos, 1)]
        photo = photos[labels.index(st.selectbox("Look closely at", labels, width=260))]
        _one_photo(photo, name, strength, kept=photo.kept)
    st.caption(
        "Downloads are at full size, and keep all else that a file holds. Any exception is named "
        "above, and in the zip's report.csv, which lists what was done to each photo."
    )
    link("corrections", "See which method suits which photos")


def _zip_button(photos: Sequence[Dropped], method: str, strength: float) -> None:
    files = [(photo.name, photo.data) for photo in photos]
    kept = {position for position, photo in enumerate(photos) if photo.kept}
    st.download_button(
        f"Download all {len(photos)} as a zip",
        partial(corrected_zip, files, METHODS[method], strength, kept),
        "corrected.zip",
        type="primary",
        icon=":material/folder_zip:",
        on_click="ignore",
    )


def _one_photo(photo: Dropped, name: str, strength: float, *, kept: bool = False) -> None:
    method, applied = METHODS[name], 0 if kept else strength
    correction = photo.advice(name).correction.scaled(applied)
    if kept:
        st.caption(KEPT)
    if photo.notes and not correction.is_none:
        st.info(plain(" ".join(photo.notes)), icon=":material/info:")
    views = st.grid(2, min_column_width=420, gap="medium")
    with views.container():
        st.subheader("Before and after", anchor=False)
        before_and_after(photo.preview, correction.apply(photo.preview))
        st.download_button(
            "Download this photo",
            lambda: correct_photo(photo.data, photo.name, method, applied).content,
            download_name(photo.data, photo.name, changed=not correction.is_none),
            type="primary",
            icon=":material/download:",
            on_click="ignore",
        )
    with views.container():
        st.subheader("The methods side by side", anchor=False)
        methods_side_by_side(photo, strength, name)
        st.caption(f"**{name}**: {method.summary}")
