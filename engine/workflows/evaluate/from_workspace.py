"""A workspace's data sets as the truth, and its imported segmenters as models."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from ....db.queries import catalogue
from ....db.queries.audits import left_out_ids
from ....db.queries.evaluations import annotation_ids, labelled_photo_ids
from ....db.queries.masks import MaskRecord, mask_records, winning_masks
from ....db.queries.planning import candidate_photos
from ....db.workspace import Workspace
from ...arrays import Pixels
from ...errors import InputError
from ...formats.legends.class_files import Classes
from ...formats.placing import Frame
from ...formats.renaming import rename
from ...masks.encoding import decode_legend
from ...masks.legend import NO, NOT, OTHER_NAME, UNKNOWN, UNKNOWN_NAME, YES, Legend, Names
from ...masks.mask import Mask
from ...photos.read import full_pixels
from ...stats.overlap import truth_table
from ...text import counted
from ..photo_sources import load_mask
from .inputs import GroundTruth, Model, TruthPhoto

_DRAWN_FORMATS = re.compile("coco|labelme|label.studio|cvat|yolo|ade20k|each class", re.IGNORECASE)
"""Formats whose masks were numbered on import, so that their values mean nothing to a model."""


def stored_truth(
    workspace: Workspace, dataset: catalogue.DatasetRecord, given: Classes
) -> GroundTruth:
    """Return a data set's masks, with the corrections made on the Label page, or its annotators.

    Of the `given` class file, only the renaming applies to stored masks.
    """
    with workspace.read() as cursor:
        ids, left_out = annotation_ids(cursor, dataset.dataset_id), left_out_ids(cursor)
        skipped = sum(each[0] in left_out for each in ids.values())
        records = mask_records(cursor, (mask_id for each in ids.values() for mask_id in each))
        classes = sorted({name for record in records.values() for name in record.looked_for})
        if classes:
            ids = {key: each[:1] for key, each in ids.items() if records[each[0]].looked_for}
        corrected: dict[int, dict[str, int]] = {}
        if dataset.kind != "labelled" and (labelled := labelled_photo_ids(cursor)) and classes:
            winners = winning_masks(cursor, classes, [dataset.dataset_id], labelled)
            for photo_id, name, mask_id in winners[["photo_id", "class", "mask_id"]].to_numpy():
                corrected.setdefault(photo_id, {})[name] = mask_id
        labels = mask_records(cursor, (i for each in corrected.values() for i in each.values()))
        rows = candidate_photos(cursor, [dataset.dataset_id]).set_index("photo_id")
        paths = catalogue.photo_paths(cursor, [dataset.name])
        frames = {photo.photo_id: photo for photo in catalogue.photo_records(cursor).values()}
        summary = next(s for s in catalogue.dataset_summaries(cursor) if s.name == dataset.name)
    photos = []
    for photo_id, name, tags, group in rows[["photo", "tags", "photo_group"]].itertuples():
        frame, by_class = frames[photo_id], corrected.get(photo_id, {})
        mask_ids = sorted(set(by_class.values())) or ids.get(photo_id, [])
        if len(mask_ids) > 1 and by_class:
            read = partial(
                _corrected, workspace, given, {n: labels[i] for n, i in by_class.items()}
            )
        else:
            read = partial(
                _masks, workspace, given, [labels.get(i) or records[i] for i in mask_ids]
            )
        if mask_ids and left_out.isdisjoint(mask_ids):
            path, pixels = paths.get(photo_id, name), partial(_pixels, workspace, frame.picture)
            found = partial(frames.__getitem__, photo_id)
            photo = TruthPhoto(path, name, read, group, list(tags), pixels, found)
            photos.append(replace(photo, photo_id=photo_id, mask_ids=mask_ids))
    if not photos:
        raise InputError(f"The data set {dataset.name} has no masks.")
    photos.sort(key=lambda photo: photo.path)
    legend = Classes()
    if classes and dataset.kind != "labelled" and not _DRAWN_FORMATS.search(summary.format or ""):
        values = _shared_legend(records.values())
        legend = Classes(colours=values) if max(values, default=0) > 0xFFFF else Classes(values)
    generated = dataset.kind == "generated"
    notes = [f"Left out after an audit: {counted(skipped, 'mask')}."] if skipped else []
    return GroundTruth(dataset.name, photos, bool(classes), legend, generated, notes=notes)


def stored_model(
    workspace: Workspace, dataset: catalogue.DatasetRecord, truth: GroundTruth, given: Classes
) -> Model:
    """Return the maps of an imported segmenter, or the masks of a second data set."""
    positions = {photo.photo_id: at for at, photo in enumerate(truth.photos)}
    if None in positions:
        raise InputError(
            f"The maps of {dataset.name} belong to photos in the workspace, so the truth must be "
            "the name of a data set too."
        )
    with workspace.read() as cursor:
        ids = annotation_ids(cursor, dataset.dataset_id)
        mask_ids = {positions[key]: each[0] for key, each in ids.items() if key in positions}
        records = mask_records(cursor, mask_ids.values())
    readers = {
        at: partial(_map, workspace, given, records[mask_id]) for at, mask_id in mask_ids.items()
    }
    named = [record for record in records.values() if record.looked_for]
    return Model(dataset.name, readers, bool(named), _shared_legend(named), mask_ids=mask_ids)


def _shared_legend(records: Iterable[MaskRecord]) -> dict[int, Names]:
    """Return what the masks' values mean, or nothing if they disagree."""
    shared: dict[int, Names] = {}
    for text in {record.legend for record in records}:
        for value, names in decode_legend(text).names.items():
            if shared.setdefault(value, names) != names:
                return {}
    return shared


def _masks(workspace: Workspace, given: Classes, records: list[MaskRecord]) -> list[Mask]:
    return [_renamed(load_mask(workspace.pictures, record), given) for record in records]


def _map(workspace: Workspace, given: Classes, record: MaskRecord, frame: Frame) -> Mask:
    return _renamed(load_mask(workspace.pictures, record), given)


def _renamed(mask: Mask, given: Classes) -> Mask:
    changes = given.renaming or given.may_contain
    return rename(mask, given.renaming, given.may_contain) if changes else mask


def _pixels(workspace: Workspace, picture: str) -> Pixels:
    return full_pixels(workspace.pictures.get(picture), picture)


def _corrected(
    workspace: Workspace, given: Classes, records: Mapping[str, MaskRecord]
) -> list[Mask]:
    """Join masks into one, which says of each class what that class's own mask says."""
    masks = {record: load_mask(workspace.pictures, record) for record in set(records.values())}
    height, width = max(mask.values.shape for mask in masks.values())
    masks = {record: mask.resized((width, height)) for record, mask in masks.items()}
    joint = np.ravel_multi_index(
        [mask.regions for mask in masks.values()], [len(mask.present) for mask in masks.values()]
    )
    _, firsts, values = np.unique(joint, return_index=True, return_inverse=True)
    verdicts = {
        name: truth_table(masks[record], (name,))[masks[record].regions.flat[firsts], 0]
        for name, record in records.items()
    }
    legend = {}
    for value in range(len(firsts)):
        said = {
            verdict: [n for n in verdicts if verdicts[n][value] == verdict]
            for verdict in (YES, NO, UNKNOWN)
        }
        doubts = [*(NOT + name for name in said[NO]), UNKNOWN_NAME] if said[UNKNOWN] else []
        legend[value] = (*said[YES], *doubts) or (OTHER_NAME,)
    merged = Mask(
        values.reshape(height, width).astype(np.int32), Legend(legend), frozenset(records)
    )
    return [_renamed(merged, given)]
