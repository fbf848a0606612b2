"""Stage: regions and photos classified as in sections 4 and 5 of the 2003 paper."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from ....arrays import Bools, Floats, Ints
from ....features.photo import AREA, global_features
from ....masks.legend import NO, YES
from ....models.gaussian import fit_gaussian, is_trainable, shortage
from ....models.odds import log_odds
from ....models.regions import (
    FEATURE_GROUPS,
    RegionSample,
    confusion_matrix,
    first_photos,
    photo_scores,
    searched_log_odds,
    unsearched_log_odds,
)
from ....models.search import Selection
from ....names import NORMAL, usual_segmenter
from ....stats.curves import balanced_threshold
from ...photo_work import PhotoWork
from ..regions import RegionTable
from ..study import Study, Tables, stack
from .error_rows import Examples, held_out_scores, unjudged

MAX_REGIONS = {False: 30_000, True: 150_000}
"""Photos are drawn until they hold about this many regions; by the setting ``thorough``."""
MISTAKES = 12
_LEARNING_SIZES = (10, 30, 100, 300, 1000, 3000, 10_000)


@dataclass(frozen=True, eq=False)
class _Drawn:
    """The photos that this stage works on, their global features, and their regions."""

    study: Study
    segmenter: str
    positions: Ints
    overall: Floats
    table: RegionTable
    regions: RegionSample

    def key(self, level: str, c: int, method: str) -> dict[str, object]:
        name = self.study.settings.classes[c]
        key: dict[str, object] = {"level": level, "class": name, "method": method}
        return key | {"labels": "masks", "segmenter": self.segmenter, "photos": len(self.positions)}

    def region_examples(self, c: int) -> Examples:
        settings, regions = self.study.settings, self.regions
        truth = self.table.truth(c, settings.purity)
        return Examples(truth == YES, truth == NO, regions.groups, regions.folds, settings.seed)

    def photo_examples(self, c: int) -> Examples:
        """A photo lacks a class that was looked for in vain, or that there is no room for."""
        study, at, name = self.study, self.positions, self.study.settings.classes[c]
        masks = (study.sources[position].masks.get(name) for position in at)
        looked = np.array([mask is not None and name in mask.looked_for for mask in masks])
        yes = study.measured.in_sample[at, c]
        no = ~yes & (looked | (study.measured.no[at, c].mean(axis=1) > 0.99))
        return Examples(yes, no, study.groups[at], study.folds[at], study.settings.seed)


def recognise(study: Study) -> Tables:
    """Fill the tables of errors on regions and photos, and those of the feature search."""
    drawn = _draw(study)
    parts, held_out = [], {}
    for c, name in enumerate(study.settings.classes):
        examples = drawn.region_examples(c)
        if reason := shortage(examples.yes, examples.no, examples.folds, "regions", name):
            keys = ("region", "searched"), ("region", "all"), ("photo", "regions")
            parts += [unjudged(drawn.key(level, c, method), reason) for level, method in keys]
            parts.append(_classify_photos(drawn, c, None))
        else:
            held_out[c], tables = _classify(drawn, c, examples)
            parts.append(tables)
    parts += study.map("Learning from fewer photos", partial(_learn, drawn), list(held_out))
    return stack([*parts, _confusion(drawn, held_out)])


def _classify(drawn: _Drawn, c: int, examples: Examples) -> tuple[Floats, Tables]:
    """Return each region's held-out log odds for a class, and the tables that follow from them."""
    study, regions, settings = drawn.study, drawn.regions, drawn.study.settings
    trainings = [examples.known & (examples.folds != fold) for fold in range(settings.folds)]
    search = partial(searched_log_odds, regions, examples.yes, seed=settings.seed)
    by_fold, selections = zip(*study.map("Searching features", search, trainings), strict=True)
    unsearched = [unsearched_log_odds(regions, examples.yes, rows) for rows in trainings]
    odds = held_out_scores(by_fold, regions.folds)
    plain_odds = held_out_scores(unsearched, regions.folds)
    least = log_odds(settings.threshold)
    own = _search_tables(selections) | {"mistakes": _mistakes(drawn, examples, odds, odds > least)}
    parts = [
        examples.judge(drawn.key("region", c, "searched"), odds, odds > least),
        examples.judge(drawn.key("region", c, "all"), plain_odds, plain_odds > least),
        _classify_photos(drawn, c, by_fold),
        {table: rows.assign(**{"class": settings.classes[c]}) for table, rows in own.items()},
    ]
    return odds, stack(parts)


