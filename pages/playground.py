"""Playground: one photo, and a segmenter's parameters on sliders."""

import random

import streamlit as st

from ..db.queries.catalogue import datasets, has_photos
from ..db.queries.planning import class_photo_counts, playground_photos
from ..db.queries.runs import all_runs
from ..engine.figures.explore.measures import MEANINGS
from ..engine.segmenters.table import SegmenterSpec
from ..engine.workflows.explore.playground import (
    Trial,
    dropped_subject,
    masked_source,
    stored_subject,
)
from ..engine.workflows.study.settings import parse_size, settings_of, size_text
from .parts.cache import cached, current_workspace, read
from .parts.navigation import link
from .parts.runs.choice import generated_notice
from .parts.server.access import is_owner
from .parts.widgets.controls import select, text
from .parts.widgets.empty import stop_with, stop_without_photos
from .parts.widgets.header import header
from .parts.widgets.panels import colour_key, panel_style, show_panels
from .parts.widgets.parameters import set_sliders, slid_spec

SIZES = [(64, 48), (128, 96), (256, 192)]
MOST_PHOTOS = 200


def show() -> None:
    """Draw the page."""
    page = header("What does a segmenter do to one photo?")
    choices = page.controls.container(horizontal=True, vertical_alignment="bottom", width="content")
    with page.controls:
        sizes = sorted({*SIZES, *(settings_of(run).size_wh for run in read(all_runs))})
        reduced = "The photo is reduced to this before it is segmented."
        size = select(
            "Working size", "size", map(size_text, sizes), default="64x48", help=reduced, width=120
        )
        upload = None
        if is_owner():
            with st.popover("Your own photo", icon=":material/upload:"):
                upload = st.file_uploader(
                    "It is not kept. Remove it to go back to the workspace's."
                )

    if upload:
        subject = cached(dropped_subject, upload.getvalue(), upload.name, parse_size(size))
    elif not read(has_photos):
        stop_without_photos()
    else:
        with choices:
            counts = read(
                class_photo_counts, [found.dataset_id for found in read(datasets).values()]
            )
            classes = [name for name, photos in counts.items() if photos]
            name = select(
                "Class",
                "class",
                [*classes, ""],
                default="sky",
                show=lambda n: n or "None",
                width=140,
            )
            search = text("Name contains", "search", width=140).strip()
            found = read(
                playground_photos, name, search, st.query_params.get("photo", ""), MOST_PHOTOS
            )
            photos = {row["photo_id"]: row for row in found}
            if photos:
                listed = (
                    f"Up to {MOST_PHOTOS} of the photos that show the class. Search for others."
                )
                label = "{photo} · {dataset}".format_map
                photo = photos[
                    select("Photo", "photo", photos, show=lambda i: label(photos[i]), help=listed)
                ]
                other = {
                    "photo": str(random.choice([*photos.keys() - {photo["photo_id"]}] or [*photos]))
                }
                st.button(
                    "Another",
                    icon=":material/shuffle:",
                    on_click=st.query_params.update,
                    args=[other],
                )
        if not photos:
            stop_with("No photo has this class and such a name. Choose another class, or None.")
        if photo["generated"]:
            with page.notices:
                generated_notice()
        source = read(masked_source, photo["photo_id"], photo["picture"], name)
        subject = stored_subject(current_workspace(), source, name, parse_size(size))

    sliders, pictures = st.columns([1, 3], gap="large")
    with sliders:
        spec = slid_spec()
        usual = [SegmenterSpec(spec.name)]
        st.button("Reset", on_click=set_sliders, args=usual, disabled=not spec.changes)
        if is_owner():
            link("runs", "Add to a run", {"add": spec, "size_wh": size})
        st.caption(
            "What suits one photo may not suit the rest: a run scores these parameters on all."
        )
    trial = Trial(subject, spec)
    page.answer(trial.answer())
    with pictures:
        panel_style()
        show_panels(trial.panels(), large=True)
        if subject.truth is not None:
            colour_key(subject.class_name)
            st.caption(MEANINGS["fit"])
