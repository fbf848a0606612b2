"""Names with a fixed meaning in a run's results."""

from collections.abc import Sequence

HUMAN = "human"
"""Stands as a segmenter, for the regions of the masks themselves."""

BEST = "best"
"""Stands as a segmenter, for the one that each training fold finds closest to the masks."""

GENERAL = "general"
"""Stands as a class, for all regions."""

NORMAL = "normal"
"""Stands as a class, for the regions that match no studied class."""

GAUSSIAN = "gaussian"
"""The papers' classifier."""

PURE_BLUE_SKY, BLUISH_CAST = "pure blue sky", "bluish cast"
"""The detectors' names, and the tags that they learn from."""


def usual_segmenter(segmenters: Sequence[str]) -> str:
    """Return whose regions are classified where one is enough: the papers', else the first."""
    return "kmeans" if "kmeans" in segmenters else segmenters[0]
