"""Classifying regions as the 2003 paper does (section 4), every choice made on training folds."""

from dataclasses import dataclass, fields
from typing import Literal

import numpy as np

from ..arrays import Bools, Floats, Ints, Truth
from ..basis.basis import Basis
from ..features.region import FEATURE_NAMES
from ..masks.legend import NO, YES
from ..stats.cross_validation import Split
from .gaussian import GaussianClassifier, fit_gaussian, is_trainable
from .odds import probability
from .search import Selection, search_features

EIGENREGIONS = 10
_PROJECTIONS = tuple(f"eigenregion_{number + 1}" for number in range(EIGENREGIONS))
FEATURE_GROUPS = {
    "eigenregions": _PROJECTIONS,
    "mean R, G, B": ("mean_red", "mean_green", "mean_blue"),
    "spread of R, G, B": ("std_red", "std_green", "std_blue"),
    "spread of a, b": ("std_a", "std_b"),
    "homogeneity (both kinds)": ("homogeneity", "inverse_difference_moment"),
    "cluster shade, prominence": ("cluster_shade", "cluster_prominence"),
    "mean L": ("mean_l",),
    "mean a": ("mean_a",),
    "mean b": ("mean_b",),
    "spread of L": ("std_l",),
    "mean Delta E": ("delta_e",),
    "Fourier amplitude": ("fourier_amplitude",),
    "energy": ("energy",),
    "contrast": ("contrast",),
    "entropy": ("entropy",),
    "area": ("area",),
}
"""The 32 features of section 3, in as many groups as an exhaustive search can take."""
_COLUMNS = [
    [(*FEATURE_NAMES, *_PROJECTIONS).index(name) for name in names]
    for names in FEATURE_GROUPS.values()
]


@dataclass(frozen=True, eq=False)
class RegionSample:
    """The regions of some photos, one row each. Index it with a boolean array to take some.

    Attributes
    ----------
    features : (regions, len(FEATURE_NAMES)) ndarray of float
    coverages : (regions, cells) ndarray of float, 0-1
    photo_of, groups, folds : (regions,) ndarray of int
        The number, group and fold of each region's photo.
    """

    features: Floats
    coverages: Floats
    photo_of: Ints
    groups: Ints
    folds: Ints

    def __getitem__(self, rows: Bools) -> "RegionSample":
        return RegionSample(*(getattr(self, field.name)[rows] for field in fields(self)))

    def with_projections(self, basis: Basis) -> Floats:
        """Return the features and the projections on `basis`, shape (regions, 32)."""
        projections = basis.project(self.coverages, EIGENREGIONS)
        missing = EIGENREGIONS - projections.shape[1]
        return np.hstack([self.features, np.pad(projections, ((0, 0), (0, missing)))])


@dataclass(frozen=True, eq=False)
class RegionClassifier:
    """A Gaussian classifier on some of the 32 features. Without `gaussians` it finds nothing."""

    basis: Basis
    gaussians: GaussianClassifier | None
    selection: Selection | None = None
    """The features that a search kept, or None for all."""

    def predict(self, regions: RegionSample) -> Floats:
        """Return the log odds of the class, shape (regions,)."""
        if self.gaussians is None:
            return np.full(len(regions.features), -np.inf)
        features = regions.with_projections(self.basis)
        return self.gaussians.log_odds(
            features[:, self.selection.columns] if self.selection else features
        )


@dataclass(frozen=True, eq=False)
class RegionEstimator:
    """Learns a class's eigenregions, searches the features, and fits the Gaussian classifier.

    Attributes
    ----------
    regions : RegionSample
    yes, known : (regions,) ndarray of bool
        Which regions are the class, and which are known to be it or not to be it.
    search : {"exhaustive", "floating"} or None
        How features are chosen; None keeps all.
    photos : int, optional
        Learn from only this many of the training photos, for a learning curve.
    """

    regions: RegionSample
    yes: Bools
    known: Bools
    seed: int
    search: Literal["exhaustive", "floating"] | None = "exhaustive"
    photos: int | None = None

    def fit(self, split: Split) -> RegionClassifier:
        """Learn from the known regions of the training folds."""
        rows = split.training & self.known
        if self.photos is not None:
            rows = first_photos(self.regions, rows, self.photos, seed=[self.seed, split.fold])
        training, positive = self.regions[rows], self.yes[rows]
        basis = Basis.of(training.coverages[positive])
        if not is_trainable(positive):
            return RegionClassifier(basis, None)
        features = training.with_projections(basis)
        if self.search is None:
            return RegionClassifier(basis, fit_gaussian(features, positive))
        quick = self.search == "floating"
        selection = search_features(
            features, positive, training.groups, _COLUMNS, seed=self.seed, quick=quick
        )
        gaussians = fit_gaussian(features[:, selection.columns], positive)
        return RegionClassifier(basis, gaussians, selection)


def first_photos(regions: RegionSample, offered: Bools, count: int, *, seed: list[int]) -> Bools:
    """Select the `offered` regions of `count` random photos. Larger draws contain smaller ones."""
    photos = np.random.default_rng(seed).permutation(np.unique(regions.photo_of[offered]))
    return offered & np.isin(regions.photo_of, photos[:count])


def confusion_matrix(truths: Truth, log_odds: Floats) -> Ints:
    """Count regions by their true class (rows) and their predicted class (columns).

    A region is predicted as its likeliest class, or as "normal" if no class has log odds above 0.
    It counts when it is known to be exactly one class, or known to be none.

    Parameters
    ----------
    truths : (classes, regions) ndarray of int8
        ``YES``, ``NO`` or ``UNKNOWN``.
    log_odds : (classes, regions) ndarray of float

    Returns
    -------
    (classes + 1, classes + 1) ndarray of int
        "Normal" is the last row and column.
    """
    normal = len(truths)
    is_normal = (truths == NO).all(axis=0)
    counted = is_normal | ((truths == YES).sum(axis=0) == 1)
    actual = np.where(is_normal, normal, truths.argmax(axis=0))
    predicted = np.where(log_odds.max(axis=0) > 0, log_odds.argmax(axis=0), normal)
    pairs = (actual * (normal + 1) + predicted)[counted]
    return np.bincount(pairs, minlength=(normal + 1) ** 2).reshape(normal + 1, normal + 1)


def photo_scores(
    log_odds: Floats, areas: Floats, photo_of: Ints, photos: int, threshold: float = 0.5
) -> Floats:
    """Score photos for a class from their regions (Fredembach et al. 2003, Eq. 4).

    Parameters
    ----------
    log_odds, areas : (regions,) ndarray of float
        Each region's log odds of the class, and its share of the frame.
    photo_of : (regions,) ndarray of int
        Each region's photo, below `photos`.
    threshold : float
        Only regions with a higher probability count.

    Returns
    -------
    (photos,) ndarray of float64
        The sum of area times probability, 0-1.
    """
    posteriors = probability(log_odds)
    weights = areas * posteriors * (posteriors > threshold)
    return np.bincount(photo_of, weights, photos).astype(float)
