"""The stronger detectors: learnt by scikit-learn, kept as plain arrays, above 0 for a detection."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...stats.cross_validation import Split, cross_validate
from ...stats.curves import threshold_passing
from ..search import inner_folds

FALSE_ALARMS = 0.005
"""The share of untouched training photos that a cast detector may flag. It is half of the 1%
aimed at, to leave room for the sampling error of the threshold."""
_LEAST_SPREAD = 0.02  # a feature that hardly varies is not blown up


@dataclass(frozen=True, eq=False)
class CastDetector:
    """Logistic regression on `light_features`."""

    weights: Floats
    bias: float

    def scores(self, features: Floats) -> Floats:
        """Return the log odds, shape (n,), for `features` of shape (n, features)."""
        return features @ self.weights + self.bias


@dataclass(frozen=True, eq=False)
class SkyDetector:
    """A support vector machine with a Gaussian kernel, on `sky_features` times `scale`."""

    scale: Floats
    supports: Floats
    weights: Floats
    bias: float

    def scores(self, features: Floats) -> Floats:
        """Return the decision function, shape (n,), for `features` of shape (n, features)."""
        points, supports = features * self.scale, self.supports
        lengths = np.vecdot(points, points)[:, None] + np.vecdot(supports, supports)
        scores: Floats = np.exp(2 * points @ supports.T - lengths) @ self.weights + self.bias
        return scores


def fit_cast_detector(
    features: Floats, positive: Bools, untouched: Bools, groups: Ints, *, seed: int
) -> CastDetector:
    """Fit a detector that flags at most ``FALSE_ALARMS`` of held-out `untouched` photos.

    Parameters
    ----------
    features : float, shape (examples, features)
    positive : bool, shape (examples,)
    untouched : bool, shape (examples,)
        Which are photos as they were taken.
    groups : int, shape (examples,)
        Examples of one group stay in one fold.
    """
    held_out = _held_out_scores(_fit_logistic, features, positive, groups, seed)
    threshold = max(0, threshold_passing(held_out[untouched], FALSE_ALARMS))
    detector = _fit_logistic(features, positive)
    return replace(detector, bias=detector.bias - threshold)


def fit_sky_detector(features: Floats, positive: Bools, groups: Ints, *, seed: int) -> SkyDetector:
    """Fit a detector whose two error rates are equal on held-out examples.

    Parameters
    ----------
    features : float, shape (examples, features)
    positive : bool, shape (examples,)
    groups : int, shape (examples,)
        Examples of one group stay in one fold.
    """
    held_out = _held_out_scores(_fit_svm, features, positive, groups, seed)
    thresholds = np.sort(held_out)
    below = (np.sort(held_out[s]).searchsorted(thresholds) / s.sum() for s in (positive, ~positive))
    threshold = thresholds[np.searchsorted(np.add(*below)[:-1], 1)]
    detector = _fit_svm(features, positive)
    return replace(detector, bias=detector.bias - min(0, float(threshold)))


def unless_cast(sky: Floats, cast: Floats) -> Floats:
    """Return the scores of pure blue sky, which a detected cast overrules, on the cast's scale.

    `sky` and `cast` are the two detectors' scores, shape (examples,).
    """
    return np.minimum(4 * sky, -cast)  # the SVM's margin, ±1, maps to log odds of ±4


_Fit = Callable[[Floats, Bools], CastDetector | SkyDetector]


@dataclass(frozen=True, eq=False)
class _Scorer:
    """A `Predictor` of scores. Without a detector they are 0."""

    detector: CastDetector | SkyDetector | None

    def predict(self, features: Floats) -> Floats:
        return self.detector.scores(features) if self.detector else np.zeros(len(features))


@dataclass(frozen=True, eq=False)
class _Learner:
    """An `Estimator` of detectors. Training needs examples of both sides."""

    fit_detector: _Fit
    features: Floats
    positive: Bools

    def fit(self, split: Split) -> _Scorer:
        features, positive = self.features[split.training], self.positive[split.training]
        has_both = positive.any() and not positive.all()
        return _Scorer(self.fit_detector(features, positive) if has_both else None)


def _held_out_scores(
    fit: _Fit, features: Floats, positive: Bools, groups: Ints, seed: int
) -> Floats:
    """Score each row by a detector that has not seen its group; 0 where none can be trained."""
    folds = inner_folds(groups, positive, seed)
    return cross_validate(_Learner(fit, features, positive), folds).predict(features, folds)


def _fit_logistic(features: Floats, positive: Bools) -> CastDetector:
    from sklearn.linear_model import LogisticRegression

    mean, spread = features.mean(axis=0), features.std(axis=0) + _LEAST_SPREAD
    learner = LogisticRegression(class_weight="balanced", tol=1e-3, max_iter=1000)
    # As C=0.03, which scikit-learn 1.10 deprecates for a parameter that 1.9 lacks.
    learner.fit((features - mean) / spread, positive, sample_weight=np.full(len(positive), 0.03))
    weights = learner.coef_[0] / spread
    return CastDetector(weights, float(learner.intercept_[0] - mean @ weights))


def _fit_svm(features: Floats, positive: Bools) -> SkyDetector:
    from sklearn.svm import SVC

    scale = 1 / (features.std(axis=0) + _LEAST_SPREAD) / np.sqrt(features.shape[1])
    learner = SVC(gamma=1, class_weight="balanced", random_state=0).fit(features * scale, positive)
    return SkyDetector(
        scale, learner.support_vectors_, learner.dual_coef_[0], float(learner.intercept_[0])
    )
