"""The widgets of the Correct page."""

from dataclasses import dataclass, field

import streamlit as st

from ....engine.arrays import Pixels
from ....engine.correct.advice import Advice
from ....engine.correct.table import METHODS
from ....engine.photos.read import decode_photo
from ....engine.photos.write import data_url, encode_png
from ....engine.workflows.apply.correcting import file_notes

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


@dataclass(frozen=True, eq=False)
class Dropped:
    """An uploaded photo, with its `file_notes` and a cache of each method's advice."""

    name: str
    data: bytes
    preview: Pixels
    notes: list[str]
    _advice: dict[str, Advice] = field(default_factory=dict)

    @classmethod
    def of(cls, data: bytes, name: str) -> "Dropped":
        """Decode an uploaded file, or raise `InputError`."""
        photo = decode_photo(data, name, white=None)
        return cls(name, data, photo.pixels, file_notes(photo, name))

    def advice(self, method: str) -> Advice:
        """Return what the method of that name would do."""
        if method not in self._advice:
            self._advice[method] = METHODS[method].advise(self.preview)
        return self._advice[method]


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
            correction = photo.advice(name).correction.scaled(strength)
            st.image(
                encode_png(correction.apply(photo.preview)),
                output_format="PNG",
                width="stretch",
                alt=name,
            )
            st.button(
                name,
                key=f"use-{name}",
                help=method.summary,
                width="stretch",
                type="primary" if name == chosen else "secondary",
                on_click=st.query_params.update,
                args=({"method": name},),
            )
