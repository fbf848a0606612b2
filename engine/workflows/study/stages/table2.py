"""Stage: the Gaussian classifier without, with general and with class-specific eigenregions.

Projections on eigenregions are linear in the coverage. So the summed moments of each fold's
features and coverages give every classifier exactly, in one pass; a second pass tests them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ....arrays import Floats
from ....basis.basis import Basis
from ....basis.distance import distance
from ....features.region import FEATURE_NAMES, TABLE_2_FEATURES
from ....masks.legend import NO, YES
from ....models.gaussian import MIN_EXAMPLES, GaussianClassifier
from ....names import BEST, GAUSSIAN, HUMAN
from ....stats.cross_validation import (
    CrossValidation,
    FoldMoments,
    Split,
    cross_validate,
    too_few_examples,
)
from ..regions import RegionTable
from ..study import Study, Tables, stack
from .rate_rows import RegionCounts, Variant, rate_tables

COMPONENTS = 10
EIGENREGIONS = ("none", "general", "specific")

_COLUMNS = [FEATURE_NAMES.index(name) for name in TABLE_2_FEATURES]

_ByKind = dict[str, RegionCounts]
"""The outcome with each of ``EIGENREGIONS``."""


@dataclass(frozen=True, eq=False)
class _BasisEstimator:
    coverages: FoldMoments

    def fit(self, split: Split) -> Basis:
        return Basis.from_moments(self.coverages.training(split))


@dataclass(frozen=True, eq=False)
class _Classifiers:
    """For each of ``EIGENREGIONS``: a projection of features and coverage, and its classifier."""

    variants: Sequence[tuple[Floats, GaussianClassifier]]

    def predict(self, rows: Floats) -> Floats:
        """Return the posteriors of the class, shape (regions, 3)."""
        return np.column_stack([model.posterior(rows @ matrix) for matrix, model in self.variants])


@dataclass(frozen=True, eq=False)
class _GaussianEstimator:
    """The moments of `_features_and_coverages` for a class and for the rest."""

    positives: FoldMoments
    negatives: FoldMoments
    general: CrossValidation[Basis]

    def fit(self, split: Split) -> _Classifiers:
        sides = self.positives.training(split), self.negatives.training(split)
        features, columns = len(_COLUMNS), len(sides[0].total)
        general = self.general.models[split.fold].vectors[:COMPONENTS]
        specific = Basis.from_moments(sides[0].select(np.arange(features, columns)))
        variants = []
        for eigenregions in general[:0], general, specific.vectors[:COMPONENTS]:
            projection = np.eye(columns, features + len(eigenregions))
            projection[features:, features:] = eigenregions.T
            model = GaussianClassifier.fit(*(side.transformed(projection) for side in sides))
            variants.append((projection, model))
        return _Classifiers(variants)


@dataclass(frozen=True, eq=False)
class _ClosestSegmenter:
    """Chooses the segmenter whose basis is closest to the human one, if any has a distance."""

    human: _BasisEstimator
    segmenters: Mapping[str, _BasisEstimator]

    def fit(self, split: Split) -> str | None:
        human = self.human.fit(split)
        distances = [distance(human, basis.fit(split)) for basis in self.segmenters.values()]
        return None if np.isnan(distances).all() else list(self.segmenters)[np.nanargmin(distances)]


def classify_regions(study: Study) -> Tables:
    """Fill ``rates`` and ``photo_rates`` with the rows of the 2009 paper's Table 2, and more."""
    tested = study.map("Classifying regions", partial(_test_segmenter, study), study.segmenters)
    by_segmenter = dict(zip(study.segmenters, tested, strict=True))
    classes = range(len(study.settings.classes))
    return stack(study.map("Scoring classifiers", partial(_tables, study, by_segmenter), classes))


