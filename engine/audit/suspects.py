"""How suspect a mask is, given the class scores of a model that has not seen its photo.

Plain disagreement ranks hard photos beside wrong masks. So two sharper questions are asked too:
does the mask fit better once it is turned or moved, and is a class plainly there that it lacks?
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy import fft
from scipy.special import softmax

from ..arrays import Bools, Floats, Truth
from ..masks.legend import NO, OTHER_NAME, UNKNOWN_NAME, YES, Legend
from ..masks.mask import Mask

GRID_WH = (32, 24)
"""Masks are judged on this grid, a little finer than the patches."""
SUSPECT = 0.5
"""The score from which a mask is called suspect."""
NOTHING = "nothing stands out"

_SHARPNESS = 8  # turns a linear head's scores into probabilities
_UNSURE, _SURE = 0.5, 0.9  # scores between which the model becomes certain
_MOST_SHIFT = (7, 9)  # cells down and across: 30% of the frame
_SMALL_CHANGE = 0.05  # of the frame; a repair that changes less counts for less
_ABSENT = 0.002  # of the frame
# Each kind of evidence has the strength 1 at these values.
_REPAIR_GAIN, _DISAGREEMENT, _MISSING_AREA = 0.15, 0.25, 0.035
_MISSING_POWER = 0.7
_WORTH_A_REASON = 0.4
_EXPLAINS = 0.55  # the share of the disagreement that a reason must account for
_TYPICAL_STRENGTH = 0.25
_COMMON_CONFUSION = 0.05  # of the masks that have the class; so common a one counts half
_MOST_DISCOUNT = 3


@dataclass(frozen=True, eq=False)
class Finding:
    """What is odd about one mask.

    Attributes
    ----------
    strength : float
        From 0. Above 1 the mask is suspect, unless its whole data set fits badly.
    reason : str
        Plain text, such as ``this road looks like water``.
    place : bool, shape (24, 32)
        Where the model is sure of something else than the mask says.
    agreement, marked, predicted : float, and two arrays of shape (classes + 1,)
        The share of the frame where the likeliest class is the mask's, and the share of each class
        in the mask and in the prediction. The last entry stands for no class.
    confusion : (int, int) or None
        Where the reason is one class taken for another: the entry of the mask's, and the model's.
    """

    strength: float
    reason: str
    place: Bools
    agreement: float
    marked: Floats
    predicted: Floats
    confusion: tuple[int, int] | None = None


def class_truth(mask: Mask, classes: Sequence[str]) -> Truth:
    """Return ``YES``, ``NO`` or ``UNKNOWN`` for each class and pixel: shape (classes, h, w).

    Unlike in `Mask.truth`, an unknown pixel is ``NO`` for the classes that were looked for. The
    model thus learns what a data set usually leaves unlabelled, and can notice more of it.
    """
    names = {
        values[0]: tuple(OTHER_NAME if name == UNKNOWN_NAME else name for name in named)
        for named, values in mask.present.items()
    }
    legend = Legend(names, mask.legend.may_contain)
    table = [[legend.verdict(value, name, mask.looked_for) for value in names] for name in classes]
    return np.array(table, np.int8)[:, mask.regions]


def probabilities(scores: Floats) -> Floats:
    """Turn a linear head's scores, shape (rows, columns, classes), into probabilities.

    Returns
    -------
    float32, shape (classes + 1, 24, 32)
        They sum to 1 in each cell. The last plane stands for no class.
    """
    return np.asarray(softmax(_SHARPNESS * _on_grid(scores), axis=0))


def judge(mask: Mask, scores: Floats, classes: Sequence[str], learnt: Collection[str]) -> Finding:
    """Compare a mask with what a model sees in its photo.

    Parameters
    ----------
    mask
        At any size from 32x24 up.
    scores : floats, shape (rows, columns, classes)
        Each patch's share of each class, as predicted by a model that never saw this photo.
    classes
        The names of the last axis of `scores`.
    learnt
        The classes that the model saw enough of. Where the mask has another, it is not judged.
    """
    truth = class_truth(mask, classes)
    is_learnt = np.array([name in learnt for name in classes])
    scores = np.where(is_learnt, scores, 0)
    unmarked, unjudged = ~(truth == YES).any(axis=0), (truth[~is_learnt] == YES).any(axis=0)
    marked = _shares(np.concatenate([truth == YES, unmarked[None]]))
    allowed = _shares(np.concatenate([truth != NO, unmarked[None]]) | unjudged)

    chances = probabilities(scores)
    likeliest = np.arange(len(chances))[:, None, None] == chances.argmax(axis=0)
    doubt = _doubt(allowed, chances)
    certain = np.clip((_on_grid(scores) - _UNSURE) / (_SURE - _UNSURE), 0, 1) * (1 - allowed)
    areas = marked.mean(axis=(1, 2))
    missing = certain[:-1].mean(axis=(1, 2)) * (areas[:-1] < _ABSENT)
    gain, repair, repaired = _best_repair(allowed, chances)
    strengths = (
        gain / _REPAIR_GAIN,
        (doubt**3).mean() / _DISAGREEMENT,
        (missing.max() / _MISSING_AREA) ** _MISSING_POWER,
    )

    strength, place, confusion = float(max(strengths)), doubt > 0.5, None
    if strength < _WORTH_A_REASON:
        reason, place = NOTHING, np.zeros_like(place)
    elif gain > 0 and (_doubt(repaired, chances) ** 3).sum() < (1 - _EXPLAINS) * (doubt**3).sum():
        reason = repair
    else:
        seen = likeliest * doubt**3
        if strength == strengths[2]:
            seen[np.arange(len(seen)) != missing.argmax()] = 0
        confusions = np.tensordot(marked, seen, ((1, 2), (1, 2)))
        given, rival = np.unravel_index(confusions.argmax(), confusions.shape)
        if strengths[1] > 1 and confusions[given, rival] < _EXPLAINS * (doubt**3).sum():
            reason = "much of it does not fit: it may be another photo's mask"
        elif not confusions.any():
            reason = repair
        else:
            reason = _confusion_words([*classes, None][given], [*classes, None][rival])
            place = place & likeliest[rival] & (marked[given] > 0)
            confusion = None if strength == strengths[0] else (int(given), int(rival))
    agreement = float((likeliest * allowed).sum(axis=0).mean())
    predicted = likeliest.mean(axis=(1, 2))
    return Finding(strength, reason, place, agreement, areas, predicted, confusion)


def suspect_scores(findings: Sequence[Finding]) -> Floats:
    """Return a score from 0 to 1 for each mask of a data set. From `SUSPECT` up, look at it.

    A confusion that recurs, as of wooded mountains with vegetation, is likelier a convention or
    the model's weakness than a slip, so it counts for less.
    Where even the typical mask fits badly, the model is at fault, and all scores are lowered.
    """
    strengths = np.array([finding.strength for finding in findings])
    confusions = Counter(finding.confusion for finding in findings)
    showing = np.sum([finding.marked >= _ABSENT for finding in findings], axis=0)
    for row, finding in enumerate(findings):
        if finding.confusion:
            others = (confusions[finding.confusion] - 1) / max(showing[finding.confusion[0]], 1)
            strengths[row] /= min(1 + others / _COMMON_CONFUSION, _MOST_DISCOUNT)
    strengths /= max(1.0, float(np.median(strengths)) / _TYPICAL_STRENGTH)
    return np.asarray(strengths / (1 + strengths))


def skill(findings: Sequence[Finding]) -> float:
    """Return the agreement of model and masks beyond chance: kappa (Cohen 1960), at most 1."""
    agreement = np.mean([finding.agreement for finding in findings])
    marked = np.mean([finding.marked for finding in findings], axis=0)
    chance = marked @ np.mean([finding.predicted for finding in findings], axis=0)
    return float((agreement - chance) / max(1 - chance, 1e-6))


def _on_grid(scores: Floats) -> Floats:
    """Enlarge scores to planes on the grid, and add the plane of what no class takes."""
    planes = np.stack([cv2.resize(plane, GRID_WH) for plane in np.moveaxis(scores, -1, 0)])
    return np.concatenate([planes, 1 - planes.sum(axis=0, keepdims=True)])


def _shares(planes: Bools | Floats) -> Floats:
    area = cv2.INTER_AREA
    return np.stack([cv2.resize(p.astype(np.float32), GRID_WH, interpolation=area) for p in planes])


def _doubt(allowed: Floats, chances: Floats) -> Floats:
    """How much likelier each cell's likeliest class is than all that the mask allows there."""
    return np.asarray(np.maximum(chances.max(axis=0) - (allowed * chances).sum(axis=0), 0))


