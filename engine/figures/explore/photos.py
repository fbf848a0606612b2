"""The photos behind a number: sentences about them, and their masks and regions as pictures."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any, Literal

import cv2
import numpy as np

from ...arrays import Bools, Pixels, Regions, Truth
from ...masks.legend import UNKNOWN, YES
from ...names import HUMAN
from ...photos.write import data_url, encode_jpeg
from ...stats.rates import COUNTS, PIXEL_COUNTS, iou, rate
from ...text import counted
from ..markdown import bold
from ..measures import NOUNS
from ..overlays import outlined, tinted

EIGENREGIONS = {"none": "None", "general": "General", "specific": "Class-specific"}
MISSED, FALSE_ALARM = "#d651c4", "#f0d020"


def regions_answer(totals: Mapping[str, Any], measure: str, class_name: str, segmenter: str) -> str:
    """Give a segmenter's ``fit``, ``matched_iou`` or share ``missed`` on some photos."""
    photos, missed = totals["photos"], totals["missed"]
    lead = f"On {counted(photos, 'photo')} of {bold(class_name)}, {bold(segmenter)}"
    if measure == "missed":
        return (
            f"{lead} misses the class in {missed or 'none'}: a share of **{missed / photos:.2f}**."
        )
    return (
        f"{lead} has a {NOUNS[measure]} of **{totals[measure]:.2f}**, and misses the class in "
        f"{missed or 'none'}."
    )


def distance_answer(row: Mapping[Any, Any], measure: str) -> str:
    """Give the ``distance`` or ``frechet`` of a row of ``distances``."""
    number = f"{row[measure]:.1f}°" if measure == "distance" else f"{row[measure]:.2f}"
    reference = "the human masks" if row["reference"] == HUMAN else bold(row["reference"])
    return (
        f"For {bold(row['class'])}, the {NOUNS[measure]} from {reference} to "
        f"{bold(row['segmenter'])} is **{number}**. It belongs to the matched regions of all these "
        "photos together, so no photo has one of its own. They are ordered by fit."
    )


def classifier_answer(totals: Mapping[str, Any], measure: str, class_name: str) -> str:
    """Give a classifier's ``rate``, ``pixel_rate`` or ``pixel_iou`` on some photos."""
    names, unit = (COUNTS, "region") if measure == "rate" else (PIXEL_COUNTS, "working pixel")
    hits, misses, alarms, rejections = counts = np.array([totals[name] for name in names])
    value = iou(counts) if measure == "pixel_iou" else rate(counts)
    noun = NOUNS[measure]
    number = f"no {noun}" if np.isnan(value) else f"a {noun} of **{value:.3f}**"
    return (
        f"On {counted(totals['photos'], 'photo')}, the classifier has {number}: it misses "
        f"{misses:,} of {counted(hits + misses, unit)} of {bold(class_name)}, and raises a "
        f"false alarm on {alarms:,} of {counted(alarms + rejections, 'other')}."
    )


def uncounted_answer(value: float, measure: str, class_name: str) -> str:
    """Give a score on pixels from a run that did not store each photo's part in it."""
    return (
        f"On all the run's photos, the {NOUNS[measure]} for {bold(class_name)} is **{value:.3f}**. "
        "This run is from an earlier release, so its photos are ordered by their wrong pixels."
    )


def photo_remark(row: Mapping[str, Any], measure: str) -> str:
    """Say what part one photo has in a number."""
    if "fit" in row:
        behind = f", {row['behind']:.2f} behind the best here" if row["behind"] >= 0.005 else ""
        parts = [f"fit {row['fit']:.2f}{behind}", f"matched IoU {row['matched_iou']:.2f}"]
        return " · ".join(parts[:: -1 if measure == "matched_iou" else 1])
    has_iou = measure == "pixel_iou" and row[measure] is not None
    return (f"pixel IoU {row[measure]:.3f} · " if has_iou else "") + (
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


def panels_html(
    panels: Iterable[Panel], layout: Literal["strip", "large", "tiles"] = "strip"
) -> str:
    """Return panels as one piece of HTML, which a browser draws far sooner than many elements."""
    return f'<div class="panels {layout}">{"".join(map(_figure, panels))}</div>'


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
    breakable = title.replace(":", ":<wbr>").replace(",", ",<wbr>")
    kind = "chosen" if panel.chosen else ""
    return (
        f'<figure class="{kind}" style="--colour: {panel.colour}">{picture}'
        f"<figcaption><b>{breakable}</b>{escape(panel.note)}</figcaption></figure>"
    )
