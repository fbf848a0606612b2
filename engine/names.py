"""Names with a fixed meaning in a run's results."""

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
