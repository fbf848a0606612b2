"""The papers' classifier: one Gaussian for the class, one for the rest (2003, Eq. 1-3)."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats
from ..stats.moments import Moments
from .odds import probability

RIDGE = 1e-3
"""Added to each variance, as a share of that feature's variance over all training samples."""
MIN_EXAMPLES = 3
"""A Gaussian needs at least this many samples."""


def ridge_variances(everything: Moments) -> Floats:
    """Return the regularisation of a Gaussian: what is added to each feature's variance.

    Parameters
    ----------
    everything : Moments
        Of the training samples of both sides, with d features.

    Returns
    -------
    (d,) ndarray of float64
        Positive, and for a constant feature so large that it has no effect.
    """
    variances = np.diag(everything.covariance)
    varies = variances > 1e-12 * (1 + everything.mean**2)
    return np.where(varies, RIDGE * variances, 1 + everything.mean**2)


@dataclass(frozen=True, eq=False)
class Gaussian:
    """A multivariate normal density, scaled by its number of training samples (the prior)."""

    mean: Floats
    whitening: Floats
    log_scale: float

    @classmethod
    def fit(cls, moments: Moments, ridge: Floats) -> "Gaussian":
        """Fit summed samples, adding `ridge` to the diagonal of their covariance."""
        root = np.linalg.cholesky(moments.covariance + np.diag(ridge))
        log_scale = np.log(moments.count) - np.log(np.diag(root)).sum()
        return cls(moments.mean, np.linalg.inv(root).T, float(log_scale))

    def log_density(self, features: Floats) -> Floats:
        """Return the log of prior times density, up to a constant, for `features` of (n, d)."""
        whitened = (features - self.mean) @ self.whitening
        log_density: Floats = self.log_scale - np.vecdot(whitened, whitened) / 2
        return log_density


@dataclass(frozen=True, eq=False)
class GaussianClassifier:
    """Maximum a posteriori between a class and the rest, with the training priors."""

    positive: Gaussian
    negative: Gaussian

    @classmethod
    def fit(cls, positive: Moments, negative: Moments) -> "GaussianClassifier":
        """Fit the summed features of each side, of at least ``MIN_EXAMPLES`` samples each."""
        ridge = ridge_variances(positive + negative)
        return cls(Gaussian.fit(positive, ridge), Gaussian.fit(negative, ridge))

    def log_odds(self, features: Floats) -> Floats:
        """Return the log of the posterior odds of the class, for `features` of shape (n, d)."""
        return self.positive.log_density(features) - self.negative.log_density(features)

    def posterior(self, features: Floats) -> Floats:
        """Return the probability of the class, shape (n,), for `features` of shape (n, d)."""
        return probability(self.log_odds(features))


def fit_gaussian(features: Floats, positive: Bools) -> GaussianClassifier:
    """Fit the classifier of Fredembach et al. (2003), Eq. 1-3.

    Parameters
    ----------
    features : (samples, d) ndarray of float
    positive : (samples,) ndarray of bool
        Which samples are the class. Each side needs ``MIN_EXAMPLES``.

    Returns
    -------
    GaussianClassifier
    """
    return GaussianClassifier.fit(Moments.of(features[positive]), Moments.of(features[~positive]))


def is_trainable(positive: Bools) -> bool:
    """Say whether there are enough samples on both sides."""
    return bool(np.bincount(positive, minlength=2).min() >= MIN_EXAMPLES)
