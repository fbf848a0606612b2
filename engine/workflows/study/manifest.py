"""A run's manifest: enough for a colleague with the same photos to get the same results."""

import hashlib
import json
import zlib
from collections.abc import Mapping
from functools import cache, partial
from typing import Literal

import pandas as pd
from pydantic import BaseModel, Field, ValidationError

from ....db.queries import planning, runs
from ....db.queries.masks import MaskRecord, mask_records
from ....db.workspace import Workspace
from ...errors import InputError
from .naming import checked_labels
from .plan import Plan, algorithm_versions, pinned_sources
from .settings import Orientation, Settings


class _Photo(BaseModel):
    digest: str
    photo: str
    dataset: str
    orientation: Orientation
    tags: list[str]
    photo_group: int = Field(ge=0, lt=2**31)
    fold: int = Field(ge=0)
    masks: dict[str, str]
    """Class -> the hash of its mask."""
    maps: dict[str, str]
    """Imported segmenter -> the hash of its label map."""


class _Manifest(BaseModel):
    format: Literal[1]
    name: str
    generated: bool
    settings: Settings
    algorithms: dict[str, int]
    libraries: dict[str, str]
    photos: list[_Photo] = Field(min_length=1)


def run_manifest(workspace: Workspace, run: runs.Run) -> str:
    """Return a run's settings, versions, and photos with their hashes and folds, as JSON."""
    photos, sources = pinned_sources(workspace, run.run_id)
    hash_of = cache(partial(_mask_hash, workspace))
    entries = [
        row
        | {
            "tags": list(row["tags"]),
            "masks": {name: hash_of(record) for name, record in source.masks.items()},
            "maps": {name: hash_of(record) for name, record in source.maps.items()},
        }
        for row, source in zip(photos.to_dict("records"), sources, strict=True)
    ]
    fields = {"format": 1, "name": run.name, "generated": run.generated, "photos": entries}
    fields |= {"settings": json.loads(run.settings), **json.loads(run.versions)}
    return _Manifest.model_validate(fields).model_dump_json(indent=1)


def plan_manifest(workspace: Workspace, data: bytes, name: str) -> Plan:
    """Find a manifest's photos and masks in the workspace, by their content.

    `data` is the file's bytes, and `name` is what messages call it. The run computes every
    analysis, so that it checks the results and does not copy them.
    """
    manifest = _read(data, name)
    with workspace.read() as cursor:
        stored = planning.masks_of_photos(cursor, [photo.digest for photo in manifest.photos])
        records = mask_records(cursor, stored["mask_id"].dropna())
    photo_ids = dict(zip(stored["digest"], stored["photo_id"], strict=True))
    mask_ids = {
        (digest, _mask_hash(workspace, records[int(mask_id)])): int(mask_id)
        for digest, _, mask_id in stored.dropna().itertuples(index=False)
    }
    lacking = [
        f"{photo.dataset}/{photo.photo}"
        for photo in manifest.photos
        if photo.digest not in photo_ids
        or any(
            (photo.digest, h) not in mask_ids for h in (*photo.masks.values(), *photo.maps.values())
        )
    ]
    if lacking:
        raise InputError(
            f"{name}: the workspace lacks the photo or the very mask for {len(lacking)} of its "
            f"{len(manifest.photos)} photos, such as {lacking[0]}. Import the same files first, "
            "with the same classes. The regions of a Python function stay in their own workspace."
        )

    def pinned(column: str, hashes: list[Mapping[str, str]]) -> pd.DataFrame:
        rows = [
            (photo_ids[photo.digest], key, mask_ids[photo.digest, mask_hash])
            for photo, by_name in zip(manifest.photos, hashes, strict=True)
            for key, mask_hash in by_name.items()
        ]
        return pd.DataFrame(rows, columns=["photo_id", column, "mask_id"])

    photos = [
        photo.model_dump(exclude={"digest", "masks", "maps"})
        | {"photo_id": photo_ids[photo.digest]}
        for photo in manifest.photos
    ]
    masks = pinned("class", [photo.masks for photo in manifest.photos])
    maps = pinned("segmenter", [photo.maps for photo in manifest.photos])
    settings = manifest.settings.as_recorded()
    return Plan(settings, manifest.generated, pd.DataFrame(photos), masks, maps, afresh=True)


def _read(data: bytes, name: str) -> _Manifest:
    try:
        manifest = _Manifest.model_validate_json(data.decode("utf-8-sig", "replace"))
    except ValidationError as invalid:
        error = invalid.errors()[0]
        where = ".".join(map(str, error["loc"])) or "the file"
        raise InputError(f"{name} is not a run's manifest: {where}: {error['msg']}.") from None
    settings, photos = manifest.settings, manifest.photos
    if not (settings.classes and settings.segmenters):
        raise InputError(f"{name} names no class or no segmenter.")
    checked_labels({(spec, settings.label(spec)) for spec in settings.segmenters})
    if len({photo.digest for photo in photos}) < len(photos):
        raise InputError(f"{name} lists a photo twice.")
    if any(photo.maps.keys() != photos[0].maps.keys() for photo in photos):
        raise InputError(f"{name} has an imported segmenter's maps for only some of its photos.")
    if max(photo.fold for photo in photos) >= settings.folds:
        raise InputError(f"{name} has more folds than its settings' {settings.folds}.")
    if (versions := algorithm_versions(settings, photos[0].maps)) != manifest.algorithms:
        raise InputError(
            f"{name} was made with the algorithms {manifest.algorithms}, and this release has "
            f"{versions}. Install Eigenregions {manifest.libraries.get('eigenregions', '')}."
        )
    return manifest


def _mask_hash(workspace: Workspace, record: MaskRecord) -> str:
    """Hash a mask's values and meaning; not its compressed bytes, which depend on zlib's build."""
    if record.picture is None:
        raise InputError("A mask of this run was erased with its data set.")
    meaning = json.dumps([record.legend, record.looked_for]).encode()
    return hashlib.sha256(
        zlib.decompress(workspace.pictures.get(record.picture)) + meaning
    ).hexdigest()
