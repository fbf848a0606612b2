"""A colour for each class and segmenter, which differs from those that it is shown with.

The first hues are Okabe and Ito's and Paul Tol's, which colour-blind readers can tell apart, and
they stand out on light and dark backgrounds alike. A name keeps its usual colour unless another
name of its set has one like it. So give the whole set, such as all the classes of a run.
"""

import colorsys
import math
import zlib
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache

NEUTRAL = "#8a94a0"
ACCENT = "#2b8cba"
BETTER, WORSE = "#0072b2", "#d55e00"

_CLASSES = {
    "sky": "#56b4e9", "vegetation": "#009e73", "skin": "#e69f00",
    "normal": NEUTRAL, "general": NEUTRAL, "other": NEUTRAL, "unknown": "#555555",
}  # fmt: skip
_SEGMENTERS = {
    "human": "#6b7686", "best": "#aa4499", "grid": "#b3ab7d",
    "kmeans": "#1f7fc4", "edgeflow": "#cc79a7", "felzenszwalb": "#d55e00", "meanshift": "#44aa99",
    "slic": "#ddaa33", "quickshift": "#8877dd", "watershed": "#77aadd", "dino": "#882255",
}  # fmt: skip
_SAFE = (
    "#cc6677", "#8877dd", "#999933", "#aa4499", "#ee8866", "#4477aa", "#bbcc33", "#a6611a",
    "#33bbbb", "#ee3377", "#b8a0e0",
)  # fmt: skip
_SPARE = tuple(
    "#" + bytes(round(255 * part) for part in colorsys.yiq_to_rgb(luma, *chroma)).hex()
    for luma in (0.4, 0.54, 0.68)
    for chroma in ((0.2 * math.cos(hue / 3.8), 0.2 * math.sin(hue / 3.8)) for hue in range(24))
)
"""Rings of hues that are neither as dark nor as light as a page."""
_DISTINCT = 110
"""The `colour_difference` from which two dots are easily told apart."""


def class_colours(names: Iterable[str]) -> dict[str, str]:
    """Return the colour of each class of a set, as ``#rrggbb``. Their order plays no part."""
    return _palette(frozenset(names), of_classes=True)


def segmenter_colours(names: Iterable[str]) -> dict[str, str]:
    """Return the colour of each segmenter of a set, as ``#rrggbb``."""
    return _palette(frozenset(names), of_classes=False)


def class_colour(name: str, among: Iterable[str] = ()) -> str:
    """Return a class's colour in the set `among`."""
    return class_colours([name, *among])[name]


def segmenter_colour(name: str, among: Iterable[str] = ()) -> str:
    """Return a segmenter's colour in the set `among`."""
    return segmenter_colours([name, *among])[name]


@cache
def colour_difference(first: str, second: str) -> float:
    """Return the distance of two ``#rrggbb`` colours, 0-765, in RGB weighted as the eye does."""
    ones, others = bytes.fromhex(first[1:]), bytes.fromhex(second[1:])
    parts = zip((3, 4, 2), ones, others, strict=True)
    return math.sqrt(sum(weight * (one - other) ** 2 for weight, one, other in parts))


@lru_cache(256)
def _palette(names: frozenset[str], *, of_classes: bool) -> dict[str, str]:
    fixed: Mapping[str, str] = _CLASSES if of_classes else _SEGMENTERS
    colours = {name: fixed[name] for name in names if name in fixed}
    gaps = dict.fromkeys([*_SAFE, *_SPARE], math.inf)

    def take(taken: str) -> None:
        gaps.update({one: min(gap, colour_difference(one, taken)) for one, gap in gaps.items()})

    # The greys count even when absent, so that "human" or "normal" joining a set changes nothing.
    for colour in {NEUTRAL if of_classes else fixed["human"], *colours.values()}:
        take(colour)
    for name in sorted(names - fixed.keys()):
        start = zlib.crc32(name.encode()) % len(_SAFE)
        free = (one for one in _SAFE[start:] + _SAFE[:start] if gaps[one] >= _DISTINCT)
        furthest = max(gaps, key=gaps.__getitem__)
        colours[name] = next(free, furthest if gaps[furthest] else _SAFE[start])
        take(colours[name])
    return colours
