"""Searching a segmenter's parameters."""

import math
from collections.abc import Callable

import numpy as np

from .segmenter import Parameter
from .table import SegmenterSpec

_SPREAD_SHARE = 0.35
_FIRST_STEP, _LAST_STEP = 0.25, 0.04
_TRIES_PER_TRIAL = 30


def search_parameters(
    start: SegmenterSpec, score: Callable[[SegmenterSpec], float], *, trials: int, seed: int
) -> dict[SegmenterSpec, float]:
    """Look for the setting with the highest `score`, and return every trial's, in order.

    The first trial is `start`. About a third then spread over the parameters' search ranges, as a
    Latin hypercube. The rest are random steps from the best so far, which shrink as they go. No
    setting is tried twice, so a small space gets fewer than `trials`. A score may be NaN.
    """
    parameters = start.segmenter.parameters
    random = np.random.default_rng(seed)
    count = math.ceil(_SPREAD_SHARE * trials)
    spread = (random.random((count, len(parameters))).argsort(axis=0) + 0.5) / count
    scores = {start: score(start)}
    for attempt in range(trials * _TRIES_PER_TRIAL):
        if len(scores) >= trials:
            break
        if attempt < count:
            places = spread[attempt]
        else:
            best = winner(scores).values
            progress = max(0, len(scores) - count) / (trials - count)
            step = _FIRST_STEP * (_LAST_STEP / _FIRST_STEP) ** progress
            places = random.normal([_place(p, best[p.name]) for p in parameters], step)
        values = {p.name: _value(p, place) for p, place in zip(parameters, places, strict=True)}
        if (spec := SegmenterSpec.of(start.name, values)) not in scores:
            scores[spec] = score(spec)
    return scores


def winner(scores: dict[SegmenterSpec, float]) -> SegmenterSpec:
    """Return the first of the settings with the highest score."""
    return max(scores, key=lambda spec: np.nan_to_num(scores[spec], nan=-np.inf))


def is_logarithmic(parameter: Parameter) -> bool:
    """Say whether a parameter is searched by ratios rather than by differences."""
    low, high = parameter.search
    return low > 0 and high >= 5 * low


def _place(parameter: Parameter, value: float) -> float:
    """Return where `value` lies in the search range, from 0 to 1."""
    low, high = parameter.search
    value = min(max(value, low), high)
    if is_logarithmic(parameter):
        return math.log(value / low) / math.log(high / low)
    return (value - low) / (high - low)


def _value(parameter: Parameter, place: float) -> float:
    """Undo `_place`, to the two figures that a person would type."""
    low, high = parameter.search
    place = min(max(place, 0), 1)
    value = low * (high / low) ** place if is_logarithmic(parameter) else low + place * (high - low)
    value = round(value) if parameter.type is int else float(f"{value:.2g}")
    return min(max(value, low), high)
