"""Stage: the detectors of pure blue sky and of a bluish cast (2003, section 6)."""

import hashlib
import io
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ....arrays import Bools, Floats, Ints, Truth
from ....masks.legend import NO, UNKNOWN, YES
from ....models.detectors.cascade import STAGES
from ....models.detectors.described import RECIPE, Described
from ....models.detectors.examples import (
    STANDARD_CAST,
    TAGGED,
    UNTOUCHED,
    derive_examples,
)
from ....models.detectors.learners import unless_cast
from ....models.detectors.methods import (
    CASCADE_FEATURES,
    METHODS,
    cast_scores,
    sky_scores,
)
from ....names import BLUISH_CAST, PURE_BLUE_SKY
from ....stats.cross_validation import CrossValidation, Split, cross_validate
from ....stats.intervals import estimate
from ....stats.tallies import Tallies
from ...photo_work import PhotoWork
from ..study import Study, Tables, stack
from .error_rows import Key, Labels, untrained

MAX_PHOTOS = {False: 400, True: 4000}
"""By the setting ``thorough``. Up to a third are drawn for their tags, a third for their sky."""
_LEAST_EXAMPLES = 5
_MUCH_SKY = 0.15


@dataclass(frozen=True, eq=False)
class _Task:
    """One detector's examples, with the group and fold of the photo that each was made from."""

    name: str
    kinds: NDArray[np.str_]
    truth: Truth
    groups: Ints
    folds: Ints
    photos: int
    seed: int

    def key(self, method: str, labels: str) -> Key:
        key: Key = {"level": "detector", "class": self.name, "method": method}
        return key | {"labels": labels, "segmenter": "kmeans", "photos": self.photos}

    def labels(self, yes: Bools, no: Bools) -> Labels:
        return Labels(yes, no, self.groups, self.folds)

    def untrained(self, reason: str) -> Tables:
        advice = f"{reason}. Tag more photos '{self.name}', or add photos with masks of sky"
        return stack(untrained(self.key(m, "derived"), advice) for m in METHODS[self.name])

    def held_out_scores(self, fitted: "CrossValidation[_Detectors]") -> Floats:
        return fitted.predict(np.arange(len(self.folds)), self.folds)


@dataclass(frozen=True, eq=False)
class _Detectors:
    """One fold's detectors, as their scores for every example. Above 0 is a detection.

    `scores` has a column for each of the ``METHODS``, NaN if it could not be trained, and for
    casts one more for each stage of the cascade. `stage_columns` are those stages' features.
    """

    scores: Floats
    stage_columns: list[Ints] = field(default_factory=list)

    def predict(self, examples: Ints) -> Floats:
        return self.scores[examples]


@dataclass(frozen=True, eq=False)
class _CastEstimator:
    examples: Described
    task: _Task

    def fit(self, split: Split) -> _Detectors:
        found = cast_scores(self.examples, split.training, self.task.groups, seed=self.task.seed)
        methods = [found.by_method[method] for method in METHODS[BLUISH_CAST]]
        # A fold whose cascade is shorter stays with its last stage.
        stages = found.margins[np.minimum(np.arange(STAGES), len(found.margins) - 1)]
        return _Detectors(np.column_stack([*methods, *stages]), found.columns)


@dataclass(frozen=True, eq=False)
class _SkyEstimator:
    examples: Described
    task: _Task
    casts: CrossValidation[_Detectors] | None

    def fit(self, split: Split) -> _Detectors:
        found = sky_scores(self.examples, split.training, self.task.groups, seed=self.task.seed)
        if self.casts:
            cast = self.casts.models[split.fold].scores[:, METHODS[BLUISH_CAST].index("stronger")]
            found["stronger"] = unless_cast(found["stronger"], cast)
        missing = np.full(len(split.training), np.nan)
        return _Detectors(np.column_stack([found.get(m, missing) for m in METHODS[PURE_BLUE_SKY]]))


def train_detectors(study: Study) -> Tables:
    """Fill the detectors' rows of ``error_rates`` and ``error_curves``, and their own tables."""
    settings, positions = study.settings, _draw(study)
    facts = study.photos[["photo_id", "digest", "tags"]].to_numpy()[positions]
    describe = partial(described_examples, {i: (d, tags) for i, d, tags in facts}, settings.seed)
    parts = list(study.map_photos("Deriving examples", describe, positions))
    examples = Described.joined(parts)
    photo_of = np.repeat(positions, [len(part.kinds) for part in parts])
    _label_untagged_photos(study, examples, photo_of)
    origin = study.groups[photo_of], study.folds[photo_of], len(positions), settings.seed
    sky = _Task(PURE_BLUE_SKY, examples.kinds, examples.pure_blue_sky, *origin)
    cast = _Task(BLUISH_CAST, examples.kinds, examples.bluish_cast, *origin)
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


def _label_untagged_photos(study: Study, examples: Described, photo_of: Ints) -> None:
    """Once users tag pure blue sky, an untagged photo is none, unless a mask leaves that open."""
    truth = examples.pure_blue_sky
    if (truth[examples.kinds == TAGGED] == YES).any():
        masks = (study.sources[position].masks.get("sky") for position in photo_of)
        unmasked = np.array([mask is None or "sky" not in mask.looked_for for mask in masks])
        truth[unmasked & (examples.kinds == UNTOUCHED)] = NO


