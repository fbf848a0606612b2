"""The analyses of a run, in order. Each takes the `Study` and returns rows for its tables."""

from collections.abc import Callable

from engine.workflows.study.bases import compare_bases
from engine.workflows.study.detectors import train_detectors
from engine.workflows.study.network import classify_with_network
from engine.workflows.study.predictions import score_predictions
from engine.workflows.study.recognition import recognise
from engine.workflows.study.sample_size import draw_subsets
from engine.workflows.study.scores import score_segmenters
from engine.workflows.study.study import Study, Tables
from engine.workflows.study.table2 import classify_regions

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