def _best_repair(allowed: Floats, chances: Floats) -> tuple[float, str, Floats]:
    """Return the best repair's gain in probability per changed cell, its words, and its mask."""
    gains = []
    for words, repaired in _repairs(allowed, chances):
        change = repaired - allowed
        gain = (change * chances).sum(axis=0).mean()
        gains.append((gain, np.abs(change).max(axis=0).mean(), words, repaired))
    gain, changed, words, repaired = max(gains, key=lambda g: g[0] / (g[1] + _SMALL_CHANGE))
    return float(gain / (changed + _SMALL_CHANGE)), f"fits better {words}", repaired


def _repairs(allowed: Floats, chances: Floats) -> Iterator[tuple[str, Floats]]:
    yield "upside down", allowed[:, ::-1]
    yield "mirrored", allowed[:, :, ::-1]
    yield "turned by 180 degrees", allowed[:, ::-1, ::-1]
    yield "turned to the left", _shares(np.rot90(allowed, 1, (1, 2)))
    yield "turned to the right", _shares(np.rot90(allowed, -1, (1, 2)))
    yield _best_shift(allowed, chances)


def _best_shift(allowed: Floats, chances: Floats) -> tuple[str, Floats]:
    """Find by cross-correlation where the mask fits best, more than one cell from where it is."""
    (down, across), (width, height) = _MOST_SHIFT, GRID_WH
    padded = np.pad(allowed, ((0, 0), (down, down), (across, across)), mode="edge")
    used, shape = allowed.any(axis=(1, 2)), padded.shape[1:]
    spectrum = fft.rfft2(padded[used]) * fft.rfft2(chances[used], shape).conj()
    fits = fft.irfft2(spectrum.sum(axis=0), shape)[: 2 * down + 1, : 2 * across + 1]
    fits[down - 1 : down + 2, across - 1 : across + 2] = -np.inf
    top, left = np.unravel_index(fits.argmax(), fits.shape)
    moves = ((down - top) / height, "down", "up"), ((across - left) / width, "right", "left")
    words = [f"{abs(by):.0%} {on if by > 0 else back}" for by, on, back in moves if abs(by) > 0.05]
    return f"moved {' and '.join(words)}", padded[:, top : top + height, left : left + width]


def _confusion_words(given: str | None, seen: str | None) -> str:
    if given is None:
        return f"{seen} is left unlabelled here"
    return f"this {given} looks like {seen}" if seen else f"this does not look like {given}"
