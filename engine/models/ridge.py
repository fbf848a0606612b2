"""A linear head on patch features: ridge regression, from sums that add and subtract.

The sums of the training folds are the whole's less the held-out fold's, so cross-validation and
learning from one more photo cost one linear solve each, and no pass over the data.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import cv2
import numpy as np

from ..arrays import Bools, Floats, SizeWH, Truth
from ..masks.legend import UNKNOWN, YES
from ..stats.moments import Moments


def patch_targets(truth: Truth, grid_wh: SizeWH) -> Floats:
    """Return the share of each patch's known pixels that are each class.

    Parameters
    ----------
    truth : int8, shape (classes, height, width)
        ``YES``, ``NO`` or ``UNKNOWN``.
    grid_wh
        The columns and rows of patches, which cover the frame.

    Returns
    -------
    float32, shape (rows, columns, classes)
        On 0-1, and NaN where at most half of the patch is known.
    """

    def shares(planes: Bools) -> Floats:
        area = cv2.INTER_AREA
        resized = [cv2.resize(plane.astype("f4"), grid_wh, interpolation=area) for plane in planes]
        return np.stack(resized, axis=-1)

    yes, known = shares(truth == YES), shares(truth != UNKNOWN)
    return np.where(known > 0.5, yes / np.maximum(known, 0.5), np.float32(np.nan))


@dataclass(frozen=True, eq=False)
class RidgeHead:
    """A linear score for each class.

    Attributes
    ----------
    weights : float32, shape (features, classes)
    offsets : float32, shape (classes,)
        NaN for a class that no sample was known for.
    """

    weights: Floats
    offsets: Floats

    def predict(self, features: Floats) -> Floats:
        """Map features, shape (..., features), to scores (..., classes), roughly on 0-1."""
        return features @ self.weights + self.offsets


@dataclass(frozen=True, eq=False)
class RidgeSums:
    """All that ridge regression needs of some samples. ``RidgeSums(classes)`` holds none.

    A sample teaches only the classes for which its target is known.

    Attributes
    ----------
    parts
        For each set of known classes, the moments of those samples' features and targets. Each
        takes 8 (features + classes)**2 bytes, so sum photos as they come and keep few sums.
    """

    classes: int
    parts: Mapping[tuple[int, ...], Moments] = field(default_factory=dict)

    @classmethod
    def of(cls, features: Floats, targets: Floats) -> "RidgeSums":
        """Sum samples: `features` (..., features), and `targets` (..., classes), NaN if unknown."""
        features, targets = (part.reshape(-1, part.shape[-1]) for part in (features, targets))
        samples = np.hstack([features, np.nan_to_num(targets)])
        patterns, pattern_of = np.unique(~np.isnan(targets), axis=0, return_inverse=True)
        parts = {
            tuple(np.flatnonzero(known).tolist()): Moments.of(samples[pattern_of == number])
            for number, known in enumerate(patterns)
            if known.any()
        }
        return cls(targets.shape[1], parts)

    def __add__(self, other: "RidgeSums") -> "RidgeSums":
        parts = dict(self.parts)
        for known, moments in other.parts.items():
            parts[known] = parts[known] + moments if known in parts else moments
        return RidgeSums(self.classes, parts)

    def __sub__(self, other: "RidgeSums") -> "RidgeSums":
        parts = {**self.parts, **{key: self.parts[key] - part for key, part in other.parts.items()}}
        return RidgeSums(self.classes, {key: part for key, part in parts.items() if part.count})

    def fit(self, penalty: float) -> RidgeHead:
        """Fit each class to the samples known for it (Hoerl and Kennard 1970).

        Parameters
        ----------
        penalty
            The weight of the squared norm, as ``alpha`` in scikit-learn's ``Ridge``: above 0. The
            offset is not penalised.

        Raises
        ------
        ValueError
            If there is no sample.
        """
        if not self.parts:
            raise ValueError("No sample is known for any class.")
        width = len(next(iter(self.parts.values())).total) - self.classes
        weights = np.zeros((width, self.classes), np.float32)
        offsets = np.full(self.classes, np.nan, np.float32)
        sharing: dict[tuple[tuple[int, ...], ...], list[int]] = {}
        for column in range(self.classes):
            if keys := tuple(known for known in self.parts if column in known):
                sharing.setdefault(keys, []).append(column)
        for (first, *others), columns in sharing.items():
            moments = sum((self.parts[known] for known in others), self.parts[first])
            scatter, mean = moments.covariance * (moments.count - 1), moments.mean
            system = scatter[:width, :width] + penalty * np.eye(width)
            weights[:, columns] = solved = np.linalg.solve(
                system, scatter[:width, width:][:, columns]
            )
            offsets[columns] = mean[width:][columns] - mean[:width] @ solved
        return RidgeHead(weights, offsets)
