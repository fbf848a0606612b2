"""Stage: the stronger classifier of regions, cross-validated beside the Gaussian."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import chain

import numpy as np

from ....arrays import Bools, Floats, Regions
from ....features.classic import CLASSIC, classic_features
from ....masks.legend import NO, YES
from ....models.gaussian import MIN_EXAMPLES
from ....models.rich_regions import NetworkEstimator, pooled_features
from ....names import usual_segmenter
from ....stats.cross_validation import cross_validate, too_few_examples
from ...photo_work import PhotoWork
from ..regions import RegionTable
from ..study import Study, Tables, stack
from .rate_rows import RegionCounts, Variant, rate_tables

NETWORK = "network"
MOST_TRAINING_PHOTOS = 4000
MOST_TRAINING_REGIONS = 100_000


def classify_with_network(study: Study) -> Tables:
    """Add the classifier ``network`` to ``rates`` and ``photo_rates``.

    It is tested on the regions of kmeans, or else of the first segmenter; in a thorough run, on
    those of every segmenter and on the human ones.
    """
    settings = study.settings
    usual = usual_segmenter(settings.segmenters)
    segmenters = study.segmenters if settings.thorough else (usual,)
    tested = {name: _test_segmenter(study, name, segmenters) for name in segmenters}
    return stack(
        rate_tables(study, name, {Variant(s, "none", NETWORK): tested[s][c] for s in segmenters})
        for c, name in enumerate(settings.classes)
    )


def _test_segmenter(study: Study, segmenter: str, every: Sequence[str]) -> list[RegionCounts]:
    """Return each class's counts. The networks learn from a capped draw, and predict all photos."""
    settings, measured = study.settings, study.measured
    labelled = (measured.yes + measured.no).sum(axis=(1, 2)) > 0
    if not labelled.any():
        return [RegionCounts.empty(study, "no photo has a mask") for _ in settings.classes]
    chosen = _training_photos(study, labelled, segmenter)
    parts = list(_region_features(study, "Describing regions finely", segmenter, every, chosen))
    table = RegionTable.joined(table for table, _ in parts)
    features, folds = np.concatenate([rows for _, rows in parts]), study.folds[table.photo]
    outcomes, fitted = [], {}
    for c, name in enumerate(settings.classes):
        truth = table.truth(c, settings.purity)
        reason = too_few_examples(
            truth == YES, truth == NO, folds, least=MIN_EXAMPLES, samples="regions", name=name
        )
        outcomes.append(RegionCounts.empty(study, reason))
        if not reason:
            fitted[c] = cross_validate(
                NetworkEstimator(features, truth, settings.seed),
                folds,
                held_out=study.folds[labelled],
                mapper=partial(study.map, "Training networks"),
            )
    if not fitted:
        return outcomes
    rest = _region_features(study, "Testing networks", segmenter, every, labelled & ~chosen)
    for regions, rows in chain(parts, rest):
        for c, networks in fitted.items():
            predicted = networks.predict(rows, study.folds[regions.photo]) > settings.threshold
            outcomes[c].add(regions, c, settings.purity, predicted)
    return outcomes


def _training_photos(study: Study, labelled: Bools, segmenter: str) -> Bools:
    """Draw photos to learn from: all if they are few; else half at random, half class by class."""
    regions = study.measured.regions[:, study.segmenters.index(segmenter)].mean()
    most = min(MOST_TRAINING_PHOTOS, int(MOST_TRAINING_REGIONS / regions) + 1)
    if labelled.sum() <= most:
        return labelled
    chosen = np.zeros_like(labelled)
    chosen[study.some_photos(most // 2 + 1, labelled)] = True
    for showing in study.measured.in_sample.T:
        chosen[study.some_photos(most // (2 * len(study.settings.classes)), showing)] = True
    return chosen & labelled


def _region_features(
    study: Study, stage: str, segmenter: str, every: Sequence[str], photos: Bools
) -> Iterator[tuple[RegionTable, Floats]]:
    """Stream the regions of some photos with their features, a part of one fold at a time."""
    if not photos.any():
        return
    task = partial(_pooled, every.index(segmenter), every)
    pooled = study.map_photos(stage, task, np.flatnonzero(photos))
    for _, table in study.regions(segmenter):
        regions = table.take(photos[table.photo])
        if len(regions.photo):
            # The table leaves out a mask's unknown region, so rows are found by region number.
            numbers = np.split(regions.number, np.flatnonzero(np.diff(regions.photo)) + 1)
            rows = np.concatenate([next(pooled)[wanted] for wanted in numbers])
            yield regions, np.hstack([rows, regions.features], dtype=np.float32)
    next(pooled, None)  # lets the stream report its end


def _pooled(wanted: int, segmenters: Sequence[str], photo: PhotoWork) -> Floats:
    """Return one segmenter's pooled features. The others' are cached, to describe a photo once."""
    cells = cache(lambda: classic_features(photo.pixels).features)

    def pool(regions: Regions) -> Floats:
        recipe = f"{CLASSIC} under {hashlib.sha256(regions.tobytes()).hexdigest()[:32]}"
        data = photo.remember(
            recipe, lambda: pooled_features(cells(), regions).astype(np.float16).tobytes()
        )
        return np.frombuffer(data, np.float16).reshape(regions.max() + 1, -1)

    return [pool(photo.segmentation(name).regions) for name in segmenters][wanted]
