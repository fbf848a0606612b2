"""What helps a labeller: fine regions, a first draft, what to label next, and when to stop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd

from ....db.connection import Cursor
from ....db.queries.catalogue import datasets, photo_pictures
from ....db.queries.labelling import subject
from ....db.queries.masks import mask_records, winning_masks
from ....db.workspace import Workspace
from ...arrays import Floats, Ints, Pixels, Regions
from ...basis.coverage import coverage
from ...basis.fit import fit
from ...basis.subsets import photos_needed, subset_curve
from ...features.dinov2 import Dinov2Options, load_dinov2
from ...masks.legend import YES
from ...models.maps.model import Prediction
from ...runtime.weights import WeightsUnavailableError
from ...runtime.workers import threads
from ...segmenters.table import SegmenterSpec
from ...stats.intervals import estimate
from ...stats.tallies import Tallies
from ..apply.classifying import BUILTIN, ChosenModel, choose_model
from ..apply.training import predict_stored
from ..data.grouping import group_photos
from ..photo_sources import load_mask, photo_sources
from ..photo_work import PhotoWork, map_photos
from ..study.settings import Settings
from .learning import Learnt, learn

Result = TypeVar("Result")

FINENESS = (1, 5)
MOST_RANKED = 150
"""The least certain photos are sought among this many."""
ESTIMATE_FROM = 40
"""With fewer photos, two disjoint samples have only one size, and nothing can be extrapolated."""
_MOST_FOR_ESTIMATE = 400


@dataclass(frozen=True)
class _Suggesters:
    """The workspace's model if it knows a wanted class, and what is learnt of the other classes."""

    model: ChosenModel | None
    learnt: Learnt | None

    @classmethod
    def of(cls, workspace: Workspace, photo_id: int, classes: Sequence[str]) -> "_Suggesters":
        chosen = choose_model(workspace)
        if chosen.saved.model.pretrained and set(classes) & set(chosen.saved.model.classes):
            try:
                load_dinov2()
            except WeightsUnavailableError:
                chosen = choose_model(workspace, BUILTIN)
        new, learnt = [name for name in classes if name not in chosen.saved.model.classes], None
        if new:
            group_photos(workspace)
            with workspace.read() as cursor:
                photo = subject(cursor, photo_id)
                generated = bool(photo and datasets(cursor)[photo.dataset].kind == "generated")
            learnt = learn(workspace, new, generated=generated)
        return cls(chosen if len(new) < len(classes) else None, learnt)

    @property
    def pretrained(self) -> set[Dinov2Options]:
        models = self.model and self.model.saved.model, self.learnt
        return {model.pretrained for model in models if model and model.pretrained}

    def predict(self, photo: PhotoWork) -> list[Prediction]:
        predictions = [predict_stored(self.model.saved.model, photo)] if self.model else []
        return predictions + ([self.learnt.predict(photo)] if self.learnt else [])

    def map(
        self, workspace: Workspace, task: Callable[[list[Prediction]], Result], ids: Sequence[int]
    ) -> list[Result]:
        """Return what `task` makes of the predictions for each photo."""
        with workspace.read() as cursor:
            pictures = photo_pictures(cursor, ids)
            sources = photo_sources(cursor, {i: pictures[i] for i in ids}, [])
        with threads() as workers:
            each = partial(self._apply, task)
            return list(map_photos(workspace, workers, each, sources, pretrained=self.pretrained))

    def _apply(self, task: Callable[[list[Prediction]], Result], photo: PhotoWork) -> Result:
        return task(self.predict(photo))


def over_segment(pixels: Pixels, fineness: int) -> Regions:
    """Cut a stored photo into regions to click on: about 60 at fineness 1, and 2,000 at 5."""
    area = pixels.shape[0] * pixels.shape[1] / (130 * 2.5 ** (fineness - 1))
    values = {"k": max(10, area / 4), "sigma": 0.6, "min_size": max(1, round(area))}
    return SegmenterSpec.of("felzenszwalb", values).segment(pixels)


