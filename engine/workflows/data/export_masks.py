"""Exporting masks, so that other tools read them and an import gives the same labels back."""

import hashlib
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import groupby
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np
from PIL import Image

from ....db.connection import Cursor
from ....db.files import Pictures, move
from ....db.queries import catalogue
from ....db.queries.exports import ExportedMask, exported_masks
from ....db.queries.masks import MaskRecord, mask_records, winning_masks
from ....db.workspace import Workspace
from ...arrays import SizeWH
from ...errors import InputError
from ...formats import writers
from ...formats.sidecar import PhotoNote, fingerprint, write_sidecar
from ...masks.encoding import decode_legend
from ...outputs import Outputs
from ...photos.batch import PhotoFile, is_empty, output_paths
from ...photos.depth import FULL_WHITE
from ...photos.pictures import read_bytes
from ...photos.read import decode_photo, full_pixels
from ...photos.stripping import stripped
from ...photos.write import encode_jpeg, encode_png
from ...runtime.progress import Progress, silent
from ...runtime.workers import Workers, threads
from ...text import portable_name
from ..jobs.scratch import scratch_folder
from ..photo_sources import load_mask
from .datasets import nothing_removed

_UNFINISHED = ".eigenregions-export.part"
_MOST_PNG_PIXELS = 2_000_000
_REPORT_EVERY = 50


def export_masks(
    workspace: Workspace,
    out: Path,
    datasets: Sequence[str] = (),
    *,
    coco: bool = False,
    progress: Progress = silent,
) -> int:
    """Write photos and their masks, in a folder for each data set and labeller.

    Parameters
    ----------
    out
        A new or empty folder, or a new zip file.
    datasets
        By default the imported ones. Labels made in the dashboard come with their photos.
    coco
        Whether to write COCO polygons instead of mask images with a legend.

    Returns
    -------
    int
        The number of masks.
    """
    with nothing_removed(workspace), threads() as workers:
        with workspace.read() as cursor:
            dataset_ids = _chosen_ids(cursor, datasets)
            masks = exported_masks(cursor, dataset_ids)
            records = mask_records(cursor, [i for mask in masks for i in mask.mask_ids])
            looked_for = _looked_for(cursor, masks, records, dataset_ids)
        if not masks:
            raise InputError("There are no masks to export. Import some, or label photos.")
        if coco and (classless := [mask.dataset for mask in masks if not mask.has_classes]):
            raise InputError(
                f"{classless[0]!r} has regions without classes, which COCO cannot hold. Export it "
                "with --format images, or name other data sets with --dataset."
            )
        parts = [list(part) for _, part in groupby(masks, lambda m: (m.dataset, m.has_classes))]
        names = _file_names([part[0].dataset for part in parts])
        done = 0
        with _new_folder(workspace, out) as folder:
            for part, name in zip(parts, names, strict=True):
                pictures = workspace.pictures
                for _ in _write(pictures, folder / name, part, records, looked_for, coco, workers):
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
    """Return the named data sets, else the imported ones, else the demo's."""
    if names:
        return [catalogue.dataset_named(cursor, name).dataset_id for name in names]
    known = catalogue.datasets(cursor).values()
    imported = [dataset.dataset_id for dataset in known if dataset.kind == "imported"]
    return imported or [dataset.dataset_id for dataset in known if dataset.kind != "segmenter"]


def _looked_for(
    cursor: Cursor,
    masks: Sequence[ExportedMask],
    records: Mapping[int, MaskRecord],
    dataset_ids: Sequence[int],
) -> dict[int, list[str]]:
    """Return the classes that each mask looked for, without those where a label overrules it.

    Labels come back as an ordinary data set, and this is what makes them win again.
    """
    labels = {mask.mask_ids[0]: mask.photo_id for mask in masks if mask.kind == "labelled"}
    classes = {name for mask_id in labels for name in records[mask_id].looked_for}
    winners = winning_masks(cursor, classes, dataset_ids, set(labels.values()))
    winners = winners[winners["mask_id"].isin(labels)]
    keys = zip(winners["photo_id"], winners["class"], strict=True)
    ruling = dict(zip(keys, winners["mask_id"], strict=True))
    return {
        mask_id: [
            name
            for name in records[mask_id].looked_for
            if mask.kind == "segmenter" or ruling.get((mask.photo_id, name), mask_id) == mask_id
        ]
        for mask in masks
        for mask_id in mask.mask_ids
    }


