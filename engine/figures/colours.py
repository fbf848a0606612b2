"""One colour for each class and segmenter, on every page and in every export.

The hues are Okabe and Ito's and Paul Tol's, which colour-blind readers can tell apart, and they
stand out on light and dark backgrounds alike. A colour depends on the name alone.
"""

import zlib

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
_OTHERS = (
    "#cc6677", "#8877dd", "#999933", "#aa4499", "#ee8866", "#4477aa", "#bbcc33", "#a6611a",
    "#33bbbb", "#ee3377", "#b8a0e0",
)  # fmt: skip


def class_colour(name: str) -> str:
    """Return a class's colour, as ``#rrggbb``."""
    return _CLASSES.get(name) or _by_name(name)


def segmenter_colour(name: str) -> str:
    """Return a segmenter's colour, as ``#rrggbb``. Other settings make another segmenter."""
    return _SEGMENTERS.get(name) or _by_name(name)


def _by_name(name: str) -> str:
    return _OTHERS[zlib.crc32(name.encode()) % len(_OTHERS)]
