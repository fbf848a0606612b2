"""Cross-validation by fold: the estimator protocol, and the one driver that runs it.

Folds are dealt by group, so a sample is never predicted by a model that saw a near-copy of it.
An estimator holds its data, in whatever form suits it: rows in memory, which it selects with
`Split.training`, or the `FoldMoments` of rows that were streamed. Predictions can be streamed too.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints
from .moments import Moments

Model_co = TypeVar("Model_co", covariant=True)
Model = TypeVar("Model")
Mapper = Callable[[Callable[["Split"], Any], Sequence["Split"]], Iterable[Any]]
"""Like the built-in `map`, such as `Workers.map`."""


@dataclass(frozen=True, eq=False)
class Split:
    """One turn of a cross-validation.

    Attributes
    ----------
    fold : int
        The fold that is held out.
    training : (samples,) ndarray of bool
        The samples of the other folds.
    """

    fold: int
    training: Bools


class Estimator(Protocol[Model_co]):
    """A way to learn, with the data to learn from."""

    def fit(self, split: Split) -> Model_co:
        """Return a model that depends on nothing of the held-out fold.

        That goes for every choice: eigenregions, scaling, features and thresholds.
        """


class Predictor(Protocol):
    """A fitted model."""

    def predict(self, samples: Any) -> NDArray[Any]:
        """Return an array with one row for each sample."""


@dataclass(frozen=True, eq=False)
class CrossValidation(Generic[Model_co]):
    """For each fold, the model that was fitted without it."""

    models: dict[int, Model_co]

    def predict(self: "CrossValidation[Predictor]", samples: Any, folds: Ints) -> NDArray[Any]:
        """Predict each sample with the model that has not seen its fold.

        Parameters
        ----------
        samples
            At least one sample, in a form that the models take and that a boolean array can
            index. They may be any batch: they need not be the rows that the estimator held.
        folds : (samples,) ndarray of int
            Each sample's fold.

        Returns
        -------
        (samples, ...) ndarray
            The predictions, in the order of the samples.
        """
        present = np.unique(folds).tolist()
        if len(present) == 1:
            return self.models[present[0]].predict(samples)
        by_fold = np.concatenate([self.models[f].predict(samples[folds == f]) for f in present])
        predictions = np.empty_like(by_fold)
        predictions[np.argsort(folds, kind="stable")] = by_fold
        return predictions


def cross_validate(
    estimator: Estimator[Model], folds: Ints, *, held_out: Ints | None = None, mapper: Mapper = map
) -> CrossValidation[Model]:
    """Fit `estimator` once for each fold, on the other folds.

    Parameters
    ----------
    estimator : Estimator
        It must pickle if `mapper` uses other processes.
    folds : (samples,) ndarray of int
        The fold of each sample that the estimator holds.
    held_out : ndarray of int, optional
        The folds that will be predicted, by default those of `folds`. Give them where the
        estimator holds only a draw of the samples.
    mapper : callable, optional
        Runs the fits, by default one after another.

    Returns
    -------
    CrossValidation
    """
    numbers = np.unique(folds if held_out is None else held_out).tolist()
    models = mapper(estimator.fit, [Split(fold, folds != fold) for fold in numbers])
    return CrossValidation(dict(zip(numbers, models, strict=True)))


class FoldMoments:
    """The `Moments` of each fold's samples, for models that need no more than those."""

    def __init__(self, dimensions: int, folds: int) -> None:
        self._by_fold = [Moments.empty(dimensions)] * folds

    def add(self, fold: int, samples: Floats) -> None:
        """Add samples of one fold, shape (n, dimensions)."""
        self._by_fold[fold] += Moments.of(samples)

    @property
    def counts(self) -> Ints:
        """The number of samples in each fold."""
        return np.array([moments.count for moments in self._by_fold], int)

    def training(self, split: Split) -> Moments:
        """Return the moments of all folds but the held-out one."""
        return sum(self._by_fold[1:], self._by_fold[0]) - self._by_fold[split.fold]


def too_few_examples(
    yes: Bools | Ints, no: Bools | Ints, folds: Ints, *, least: int, samples: str, name: str
) -> str | None:
    """Say why a classifier cannot be cross-validated, or return None if it can.

    Parameters
    ----------
    yes, no : (rows,) ndarray of bool or int
        How many positive and negative examples each row holds.
    folds : (rows,) ndarray of int
        Each row's fold.
    least : int
        The examples of each side that the classifier needs, whichever fold is held out.
    samples, name : str
        For the message: what the examples are, and what the positive ones are.
    """
    if len(folds) and (folds == folds[0]).all() and yes.sum() >= least and no.sum() >= least:
        return "too few examples: all are in one group of photos, so none can be held out"
    for side, verb in (yes, "are"), (no, "are known not to be"):
        count = int(side.sum())
        if count - np.bincount(folds, side).max(initial=0) < least:
            return (
                f"too few examples: {count} {samples} {verb} {name}, "
                f"and at least {least} must be left whichever fold is held out"
            )
    return None
