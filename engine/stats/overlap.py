"""Scoring the predicted classes of one photo against its mask, at the mask's full size.

Only the truth decides which pixels are scored. A prediction that says ``unknown``, or another
class, on a pixel that the truth knows is wrong there.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints, Regions, SizeWH, Truth
from ..masks.legend import NO, OTHER_NAME, UNKNOWN, UNKNOWN_NAME, YES, Legend, Names, is_class
from ..masks.mask import Mask
from ..runtime.kernels import kernel
from .outlines import OutlineGrid

BOUNDARY_TOLERANCE = 0.0075
"""Boundaries match within this share of the frame's diagonal, and always within one pixel."""

ERROR_GRID_WH = (8, 6)
STRAY = "stray value "
"""Begins the name of a predicted value that is not in the legend. It is wrong everywhere."""


@dataclass(frozen=True, eq=False)
class ClassScores:
    """How one prediction does on one photo.

    Attributes
    ----------
    classes
        What the rows of the arrays stand for.
    areas
        Shape (classes, 3): the pixels that are hit, missed and falsely predicted.
    boundary_f
        Shape (classes,), from 0 to 1 (Csurka et al. 2013). NaN where the truth lacks the class.
    errors
        Shape (classes, 2, cells): the share of each cell of the grid that is missed, and false.
    truth_labels, predicted_labels, confusion
        What the known pixels are called on each side, and their counts, with the truth in rows.
    """

    classes: Names
    areas: Ints
    boundary_f: Floats
    errors: NDArray[np.float32]
    truth_labels: Names
    predicted_labels: Names
    confusion: Ints


def score_classes(
    truth: Mask, predictions: Sequence[Mask], also: Collection[str] = ()
) -> list[ClassScores]:
    """Score predictions of one photo, each on its own, for every class that any mask holds.

    Parameters
    ----------
    truth
        The photo's mask.
    predictions
        Maps of the same shape.
    also
        Classes to score even if no mask holds them.

    Notes
    -----
    ``other`` is scored like a class. It means "none of the classes that were looked for", so a
    predicted class that the truth did not look for counts as ``other`` too.
    """
    if any(each.values.shape != truth.values.shape for each in predictions):
        raise ValueError("A prediction must have the shape of its truth.")
    classes = scored_classes([truth, *predictions], also)
    verdicts = truth_table(truth, classes)
    is_class, known = verdicts == YES, verdicts != UNKNOWN
    truth_labels = tuple(map(label_name, truth.present))
    is_named = np.array([label != UNKNOWN_NAME for label in truth_labels])

    tolerance = max(1.0, BOUNDARY_TOLERANCE * float(np.hypot(*truth.values.shape)))
    grid = OutlineGrid(truth.values.shape, tolerance)
    width = truth.values.shape[1]
    true_runs = _shared_runs(*truth.region_runs, *truth.region_runs, width)
    true_outline = grid.class_outlines(true_runs, known, is_class)
    rows, columns, cell_areas = _cells(truth.values.shape, ERROR_GRID_WH)
    scores = []
    for prediction in predictions:
        says = prediction_table(prediction, classes, truth)
        joint = np.zeros((len(verdicts), len(says), len(rows) - 1, len(columns) - 1), np.int64)
        runs = _shared_runs(*truth.region_runs, *prediction.region_runs, width)
        _tally(runs, rows, columns, joint)
        areas, errors = _errors(joint.reshape(*joint.shape[:2], -1), verdicts, says)
        outline = grid.class_outlines(runs, known, says)
        scores.append(
            ClassScores(
                classes,
                areas,
                _boundary_f(grid, outline, true_outline, areas),
                (errors / cell_areas).astype(np.float32),
                tuple(label for label in truth_labels if label != UNKNOWN_NAME),
                tuple(map(label_name, prediction.present)),
                joint.sum(axis=(2, 3))[is_named],
            )
        )
    return scores


def scored_classes(masks: Sequence[Mask], also: Collection[str] = ()) -> Names:
    """Return the classes that any of `masks` holds, and `also`, by name; then ``other``."""
    held = {name for mask in masks for names in mask.present for name in names}
    return (*sorted(filter(_is_named_class, held.union(also))), OTHER_NAME)


def labelled(mask: Mask, label: str) -> Bools:
    """Mark the pixels that a confusion matrix calls `label`."""
    return mask.painted(np.array([label_name(names) == label for names in mask.present]))


def truth_table(truth: Mask, classes: Names) -> Truth:
    """Return ``YES``, ``NO`` or ``UNKNOWN``, shape (regions of `truth`, classes)."""
    may_contain = tuple(truth.legend.may_contain.items())
    rows = [_verdicts(names, classes, truth.looked_for, may_contain) for names in truth.present]
    return np.array(rows, np.int8)


