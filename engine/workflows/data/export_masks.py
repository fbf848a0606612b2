"""Exporting masks, so that other tools read them and an import gives the same labels back."""

import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from ....db.connection import Cursor
from ....db.files import Pictures, replacing
from ....db.queries import catalogue
from ....db.queries.exports import ExportedMask, exported_masks
from ....db.queries.masks import MaskRecord, mask_records, winning_masks
from ....db.workspace import Workspace
from ...arrays import SizeWH
from ...errors import InputError
from ...formats import writers
from ...formats.sidecar import PhotoNote, write_sidecar
from ...masks.encoding import decode_legend
from ...photos.batch import PhotoFile, output_paths
from ...photos.read import decode_photo
from ...photos.write import encode_jpeg, encode_png
from ...runtime.progress import Progress, silent
from ...runtime.workers import Workers, threads
from ..jobs.scratch import scratch_folder
from ..photo_sources import load_mask
from .datasets import nothing_removed

_UNSAFE_IN_A_NAME = re.compile(r'[\x00-\x1f/\\:*?"<>|]|^\.|[. ]$')
_REPORT_EVERY = 50


def export_masks(
    workspace: Workspace,
    out: Path,
    datasets: Sequence[str] = (),
    *,
    coco: bool = False,
    progress: Progress = silent,
) -> int:
    """Write a folder for each data set and labeller into `out`, a new folder or zip file.

    Labels made in the dashboard come with the data sets whose photos they are on. Return the
    number of masks.
    """
    with nothing_removed(workspace), _new_folder(out) as folder, threads() as workers:
        with workspace.read() as cursor:
            dataset_ids = _chosen_ids(cursor, datasets)
            masks = exported_masks(cursor, dataset_ids)
            records = _records(cursor, masks, dataset_ids)
        if not masks:
            raise InputError("There are no masks to export. Import some, or label photos.")
        sources = [list(own) for _, own in groupby(masks, lambda mask: mask.dataset)]
        names = _file_names([own[0].dataset for own in sources])
        done = 0
        for own, name in zip(sources, names, strict=True):
            for _ in _write(workspace.pictures, folder / name, own, records, coco, workers):
                done += 1
                if done % _REPORT_EVERY == 0 or done == len(masks):
                    progress("Exporting", done, len(masks))
    return len(masks)


def exported_zip(workspace: Workspace, datasets: Sequence[str], *, coco: bool) -> bytes:
    """Return the zip file that `export_masks` writes."""
    with scratch_folder(workspace) as folder:
        export_masks(workspace, folder / "masks.zip", datasets, coco=coco)
        return (folder / "masks.zip").read_bytes()


def _chosen_ids(cursor: Cursor, names: Sequence[str]) -> list[int]:
    """Return the named data sets, else the user's own, else the demo's."""
    if names:
        return [catalogue.dataset_named(cursor, name).dataset_id for name in names]
    known = catalogue.datasets(cursor).values()
    own = [dataset.dataset_id for dataset in known if dataset.kind == "imported"]
    return own or [dataset.dataset_id for dataset in known if dataset.kind != "segmenter"]


def _records(
    cursor: Cursor, masks: Sequence[ExportedMask], dataset_ids: Sequence[int]
) -> dict[int, MaskRecord]:
    """Return each mask's record, no longer looking for the classes where a label overrules it.

    Labels come back as an ordinary data set, and this is what makes them win again.
    """
    records = mask_records(cursor, [mask.mask_id for mask in masks])
    labels = {mask.mask_id: mask.photo_id for mask in masks if mask.kind == "labelled"}
    classes = {name for mask_id in labels for name in records[mask_id].looked_for}
    winners = winning_masks(cursor, classes, dataset_ids, set(labels.values()))
    winners = winners[winners["mask_id"].isin(labels)]
    keys = zip(winners["photo_id"], winners["class"], strict=True)
    ruling = dict(zip(keys, winners["mask_id"], strict=True))
    for mask in masks:
        record = records[mask.mask_id]
        kept = tuple(
            name
            for name in record.looked_for
            if ruling.get((mask.photo_id, name), mask.mask_id) == mask.mask_id
        )
        records[mask.mask_id] = replace(record, looked_for=kept)
    return records


