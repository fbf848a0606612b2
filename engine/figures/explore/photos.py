"""Sentences about the photos behind a figure."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from engine.classify.rates import COUNTS, rate
from engine.figures.markdown import bold
from engine.text import counted

EIGENREGIONS = {"none": "None", "general": "General", "specific": "Class-specific"}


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
        return f"fit {row['fit']:.2f}{behind} · IoU {row['iou']:.2f}"
    return (
        f"{row['wrong_share']:.0%} of labelled pixels wrong · "
        f"{counted(row['false_negatives'], 'region')} missed · "
        f"{counted(row['false_positives'], 'false alarm')}"
    )
