"""Classifying regions as the 2003 paper does (section 4), every choice made on training folds."""

from dataclasses import dataclass, fields

import numpy as np

from ..arrays import Bools, Floats, Ints, Truth
from ..basis.basis import Basis
from ..features.region import FEATURE_NAMES
from ..masks.legend import NO, YES
from .gaussian import fit_gaussian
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
    """The regions of some photos, one row each, with their photo's number, group and fold."""

    features: Floats
    coverages: Floats
    photo_of: Ints
    groups: Ints
    folds: Ints

    def take(self, rows: Bools) -> "RegionSample":
        """Return some of the regions."""
        return RegionSample(*(getattr(self, field.name)[rows] for field in fields(self)))

    def with_eigenregions(self, examples: Bools) -> Floats:
        """Return all 32 features, with eigenregions made from the `examples`."""
        projections = Basis.of(self.coverages[examples]).project(self.coverages, EIGENREGIONS)
        missing = EIGENREGIONS - projections.shape[1]
        return np.hstack([self.features, np.pad(projections, ((0, 0), (0, missing)))])


def searched_log_odds(
    regions: RegionSample, yes: Bools, training: Bools, *, seed: int, quick: bool = False
) -> tuple[Floats, Selection]:
    """Search and learn on the `training` regions; return all log odds, and the selection."""
    features = regions.with_eigenregions(training & yes)
    selection = search_features(
        features[training],
        yes[training],
        regions.groups[training],
        _COLUMNS,
        seed=seed,
        quick=quick,
    )
    surviving = features[:, selection.columns]
    return fit_gaussian(surviving[training], yes[training]).log_odds(surviving), selection


def unsearched_log_odds(regions: RegionSample, yes: Bools, training: Bools) -> Floats:
    """Learn from all features of the `training` regions, and return all log odds."""
    features = regions.with_eigenregions(training & yes)
    return fit_gaussian(features[training], yes[training]).log_odds(features)


def first_photos(regions: RegionSample, offered: Bools, count: int, *, seed: list[int]) -> Bools:
    """Draw `count` of the photos with `offered` regions. Draws are nested."""
    photos = np.random.default_rng(seed).permutation(np.unique(regions.photo_of[offered]))
    return offered & np.isin(regions.photo_of, photos[:count])


def confusion_matrix(truths: Truth, log_odds: Floats) -> Ints:
    """Count regions by what they are (rows) and what they are taken for (columns).

    Both arguments have shape (classes, regions); "normal" is the last row and column. A region is
    taken for its likeliest class, or for normal if no class has a probability over a half. It
    counts when it is known to be exactly one class, or known to be none.
    """
    normal = len(truths)
    is_normal = (truths == NO).all(axis=0)
    counted = is_normal | ((truths == YES).sum(axis=0) == 1)
    actual = np.where(is_normal, normal, truths.argmax(axis=0))
    taken = np.where(log_odds.max(axis=0) > 0, log_odds.argmax(axis=0), normal)
    pairs = (actual * (normal + 1) + taken)[counted]
    return np.bincount(pairs, minlength=(normal + 1) ** 2).reshape(normal + 1, normal + 1)


def photo_scores(
    log_odds: Floats, areas: Floats, photo_of: Ints, photos: int, threshold: float = 0.5
) -> Floats:
    """Return each photo's score for a class (Eq. 4): its likely regions' area times probability."""
    posteriors = probability(log_odds)
    weights = areas * posteriors * (posteriors > threshold)
    return np.bincount(photo_of, weights, photos).astype(float)
