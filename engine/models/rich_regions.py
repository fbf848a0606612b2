"""The stronger classifier of regions: a network on the features of the cells under each region."""

import cv2
import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array

from ..arrays import Bools, Floats, Regions
from ..features.cells import LOCAL_FEATURES
from .network import Network, Recipe


def pooled_features(cell_features: Floats, regions: Regions) -> Floats:
    """Return a row for each region: its cells' mean features, their spread, and its log area.

    `cell_features` has shape (features, rows, columns), and covers the same frame as `regions`.
    """
    table = cell_features.reshape(len(cell_features), -1).T
    numbers = np.arange(len(table), dtype=np.int32).reshape(cell_features.shape[1:])
    cell_of = cv2.resize(numbers, regions.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    region_of, area = regions.ravel(), np.bincount(regions.ravel())
    shares = (1 / area).astype(np.float32)[region_of]
    pooling = csr_array((shares, (region_of, cell_of.ravel())), (len(area), len(table)))
    means = pooling @ table
    variances = pooling @ table[:, :LOCAL_FEATURES] ** 2 - means[:, :LOCAL_FEATURES] ** 2
    return np.column_stack([means, np.sqrt(np.maximum(variances, 0)), np.log(area / regions.size)])


def fit_region_network(features: Floats, positive: Bools, rng: Generator) -> Network:
    """Fit a network to regions. Both sides weigh the same, as they do in the rate.

    The fewer the examples on the smaller side, the more its weights are held back.
    """
    sides = np.bincount(positive)
    steps = int(np.clip(len(positive) // 25, 60, 1000))
    recipe = Recipe((64,), steps, penalty=float(np.clip(900 / sides.min(), 1, 7)))
    return recipe.fit(features, positive, 1 / sides[positive.astype(int)], rng)
