"""Playground: one photo, and a segmenter's parameters on sliders."""

import random
from typing import Any

import streamlit as st

from ..db.queries.catalogue import datasets, has_photos
from ..db.queries.planning import class_photo_counts, playground_photos
from ..db.queries.runs import all_runs
from ..engine.arrays import SizeWH
from ..engine.figures.measures import MEANINGS
from ..engine.segmenters.table import SegmenterSpec
from ..engine.workflows.explore.playground import (
    Subject,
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
from .parts.widgets.dropping import dropped_files
from .parts.widgets.empty import stop_with, stop_without_photos
from .parts.widgets.header import Header, header
from .parts.widgets.panels import colour_key, panel_style, show_panels
from .parts.widgets.parameters import set_sliders, slid_spec

SIZES = [(64, 48), (128, 96), (256, 192)]
MOST_PHOTOS = 200


def show() -> None:
    """Draw the page."""
    page = header("What does a segmenter do to one photo?")
    subject, size_wh = _pick_subject(page)
    sliders, pictures = st.columns([1, 3], gap="large")
    with sliders:
        spec = slid_spec()
        defaults = [SegmenterSpec(spec.name)]
        st.button("Reset", on_click=set_sliders, args=defaults, disabled=not spec.changes)
        if is_owner():
            link("runs", "Add to a run", {"add": spec, "size_wh": size_text(size_wh)})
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


def _pick_subject(page: Header) -> tuple[Subject, SizeWH]:
    """Draw the choice of a working size, and of a photo: the workspace's, or a dropped one."""
    choices = page.controls.container(horizontal=True, vertical_alignment="bottom", width="content")
    with page.controls:
        size_wh = _pick_size()
        if is_owner():
            with st.popover("Your own photo", icon=":material/upload:"):
                st.caption("It is not stored. Remove it to go back to the workspace's photos.")
                files = dropped_files(several=False)
            if files:
                return cached(dropped_subject, files[0].data, files[0].name, size_wh), size_wh
    if not read(has_photos):
        stop_without_photos()
    with choices:
        name = _pick_class()
        photo = _pick_photo(name)
    if photo is None:
        stop_with("No photo has this class and such a name. Choose another class, or None.")
    if photo["generated"]:
        with page.notices:
            generated_notice()
    source = read(masked_source, photo["photo_id"], photo["picture"], name)
    return stored_subject(current_workspace(), source, name, size_wh), size_wh


def _pick_size() -> SizeWH:
    sizes = map(size_text, sorted({*SIZES, *(settings_of(run).size_wh for run in read(all_runs))}))
    meaning = "The photo is reduced to this before it is segmented."
    size = select("Working size", "size", sizes, default="64x48", help=meaning, width=120)
    return parse_size(size)


def _pick_class() -> str:
    counts = read(class_photo_counts, [dataset.dataset_id for dataset in read(datasets).values()])
    names = [*(name for name, photos in counts.items() if photos), ""]
    return select("Class", "class", names, default="sky", show=lambda n: n or "None", width=140)


def _pick_photo(class_name: str) -> dict[str, Any] | None:
    search = text("Name contains", "search", width=140).strip()
    asked = st.query_params.get("photo", "")
    rows = read(playground_photos, class_name, search, asked, MOST_PHOTOS)
    if not rows:
        return None
    photos = {row["photo_id"]: row for row in rows}
    labels = {row["photo_id"]: f"{row['photo']} · {row['dataset']}" for row in rows}
    meaning = f"Up to {MOST_PHOTOS} of the photos that show the class. Search for others."
    chosen = select("Photo", "photo", labels, show=labels.__getitem__, help=meaning)
    another = {"photo": str(random.choice([*photos.keys() - {chosen}] or [chosen]))}
    st.button("Another", icon=":material/shuffle:", on_click=st.query_params.update, args=[another])
    return photos[chosen]
