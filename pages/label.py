"""Label: make masks by clicking on regions, or say what a segmenter's regions are."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from ..engine.segmenters.table import DEFAULT_SEGMENTERS
from ..engine.workflows.label.aids import FINENESS, draft, over_segment
from .parts.cache import cached
from .parts.label.canvas import canvas, hidden_canvas, store_edits
from .parts.label.queue import (
    OpenPhoto,
    Queue,
    pick_classes,
    pick_datasets,
    pick_labeller,
    pick_queue,
)
from .parts.label.review import review
from .parts.label.side import enough_photos, history, tag_box
from .parts.navigation import link
from .parts.server.access import require_owner
from .parts.widgets.controls import choose, select, slider, toggle
from .parts.widgets.header import Header, header
from .parts.widgets.text import bold, plain

MODES = {"paint": "Paint", "review": "Review"}


def show() -> None:
    """Draw the page."""
    page = header("Where is each class in this photo?")
    require_owner("label photos")
    with page.controls:
        dataset_ids = pick_datasets()
        labeller = pick_labeller()
        classes = pick_classes(labeller, dataset_ids)
        queue = pick_queue(labeller.name, dataset_ids, classes)
    with page.notices:
        store_edits(labeller.workspace, queue.move)
    if not classes:
        page.answer("Choose or add the classes to look for.")
        hidden_canvas(labeller)
    elif queue.place == len(queue.photo_ids):
        _all_seen(page, queue, classes, dataset_ids)
        hidden_canvas(labeller)
    else:
        photo = OpenPhoto(labeller, *labeller.open(queue.photo_ids[queue.place]))
        _label(page, photo, queue, classes, dataset_ids)


def _all_seen(page: Header, queue: Queue, classes: Sequence[str], dataset_ids: list[int]) -> None:
    st.query_params.pop("photo", None)
    page.answer("No photo is left to label for these classes. To correct some, show all photos.")
    enough_photos(classes, dataset_ids)
    if queue.photo_ids:
        st.button("Previous", on_click=queue.move, args=(-1,), shortcut="Left")
    link("runs", "Run the study", {"show": "new"})


def _label(
    page: Header, photo: OpenPhoto, queue: Queue, classes: Sequence[str], dataset_ids: list[int]
) -> None:
    subject, labeller = photo.subject, photo.labeller
    st.query_params["photo"] = str(subject.photo_id)
    who = f" You label as {bold(labeller.name)}." if labeller.name else ""
    page.answer(
        f"Photo {queue.place + 1:,} of {len(queue.photo_ids):,}: {bold(subject.name)}, from "
        f"{plain(subject.dataset)}.{who}"
    )
    main, side = st.columns([3, 1], gap="medium")
    with side:
        mode = choose(
            "Way of labelling",
            "mode",
            MODES,
            show=MODES.__getitem__,
            help="Paint makes masks. Review asks what each of a segmenter's regions is: quicker, "
            "but of use to the classifiers alone.",
        )
        if mode == "paint":
            fineness = slider("Fineness of regions", "fineness", *FINENESS, default=3)
            suggest = toggle("Start from a suggestion", "suggest", default=True)
            with main:
                _paint(photo, queue, classes, fineness, suggest=suggest)
        else:
            segmenter = select("Segmenter", "segmenter", DEFAULT_SEGMENTERS)
            with main:
                review(photo, classes, segmenter, queue.move)
                hidden_canvas(labeller)
        tag_box(subject.photo_id)
        history(labeller, subject.photo_id)
        enough_photos(classes, dataset_ids)


def _paint(
    photo: OpenPhoto, queue: Queue, classes: Sequence[str], fineness: int, *, suggest: bool
) -> None:
    if suggest and queue.suggestion is None:
        workspace, photo_id = photo.labeller.workspace, photo.subject.photo_id
        with st.spinner("Making a suggestion. For a first new class, that downloads 88 MB."):
            queue.suggestion = draft(workspace, photo_id, photo.pixels, classes)
    nothing = np.zeros(photo.pixels.shape[:2], np.int64), ""
    suggested, source = queue.suggestion if suggest and queue.suggestion else nothing
    canvas(photo, cached(over_segment, photo.pixels, fineness), classes, suggested, source)
    hatching = f" Hatching is suggested by {plain(source)}: it counts once confirmed."
    st.caption(
        "Click or drag to give regions the class. Click again, or right-click, to take it away."
        + (hatching if source else "")
    )
