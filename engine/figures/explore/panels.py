"""A photo's mask and regions as pictures, to be set side by side."""

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape

import cv2
import numpy as np

from engine.arrays import Bools, Pixels, Regions, Truth
from engine.figures.overlays import outlined, tinted
from engine.masks.legend import UNKNOWN, YES
from engine.photos.write import data_url, encode_jpeg

MISSED, FALSE_ALARM = "#d651c4", "#f0d020"


@dataclass(frozen=True)
class Panel:
    """A picture with a title and a note, both plain text. An erased one has no `pixels`."""

    title: str
    note: str
    pixels: Pixels | None
    colour: str = "transparent"
    chosen: bool = False


def mask_picture(pixels: Pixels, truth: Truth, colour: str) -> Pixels:
    """Tint the class, and hatch what nobody labelled."""
    pixels = _backdrop(pixels)
    diagonal = np.add.outer(*map(np.arange, pixels.shape[:2]))
    unknown = _enlarged((truth == UNKNOWN).view(np.uint8), pixels.shape).view(bool)
    pixels[unknown & (diagonal % 8 < 2)] = 170
    return tinted(pixels, truth == YES, colour)


def regions_picture(pixels: Pixels, regions: Regions, marks: dict[str, Bools]) -> Pixels:
    """Outline the regions, and tint some: `marks` says, by colour, which region numbers."""
    pixels = _backdrop(pixels)
    for colour, marked in marks.items():
        pixels = tinted(pixels, marked[regions], colour)
    return outlined(pixels, regions)


def mean_colours(working: Pixels, regions: Regions, shape: tuple[int, ...]) -> Pixels:
    """Paint each region in its mean colour, on a picture of `shape`."""
    numbers = regions.ravel()
    sums = np.column_stack([np.bincount(numbers, plane) for plane in working.reshape(-1, 3).T])
    means = (sums / np.bincount(numbers)[:, None]).round().astype(np.uint8)
    return _enlarged(means[regions], shape)


def panels_html(panels: Iterable[Panel], large: bool = False) -> str:
    """Return panels as one piece of HTML, which a browser draws far sooner than many elements."""
    return f'<div class="panels {"large" if large else ""}">{"".join(map(_figure, panels))}</div>'


def _enlarged(picture: Pixels, shape: tuple[int, ...]) -> Pixels:
    enlarged = cv2.resize(picture, shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    return np.asarray(enlarged, np.uint8)


def _backdrop(pixels: Pixels) -> Pixels:
    """Grey and darken, so that a blue tint shows on a blue sky, and a white line on a white one."""
    return np.asarray(cv2.transform(pixels, 0.2 * (np.eye(3) + 1)), np.uint8)


def _figure(panel: Panel) -> str:
    title, picture = escape(panel.title), '<div class="erased">Erased with its data set</div>'
    if panel.pixels is not None:
        source = data_url(encode_jpeg(panel.pixels, 82, subsampling="4:4:4"), "jpeg")
        picture = f'<img alt="{title}" src="{source}">'
    kind = "chosen" if panel.chosen else ""
    return (
        f'<figure class="{kind}" style="--colour: {panel.colour}">{picture}'
        f'<figcaption><b title="{title}">{title}</b>{escape(panel.note)}</figcaption></figure>'
    )