def _detect_sky(
    study: Study, examples: Described, task: _Task, casts: CrossValidation[_Detectors] | None
) -> Tables:
    labels = task.labels(task.truth == YES, task.truth == NO)
    if reason := labels.too_few("pictures", PURE_BLUE_SKY, _LEAST_EXAMPLES):
        return task.untrained(reason)
    mapper = partial(study.map, "Detecting pure blue sky")
    fitted = cross_validate(_SkyEstimator(examples, task, casts), task.folds, mapper=mapper)
    return _method_tables(task, labels, task.held_out_scores(fitted))


def _detect_casts(
    study: Study, examples: Described, task: _Task
) -> tuple[CrossValidation[_Detectors] | None, Tables]:
    yes = (task.truth == YES) & np.isin(task.kinds, (STANDARD_CAST, TAGGED))
    labels = task.labels(yes, task.kinds == UNTOUCHED)
    if reason := labels.too_few("pictures", "bluish", _LEAST_EXAMPLES):
        return None, task.untrained(reason)
    mapper = partial(study.map, "Detecting bluish casts")
    fitted = cross_validate(_CastEstimator(examples, task), task.folds, mapper=mapper)
    scores, margins = np.hsplit(task.held_out_scores(fitted), [-STAGES])
    stages = _cascade_stages(fitted, labels, margins > 0)
    return fitted, _method_tables(task, labels, scores) | {"cascade_stages": stages}


def _method_tables(task: _Task, labels: Labels, held_out: Floats) -> Tables:
    """Test on derived labels, and apart from them on users' tags against untouched photos."""
    tagged, parts, flagged = task.kinds == TAGGED, [], {}
    tests = {
        "derived": task.labels(labels.yes & ~tagged, labels.no),
        "tagged": task.labels(labels.yes & tagged, labels.no & (task.kinds == UNTOUCHED)),
    }
    for method, scores in zip(METHODS[task.name], held_out.T, strict=True):
        if np.isnan(scores).any():
            parts.append(untrained(task.key(method, "derived"), "too few regions of blue sky"))
            continue
        flagged[method] = scores > 0
        parts += [
            test.tables(task.key(method, source), scores, flagged[method])
            for source, test in tests.items()
            if test.yes.any() and test.no.any()
        ]
    return stack([*parts, {"detector_examples": _flagged_by_kind(task, flagged)}])


def _flagged_by_kind(task: _Task, flagged: Mapping[str, Bools]) -> pd.DataFrame:
    """The share of each kind of example that each method flags."""
    kinds = sorted(set(zip((-task.truth).tolist(), task.kinds.tolist(), strict=True)))
    members = np.column_stack([(task.truth == -t) & (task.kinds == kind) for t, kind in kinds])
    flags = np.column_stack(list(flagged.values()))
    tallies = Tallies.ratio(members[:, :, None] & flags[:, None], members[:, :, None])
    shares = estimate(tallies, task.groups)
    rows = [
        {
            "class": task.name,
            "method": method,
            "kind": kind,
            "truth": None if -negated == UNKNOWN else -negated == YES,
            "labels": "tagged" if (kind, -negated) == (TAGGED, YES) else "derived",
            "examples": members[:, k].sum(),
            "flagged": shares.value[k, m],
            "low": shares.low[k, m],
            "high": shares.high[k, m],
        }
        for k, (negated, kind) in enumerate(kinds)
        for m, method in enumerate(flagged)
    ]
    return pd.DataFrame(rows).astype({"truth": "boolean"})


def _cascade_stages(
    fitted: CrossValidation[_Detectors], labels: Labels, passed: Bools
) -> pd.DataFrame:
    """Count what reaches and what passes each stage. `passed` has shape (examples, stages)."""
    rows, reached = [], labels.known
    cascades = [model.stage_columns for model in fitted.models.values()]
    for stage in range(max(map(len, cascades))):
        searches = [columns[stage] for columns in cascades if stage < len(columns)]
        kept = Counter(CASCADE_FEATURES[column] for columns in searches for column in columns)
        rows.append(
            {
                "stage": stage + 1,
                "bluish_in": np.sum(reached & labels.yes),
                "others_in": np.sum(reached & labels.no),
                "bluish_passed": np.sum(passed[:, stage] & labels.yes),
                "others_passed": np.sum(passed[:, stage] & labels.no),
                "searches": len(searches),
                "features": [name for name, n in kept.most_common() if 2 * n >= len(searches)],
            }
        )
        reached = passed[:, stage]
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
        for column in fields(Described):
            np.save(data, getattr(described, column.name), allow_pickle=False)
        return data.getvalue()

    recipe = hashlib.sha256(repr((RECIPE, record, tags, seed, digest)).encode()).hexdigest()
    data = io.BytesIO(photo.remember(f"detector examples {recipe}", compute))
    return Described(*(np.load(data) for _ in fields(Described)))
