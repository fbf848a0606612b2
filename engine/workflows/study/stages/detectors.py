"""Stage: the detectors of pure blue sky and of a bluish cast (2003, section 6)."""

import hashlib
import io
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ....arrays import Bools, Floats, Ints, Truth
from ....masks.legend import NO, UNKNOWN, YES
from ....models.detectors.cascade import STAGES
from ....models.detectors.described import RECIPE, Described
from ....models.detectors.examples import (
    BLUISH_CAST,
    PURE_BLUE_SKY,
    STANDARD_CAST,
    TAGGED,
    UNTOUCHED,
    derive_examples,
)
from ....models.detectors.learners import unless_cast
from ....models.detectors.methods import (
    CASCADE_FEATURES,
    METHODS,
    CastScores,
    cast_scores,
    sky_scores,
)
from ....models.gaussian import shortage
from ....stats.bootstrap import enough_groups, interval, resampled_sums
from ...photo_work import PhotoWork
from ..study import Study, Tables, stack
from .error_rows import Examples, held_out_scores, unjudged

MAX_PHOTOS = {False: 400, True: 4000}
"""By the setting ``thorough``. Up to a third are drawn for their tags, a third for their sky."""
_LEAST_EXAMPLES = 5
_MUCH_SKY = 0.15


@dataclass(frozen=True, eq=False)
class _Trial:
    """One detector's examples, with the group and fold of the photo that each was made from."""

    name: str
    kinds: NDArray[np.str_]
    truth: Truth
    groups: Ints
    folds: Ints
    photos: int
    seed: int

    def key(self, method: str, labels: str) -> dict[str, object]:
        key: dict[str, object] = {"level": "detector", "class": self.name, "method": method}
        return key | {"labels": labels, "segmenter": "kmeans", "photos": self.photos}

    def unjudged(self, reason: str) -> Tables:
        advice = f" Tag more photos '{self.name}', or add photos with masks of sky."
        return stack(unjudged(self.key(m, "derived"), reason + advice) for m in METHODS[self.name])


def train_detectors(study: Study) -> Tables:
    """Fill the detectors' rows of ``error_rates`` and ``error_curves``, and their own tables."""
    settings, positions = study.settings, _draw(study)
    facts = study.photos[["photo_id", "digest", "tags"]].to_numpy()[positions]
    describe = partial(described_examples, {i: (d, tags) for i, d, tags in facts}, settings.seed)
    parts = list(study.map_photos("Deriving examples", describe, positions))
    examples = Described.joined(parts)
    photo_of = np.repeat(positions, [len(part.kinds) for part in parts])
    _trust_tags(study, examples, photo_of)
    origin = study.groups[photo_of], study.folds[photo_of], len(positions), settings.seed
    sky = _Trial(PURE_BLUE_SKY, examples.kinds, examples.pure_blue_sky, *origin)
    cast = _Trial(BLUISH_CAST, examples.kinds, examples.bluish_cast, *origin)
    casts, cast_tables = _detect_casts(study, examples, cast)
    return stack([_detect_sky(study, examples, sky, casts), cast_tables])