def _write(
    pictures: Pictures,
    folder: Path,
    masks: Sequence[ExportedMask],
    records: Mapping[int, MaskRecord],
    looked_for: Mapping[int, list[str]],
    coco: bool,
    workers: Workers,
) -> Iterator[None]:
    """Write one data set, yielding after each mask."""
    has_classes = masks[0].has_classes
    legends = {records[mask.mask_ids[0]].legend for mask in masks if has_classes}
    classes = {name for mask in masks for name in looked_for[mask.mask_ids[0]]}
    numbering = writers.Numbering.of(map(decode_legend, legends), classes)
    mask_folder = folder / ("masks" if has_classes else "groundTruth")
    for made in [folder / "images"] if coco else [folder / "images", mask_folder]:
        made.mkdir(parents=True)

    stems = _file_names([Path(mask.path).stem for mask in masks])
    written = []
    task = partial(_write_photo, pictures, folder, mask_folder, numbering, coco)
    records_of = ([records[mask_id] for mask_id in mask.mask_ids] for mask in masks)
    classes_of = (looked_for[mask.mask_ids[0]] for mask in masks)
    for result in workers.map(task, masks, stems, records_of, classes_of):
        written.append(result)
        yield
    write_sidecar(folder, (note for note, _ in written))
    if coco:
        writers.write_coco(folder, numbering, [photo for _, photo in written])
    elif has_classes:
        writers.write_legend(folder, numbering)


def _write_photo(
    pictures: Pictures,
    folder: Path,
    mask_folder: Path,
    numbering: writers.Numbering,
    coco: bool,
    exported: ExportedMask,
    stem: str,
    records: Sequence[MaskRecord],
    looked_for: list[str],
) -> tuple[PhotoNote, writers.CocoPhoto]:
    drawn = [load_mask(pictures, record) for record in records]
    mask = drawn[0]
    size_wh = mask.values.shape[1], mask.values.shape[0]
    photo = _photo_file(pictures, exported, size_wh)
    file_name = stem + (".png" if photo.startswith(b"\x89PNG") else ".jpg")
    (folder / "images" / file_name).write_bytes(photo)
    if not exported.has_classes:
        (mask_folder / f"{stem}.mat").write_bytes(writers.segmentations_file(drawn))
    elif not coco:
        (mask_folder / f"{stem}.png").write_bytes(writers.mask_image(mask, numbering))
    spellings = [(writers.legend_name(name), name) for name in sorted(mask.legend.classes)]
    note = PhotoNote(
        photo=stem,
        source=exported.path,
        looked_for=looked_for,
        may_contain={outer: list(inner) for outer, inner in mask.legend.may_contain.items()},
        tags=[tag for tag in exported.tags if tag != exported.split],
        true_names={spelled: name for spelled, name in spellings if spelled != name},
        kind=exported.kind,
        split=exported.split,
        sequence=exported.sequence,
        digest=exported.digest,
        copy_digest=hashlib.sha256(photo).hexdigest(),
        revision=records[0].revision,
        fingerprint=fingerprint(drawn),
    )
    return note, (file_name, size_wh, writers.coco_annotations(mask, numbering) if coco else [])


def _photo_file(pictures: Pictures, exported: ExportedMask, size_wh: SizeWH) -> bytes:
    """Return a photo as an upright sRGB file of `size_wh`, without metadata.

    It is made from the original if the stored copy is too small and the original is still in place.
    """
    data, white = pictures.get(exported.picture), FULL_WHITE
    photo = decode_photo(data, exported.path)
    if photo.size_wh[0] < size_wh[0] and exported.file:
        with suppress(InputError):
            original = read_bytes(Path(exported.file))
            if hashlib.sha256(original).hexdigest() == exported.digest:
                data, white = original, exported.white_level or FULL_WHITE
                photo = decode_photo(data, exported.path, white=white)
    if photo.size_wh == size_wh and (clean := stripped(photo)):
        return clean
    pixels = full_pixels(data, exported.path, white=white)
    pixels = np.asarray(Image.fromarray(pixels).resize(size_wh, Image.Resampling.LANCZOS))
    is_small = size_wh[0] * size_wh[1] <= _MOST_PNG_PIXELS
    return encode_png(pixels) if is_small else encode_jpeg(pixels, 95)


def _file_names(names: Sequence[str]) -> list[str]:
    """Return names that every file system takes, and keeps apart."""
    safe = [Path(f"{portable_name(name)}.x") for name in names]
    return [path.stem for path in output_paths([PhotoFile(Path(), path) for path in safe], Path())]


@contextmanager
def _new_folder(workspace: Workspace, out: Path) -> Iterator[Path]:
    """Yield a folder whose content moves into `out`, or is zipped to it, once it is complete."""
    if out.is_file() or (out.is_dir() and not is_empty(out)):
        raise InputError(f"{out} already holds something. Name a new folder or .zip file.")
    if out.suffix.lower() == ".zip":
        with scratch_folder(workspace) as folder:
            yield folder
            with Outputs().open(out) as file, ZipFile(file, "w") as archive:
                for path in sorted(filter(Path.is_file, folder.rglob("*"))):
                    method = ZIP_STORED if path.parent.name == "images" else ZIP_DEFLATED
                    archive.write(path, path.relative_to(folder), method)
        return
    folder = out / _UNFINISHED
    shutil.rmtree(folder, ignore_errors=True)  # left by an export that was killed
    folder.mkdir(parents=True)
    try:
        yield folder
        for dataset in folder.iterdir():
            move(dataset, out / dataset.name)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
