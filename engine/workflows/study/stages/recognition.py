"""Stage: regions and photos classified as in sections 4 and 5 of the 2003 paper."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from ....arrays import Bools, Floats, Ints
from ....features.photo import AREA, global_features
from ....masks.legend import NO, YES
from ....models.gaussian import fit_gaussian
from ....models.odds import log_odds
from ....models.regions import (
    FEATURE_GROUPS,
    RegionClassifier,
    RegionEstimator,
    RegionSample,
    confusion_matrix,
    photo_scores,
)
from ....models.search import Selection
from ....names import NORMAL, usual_segmenter
from ....stats.cross_validation import CrossValidation, Split, cross_validate
from ....stats.curves import balanced_threshold
from ...photo_work import PhotoWork
from ..regions import RegionTable
from ..study import Study, Tables, stack
from .error_rows import Key, Labels, untrained

MAX_REGIONS = {False: 30_000, True: 150_000}
"""Photos are drawn until they hold about this many regions; by the setting ``thorough``."""
MISTAKES = 12
_LEARNING_SIZES = (10, 30, 100, 300, 1000, 3000, 10_000)


@dataclass(frozen=True, eq=False)
class _Sample:
    """The photos that this stage works on, their global features, and their regions."""

    study: Study
    segmenter: str
    positions: Ints
    global_features: Floats
    table: RegionTable
    regions: RegionSample

    def key(self, level: str, c: int, method: str) -> Key:
        key: Key = {"level": level, "class": self.study.settings.classes[c], "method": method}
        return key | {"labels": "masks", "segmenter": self.segmenter, "photos": len(self.positions)}

    def region_labels(self, c: int) -> Labels:
        settings, regions = self.study.settings, self.regions
        truth = self.table.truth(c, settings.purity)
        return Labels(truth == YES, truth == NO, regions.groups, regions.folds)

    def photo_labels(self, c: int) -> Labels:
        """A photo is negative if the class was looked for, or other classes fill the frame."""
        study, at, name = self.study, self.positions, self.study.settings.classes[c]
        masks = (study.sources[position].masks.get(name) for position in at)
        looked = np.array([mask is not None and name in mask.looked_for for mask in masks])
        yes = study.measured.in_sample[at, c]
        no = ~yes & (looked | (study.measured.no[at, c].mean(axis=1) > 0.99))
        return Labels(yes, no, study.groups[at], study.folds[at])


@dataclass(frozen=True, eq=False)
class _PhotoClassifier:
    """The score of every photo of the sample, and the threshold on it."""

    scores: Floats
    threshold: float

    def predict(self, photos: Ints) -> Floats:
        """Return each photo's score and the threshold, shape (photos, 2)."""
        return np.column_stack([self.scores[photos], np.full(len(photos), self.threshold)])


@dataclass(frozen=True, eq=False)
class _PhotoEstimator:
    """Scores photos by Eq. 4 on their regions, or without `regions` by their global features."""

    sample: _Sample
    labels: Labels
    regions: CrossValidation[RegionClassifier] | None

    def fit(self, split: Split) -> _PhotoClassifier:
        sample, training = self.sample, split.training & self.labels.known
        positive = self.labels.yes[training]
        if self.regions:
            regions, threshold = sample.regions, sample.study.settings.threshold
            odds, areas = (
                self.regions.models[split.fold].predict(regions),
                regions.features[:, AREA],
            )
            scores = photo_scores(odds, areas, regions.photo_of, len(training), threshold)
        else:
            features = sample.global_features
            scores = fit_gaussian(features[training], positive).log_odds(features)
        return _PhotoClassifier(scores, balanced_threshold(scores[training], positive))


def recognise(study: Study) -> Tables:
    """Fill the tables of errors on regions and photos, and those of the feature search."""
    sample = _draw(study)
    parts, held_out = [], {}
    for c, name in enumerate(study.settings.classes):
        labels = sample.region_labels(c)
        if reason := labels.too_few("regions", name):
            keys = ("region", "searched"), ("region", "all"), ("photo", "regions")
            parts += [untrained(sample.key(level, c, method), reason) for level, method in keys]
        else:
            held_out[c], tables = _classify_regions(sample, c, labels)
            parts.append(tables)
        parts.append(_classify_photos(sample, c, None))
    curve = partial(_learning_curve, sample)
    parts += study.map("Learning from fewer photos", curve, list(held_out))
    return stack([*parts, _confusion(sample, held_out)])