def prediction_table(prediction: Mask, classes: Names, truth: Mask) -> Bools:
    """Say whether each region of `prediction` claims each class: shape (regions, classes)."""
    sought = truth.looked_for.union(*truth.present)
    says = np.zeros((len(prediction.present), len(classes)), bool)
    column = {name: at for at, name in enumerate(classes)}
    for row, names in zip(says, prediction.present, strict=True):
        named = list(filter(_is_named_class, names))
        is_other = sought.isdisjoint(named) if named else OTHER_NAME in names
        for name in (*named, OTHER_NAME) if is_other else named:
            if name in column:
                row[column[name]] = True
    return says


@lru_cache(maxsize=4096)
def label_name(names: Names) -> str:
    """Return what a confusion matrix calls the pixels that have these `names`."""
    return " + ".join(filter(is_class, names)) or (
        OTHER_NAME if OTHER_NAME in names else UNKNOWN_NAME
    )


def _is_named_class(name: str) -> bool:
    return is_class(name) and not name.startswith(STRAY)


@lru_cache(maxsize=4096)
def _verdicts(
    names: Names,
    classes: Names,
    looked_for: frozenset[str],
    may_contain: tuple[tuple[str, Names], ...],
) -> list[int]:
    legend = Legend({0: names}, dict(may_contain))
    is_other = {OTHER_NAME: YES, UNKNOWN_NAME: UNKNOWN}.get(label_name(names), NO)
    return [
        is_other if name == OTHER_NAME else legend.verdict(0, name, looked_for) for name in classes
    ]


@lru_cache(maxsize=64)
def _cells(shape: tuple[int, ...], grid_wh: SizeWH) -> tuple[Ints, Ints, Ints]:
    """Return the rows and the columns at which the cells of a grid begin, and the cells' areas."""
    rows, columns = (
        np.arange(cells + 1) * side // cells
        for side, cells in zip(shape, grid_wh[::-1], strict=True)
    )
    return rows, columns, np.maximum(np.outer(np.diff(rows), np.diff(columns)).ravel(), 1)


@kernel
def _shared_runs(
    truth: Regions, true_lengths: Ints, predicted: Regions, lengths: Ints, width: int
) -> Ints:
    """Cut two masks' runs where either changes or a row ends: each run's end, and both labels."""
    size = true_lengths.sum()
    runs = np.empty((len(truth) + len(predicted) + size // width, 3), np.int64)
    first = second = count = 0
    first_end, second_end, row_end = true_lengths[0], lengths[0], width
    while True:
        end = min(first_end, second_end, row_end)
        runs[count, 0], runs[count, 1], runs[count, 2] = end, truth[first], predicted[second]
        count += 1
        if end == size:
            return runs[:count]
        in_first, in_second = int(end == first_end), int(end == second_end)
        first, second = first + in_first, second + in_second
        first_end += in_first * true_lengths[first]
        second_end += in_second * lengths[second]
        row_end += width * int(end == row_end)


@kernel
def _tally(runs: Ints, rows: Ints, columns: Ints, joint: Ints) -> None:
    """Count the pixels of each pair of labels in each cell of the grid."""
    width = columns[-1]
    x = y = row = column = 0
    for run in range(len(runs)):
        end = runs[run, 0] - y * width
        while y >= rows[row + 1]:
            row += 1
        while x < end:
            stop = min(end, columns[column + 1])
            joint[runs[run, 1], runs[run, 2], row, column] += stop - x
            x, column = stop, column + int(stop == columns[column + 1])
        if x == width:
            x, y, column = 0, y + 1, 0


def _errors(joint: Ints, verdicts: Truth, says: Bools) -> tuple[Ints, Floats]:
    """Return the areas, shape (classes, 3), and the missed and false pixels in each cell."""
    true, predicted = np.nonzero(joint.any(axis=2))
    verdict, claimed = verdicts[true].T, says[predicted].T
    outcomes = np.stack(
        [(verdict == YES) & claimed, (verdict == YES) & ~claimed, (verdict == NO) & claimed], 1
    )
    pixels = outcomes.astype(np.float64) @ joint[true, predicted].astype(np.float64)
    return pixels.sum(axis=2).astype(np.int64), pixels[:, 1:]


def _boundary_f(grid: OutlineGrid, predicted: Ints, true: Ints, areas: Ints) -> Floats:
    lengths, matched = np.stack(
        [grid.matches(predicted, true, len(areas)), grid.matches(true, predicted, len(areas))], 1
    )
    precision, recall = matched / np.maximum(lengths, 1)
    score = 2 * precision * recall / np.maximum(precision + recall, 1e-12)
    # Without any outline, each mask says one thing of all the known pixels.
    score = np.where(lengths[0] + lengths[1] > 0, score, areas[:, 1] + areas[:, 2] == 0)
    return np.where(areas[:, 0] + areas[:, 1] > 0, score, np.nan)
