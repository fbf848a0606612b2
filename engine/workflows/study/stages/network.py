"""Stage: the stronger classifier of regions, cross-validated beside the Gaussian."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import chain, islice

import numpy as np

from ....arrays import Bools, Floats, Regions
from ....features.cells import VERSION, describe
from ....masks.legend import NO, UNKNOWN, YES
from ....models.gaussian import shortage
from ....models.network import Network
from ....models.odds import probability
from ....models.rich_regions import fit_region_network, pooled_features
from ....names import usual_segmenter
from ...photo_work import PhotoWork
from ..regions import RegionTable
from ..study import Study, Tables, stack
from .rate_rows import Answers, Variant, rate_tables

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
    tested = {name: _cross_validate(study, name, segmenters) for name in segmenters}
    return stack(
        rate_tables(study, name, {Variant(s, "none", NETWORK): own[c] for s, own in tested.items()})
        for c, name in enumerate(settings.classes)
    )


def _cross_validate(study: Study, segmenter: str, every: Sequence[str]) -> list[Answers]:
    """Return each class's answers. The networks learn from a capped draw, and answer for all."""
    settings, measured = study.settings, study.measured
    labelled = (measured.yes + measured.no).sum(axis=(1, 2)) > 0
    if not labelled.any():
        return [Answers.none_yet(study, "no photo has a mask") for _ in settings.classes]
    chosen = _training_photos(study, labelled, segmenter)
    parts = list(_described(study, "Describing regions finely", segmenter, every, chosen))
    table = RegionTable.joined(table for table, _ in parts)
    features, folds = np.concatenate([rows for _, rows in parts]), study.folds[table.photo]
    truths = [table.truth(c, settings.purity) for c in range(len(settings.classes))]
    answers = [
        Answers.none_yet(study, shortage(truth == YES, truth == NO, folds, "regions", name))
        for name, truth in zip(settings.classes, truths, strict=True)
    ]

    def fit(task: tuple[int, int]) -> Network:
        c, fold = task
        rows = (folds != fold) & (truths[c] != UNKNOWN)
        rng = np.random.default_rng([settings.seed, fold])
        return fit_region_network(features[rows], truths[c][rows] == YES, rng)

    learnable = [c for c, own in enumerate(answers) if not own.reason]
    tasks = [(c, fold) for c in learnable for fold in np.unique(study.folds[labelled]).tolist()]
    networks = dict(zip(tasks, study.map("Training networks", fit, tasks), strict=True))
    if not learnable:
        return answers
    rest = _described(study, "Testing networks", segmenter, every, labelled & ~chosen)
    for held, rows in chain(parts, rest):
        for c in learnable:
            chances = probability(networks[c, study.folds[held.photo[0]]].logits(rows.T))
            answers[c].add(held, c, settings.purity, chances > settings.threshold)
    return answers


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


def _described(
    study: Study, stage: str, segmenter: str, every: Sequence[str], photos: Bools
) -> Iterator[tuple[RegionTable, Floats]]:
    """Stream the regions of some photos with their features, a part of one fold at a time."""
    if not photos.any():
        return
    task = partial(_pooled, every.index(segmenter), every)
    pooled = study.map_photos(stage, task, np.flatnonzero(photos))
    for _, table in study.regions(segmenter):
        own = table.take(photos[table.photo])
        if len(own.photo):
            rows = np.concatenate(list(islice(pooled, len(np.unique(own.photo)))))
            yield own, np.hstack([rows, own.features], dtype=np.float32)
    next(pooled, None)  # lets the stream report its end


def _pooled(wanted: int, segmenters: Sequence[str], photo: PhotoWork) -> Floats:
    """Return one segmenter's pooled features. The others' are cached, to describe a photo once."""
    cells = cache(lambda: describe(photo.pixels).features)

    def pool(regions: Regions) -> Floats:
        recipe = f"cells v{VERSION} under {hashlib.sha256(regions.tobytes()).hexdigest()[:32]}"
        data = photo.remember(
            recipe, lambda: pooled_features(cells(), regions).astype(np.float16).tobytes()
        )
        return np.frombuffer(data, np.float16).reshape(regions.max() + 1, -1)

    return [pool(photo.segmentation(name).regions) for name in segmenters][wanted]
