"""Error eigenregions: where in the frame a model misses a class, and where it invents it.

They are the basis (2009, Eq. 3-5) of the coverages of a model's wrong pixels, one for each photo.
"""

from typing import Literal

import numpy as np
import pandas as pd

from ..stats.evaluation import MEAN, Evaluation
from .basis import Basis

Error = Literal["missed", "invented"]
ERRORS: tuple[Error, ...] = ("missed", "invented")


def error_coverages(
    evaluation: Evaluation, segmenter: str, class_name: str, error: Error
) -> pd.DataFrame:
    """Return the share of each cell that is wrong: a row for each photo, a column for each cell.

    The photos, by position, are those whose mask has the class where `error` is ``missed``, and
    all of the segmenter's where it is ``invented``. The class ``mean`` sums over the classes.
    """
    rows = evaluation.rows
    chosen = scored = (rows["segmenter"] == segmenter).to_numpy()
    if class_name != MEAN:
        chosen = scored & (rows["class"] == class_name).to_numpy()
    if error == "missed":
        scored = chosen = chosen & (rows["hit"] + rows["missed"] > 0).to_numpy()
    shares = pd.DataFrame(evaluation.errors[chosen, ERRORS.index(error)].astype(np.float64))
    positions = rows["position"].to_numpy()
    by_photo = shares.groupby(positions[chosen]).sum().clip(upper=1)
    return by_photo.reindex(np.unique(positions[scored]), fill_value=0.0)


def error_differences(
    evaluation: Evaluation, segmenter: str, baseline: str, class_name: str, error: Error
) -> pd.DataFrame:
    """Return the `error_coverages` of `segmenter` less those of `baseline`, on shared photos."""
    first, second = (
        error_coverages(evaluation, name, class_name, error) for name in (segmenter, baseline)
    )
    return (first - second).dropna()


def error_basis(coverages: pd.DataFrame) -> Basis:
    """Return the mean and the eigenregions of `error_coverages` or `error_differences`."""
    return Basis.of(coverages.to_numpy()).signed()
