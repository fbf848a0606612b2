"""The stronger classifier of regions: a network on the features of the cells under each region."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats, Ints, Regions, Truth
from ..features.classic import LOCAL_FEATURES
from ..masks.legend import UNKNOWN, YES
from ..runtime.kernels import kernel
from ..stats.cross_validation import Split
from .network import Network
from .network_training import Recipe
from .odds import probability


def pooled_features(cell_features: Floats, regions: Regions) -> Floats:
    """Pool the features of the patches under each region.

    Parameters
    ----------
    cell_features : (features, rows, columns) ndarray of float32
        The features of a grid of patches that covers the same frame as `regions`.
    regions : (height, width) ndarray of int32

    Returns
    -------
    (regions, features + LOCAL_FEATURES + 1) ndarray of float
        The mean of each feature, the standard deviation of the local ones, and the log of the
        region's share of the frame.
    """
    table = np.asarray(cv2.transpose(cell_features.reshape(len(cell_features), -1)), np.float32)
    numbers = np.arange(len(table), dtype=np.int32).reshape(cell_features.shape[1:])
    resized = cv2.resize(numbers, regions.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    cell_of, area = np.asarray(resized, np.int32).ravel(), np.bincount(regions.ravel())
    sums, squares = np.zeros((len(area), table.shape[1])), np.zeros((len(area), LOCAL_FEATURES))
    _add_rows(table, cell_of, regions.ravel(), sums, squares)
    means = sums / area[:, None]
    variances = squares / area[:, None] - means[:, :LOCAL_FEATURES] ** 2
    return np.column_stack([means, np.sqrt(np.maximum(variances, 0)), np.log(area / regions.size)])


@kernel
def _add_rows(table: Floats, row_of: Ints, region_of: Ints, sums: Floats, squares: Floats) -> None:
    """Add each pixel's row of `table`, and the squares of its first columns, to its region's."""
    for pixel in range(len(row_of)):
        row, region = row_of[pixel], region_of[pixel]
        for column in range(sums.shape[1]):
            sums[region, column] += table[row, column]
        for column in range(squares.shape[1]):
            squares[region, column] += np.float64(table[row, column]) ** 2


@dataclass(frozen=True, eq=False)
class RegionNetwork:
    """A fitted classifier of regions."""

    network: Network

    def predict(self, features: Floats) -> Floats:
        """Return the probability of the class, for `features` of shape (regions, features)."""
        return probability(self.network.logits(features.T))


@dataclass(frozen=True, eq=False)
class NetworkEstimator:
    """Fits a network to regions. Both sides weigh the same, as they do in balanced accuracy.

    Attributes
    ----------
    features : (regions, features) ndarray of float32
    truth : (regions,) ndarray of int8
        ``YES``, ``NO`` or ``UNKNOWN``.
    """

    features: Floats
    truth: Truth
    seed: int

    def fit(self, split: Split) -> RegionNetwork:
        """Learn from the known training regions, with more L2 penalty the rarer a side is."""
        rows = split.training & (self.truth != UNKNOWN)
        positive = self.truth[rows] == YES
        sides = np.bincount(positive)
        steps = int(np.clip(len(positive) // 25, 60, 1000))
        recipe = Recipe((64,), steps, penalty=float(np.clip(900 / sides.min(), 1, 7)))
        weights = 1 / sides[positive.astype(int)]
        random = np.random.default_rng([self.seed, split.fold])
        return RegionNetwork(recipe.fit(self.features[rows], positive, weights, random))
