"""Training the Gaussian classifier on rows, and saying when there are too few of them."""

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.classify.gaussian import MIN_EXAMPLES, GaussianClassifier
from engine.moments import Moments


def fit_gaussian(features: Floats, positive: Bools) -> GaussianClassifier:
    """Fit the classifier to rows of `features`."""
    return GaussianClassifier.fit(Moments.of(features[positive]), Moments.of(features[~positive]))


def is_trainable(positive: Bools) -> bool:
    """Say whether there are enough samples on both sides."""
    return bool(np.bincount(positive, minlength=2).min() >= MIN_EXAMPLES)


def shortage(
    yes: Bools, no: Bools, folds: Ints, samples: str, name: str, least: int = MIN_EXAMPLES
) -> str | None:
    """Say why samples cannot be cross-validated, if any fold leaves under `least` of a side."""
    for side, verb in (yes, "are"), (no, "are known not to be"):
        count = np.count_nonzero(side)
        if count - np.bincount(folds[side]).max(initial=0) < least:
            return (
                f"Too few examples: {count} {samples} {verb} {name}, "
                f"and at least {least} must be left whichever fold is held out."
            )
    return None
