"""Searching a segmenter's parameters."""

import math
from collections.abc import Callable

import numpy as np

from ..errors import InputError
from .segmenter import Parameter
from .table import SegmenterSpec

_SPREAD_SHARE = 0.35
_FIRST_STEP, _LAST_STEP = 0.25, 0.04
_TRIES_PER_TRIAL = 30


def search_parameters(
    start: SegmenterSpec, score: Callable[[SegmenterSpec], float], *, trials: int, seed: int
) -> dict[SegmenterSpec, float]:
    """Search a segmenter's parameters for the highest score.

    About a third of the trials spread over the parameters' search ranges, as a Latin hypercube.
    The rest are random steps from the best so far, which shrink as they go.

    Parameters
    ----------
    start : SegmenterSpec
        The first trial.
    score : callable
        Gives a setting's score, which may be NaN.
    trials : int
        No setting is tried twice, so a small space gets fewer.
    seed : int

    Returns
    -------
    scores : dict of SegmenterSpec to float
        Every trial, in order.
    """
    if not (parameters := start.segmenter.parameters):
        raise InputError(f"{start.name} has no parameters to tune.")
    random = np.random.default_rng(seed)
    count = math.ceil(_SPREAD_SHARE * trials)
    spread = (random.random((count, len(parameters))).argsort(axis=0) + 0.5) / count
    scores = {start: score(start)}
    for attempt in range(trials * _TRIES_PER_TRIAL):
        if len(scores) >= trials:
            break
        if attempt < count:
            positions = spread[attempt]
        else:
            best = winner(scores).values
            progress = max(0, len(scores) - count) / (trials - count)
            step = _FIRST_STEP * (_LAST_STEP / _FIRST_STEP) ** progress
            positions = random.normal([_to_unit(p, best[p.name]) for p in parameters], step)
        values = {
            p.name: _from_unit(p, position)
            for p, position in zip(parameters, positions, strict=True)
        }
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


def _to_unit(parameter: Parameter, value: float) -> float:
    """Return where `value` lies in the search range, from 0 to 1."""
    low, high = parameter.search
    value = min(max(value, low), high)
    if is_logarithmic(parameter):
        return math.log(value / low) / math.log(high / low)
    return (value - low) / (high - low)


def _from_unit(parameter: Parameter, position: float) -> float:
    """Undo `_to_unit`, to the two significant digits that a person would type."""
    low, high = parameter.search
    position = min(max(position, 0), 1)
    value = (
        low * (high / low) ** position
        if is_logarithmic(parameter)
        else low + position * (high - low)
    )
    value = round(value) if parameter.type is int else float(f"{value:.2g}")
    return min(max(value, low), high)
