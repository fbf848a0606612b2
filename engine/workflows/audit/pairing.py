"""Finding the stored photos that show the same thing, and grouping those that cross a split."""

from collections.abc import Collection, Iterable, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from ....db.queries import audits, groups
from ....db.queries.audits import AuditedPhoto
from ....db.workspace import Workspace
from ...arrays import Floats
from ...audit.leaks import COPY, SIDE, VERSION, VIDEO, Keypoints, candidate_pairs, relation
from ...features.dinov2 import DEFAULT_OPTIONS, WIDTH
from ...runtime.progress import Progress
from ...runtime.workers import Workers, chunks
from ..data.grouping import group_photos, merged_groups
from ..photo_sources import PhotoSource
from ..photo_work import PhotoWork, map_photo_batches, map_photos
from .sequences import declared_videos, undeclared_videos

Pair = tuple[int, int]
"""Two photo ids, the lower first."""

_KEYPOINT_SIZE = (SIDE, SIDE)  # no run has this working size, so none loads these cache entries
_BATCH = 64
_LEAST_MATCHING_STEPS = 0.1


def find_pairs(
    workspace: Workspace,
    workers: Workers,
    datasets: Sequence[Sequence[AuditedPhoto]],
    progress: Progress,
) -> dict[Pair, str]:
    """Return how photos are related, within and between data sets.

    This computes the pretrained features of every photo that lacks them.
    """
    by_id = {photo.photo_id: photo for photos in datasets for photo in photos}
    photos = sorted(by_id.values(), key=lambda photo: photo.picture)
    sources = [PhotoSource(photo.photo_id, photo.picture) for photo in photos]
    embeddings = map_photos(
        workspace,
        workers,
        _embedding,
        sources,
        size_wh=_KEYPOINT_SIZE,
        pretrained=[DEFAULT_OPTIONS],
        progress=progress,
        stage="Describing photos",
    )
    candidates = candidate_pairs(np.array(list(embeddings))).tolist()

    found: dict[Pair, str] = {}
    first_of: dict[str, int] = {}
    for photo in photos:
        first = first_of.setdefault(photo.copy_group, photo.photo_id)
        if first != photo.photo_id:
            found[_pair(first, photo.photo_id)] = COPY

    batches = chunks([(sources[a], sources[b]) for a, b in candidates], _BATCH)
    results = map_photo_batches(
        workspace,
        workers,
        _relations,
        (list({s.photo_id: s for pair in batch for s in pair}.values()) for batch in batches),
        ([(a.photo_id, b.photo_id) for a, b in batch] for batch in batches),
        size_wh=_KEYPOINT_SIZE,
    )
    for done, related in enumerate(results, 1):
        found.update(related)
        progress("Comparing photos", min(done * _BATCH, len(candidates)), len(candidates))

    for members in datasets:
        # A numbered series of like things, such as aeroplanes, can look like a video.
        noticed = [
            video
            for video in undeclared_videos(members)
            if np.mean([step in found for step in _steps(video)]) >= _LEAST_MATCHING_STEPS
        ]
        for video in [*declared_videos(members), *noticed]:
            found |= {step: VIDEO for step in _steps(video) if found.get(step) != COPY}
    return found


def group_leaks(workspace: Workspace, dataset_ids: Collection[int]) -> int:
    """Group every leak of some data sets that is not grouped yet, as `group_pairs` does."""
    with workspace.read() as cursor:
        leaks = audits.leaks(cursor, dataset_ids)
    apart = leaks[~leaks["grouped"]]
    return group_pairs(workspace, list(zip(apart["photo_id"], apart["other_id"], strict=True)))


def group_pairs(workspace: Workspace, pairs: Collection[Pair]) -> int:
    """Put each pair in one group, with all that the audit found related to it.

    Grouping two frames thus groups their video. Return how many photos that concerns.
    """
    with workspace.write() as cursor:
        links = [list(map(str, pair)) for pair in [*audits.related_photos(cursor), *pairs]]
        chain_of = merged_groups(links)
        wanted: dict[str, set[int]] = {chain_of[str(first)]: set() for first, _ in pairs}
        for photo_id, name in chain_of.items():
            if name in wanted:
                wanted[name].add(int(photo_id))
        joined = {frozenset(photo_ids) for photo_ids in groups.joins(cursor).values()}
        for photo_ids in wanted.values():
            if frozenset(photo_ids) not in joined:
                groups.add_join(cursor, photo_ids)
    group_photos(workspace)
    return sum(map(len, wanted.values()))


def ungroup_photos(workspace: Workspace, photo_ids: Collection[int]) -> int:
    """Undo `group_pairs` wherever it took in one of these photos. Return the photos concerned."""
    wanted, freed = set(photo_ids), set()
    with workspace.write() as cursor:
        for join_id, members in groups.joins(cursor).items():
            if wanted.intersection(members):
                groups.delete_join(cursor, join_id)
                freed.update(members)
    group_photos(workspace)
    return len(freed)


def ungroup_leaks(workspace: Workspace, dataset_ids: Collection[int]) -> int:
    """Undo every grouping of some data sets' photos, and return how many photos that concerns."""
    with workspace.read() as cursor:
        photos = [photo for id_ in dataset_ids for photo in audits.audited_photos(cursor, id_)]
    return ungroup_photos(workspace, [photo.photo_id for photo in photos])


def _pair(first: int, second: int) -> Pair:
    return min(first, second), max(first, second)


def _steps(video: Sequence[int]) -> list[Pair]:
    return [_pair(*frames) for frames in pairwise(video)]


def _keypoints(photo: PhotoWork) -> Keypoints:
    data = photo.remember(f"keypoints v{VERSION}", lambda: Keypoints.of(photo.pixels).encode())
    return Keypoints.decode(data)


def _embedding(photo: PhotoWork) -> Floats:
    _keypoints(photo)  # now, while the photo is decoded
    return photo.pretrained().photo[-WIDTH:]


def _relation(first: PhotoWork, second: PhotoWork) -> bytes:
    return (relation(_keypoints(first), _keypoints(second)) or "").encode()


def _relations(photos: Sequence[PhotoWork], pairs: Iterable[Pair]) -> list[tuple[Pair, str]]:
    by_id, related = {photo.source.photo_id: photo for photo in photos}, []
    for first_id, second_id in pairs:
        first, second = by_id[first_id], by_id[second_id]
        recipe = f"relation v{VERSION} to {second.source.picture}"
        if kind := first.remember(recipe, partial(_relation, first, second)).decode():
            related.append((_pair(first_id, second_id), kind))
    return related