def _write(
    pictures: Pictures,
    folder: Path,
    masks: Sequence[ExportedMask],
    records: Mapping[int, MaskRecord],
    coco: bool,
    workers: Workers,
) -> Iterator[None]:
    """Write one data set, yielding after each mask."""
    legends = {records[mask.mask_id].legend for mask in masks}
    looked_for = {name for mask in masks for name in records[mask.mask_id].looked_for}
    numbering = writers.Numbering.of(map(decode_legend, legends), looked_for)
    for part in ("images",) if coco else ("images", "masks"):
        (folder / part).mkdir(parents=True)

    def write(item: tuple[ExportedMask, str]) -> tuple[PhotoNote, writers.CocoPhoto]:
        exported, stem = item
        mask = load_mask(pictures, records[exported.mask_id])
        size_wh = mask.values.shape[1], mask.values.shape[0]
        photo, suffix = _photo_file(pictures, exported.picture, size_wh if coco else None)
        (folder / "images" / f"{stem}{suffix}").write_bytes(photo)
        if not coco:
            (folder / "masks" / f"{stem}.png").write_bytes(writers.mask_image(mask, numbering))
        spellings = [(writers.legend_name(name), name) for name in sorted(mask.legend.classes)]
        note = PhotoNote(
            photo=stem,
            source=exported.path,
            looked_for=sorted(mask.looked_for),
            may_contain={outer: list(inner) for outer, inner in mask.legend.may_contain.items()},
            tags=exported.tags,
            true_names={spelled: name for spelled, name in spellings if spelled != name},
        )
        annotations = writers.coco_annotations(mask, numbering) if coco else []
        return note, (f"images/{stem}{suffix}", size_wh, annotations)

    stems = _file_names([Path(mask.path).stem for mask in masks])
    written = []
    for result in workers.map(write, zip(masks, stems, strict=True)):
        written.append(result)
        yield
    write_sidecar(folder, (note for note, _ in written))
    if coco:
        writers.write_coco(folder, numbering, [photo for _, photo in written])
    else:
        writers.write_legend(folder, numbering)


def _photo_file(pictures: Pictures, key: str, size_wh: SizeWH | None) -> tuple[bytes, str]:
    """Return an upright photo's file and suffix; at `size_wh` where that is given."""
    stored = pictures.get(key)
    photo = decode_photo(stored, key)
    if photo.orientation == 1 and size_wh in (None, photo.size_wh):
        return stored, ".png" if stored.startswith(b"\x89PNG") else ".jpg"
    if size_wh is None:
        return encode_png(photo.pixels), ".png"
    resized = np.asarray(Image.fromarray(photo.pixels).resize(size_wh))
    return encode_jpeg(resized, 95), ".jpg"


def _file_names(names: Sequence[str]) -> list[str]:
    """Return names that every file system takes, and keeps apart."""
    safe = [Path(f"{_UNSAFE_IN_A_NAME.sub('_', name)}.x") for name in names]
    return [path.stem for path in output_paths([PhotoFile(Path(), path) for path in safe], Path())]


@contextmanager
def _new_folder(out: Path) -> Iterator[Path]:
    """Lend a folder that becomes `out`, or is zipped to it, once it is complete."""
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out} already holds something. Name a new folder or .zip file.")
    zipped = out.suffix.lower() == ".zip"
    parent = out.parent if zipped else out
    parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=parent) as scratch:
        yield Path(scratch)
        if zipped:
            with replacing(out) as partial:
                Path(shutil.make_archive(str(partial), "zip", scratch)).replace(partial)
        else:
            for dataset in Path(scratch).iterdir():
                dataset.replace(out / dataset.name)
