"""Reviewing a segmenter's regions one by one (2009, section 8, second step)."""

from collections.abc import Callable, Sequence
from functools import partial

import cv2
import numpy as np
import streamlit as st

from ....engine.arrays import Bools, Ints, Pixels
from ....engine.figures.overlays import outlined, scaled
from ....engine.masks.edits import UNMARKED, Edit, replacement
from ....engine.masks.legend import NOT, Names
from ....engine.masks.mask import Mask
from ....engine.photos.read import working_image
from ....engine.segmenters.table import SegmenterSpec
from ..cache import cached
from ..widgets.actions import action
from ..widgets.text import bold, listed, plain
from .queue import OpenPhoto

_SHOWN_SIDE = 720


def review(
    photo: OpenPhoto, classes: Sequence[str], segmenter: str, move: Callable[[int], None]
) -> None:
    """Show the largest region that has no label yet, and ask which unfinished class it is."""
    regions = cached(_regions, photo.pixels, segmenter)
    key = f"{photo.labeller.name}-{photo.subject.photo_id}-{segmenter}"
    # Each region that was answered on this visit, with the labels as they were before that.
    answers: list[tuple[int, Mask]] = st.session_state.setdefault(f"answers-{key}", [])
    unfinished = [name for name in classes if name not in photo.labels.looked_for]
    left = (
        _unlabelled(regions, photo.labels, [region for region, _ in answers]) if unfinished else []
    )

    def store(edit: Edit) -> None:
        photo.labeller.apply(photo.subject.photo_id, [edit], keep_finished=True)

    def answer(names: Names | None) -> None:
        if names:
            store(Edit([(names, regions == left[0])], only_unmarked=True))
        answers.append((left[0], photo.labels))
        move(int(len(left) == 1))

    def undo() -> None:
        region, before = answers[-1]
        paint = replacement(before, photo.labels).paint
        store(Edit([(names, where & (regions == region)) for names, where in paint]))
        answers.pop()

    if finished := [name for name in classes if name not in unfinished]:
        st.info(
            f"This photo is finished for {listed(map(bold, finished))}. A review leaves finished "
            "masks as they are: change them under Paint."
        )
    if left:
        _answer_buttons(unfinished, answer, f"{key}-{left[0]}")
        st.image(_lit(photo.pixels, regions == left[0]), alt="The photo, with the region lit")
    else:
        st.image(scaled(photo.pixels, _SHOWN_SIDE), alt="The photo")
    with st.container(horizontal=True, vertical_alignment="center"):
        action("Undo", undo, key=f"undo-{key}", disabled=not answers, shortcut="Z")
        st.button("Previous", on_click=move, args=(-1,), shortcut="Left")
        st.button("Next", on_click=move, args=(1,), shortcut="Right")
        st.caption(f"{len(left)} of this photo's {regions.max() + 1} regions are left.")
    st.caption(
        "Say what the lit region is. Answers train and test the classifiers. They never count as a "
        "whole mask, so they cannot favour the segmenter that drew them."
    )


def _answer_buttons(
    classes: Sequence[str], answer: Callable[[Names | None], None], region_key: str
) -> None:
    with st.container(horizontal=True):
        for number, name in enumerate(classes, 1):
            shortcut = str(number) if number < 10 else None
            key = f"is-{name}-{region_key}"
            action(plain(name), partial(answer, (name,)), key=key, shortcut=shortcut)
        none = tuple(NOT + name for name in sorted(classes))
        action("None of these", partial(answer, none), key=f"none-{region_key}", shortcut="0")
        action("Mixed or unclear", partial(answer, None), key=f"skip-{region_key}", shortcut="S")


def _regions(pixels: Pixels, segmenter: str) -> Ints:
    """Segment at the working size, as a run does, and enlarge the regions to the photo's size."""
    small = SegmenterSpec.parse(segmenter).segment(working_image(pixels), pixels)
    return np.asarray(cv2.resize(small, pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT))


def _unlabelled(regions: Ints, labels: Mask, answered: Sequence[int]) -> list[int]:
    """Return the regions that are mostly unmarked and not `answered`, the largest first."""
    unmarked = np.array([names == UNMARKED for names in labels.present])[labels.regions]
    areas = np.bincount(regions.ravel())
    is_open = np.bincount(regions[unmarked], minlength=len(areas)) > areas / 2
    is_open[list(answered)] = False
    return [int(region) for region in np.argsort(-areas, kind="stable") if is_open[region]]


def _lit(pixels: Pixels, region: Bools) -> Pixels:
    """Enlarge the photo, outline `region`, and darken the rest."""
    shown = scaled(pixels, _SHOWN_SIDE)
    inside = cv2.resize(region.view(np.uint8), shown.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    return outlined(np.where(inside[..., None], shown, shown // 3), inside.astype(int))
