"""The cascade of Gaussian detectors (Fredembach, Schröder and Süsstrunk 2003, Fig. 10)."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...stats.curves import threshold_passing
from ..gaussian import GaussianClassifier, fit_gaussian
from ..search import search_features
from .learners import FALSE_ALARMS

STAGES = 3
_LOST_EARLY = 0.02  # the share of its positives that a stage before the last may reject
_LEAST_PER_SIDE = 10


@dataclass(frozen=True, eq=False)
class Stage:
    """A classifier on some columns, and the log odds above which it passes a photo on."""

    columns: Ints
    classifier: GaussianClassifier
    threshold: float

    def margins(self, features: Floats) -> Floats:
        """Return how far above the threshold `features` of shape (n, d) lie, shape (n,)."""
        return self.classifier.log_odds(features[:, self.columns]) - self.threshold


def fit_cascade(
    features: Floats,
    positive: Bools,
    untouched: Bools,
    groups: Ints,
    *,
    seed: int,
    stages: int = STAGES,
) -> list[Stage]:
    """Train each stage, after a feature search, on what the stages before it passed.

    Early stages pass nearly all positives. The last passes ``FALSE_ALARMS`` of all `untouched`
    photos. There are fewer stages where too little is left to learn from.

    Parameters
    ----------
    features : float, shape (examples, features)
    positive : bool, shape (examples,)
    untouched : bool, shape (examples,)
        Which are photos as they were taken.
    groups : int, shape (examples,)
        Examples of one group stay in one fold.
    """
    cascade: list[Stage] = []
    singles = [[column] for column in range(features.shape[1])]
    left = np.ones(len(features), bool)
    while True:
        sides = positive[left]
        columns = search_features(features[left], sides, groups[left], singles, seed=seed).columns
        classifier = fit_gaussian(features[left][:, columns], sides)
        scores = classifier.log_odds(features[:, columns])
        scores[~left] = scores.min()
        threshold = -threshold_passing(-scores[left & positive], _LOST_EARLY)
        left &= scores > threshold
        if (
            len(cascade) + 1 == stages
            or np.bincount(positive[left], minlength=2).min() < _LEAST_PER_SIDE
        ):
            threshold = max(threshold, threshold_passing(scores[untouched], FALSE_ALARMS))
            return [*cascade, Stage(columns, classifier, threshold)]
        cascade.append(Stage(columns, classifier, threshold))


def cascade_margins(cascade: list[Stage], features: Floats) -> Floats:
    """Return the least margin up to each stage, shape (stages, n): above 0 is still passing."""
    return np.minimum.accumulate([stage.margins(features) for stage in cascade])