def draft(
    workspace: Workspace, photo_id: int, pixels: Pixels, classes: Sequence[str]
) -> tuple[Ints, str]:
    """Suggest each pixel's class, numbered from 1 with 0 for none, and name the sources.

    A mask that looked for the class comes first, then the workspace's model, and for a class that
    the model lacks, what the photos finished so far have taught.
    """
    with workspace.read() as cursor:
        winners = winning_masks(cursor, classes, photo_ids=[photo_id]).query("looked")
        records = mask_records(cursor, winners["mask_id"])
    unmasked = [name for name in classes if name not in set(winners["class"])]
    suggesters = _Suggesters.of(workspace, photo_id, unmasked)
    (maps,) = suggesters.map(workspace, _maps, [photo_id])
    sources = [source.summary for source in (suggesters.model, suggesters.learnt) if source]
    for name, mask_id in zip(winners["class"], winners["mask_id"], strict=True):
        mask = load_mask(workspace.pictures, records[mask_id])
        maps[name] = 2.0 * (mask.resized((pixels.shape[1], pixels.shape[0])).truth(name) == YES)
    nothing = np.full(pixels.shape[:2], 0.5)
    suggested = np.argmax([nothing, *(maps.get(name, nothing) for name in classes)], axis=0)
    return suggested, " and ".join([*winners["dataset"].unique(), *sources])


def least_certain(
    workspace: Workspace, photo_ids: Sequence[int], classes: Sequence[str]
) -> list[int]:
    """Reorder the first photos so that those on which the model is least certain lead."""
    if not (first := photo_ids[:MOST_RANKED]):
        return []
    suggesters = _Suggesters.of(workspace, first[0], classes)
    found = suggesters.map(workspace, partial(_uncertainty, classes), first)
    doubts = dict(zip(first, found, strict=True))
    return [*sorted(first, key=lambda photo_id: -doubts[photo_id]), *photo_ids[MOST_RANKED:]]


def finished_masks(cursor: Cursor, name: str, dataset_ids: Sequence[int]) -> dict[int, int]:
    """Return the mask id of each photo that is in a class's sample by now."""
    sample = _samples(cursor, [name], dataset_ids)
    return dict(zip(sample["photo_id"].tolist(), sample["mask_id"].tolist(), strict=True))


def finished_counts(
    cursor: Cursor, classes: Sequence[str], dataset_ids: Sequence[int]
) -> dict[str, int]:
    """Return the number of `finished_masks` of each class."""
    counts = _samples(cursor, classes, dataset_ids)["class"].value_counts()
    return {name: int(counts.get(name, 0)) for name in classes}


def _samples(cursor: Cursor, classes: Sequence[str], dataset_ids: Sequence[int]) -> pd.DataFrame:
    winners = winning_masks(cursor, classes, dataset_ids)
    return winners[winners["looked"] & (winners["share"] >= Settings.checked().min_share)]


def photos_wanted(workspace: Workspace, name: str, dataset_ids: Sequence[int]) -> int | None:
    """Estimate the photos that a class needs, as a run would with the default tolerances.

    The interval of fit is that of kmeans. None where the labels so far cannot tell.
    """
    with workspace.read() as cursor:
        masks = finished_masks(cursor, name, dataset_ids)
        some = np.random.default_rng(0).permutation(list(masks))[:_MOST_FOR_ESTIMATE].tolist()
        rows = [(photo_id, name, masks[photo_id]) for photo_id in some]
        sources = photo_sources(cursor, photo_pictures(cursor, some), rows)
    with threads() as workers:
        measured = map_photos(workspace, workers, partial(_coverage_and_fit, name), sources)
        found = [pair for pair in measured if pair is not None]
        if len(found) < ESTIMATE_FROM:
            return None
        coverages, fits = map(np.array, zip(*found, strict=True))
        photos = np.arange(len(found))
        curve = subset_curve(coverages, photos, photos, seed=0)
    _, low, high, _ = estimate(Tallies.mean(fits), photos)
    sizes, disjoint = [point.size for point in curve], [point.disjoint for point in curve]
    return photos_needed(len(found), float(high - low), sizes, disjoint).total


def _maps(predictions: Sequence[Prediction]) -> dict[str, Floats]:
    return {name: plane for each in predictions for name, plane in each.maps().items()}


def _uncertainty(classes: Sequence[str], predictions: Sequence[Prediction]) -> float:
    """The mean over the patches of p (1 - p), summed over those `classes` that are predicted."""
    chances = (each.patches[np.isin(each.classes, classes)] for each in predictions)
    return sum(float((p * (1 - p)).mean(axis=(1, 2)).sum()) for p in chances)


def _coverage_and_fit(name: str, photo: PhotoWork) -> tuple[Floats, float] | None:
    truth = photo.truth(name)
    if not (truth == YES).any():
        return None
    return coverage(truth == YES), fit(photo.segmentation("kmeans").regions, truth)