def _tables(study: Study, tested: Mapping[str, Sequence[_ByKind]], c: int) -> Tables:
    outcomes = {segmenter: by_class[c] for segmenter, by_class in tested.items()}
    outcomes[BEST] = _with_closest_segmenter(study, c, outcomes)
    variants = {
        Variant(segmenter, kind, GAUSSIAN): by_kind[kind]
        for segmenter, by_kind in outcomes.items()
        for kind in EIGENREGIONS
    }
    return rate_tables(study, study.settings.classes[c], variants)


def _test_segmenter(study: Study, segmenter: str) -> list[_ByKind]:
    """Cross-validate the three classifiers of each class on one segmenter's regions."""
    settings, outcomes, fitted = study.settings, [], {}
    for c, estimator in enumerate(_estimators(study, segmenter)):
        sides = estimator.positives.counts, estimator.negatives.counts
        reason = too_few_examples(
            *sides,
            np.arange(settings.folds),
            least=MIN_EXAMPLES,
            samples="regions",
            name=settings.classes[c],
        )
        outcomes.append(_empty_counts(study, reason))
        if not reason:
            fitted[c] = cross_validate(estimator, study.folds)
    for _, table in study.regions(segmenter):
        rows = _features_and_coverages(study, table)
        for c in fitted if len(rows) else ():
            predicted = fitted[c].predict(rows, study.folds[table.photo]) > settings.threshold
            for kind, column in zip(EIGENREGIONS, predicted.T, strict=True):
                outcomes[c][kind].add(table, c, settings.purity, column)
    return outcomes


def _estimators(study: Study, segmenter: str) -> list[_GaussianEstimator]:
    """Sum a segmenter's regions by fold, into an estimator for each class."""
    settings = study.settings
    coverages = FoldMoments(settings.cells, settings.folds)
    shape = len(_COLUMNS) + settings.cells, settings.folds
    sides = [(FoldMoments(*shape), FoldMoments(*shape)) for _ in settings.classes]
    for fold, table in study.regions(segmenter):
        rows = _features_and_coverages(study, table)
        coverages.add(fold, rows[:, len(_COLUMNS) :])
        for c, (positives, negatives) in enumerate(sides):
            truth = table.truth(c, settings.purity)
            positives.add(fold, rows[truth == YES])
            negatives.add(fold, rows[truth == NO])
    general = cross_validate(_BasisEstimator(coverages), study.folds)
    return [_GaussianEstimator(*pair, general) for pair in sides]


def _features_and_coverages(study: Study, table: RegionTable) -> Floats:
    return np.hstack([table.features[:, _COLUMNS], study.coverages(table)])


def _with_closest_segmenter(study: Study, c: int, outcomes: Mapping[str, _ByKind]) -> _ByKind:
    """In each fold, take the counts of the segmenter that is closest on the other folds."""
    usable = [name for name in study.settings.segmenters if not outcomes[name]["none"].reason]
    candidates = {name: _class_basis(study, c, name) for name in usable}
    chooser = _ClosestSegmenter(_class_basis(study, c, HUMAN), candidates)
    closest = _empty_counts(study, None)
    for fold, segmenter in cross_validate(chooser, study.folds).models.items():
        if segmenter is None:
            reason = "too few examples: no segmenter has both a distance and a classifier"
            return _empty_counts(study, reason)
        for kind, counts in closest.items():
            counts.copy_photos(outcomes[segmenter][kind], study.folds == fold)
            counts.segmenter_by_fold[fold] = segmenter
    return closest


def _class_basis(study: Study, c: int, segmenter: str) -> _BasisEstimator:
    coverages, photos = study.class_samples(segmenter)[c]
    moments = FoldMoments(study.settings.cells, study.settings.folds)
    for fold in range(study.settings.folds):
        moments.add(fold, coverages[study.folds[photos] == fold])
    return _BasisEstimator(moments)


def _empty_counts(study: Study, reason: str | None) -> _ByKind:
    return {kind: RegionCounts.empty(study, reason) for kind in EIGENREGIONS}
