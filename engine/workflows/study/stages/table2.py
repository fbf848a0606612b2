"""Stage: the Gaussian classifier without, with general and with class-specific eigenregions.

Projections on eigenregions are linear in the coverage. So the summed moments of each fold's
features and coverages give every classifier exactly, in one pass; a second pass tests them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ....arrays import Bools, Floats
from ....basis.basis import Basis
from ....basis.distance import distance
from ....features.region import FEATURE_NAMES, TABLE_2_FEATURES
from ....masks.legend import NO, YES
from ....models.gaussian import MIN_EXAMPLES, GaussianClassifier
from ....names import BEST, GAUSSIAN
from ....stats.moments import Moments
from ..regions import RegionTable
from ..study import Study, Tables, stack
from .rate_rows import Answers, Variant, rate_tables

COMPONENTS = 10
EIGENREGIONS = ("none", "general", "specific")

_COLUMNS = [FEATURE_NAMES.index(name) for name in TABLE_2_FEATURES]

_ByClass = list[dict[str, Answers]]


@dataclass(frozen=True, eq=False)
class _Classifier:
    """A Gaussian classifier of a region's features and its projections on some eigenregions."""

    projection: Floats
    gaussians: GaussianClassifier

    @classmethod
    def fit(cls, positive: Moments, negative: Moments, eigenregions: Floats) -> "_Classifier":
        features = len(_COLUMNS)
        projection = np.eye(len(positive.total), features + len(eigenregions))
        projection[features:, features:] = eigenregions.T
        sides = (side.transformed(projection) for side in (positive, negative))
        return cls(projection, GaussianClassifier.fit(*sides))

    def predict(self, described: Floats, threshold: float) -> Bools:
        return self.gaussians.posterior(described @ self.projection) > threshold


def classify_regions(study: Study) -> Tables:
    """Fill ``rates`` and ``photo_rates`` with the rows of the 2009 paper's Table 2, and more."""
    tested = study.map("Classifying regions", partial(_cross_validate, study), study.segmenters)

    def class_tables(c: int) -> Tables:
        by_segmenter = {name: own[c] for name, own in zip(study.segmenters, tested, strict=True)}
        by_segmenter[BEST] = _best(study, c, [own[c] for own in tested[1:]])
        answers = {
            Variant(segmenter, kind, GAUSSIAN): own[kind]
            for segmenter, own in by_segmenter.items()
            for kind in EIGENREGIONS
        }
        return rate_tables(study, study.settings.classes[c], answers)

    return stack(study.map("Resampling rates", class_tables, range(len(study.settings.classes))))


def _cross_validate(study: Study, segmenter: str) -> _ByClass:
    general, sides = _training_moments(study, segmenter)
    answers: _ByClass = []
    classifiers = {}
    for c, (positives, negatives) in enumerate(sides):
        fewest = int(min(side.count for side in (*positives.values(), *negatives.values())))
        reason = None
        if fewest < MIN_EXAMPLES:
            reason = (
                f"too few examples: training folds have as few as {fewest} regions that are, or "
                f"are not, the class, and a Gaussian needs {MIN_EXAMPLES}"
            )
        answers.append({kind: Answers.none_yet(study, reason) for kind in EIGENREGIONS})
        if reason:
            continue
        for fold, positive in positives.items():
            specific = positive.select(np.arange(len(_COLUMNS), len(positive.total)))
            bases = (general[fold][:0], general[fold], _eigenregions(specific))
            classifiers[fold, c] = [_Classifier.fit(positive, negatives[fold], b) for b in bases]

    for fold, table in study.regions(segmenter):
        described = _described(study, table)
        for c, own in enumerate(answers):
            for kind, classifier in zip(EIGENREGIONS, classifiers.get((fold, c), ()), strict=False):
                predicted = classifier.predict(described, study.settings.threshold)
                own[kind].add(table, c, study.settings.purity, predicted)
    return answers


def _training_moments(
    study: Study, segmenter: str
) -> tuple[dict[int, Floats], list[list[dict[int, Moments]]]]:
    """Return, by held-out fold, the general eigenregions and each class's two sides' moments."""
    folds, cells = np.unique(study.folds).tolist(), study.settings.cells
    everything = dict.fromkeys(folds, Moments.empty(cells))
    nothing = Moments.empty(len(_COLUMNS) + cells)
    sides = [[dict.fromkeys(folds, nothing) for _ in (YES, NO)] for _ in study.settings.classes]
    for fold, table in study.regions(segmenter):
        described = _described(study, table)
        everything[fold] += Moments.of(described[:, len(_COLUMNS) :])
        for c, (positives, negatives) in enumerate(sides):
            truth = table.truth(c, study.settings.purity)
            positives[fold] += Moments.of(described[truth == YES])
            negatives[fold] += Moments.of(described[truth == NO])
    general = {fold: _eigenregions(rest) for fold, rest in _without_each(everything).items()}
    return general, [[_without_each(side) for side in pair] for pair in sides]


def _without_each(by_fold: dict[int, Moments]) -> dict[int, Moments]:
    first, *others = by_fold.values()
    whole = sum(others, first)
    return {fold: whole - own for fold, own in by_fold.items()}


def _described(study: Study, table: RegionTable) -> Floats:
    return np.hstack([table.features[:, _COLUMNS], study.coverages(table)])


def _eigenregions(coverages: Moments) -> Floats:
    return Basis.from_moments(coverages).vectors[:COMPONENTS]


def _best(study: Study, c: int, tested: Sequence[dict[str, Answers]]) -> dict[str, Answers]:
    """In each fold, take the answers of the segmenter that is closest on the other folds."""
    folds = np.unique(study.folds).tolist()
    bases = []
    for segmenter in study.segmenters:
        coverages, photos = study.class_samples(segmenter)[c]
        by_fold = {fold: Moments.of(coverages[study.folds[photos] == fold]) for fold in folds}
        bases.append({f: Basis.from_moments(rest) for f, rest in _without_each(by_fold).items()})
    best = {kind: Answers.none_yet(study) for kind in EIGENREGIONS}
    for fold in folds:
        distances = [
            np.nan if answers["none"].reason else distance(bases[0][fold], own[fold])
            for own, answers in zip(bases[1:], tested, strict=True)
        ]
        if np.isnan(distances).all():
            reason = "too few examples: no segmenter has both a distance and a classifier"
            return {kind: Answers.none_yet(study, reason) for kind in EIGENREGIONS}
        winner, held = int(np.nanargmin(distances)), study.folds == fold
        for kind, answers in best.items():
            answers.adopt(tested[winner][kind], held)
            answers.chosen[fold] = study.settings.segmenters[winner]
    return best
