"""What helps a labeller: fine regions, a first draft, what to label next, and when to stop."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ....db.connection import Cursor
from ....db.queries.catalogue import photo_pictures
from ....db.queries.masks import mask_records, winning_masks
from ....db.workspace import Workspace
from ...arrays import Floats, Ints, Pixels, Regions
from ...basis.coverage import coverage
from ...basis.fit import fit
from ...basis.subsets import photos_needed, subset_curve
from ...masks.legend import YES
from ...models.maps.model import MapModel
from ...runtime.workers import threads
from ...segmenters.table import SegmenterSpec
from ...stats.intervals import estimate
from ...stats.tallies import Tallies
from ..apply.classifying import choose_model
from ..photo_sources import load_mask, photo_sources
from ..photo_work import PhotoWork, map_photos
from ..study.settings import Settings

FINENESS = (1, 5)
MOST_RANKED = 150
"""The least certain photos are sought among this many."""
ESTIMATE_FROM = 40
"""With fewer photos, two disjoint samples have only one size, and nothing can be extrapolated."""
_MOST_FOR_ESTIMATE = 400


def over_segment(pixels: Pixels, fineness: int) -> Regions:
    """Cut a stored photo into regions to click on: about 60 at fineness 1, and 2,000 at 5."""
    area = pixels.shape[0] * pixels.shape[1] / (130 * 2.5 ** (fineness - 1))
    values = {"k": max(10, area / 4), "sigma": 0.6, "min_size": max(1, round(area))}
    return SegmenterSpec.of("felzenszwalb", values).segment(pixels)


def draft(
    workspace: Workspace, photo_id: int, pixels: Pixels, classes: Sequence[str]
) -> tuple[Ints, str]:
    """Suggest each pixel's class, numbered from 1 with 0 for none, and name the sources.

    A mask that looked for the class comes first, and then the model.
    """
    with workspace.read() as cursor:
        winners = winning_masks(cursor, classes, photo_ids=[photo_id]).query("looked")
        records = mask_records(cursor, winners["mask_id"])
    chosen = choose_model(workspace)
    maps = chosen.saved.model.predict(pixels).maps()
    sources = [chosen.summary] if maps.keys() & set(classes) - set(winners["class"]) else []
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
    model, first = choose_model(workspace).saved.model, photo_ids[:MOST_RANKED]
    with workspace.read() as cursor:
        pictures = photo_pictures(cursor, first)
        sources = photo_sources(cursor, {i: pictures[i] for i in first}, [])
    with threads() as workers:
        found = map_photos(workspace, workers, partial(_uncertainty, model, classes), sources)
        doubts = dict(zip(first, found, strict=True))
    return [*sorted(first, key=lambda photo_id: -doubts[photo_id]), *photo_ids[MOST_RANKED:]]


def finished_masks(cursor: Cursor, name: str, dataset_ids: Sequence[int]) -> dict[int, int]:
    """Return the mask id of each photo that is in a class's sample by now."""
    winners = winning_masks(cursor, [name], dataset_ids)
    sample = winners[winners["looked"] & (winners["share"] >= Settings.checked().min_share)]
    return dict(zip(sample["photo_id"].tolist(), sample["mask_id"].tolist(), strict=True))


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


def _uncertainty(model: MapModel, classes: Sequence[str], photo: PhotoWork) -> float:
    """The mean over the patches of p (1 - p), summed over those `classes` that the model knows."""
    chances = model.predict(photo.pixels).patches[np.isin(model.classes, classes)]
    return float(np.sum(chances * (1 - chances)) / chances[0].size) if len(chances) else 0.0


def _coverage_and_fit(name: str, photo: PhotoWork) -> tuple[Floats, float] | None:
    truth = photo.truth(name)
    if not (truth == YES).any():
        return None
    return coverage(truth == YES), fit(photo.segmentation("kmeans").regions, truth)
