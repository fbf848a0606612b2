"""The analyses of a run, in order. Each takes the `Study` and returns rows for its tables."""

from collections.abc import Callable

from ..study import Study, Tables
from .bases import compare_bases, draw_subsets
from .detectors import train_detectors
from .network import classify_with_network
from .predictions import score_predictions
from .recognition import recognise
from .scores import score_segmenters
from .table2 import classify_regions

STAGES: dict[str, Callable[[Study], Tables]] = {
    "scores": score_segmenters,
    "bases": compare_bases,
    "subsets": draw_subsets,
    "table2": classify_regions,
    "predictions": score_predictions,
    "network": classify_with_network,
    "errors": recognise,
    "detectors": train_detectors,
}