def _draw(study: Study) -> Ints:
    """Draw photos, making sure of those that are rare in a large run."""
    most, classes = MAX_PHOTOS[study.settings.thorough], study.settings.classes
    wanted = [
        (most // 6, np.array([tag in tags for tags in study.photos["tags"]]))
        for tag in (PURE_BLUE_SKY, BLUISH_CAST)
    ]
    if "sky" in classes:
        wanted += [(most // 3, study.measured.yes[:, classes.index("sky")].mean(1) >= _MUCH_SKY)]
    drawn = np.zeros(len(study.photos), bool)
    for count, among in wanted:
        drawn[study.some_photos(count, among)] = True
    drawn[study.some_photos(most - drawn.sum(), ~drawn)] = True
    return np.flatnonzero(drawn)


def _trust_tags(study: Study, examples: Described, photo_of: Ints) -> None:
    """Once users tag pure blue sky, an untagged photo is none, unless a mask leaves that open."""
    truth = examples.pure_blue_sky
    if (truth[examples.kinds == TAGGED] == YES).any():
        masks = (study.sources[position].masks.get("sky") for position in photo_of)
        unmasked = np.array([mask is None or "sky" not in mask.looked_for for mask in masks])
        truth[unmasked & (examples.kinds == UNTOUCHED)] = NO


def _detect_sky(
    study: Study, examples: Described, trial: _Trial, casts: list[CastScores]
) -> Tables:
    yes, no = trial.truth == YES, trial.truth == NO
    if reason := shortage(yes, no, trial.folds, "pictures", PURE_BLUE_SKY, _LEAST_EXAMPLES):
        return trial.unjudged(reason)
    train = partial(sky_scores, examples, groups=trial.groups, seed=trial.seed)
    trainings = [trial.folds != fold for fold in range(study.settings.folds)]
    by_fold = study.map("Detecting pure blue sky", train, trainings)
    for scores, cast in zip(by_fold, casts, strict=False):
        scores["stronger"] = unless_cast(scores["stronger"], cast.by_method["stronger"])
    return _judge(trial, by_fold, yes, no)


def _detect_casts(
    study: Study, examples: Described, trial: _Trial
) -> tuple[list[CastScores], Tables]:
    yes = (trial.truth == YES) & np.isin(trial.kinds, (STANDARD_CAST, TAGGED))
    no = trial.kinds == UNTOUCHED
    if reason := shortage(yes, no, trial.folds, "pictures", "bluish", _LEAST_EXAMPLES):
        return [], trial.unjudged(reason)
    train = partial(cast_scores, examples, groups=trial.groups, seed=trial.seed)
    trainings = [trial.folds != fold for fold in range(study.settings.folds)]
    results = study.map("Detecting bluish casts", train, trainings)
    tables = _judge(trial, [result.by_method for result in results], yes, no)
    return results, tables | {"cascade_stages": _cascade_stages(trial, results, yes, no)}


def _judge(trial: _Trial, by_fold: Sequence[dict[str, Floats]], yes: Bools, no: Bools) -> Tables:
    """Judge derived labels, and apart from them users' tags against untouched photos."""
    tagged, parts = trial.kinds == TAGGED, []
    sides = {
        "derived": (yes & ~tagged, no),
        "tagged": (yes & tagged, no & (trial.kinds == UNTOUCHED)),
    }
    scores = {}
    for method in METHODS[trial.name]:
        if not all(method in fold for fold in by_fold):
            parts.append(unjudged(trial.key(method, "derived"), "Too few regions of blue sky."))
            continue
        scores[method] = own = held_out_scores([fold[method] for fold in by_fold], trial.folds)
        for labels, (positive, negative) in sides.items():
            if positive.any() and negative.any():
                judged = Examples(positive, negative, trial.groups, trial.folds, trial.seed)
                parts.append(judged.judge(trial.key(method, labels), own, own > 0))
    return stack([*parts, {"detector_examples": _by_kind(trial, scores)}])


def _by_kind(trial: _Trial, scores: dict[str, Floats]) -> pd.DataFrame:
    """The share of each kind of example that each method flags."""
    sorts = sorted(set(zip((-trial.truth).tolist(), trial.kinds.tolist(), strict=True)))
    members = np.column_stack([(trial.truth == -t) & (trial.kinds == kind) for t, kind in sorts])
    flagged = np.column_stack([*(own > 0 for own in scores.values()), np.ones(len(members), bool)])
    counts = members[:, :, None] & flagged[:, None]
    drawn = resampled_sums(counts.astype(float), trial.groups, seed=trial.seed)
    rows = []
    for s, (negated, kind) in enumerate(sorts):
        truth, own = -negated, members[:, s]
        enough = enough_groups(trial.groups[own])
        draws = drawn[drawn[:, s, -1] > 0, s]
        for m, method in enumerate(scores):
            low, high = interval(draws[:, m] / draws[:, -1]) if enough else (np.nan, np.nan)
            rows.append(
                {
                    "class": trial.name,
                    "method": method,
                    "kind": kind,
                    "truth": None if truth == UNKNOWN else truth == YES,
                    "labels": "tagged" if (kind, truth) == (TAGGED, YES) else "derived",
                    "examples": own.sum(),
                    "flagged": flagged[own, m].mean(),
                    "low": low,
                    "high": high,
                }
            )
    return pd.DataFrame(rows).astype({"truth": "boolean"})


def _cascade_stages(
    trial: _Trial, results: Sequence[CastScores], yes: Bools, no: Bools
) -> pd.DataFrame:
    rows, reached = [], yes | no
    for stage in range(STAGES):
        searches = [result.columns[stage] for result in results if stage < len(result.columns)]
        if not searches:
            break
        kept = Counter(CASCADE_FEATURES[column] for columns in searches for column in columns)
        # A fold whose cascade is shorter stays with its last stage.
        margins = [result.margins[min(stage, len(result.margins) - 1)] for result in results]
        passed = held_out_scores(margins, trial.folds) > 0
        rows.append(
            {
                "stage": stage + 1,
                "bluish_in": np.sum(reached & yes),
                "others_in": np.sum(reached & no),
                "bluish_passed": np.sum(passed & yes),
                "others_passed": np.sum(passed & no),
                "searches": len(searches),
                "features": [name for name, n in kept.most_common() if 2 * n >= len(searches)],
            }
        )
        reached = passed
    return pd.DataFrame(rows)


def described_examples(
    facts: Mapping[int, tuple[str, Collection[str]]], seed: int, photo: PhotoWork
) -> Described:
    """Return a photo's examples, cached. `facts` has each photo's digest and tags, by its id."""
    digest, tags = facts[photo.source.photo_id]
    record = photo.source.masks.get("sky")
    tags = [tag for tag in (PURE_BLUE_SKY, BLUISH_CAST) if tag in tags]

    def compute() -> bytes:
        mask = photo.working_mask(record) if record else None
        random = np.random.default_rng([seed, int(digest, 16)])
        examples = derive_examples(photo.pixels, mask, tags, random)
        described, data = Described.joined([Described.of(one) for one in examples]), io.BytesIO()
        for field in fields(Described):
            np.save(data, getattr(described, field.name), allow_pickle=False)
        return data.getvalue()

    recipe = hashlib.sha256(repr((RECIPE, record, tags, seed, digest)).encode()).hexdigest()
    data = io.BytesIO(photo.remember(f"detector examples {recipe}", compute))
    return Described(*(np.load(data) for _ in fields(Described)))