def _draw(study: Study) -> _Drawn:
    """Take the regions of the paper's segmenter, or else of the run's first."""
    settings = study.settings
    segmenter = usual_segmenter(settings.segmenters)
    per_photo = study.measured.regions[:, study.segmenters.index(segmenter)].mean()
    most = MAX_REGIONS[settings.thorough] / per_photo / max(1, settings.cells / 48)
    masked = np.array([bool(source.masks) for source in study.sources])
    positions = study.some_photos(max(1, int(most)), masked if masked.any() else None)
    overall = np.array(list(study.map_photos("Describing photos", _global_features, positions)))
    table = study.regions_of(segmenter, positions)
    regions = RegionSample(
        table.features,
        study.coverages(table),
        np.searchsorted(positions, table.photo),
        study.groups[table.photo],
        study.folds[table.photo],
    )
    return _Drawn(study, segmenter, positions, overall, table, regions)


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


def _mistakes(drawn: _Drawn, examples: Examples, odds: Floats, taken: Bools) -> pd.DataFrame:
    rows = pd.DataFrame(
        {
            "kind": np.where(taken, "false positive", "false negative"),
            "photo_id": drawn.study.photos["photo_id"].to_numpy()[drawn.table.photo],
            "region": drawn.table.number,
            "log_odds": odds,
        }
    )[np.where(taken, examples.no, examples.yes)]
    surest = rows.sort_values("log_odds", key=np.abs, ascending=False, kind="stable")
    return surest.drop_duplicates(["kind", "photo_id"]).groupby("kind").head(MISTAKES)


def _classify_photos(drawn: _Drawn, c: int, by_fold: Sequence[Floats] | None) -> Tables:
    """Judge the global baseline, and Eq. 4 on the regions' log odds by each fold's classifier."""
    examples, regions = drawn.photo_examples(c), drawn.regions
    name = drawn.study.settings.classes[c]
    methods = ["global"] if by_fold is None else ["regions", "global"]
    if reason := shortage(examples.yes, examples.no, examples.folds, "photos", f"of {name}"):
        return stack(unjudged(drawn.key("photo", c, method), reason) for method in methods)
    count, parts = len(drawn.positions), []
    for method in methods:
        scores, taken = np.zeros(count), np.zeros(count, bool)
        for fold in np.unique(examples.folds):
            held = examples.folds == fold
            training = ~held & examples.known
            positive = examples.yes[training]
            if by_fold is not None and method == "regions":
                areas, least = regions.features[:, AREA], drawn.study.settings.threshold
                own = photo_scores(by_fold[fold], areas, regions.photo_of, count, least)
            else:
                own = fit_gaussian(drawn.overall[training], positive).log_odds(drawn.overall)
            scores[held] = own[held]
            taken[held] = own[held] > balanced_threshold(own[training], positive)
        parts.append(examples.judge(drawn.key("photo", c, method), scores, taken))
    return stack(parts)


def _learn(drawn: _Drawn, c: int) -> Tables:
    """Search and train on more and more photos, up to as many as every fold leaves."""
    examples, regions, settings = drawn.region_examples(c), drawn.regions, drawn.study.settings
    offers = {int(f): examples.known & (regions.folds != f) for f in np.unique(regions.folds)}
    most = min(len(np.unique(regions.photo_of[offered])) for offered in offers.values())
    rows = []
    for size in *(size for size in _LEARNING_SIZES if size < 0.8 * most), most:
        taken = np.zeros(len(regions.folds), bool)
        for fold, offered in offers.items():
            training = first_photos(regions, offered, size, seed=[settings.seed, fold])
            if is_trainable(examples.yes[training]):  # or else the class is never found
                used = training | (regions.folds == fold)
                labels = examples.yes[used], training[used]
                odds, _ = searched_log_odds(
                    regions.take(used), *labels, seed=settings.seed, quick=True
                )
                taken[used & ~training] = odds[~training[used]] > log_odds(settings.threshold)
        figures = examples.figures(taken)
        rows.append((settings.classes[c], size, figures["rate"], figures["low"], figures["high"]))
    return {
        "learning_curves": pd.DataFrame(rows, columns=["class", "photos", "rate", "low", "high"])
    }


def _confusion(drawn: _Drawn, held_out: dict[int, Floats]) -> Tables:
    if not held_out:
        return {}
    settings = drawn.study.settings
    truths = np.array([drawn.table.truth(c, settings.purity) for c in held_out])
    margins = np.array(list(held_out.values())) - log_odds(settings.threshold)
    names = [*(settings.classes[c] for c in held_out), NORMAL]
    rows = pd.DataFrame(product(names, names), columns=["class", "taken_for"])
    return {"confusion": rows.assign(regions=confusion_matrix(truths, margins).ravel())}
