"""Reviewing a segmenter's regions one by one (2009, section 8, second step)."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
import streamlit as st

from ....engine.arrays import Pixels
from ....engine.figures.overlays import outlined, scaled
from ....engine.masks.edits import UNMARKED, Edit, replacement
from ....engine.masks.legend import NOT, Names
from ....engine.masks.mask import Mask
from ....engine.photos.read import working_image
from ....engine.segmenters.table import SegmenterSpec
from ....engine.workflows.label.labelling import Labeller
from ..widgets.text import plain

_SHOWN_SIDE = 720


def review(
    labeller: Labeller,
    photo_id: int,
    pixels: Pixels,
    labels: Mask,
    classes: Sequence[str],
    segmenter: str,
    move: Callable[[int], None],
) -> None:
    """Show the largest region that has no label yet, and ask what it is."""
    small = SegmenterSpec.parse(segmenter).segment(working_image(pixels))
    regions = cv2.resize(small, pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    unmarked = np.array([names == UNMARKED for names in labels.present])[labels.regions]
    areas = np.bincount(regions.ravel())
    is_open = np.bincount(regions[unmarked], minlength=len(areas)) > areas / 2
    answers: list[tuple[int, Mask]] = st.session_state.setdefault(
        f"answers-{labeller.name}-{photo_id}-{segmenter}", []
    )
    is_open[[region for region, _ in answers]] = False

    def answer(region: int, names: Names | None) -> None:
        answers.append((region, labels))
        if names:
            labeller.apply(photo_id, [Edit([(names, regions == region)], only_unmarked=True)])
        if is_open.sum() == 1:
            move(1)

    def undo() -> None:
        region, before = answers.pop()
        paint = replacement(before, labels).paint
        labeller.apply(
            photo_id, [Edit([(names, own & (regions == region)) for names, own in paint])]
        )

    shown = scaled(pixels, _SHOWN_SIDE)
    with st.container(horizontal=True):
        if is_open.any():
            region = int(np.argmax(areas * is_open))
            for number, name in enumerate(classes, 1):
                key = str(number) if number < 10 else None
                st.button(
                    plain(name), f"is-{name}", on_click=answer, args=(region, (name,)), shortcut=key
                )
            none = tuple(NOT + name for name in sorted(classes))
            st.button("None of these", on_click=answer, args=(region, none), shortcut="0")
            st.button("Mixed or unclear", on_click=answer, args=(region, None), shortcut="S")
            inside = (
                cv2.resize(regions, shown.shape[1::-1], interpolation=cv2.INTER_NEAREST) == region
            )
            shown = outlined(np.where(inside[..., None], shown, shown // 3), inside.astype(int))
    st.image(shown, alt="The photo, with the region in question lit")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Undo", on_click=undo, disabled=not answers, shortcut="Z")
        st.button("Previous", on_click=move, args=(-1,), shortcut="Left")
        st.button("Next", on_click=move, args=(1,), shortcut="Right")
        st.caption(f"{is_open.sum()} of this photo's {len(areas)} regions are left.")
    st.caption(
        "Say what the lit region is. Answers train and test the classifiers. They never count as a "
        "whole mask, so they cannot favour the segmenter that drew them."
    )
