"""Label: make masks by clicking on regions, or say what a segmenter's regions are."""

import numpy as np
import streamlit as st

from ..engine.arrays import Ints
from ..engine.segmenters.table import DEFAULT_SEGMENTERS
from ..engine.workflows.label.aids import FINENESS, draft, over_segment
from ..engine.workflows.label.labelling import Labeller
from .parts.cache import cached, current_workspace
from .parts.label.canvas import canvas, store_edits
from .parts.label.queue import pick_classes, pick_datasets, pick_queue
from .parts.label.review import review
from .parts.label.side import enough_photos, history, tag_box
from .parts.navigation import link
from .parts.server.access import require_owner
from .parts.widgets.controls import choose, select, slider, text, toggle
from .parts.widgets.header import header
from .parts.widgets.text import bold, plain

MODES = {"paint": "Paint", "review": "Review"}


def show() -> None:
    """Draw the page."""
    page = header("Where is each class in this photo?")
    require_owner("label photos")
    with page.controls:
        dataset_ids = pick_datasets()
        classes = pick_classes(dataset_ids)
        labeller = Labeller(current_workspace(), st.query_params.get("labeller", ""))
        queue = pick_queue(labeller.name, dataset_ids, classes)
        text("Your name", "labeller", width=130, help="Each name keeps labels of its own.")
    queue.move(store_edits(labeller))
    if not classes:
        page.answer("Choose or add the classes to look for.")
        st.stop()
    if queue.place == len(queue.photo_ids):
        st.query_params.pop("photo", None)
        page.answer(
            "No photo is left to label for these classes. To correct some, show all photos."
        )
        enough_photos(classes, dataset_ids)
        if queue.photo_ids:
            st.button("Previous", on_click=queue.move, args=(-1,), shortcut="Left")
        link("runs", "Run the study", {"show": "new"})
        st.stop()

    photo_id = queue.photo_ids[queue.place]
    st.query_params["photo"] = str(photo_id)
    photo, pixels, labels = labeller.open(photo_id)
    page.answer(
        f"Photo {queue.place + 1:,} of {len(queue.photo_ids):,}: {bold(photo.name)}, "
        f"from {plain(photo.dataset)}."
    )
    main, side = st.columns([3, 1], gap="medium")
    with side:
        mode = choose(
            "Way of labelling",
            "mode",
            MODES,
            show=MODES.__getitem__,
            help="Paint makes masks. Review asks what each of a segmenter's regions is: "
            "quicker, but "
            "of use to the classifiers alone.",
        )
        if mode == "paint":
            fineness = slider("Fineness of regions", "fineness", *FINENESS, default=3)
            suggested: tuple[Ints, str] = (np.zeros(pixels.shape[:2], np.int64), "")
            if toggle("Start from a suggestion", "suggest", default=True):
                key, kept = (photo_id, classes), st.session_state.get("draft")
                if not kept or kept[0] != key:
                    kept = (key, draft(labeller.workspace, photo_id, pixels, classes))
                st.session_state["draft"], suggested = kept, kept[1]
            with main:
                regions = cached(over_segment, pixels, fineness)
                canvas(labeller, photo_id, pixels, labels, regions, classes, suggested)
                source = (
                    f" Hatching is suggested by {plain(suggested[1])}: it counts once confirmed."
                )
                st.caption(
                    "Click or drag to give regions the class. Click again, or right-click, "
                    "to take it "
                    f"away.{source if suggested[1] else ''}"
                )
        else:
            segmenter = select("Segmenter", "segmenter", DEFAULT_SEGMENTERS)
            with main:
                review(labeller, photo_id, pixels, labels, classes, segmenter, queue.move)
        tag_box(photo_id)
        history(labeller, photo_id)
        enough_photos(classes, dataset_ids)
