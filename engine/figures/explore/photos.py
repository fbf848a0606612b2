"""The photos behind a number: sentences about them, and their masks and regions as pictures."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any

import cv2
import numpy as np

from ...arrays import Bools, Pixels, Regions, Truth
from ...masks.legend import UNKNOWN, YES
from ...photos.write import data_url, encode_jpeg
from ...stats.rates import COUNTS, rate
from ...text import counted
from ..markdown import bold
from ..overlays import outlined, tinted

EIGENREGIONS = {"none": "None", "general": "General", "specific": "Class-specific"}
MISSED, FALSE_ALARM = "#d651c4", "#f0d020"


def fit_answer(totals: Mapping[str, Any], class_name: str, segmenter: str) -> str:
    """Say how a segmenter does on some photos."""
    return (
        f"On {counted(totals['photos'], 'photo')} of {bold(class_name)}, {bold(segmenter)} has a "
        f"fit of **{totals['fit']:.2f}**, and misses the class in {totals['missed'] or 'none'}."
    )


def rate_answer(totals: Mapping[str, Any], class_name: str) -> str:
    """Say how a classifier does on some photos."""
    hits, misses, alarms, rejections = counts = np.array([totals[name] for name in COUNTS])
    figure = "no rate" if np.isnan(rate(counts)) else f"a rate of **{rate(counts):.3f}**"
    return (
        f"On {counted(totals['photos'], 'photo')}, the classifier has {figure}: it misses "
        f"{misses:,} of {counted(hits + misses, 'region')} of {bold(class_name)}, and raises a "
        f"false alarm on {alarms:,} of {counted(alarms + rejections, 'other')}."
    )


def photo_remark(row: Mapping[str, Any]) -> str:
    """Say what part one photo has in a fit or a rate."""
    if "fit" in row:
        behind = f", {row['behind']:.2f} behind the best here" if row["behind"] >= 0.005 else ""
        return f"fit {row['fit']:.2f}{behind} · matched IoU {row['matched_iou']:.2f}"
    return (
        f"{row['wrong_share']:.0%} of labelled pixels wrong · "
        f"{counted(row['false_negatives'], 'region')} missed · "
        f"{counted(row['false_positives'], 'false alarm')}"
    )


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
