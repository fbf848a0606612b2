"""The widgets of the Correct page."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import uuid4

import numpy as np
import streamlit as st

from ....engine.arrays import Pixels
from ....engine.correct.advice import Advice
from ....engine.correct.correction import Correction
from ....engine.correct.error import colour_error, sample
from ....engine.correct.table import METHODS
from ....engine.correct.transparency import laid_on_black
from ....engine.photos.read import decode_photo, working_image
from ....engine.photos.write import data_url, encode_jpeg, encode_png
from ....engine.runtime.weights import WeightsUnavailableError
from ....engine.workflows.apply.correcting import KEPT, file_notes
from ..widgets.controls import paged
from ..widgets.text import plain

_GALLERY_PAGE = 12
_THUMBNAIL_WH, _GAP = (320, 260), 4

_SLIDER_HTML = """
<figure><img alt="Before"><img alt="After"><hr><b>Before</b><b>After</b>
<input type="range" aria-label="Divide before from after"></figure>
"""
_SLIDER_CSS = """
figure { position: relative; margin: 0; overflow: hidden; border-radius: 8px; --at: 50%; }
img { display: block; width: 100%; }
img + img { position: absolute; inset: 0; clip-path: inset(0 0 0 var(--at)); }
hr { position: absolute; inset: 0 auto 0 var(--at); margin: 0 -1px; width: 2px; border: 0;
     background: white; box-shadow: 0 0 3px black; overflow: visible; }
hr::after { content: "\\2194"; position: absolute; top: 50%; translate: -50% -50%; width: 32px;
     line-height: 32px; text-align: center; border-radius: 50%; background: white; color: black; }
b { position: absolute; top: 8px; left: 8px; padding: 0 8px; border-radius: 4px; font-size: 14px;
    color: white; background: #000a; }
b + b { left: auto; right: 8px; }
input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; opacity: 0;
        cursor: ew-resize; }
figure:has(input:focus-visible) { outline: 2px solid var(--st-primary-color); }
"""
_SLIDER_JS = """
export default ({ data, parentElement }) => {
    const [figure, before, after, input] = parentElement.querySelectorAll("figure, img, input");
    [before.src, after.src] = data.pictures;
    figure.style.maxWidth = `${520 * data.aspect}px`;
    input.oninput = () => figure.style.setProperty("--at", `${input.value}%`);
};
"""


@dataclass(eq=False)
class Dropped:
    """An uploaded photo, with its `file_notes` and a cache of each method's advice."""

    name: str
    data: bytes
    preview: Pixels
    judged: Pixels
    """What the methods are shown: `preview`, but black where it is transparent."""
    notes: list[str]
    kept: bool = False
    """Whether the user chose to keep it as it was."""
    key: str = field(default_factory=lambda: uuid4().hex)
    _advice: dict[str, Advice] = field(default_factory=dict)
    _changes: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, data: bytes, name: str) -> "Dropped":
        """Decode an uploaded file, or raise `InputError`."""
        photo = decode_photo(data, name, white=None)
        judged = laid_on_black(photo.pixels, photo.alpha)
        return cls(name, data, photo.pixels, judged, file_notes(photo, name))

    def advice(self, method: str) -> Advice:
        """Return what the method of that name would do."""
        if method not in self._advice:
            self._advice[method] = METHODS[method].advise(self.judged)
        return self._advice[method]

    def change(self, method: str) -> float:
        """Return the mean CIEDE2000 by which that method, at full strength, moves the photo."""
        if method not in self._changes:
            before = sample(self.preview)
            self._changes[method] = colour_error(
                self.advice(method).correction.apply(before), before
            )
        return self._changes[method]


def batch_answer(photos: Sequence[Dropped], method: str, strength: float) -> str:
    """Say how many of the photos are corrected, kept by choice, and left alone."""
    moved = [each for each in photos if not each.advice(method).correction.scaled(strength).is_none]
    kept = sum(photo.kept for photo in moved)
    return (
        f"Of {len(photos):,} photos, **{method}** corrects {len(moved) - kept:,} and leaves "
        f"{len(photos) - len(moved):,} alone."
        + (f" You keep {kept:,} more unchanged." if kept else "")
    )


def gallery(photos: Sequence[Dropped], method: str, strength: float) -> None:
    """Draw each photo before and after, the most changed first, with a box that keeps it."""
    st.subheader("Before and after, the most changed first", anchor=False)
    ordered = sorted(photos, key=lambda photo: -photo.change(method))
    cells = st.grid(3, min_column_width=300)
    for photo in paged("page", ordered, _GALLERY_PAGE):
        advice = photo.advice(method)
        correction = advice.correction.scaled(strength)
        with cells.container(border=True, gap="xsmall"):
            pair = encode_jpeg(_side_by_side(photo.preview, correction), 92, subsampling="4:4:4")
            st.image(pair, width="stretch", alt="Before on the left, after on the right")
            said = KEPT if photo.kept else advice.at_strength(strength)
            st.caption(f"**{plain(photo.name)}**: {plain(said)}")
            if photo.kept or not correction.is_none:
                st.checkbox(
                    "Keep as it was", photo.kept, key=photo.key, on_change=_keep, args=[photo]
                )


def _keep(photo: Dropped) -> None:
    photo.kept = st.session_state[photo.key]


def _side_by_side(before: Pixels, correction: Correction) -> Pixels:
    """Return a picture of one size for any photo, so that the gallery's rows line up."""
    width, height = _THUMBNAIL_WH
    scale = min(width / before.shape[1], height / before.shape[0])
    size_wh = max(round(scale * before.shape[1]), 1), max(round(scale * before.shape[0]), 1)
    small = working_image(before, size_wh)
    canvas = np.full((height, 2 * width + _GAP, 3), 128, np.uint8)
    top = (height - len(small)) // 2
    rows = canvas[top : top + len(small)]
    rows[:, width - small.shape[1] : width] = small
    rows[:, width + _GAP :][:, : small.shape[1]] = correction.apply(small)
    return canvas


def before_and_after(before: Pixels, after: Pixels) -> None:
    """Draw one picture over the other, with a divider to drag."""
    pictures = [data_url(encode_png(pixels), "png") for pixels in (before, after)]
    draw = st.components.v2.component(
        "before_and_after", html=_SLIDER_HTML, css=_SLIDER_CSS, js=_SLIDER_JS
    )
    draw(data={"pictures": pictures, "aspect": before.shape[1] / before.shape[0]}, key="slider")


def methods_side_by_side(photo: Dropped, strength: float, chosen: str) -> None:
    """Draw what each method makes of `photo`, with a button that chooses it."""
    cells = st.grid(3, min_column_width=140)
    for name, method in METHODS.items():
        with cells.container(gap="xsmall"):
            if method.needs_download:
                st.caption("Choose this to download its pretrained weights, once.")
            else:
                _method_picture(photo, name, strength)
            st.button(
                name,
                key=f"use-{name}",
                help=method.summary,
                width="stretch",
                type="primary" if name == chosen else "secondary",
                on_click=st.query_params.update,
                args=({"method": name},),
            )


def _method_picture(photo: Dropped, method: str, strength: float) -> None:
    try:
        after = photo.advice(method).correction.scaled(strength).apply(photo.preview)
    except WeightsUnavailableError:
        st.caption("Its pretrained weights cannot be read. Choose it to see why.")
    else:
        st.image(encode_png(after), output_format="PNG", width="stretch", alt=method)
