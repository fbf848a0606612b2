"""Is a class localised? The position score."""

import numpy as np

from ..arrays import Floats, Ints


def position_score(yes: Floats, no: Floats, folds: Ints) -> float:
    """Return the ROC area of the mean coverage as a predictor of held-out masks.

    Each fold is scored by the other folds' mean, and the areas are averaged by photo.

    Parameters
    ----------
    yes, no : ndarray of floats, shape (photos, cells)
        The share of each cell that is the class, and that is known not to be.
    folds : ndarray of ints, shape (photos,)

    Returns
    -------
    score : float
        0.5 is no localisation, and 1 means that position alone tells the class. NaN without two
        folds.
    """
    areas, weights = [], []
    for fold in np.unique(folds):
        held = folds == fold
        if not held.all() and no[held].any():
            areas.append(_roc_area(yes[~held].mean(0), yes[held].sum(0), no[held].sum(0)))
            weights.append(held.sum())
    return float(np.average(areas, weights=weights)) if areas else np.nan


def _roc_area(scores: Floats, yes: Floats, no: Floats) -> float:
    """Return the chance that a pixel of the class lies in a higher cell than one that is not."""
    wins = (np.sign(scores[:, None] - scores) + 1) / 2
    return float(yes @ wins @ no / (yes.sum() * no.sum()))