def _classify_regions(sample: _Sample, c: int, labels: Labels) -> tuple[Floats, Tables]:
    """Return each region's held-out log odds for a class, and the tables that follow from them."""
    study, regions, settings = sample.study, sample.regions, sample.study.settings
    estimator = RegionEstimator(regions, labels.yes, labels.known, settings.seed)
    mapper = partial(study.map, "Searching features")
    searched = cross_validate(estimator, regions.folds, mapper=mapper)
    unsearched = cross_validate(replace(estimator, search=None), regions.folds)
    odds, plain_odds = (fitted.predict(regions, regions.folds) for fitted in (searched, unsearched))
    least = log_odds(settings.threshold)
    tables = _search_tables([m.selection for m in searched.models.values() if m.selection])
    tables["mistakes"] = _mistakes(sample, labels, odds, odds > least)
    parts = [
        labels.tables(sample.key("region", c, "searched"), odds, odds > least),
        labels.tables(sample.key("region", c, "all"), plain_odds, plain_odds > least),
        _classify_photos(sample, c, searched),
        {table: rows.assign(**{"class": settings.classes[c]}) for table, rows in tables.items()},
    ]
    return odds, stack(parts)


def _draw(study: Study) -> _Sample:
    """Take the regions of the paper's segmenter, or else of the run's first."""
    settings = study.settings
    segmenter = usual_segmenter(settings.segmenters)
    per_photo = study.measured.regions[:, study.segmenters.index(segmenter)].mean()
    most = MAX_REGIONS[settings.thorough] / per_photo / max(1, settings.cells / 48)
    masked = np.array([bool(source.masks) for source in study.sources])
    positions = study.some_photos(max(1, int(most)), masked if masked.any() else None)
    features = np.array(list(study.map_photos("Describing photos", _global_features, positions)))
    table = study.regions_of(segmenter, positions)
    regions = RegionSample(
        table.features,
        study.coverages(table),
        np.searchsorted(positions, table.photo),
        study.groups[table.photo],
        study.folds[table.photo],
    )
    return _Sample(study, segmenter, positions, features, table, regions)


def _global_features(photo: PhotoWork) -> Floats:
    return global_features(photo.working)


def _search_tables(selections: Sequence[Selection]) -> Tables:
    surviving = {
        "feature": list(FEATURE_GROUPS),
        "kept": np.sum([selection.kept for selection in selections], axis=0),
        "searches": len(selections),
        "rate_alone": np.mean([selection.rates_alone for selection in selections], axis=0),
    }
    best = np.mean([selection.best_rates for selection in selections], axis=0)
    counts = {"features": np.arange(len(best)) + 1, "inner_rate": best}
    return {"surviving_features": pd.DataFrame(surviving), "feature_counts": pd.DataFrame(counts)}


def _mistakes(sample: _Sample, labels: Labels, odds: Floats, predicted: Bools) -> pd.DataFrame:
    rows = pd.DataFrame(
        {
            "kind": np.where(predicted, "false positive", "false negative"),
            "photo_id": sample.study.photos["photo_id"].to_numpy()[sample.table.photo],
            "region": sample.table.number,
            "log_odds": odds,
        }
    )[np.where(predicted, labels.no, labels.yes)]
    surest = rows.sort_values("log_odds", key=np.abs, ascending=False, kind="stable")
    return surest.drop_duplicates(["kind", "photo_id"]).groupby("kind").head(MISTAKES)


def _classify_photos(
    sample: _Sample, c: int, regions: CrossValidation[RegionClassifier] | None
) -> Tables:
    """Test a classifier of whole photos: from `regions`, or without them the global baseline."""
    labels, key = sample.photo_labels(c), sample.key("photo", c, "regions" if regions else "global")
    if reason := labels.too_few("photos", f"of {sample.study.settings.classes[c]}"):
        return untrained(key, reason)
    fitted = cross_validate(_PhotoEstimator(sample, labels, regions), labels.folds)
    scores, thresholds = fitted.predict(np.arange(len(labels.folds)), labels.folds).T
    return labels.tables(key, scores, scores > thresholds)


def _learning_curve(sample: _Sample, c: int) -> Tables:
    """Search and train on more and more photos, up to as many as every fold leaves."""
    labels, regions, settings = sample.region_labels(c), sample.regions, sample.study.settings
    known = np.unique(regions.photo_of[labels.known])
    most = int(len(known) - np.bincount(sample.study.folds[sample.positions[known]]).max())
    rows = []
    for size in *(size for size in _LEARNING_SIZES if size < 0.8 * most), most:
        estimator = RegionEstimator(
            regions, labels.yes, labels.known, settings.seed, search="floating", photos=size
        )
        odds = cross_validate(estimator, regions.folds).predict(regions, regions.folds)
        row = labels.evaluate(odds > log_odds(settings.threshold))[["rate", "low", "high"]]
        rows.append(row.assign(photos=size))
    return {"learning_curves": pd.concat(rows).assign(**{"class": settings.classes[c]})}


def _confusion(sample: _Sample, held_out: dict[int, Floats]) -> Tables:
    if not held_out:
        return {}
    settings = sample.study.settings
    truths = np.array([sample.table.truth(c, settings.purity) for c in held_out])
    margins = np.array(list(held_out.values())) - log_odds(settings.threshold)
    names = [*(settings.classes[c] for c in held_out), NORMAL]
    rows = pd.DataFrame(product(names, names), columns=["class", "taken_for"])
    return {"confusion": rows.assign(regions=confusion_matrix(truths, margins).ravel())}
