"""Each way to detect, trained without one fold. A score above 0 is a detection."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...features.photo import AREA, GLOBAL_FEATURES, POOLED_FEATURES
from ...masks.legend import UNKNOWN, YES
from ...names import BLUISH_CAST, PURE_BLUE_SKY
from ..gaussian import fit_gaussian, is_trainable
from ..regions import photo_scores
from .cascade import cascade_margins, fit_cascade
from .described import Described
from .examples import STANDARD_CAST, TAGGED, UNTOUCHED
from .learners import fit_cast_detector, fit_sky_detector

METHODS = {
    PURE_BLUE_SKY: ("global", "regions", "stronger"),
    BLUISH_CAST: ("global", "cascade", "stronger"),
}
"""The paper's detector without regions and with them, and ours."""
CASCADE_FEATURES = (*GLOBAL_FEATURES, *POOLED_FEATURES)
_VARIANCES = [name.startswith("variance") for name in CASCADE_FEATURES]
_SKY_COLUMNS = [GLOBAL_FEATURES.index(name) for name in ("photo_mean_b", "entropy_ab", "entropy_l")]


@dataclass(frozen=True, eq=False)
class CastScores:
    """Each method's score of every example; the cascade's margins and features by stage."""

    by_method: dict[str, Floats]
    margins: Floats
    columns: list[Ints]


def sky_scores(
    examples: Described, training: Bools, groups: Ints, *, seed: int
) -> dict[str, Floats]:
    """Score every example as pure blue sky (6.1), by each method that can be trained."""
    known = training & (examples.pure_blue_sky != UNKNOWN)
    positive = examples.pure_blue_sky[known] == YES
    features = {"global": examples.overall[:, _SKY_COLUMNS]}
    if (blue_sky := _blue_sky_share(examples, training)) is not None:
        features["regions"] = np.column_stack([features["global"], blue_sky])
    scores = {
        method: fit_gaussian(rows[known], positive).log_odds(rows)
        for method, rows in features.items()
    }
    stronger = fit_sky_detector(examples.sky[known], positive, groups[known], seed=seed)
    return scores | {"stronger": stronger.scores(examples.sky)}


def cast_scores(examples: Described, training: Bools, groups: Ints, *, seed: int) -> CastScores:
    """Score every example as having a bluish cast (6.2)."""
    known = training & (examples.bluish_cast != UNKNOWN)
    positive, untouched = examples.bluish_cast == YES, examples.kinds == UNTOUCHED
    stronger = fit_cast_detector(
        examples.light[known], positive[known], untouched[known], groups[known], seed=seed
    )
    # One Gaussian a side cannot also hold crops, other casts and every exposure.
    known &= np.isin(examples.kinds, (UNTOUCHED, STANDARD_CAST, TAGGED))
    labels = positive[known], untouched[known], groups[known]
    features = np.hstack([examples.overall, examples.pooled])
    features[:, _VARIANCES] **= 0.5  # a variance is too skewed for a Gaussian
    (single,) = fit_cascade(examples.overall[known], *labels, seed=seed, stages=1)
    cascade = fit_cascade(features[known], *labels, seed=seed)
    margins = cascade_margins(cascade, features)
    by_method = {
        "global": single.margins(examples.overall),
        "cascade": margins[-1],
        "stronger": stronger.scores(examples.light),
    }
    return CastScores(by_method, margins, [stage.columns for stage in cascade])


def _blue_sky_share(examples: Described, training: Bools) -> Floats | None:
    """The paper's region feature: Eq. 4 for blue sky, or None with too few such regions."""
    example_of = np.repeat(np.arange(len(training)), examples.region_counts)
    known = training[example_of] & (examples.blue_sky != UNKNOWN)
    positive = examples.blue_sky[known] == YES
    if not is_trainable(positive):
        return None
    regions = examples.regions
    odds = fit_gaussian(regions[known], positive).log_odds(regions)
    return photo_scores(odds, regions[:, AREA], example_of, len(training))
