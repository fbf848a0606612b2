"""Learning the classes that no model knows while they are labelled, with no training step.

Each finished photo is added to the sums of a ridge head, which takes a few milliseconds to solve.
"""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from ....db.connection import Cursor
from ....db.queries.catalogue import datasets, photo_pictures
from ....db.queries.groups import training_photo_ids
from ....db.queries.masks import winning_masks
from ....db.queries.planning import candidate_photos
from ....db.workspace import Workspace
from ...features.dinov2 import DEFAULT_OPTIONS, WEIGHTS, Dinov2Options, load_dinov2
from ...masks.legend import Names
from ...models.maps.model import Prediction
from ...models.ridge import RidgeHead, RidgeSums, patch_targets
from ...runtime.weights import WEIGHTS_VARIABLE, WeightsUnavailableError
from ...runtime.workers import chunks, threads
from ...text import counted
from ..apply.training import labelled_photo, some_of_each, stored_patches
from ..photo_sources import photo_sources
from ..photo_work import PhotoWork, map_photo_batches

LEAST_FINISHED = 2
"""A class is suggested once so many finished photos show it."""
MOST_AT_ONCE = 60
"""Of more photos that are new to the learner, it takes this many, the latest first."""
_PRETRAINED_PENALTY, _CLASSIC_PENALTY = 5000.0, 100.0
_ENLARGEMENT = 3  # a pretrained patch is too coarse for the guided filter


@dataclass(frozen=True, eq=False)
class Learnt:
    """What finished photos have taught of some classes.

    Attributes
    ----------
    pretrained
        The features that `head` takes. None stands for the classic ones.
    summary
        What it learnt from, as a phrase.
    """

    classes: Names
    pretrained: Dinov2Options | None
    head: RidgeHead
    summary: str

    def predict(self, photo: PhotoWork) -> Prediction:
        """Classify a stored photo, which must have been opened with the features `pretrained`."""
        planes = np.moveaxis(self.head.predict(stored_patches(photo, self.pretrained)), 2, 0)
        scale, cubic = _ENLARGEMENT if self.pretrained else 1, cv2.INTER_CUBIC
        enlarged = [cv2.resize(p, None, fx=scale, fy=scale, interpolation=cubic) for p in planes]
        return Prediction(self.classes, photo.pixels, np.clip(enlarged, 0, 1))


@dataclass
class _Memory:
    """The sums so far, and the (photo id, class, mask id) of each mask that was considered."""

    sums: RidgeSums
    pretrained: Dinov2Options | None = None
    masks: set[tuple[int, str, int]] = field(default_factory=set)
    photos: set[int] = field(default_factory=set)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def forget(self) -> None:
        self.sums, self.masks, self.photos = RidgeSums(self.sums.classes), set(), set()


def learn(workspace: Workspace, classes: Sequence[str], *, generated: bool) -> Learnt | None:
    """Return a classifier of those `classes` that enough finished photos show, if there are any.

    Only photos finished since the last call are read, unless a mask has been changed or removed.
    `generated` chooses the demo's scenes, which never need the network, in place of real photos.
    """
    with workspace.read() as cursor:
        masks = _finished_masks(cursor, classes, "generated" if generated else "imported")
    showing = masks["class"][masks["share"] > 0].value_counts()
    ready = tuple(name for name in classes if showing.get(name, 0) >= LEAST_FINISHED)
    if not ready:
        return None
    memory = _memory(workspace.folder, ready, generated)
    with memory.lock:
        # One download is tried. After that, the weights are taken up once they are here.
        if not (generated or memory.pretrained) and (not memory.masks or WEIGHTS.is_here()):
            with suppress(WeightsUnavailableError):
                load_dinov2()
                memory.forget()
                memory.pretrained = DEFAULT_OPTIONS
        _catch_up(workspace, memory, ready, masks[masks["class"].isin(ready)])
        sums, pretrained, count = memory.sums, memory.pretrained, len(memory.photos)
    if not sums.parts:
        return None
    head = sums.fit(_PRETRAINED_PENALTY if pretrained else _CLASSIC_PENALTY)
    summary = f"a model learnt from {counted(count, 'finished photo')}"
    if not (pretrained or generated):
        summary += (
            ", on the classic features since the pretrained weights could not be had "
            f"(see {WEIGHTS_VARIABLE} in the model card)"
        )
    return Learnt(ready, pretrained, RidgeHead(head.weights, np.nan_to_num(head.offsets)), summary)


def _finished_masks(cursor: Cursor, classes: Sequence[str], kind: str) -> pd.DataFrame:
    """The rows of `winning_masks` that looked for their class and may be learnt from.

    The test split is left out, except for labels made here on photos that only chance put in it.
    """
    known = datasets(cursor).values()
    ids = [dataset.dataset_id for dataset in known if dataset.kind == kind]
    masks = winning_masks(cursor, classes, ids).query("looked")
    declared = [candidate_photos(cursor, ids, [split])["photo_id"] for split in ("test", "val")]
    by_chance = ~masks["dataset_id"].isin(ids) & ~masks["photo_id"].isin(pd.concat(declared))
    return masks[masks["photo_id"].isin(training_photo_ids(cursor)) | by_chance]


@lru_cache(maxsize=4)
def _memory(folder: Path, classes: Names, generated: bool) -> _Memory:
    """Return the one memory of these classes in a workspace, which all its labellers share."""
    return _Memory(RidgeSums(len(classes)))


def _catch_up(workspace: Workspace, memory: _Memory, classes: Names, masks: pd.DataFrame) -> None:
    rows = list(zip(*(masks[c].tolist() for c in ("photo_id", "class", "mask_id")), strict=True))
    if not memory.masks.issubset(rows):
        memory.forget()
    new = masks[np.array([row not in memory.masks for row in rows])]
    if new.empty:
        return
    latest = new.sort_values("mask_id", ascending=False)["photo_id"].unique()
    shares = new.pivot_table("share", "photo_id", "class").loc[latest]
    chosen = latest[some_of_each(shares.to_numpy() > 0, MOST_AT_ONCE)].tolist()
    with workspace.read() as cursor:
        sources = photo_sources(cursor, photo_pictures(cursor, chosen), set(rows) - memory.masks)
    task = partial(_sums, classes, memory.pretrained)
    pretrained = [memory.pretrained] if memory.pretrained else []
    with threads() as workers:
        parts = map_photo_batches(
            workspace, workers, task, chunks(sources, 4), pretrained=pretrained
        )
        memory.sums = sum(parts, memory.sums)
    memory.masks, memory.photos = set(rows), memory.photos.union(chosen)


def _sums(classes: Names, pretrained: Dinov2Options | None, photos: list[PhotoWork]) -> RidgeSums:
    sums = RidgeSums(len(classes))
    for photo in photos:
        patches = stored_patches(photo, pretrained)
        grid_wh = patches.shape[1], patches.shape[0]
        sums += RidgeSums.of(patches, patch_targets(labelled_photo(photo, classes).truth, grid_wh))
    return sums
