"""Folders as the truth and as models, read as an import would read them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from ...arrays import Pixels
from ...errors import InputError
from ...formats.dataset import Dataset, Entry
from ...formats.datasets import shared_legend
from ...formats.detect.headers import Header, header_of, read_header
from ...formats.detect.names import folder_split, parent, stem
from ...formats.placing import Frame
from ...formats.planning import plan_path
from ...formats.rasters.files import raster_size, read_rasters
from ...formats.readers.label_maps import find_label_maps
from ...formats.readers.table import PLAIN
from ...masks.mask import Mask
from ...photos.pictures import read_bytes
from ...photos.read import decode_photo, full_pixels
from .cases import Problem
from .inputs import EXTRA, UNREADABLE, GroundTruth, Model, TruthPhoto, frame_of
from .reading import Meaning, Reading


def folder_truth(path: Path, reading: Reading) -> GroundTruth:
    """Return the masks of the data sets at `path`, or of a folder that holds masks alone."""
    datasets = plan_path(path, reading.classes, reading.choices)
    if reading.regions and not _annotated(datasets):
        datasets = plan_path(path, None, replace(reading.choices, read_as="regions"))
    for dataset in datasets:
        if dataset.question:
            raise dataset.question
    skipped = [cause for dataset in datasets for cause in dataset.skipped]
    if not (entries := _annotated(datasets)):
        if path.is_dir() and all(dataset.format == PLAIN for dataset in datasets):
            return _masks_alone(path, reading)
        raise InputError("\n".join(skipped[:5]) or f"{path}: no masks were found there")
    has_classes = any(entry.annotation for _, entry in entries)
    photos = [
        _photo(entry, f"{dataset.name}/{entry.relative}", dataset.name if len(datasets) > 1 else "")
        for dataset, entry in entries
        if bool(entry.annotation) == has_classes
    ]
    return GroundTruth(
        datasets[0].name if len(datasets) == 1 else path.resolve().name,
        photos,
        has_classes,
        shared_legend(datasets),
        problems=[Problem(None, None, UNREADABLE, cause) for cause in skipped],
        group_by="photos",
    )


def folder_models(path: Path, name: str, truth: GroundTruth, reading: Reading) -> list[Model]:
    """Return the maps in a folder as a model, or as several if each file holds several."""
    maps = find_label_maps(path, None, reading.choices)
    source = maps.legend.source
    if not (maps.legend.names and source and source.is_relative_to(path)):
        legend = reading.legend_for(name, truth, maps.legend)
        choices = reading.choices if legend.names else replace(reading.choices, read_as="regions")
        maps = replace(find_label_maps(path, legend, choices), legend=legend)
    meaning = Meaning(maps.legend, reading.classes, maps.choices.encoding)
    paths = {at: photo.path for at, photo in enumerate(truth.photos)}
    matrices = _matrices(next(iter(maps.maps.values()))[0])
    models = []
    for number, matrix in enumerate(matrices, 1):
        called = name if len(matrices) == 1 else f"{name} {number}"
        chosen = replace(maps, choices=replace(maps.choices, matrix=matrix), meaning=meaning.of_map)
        readers, skipped = chosen.match(paths, lambda at: _frame(truth.photos[at]))
        problems = [Problem(called, None, EXTRA, message) for message in skipped]
        legend = maps.legend
        models.append(Model(called, readers, bool(legend.names), legend.values, problems=problems))
    return models


def _annotated(datasets: Sequence[Dataset]) -> list[tuple[Dataset, Entry]]:
    return [(each, entry) for each in datasets for entry in each.entries if entry.annotated]


def _photo(entry: Entry, path: str, dataset: str) -> TruthPhoto:
    is_file = entry.read_file is read_bytes

    @cache
    def frame() -> Frame:
        return (
            read_header(entry.path) if is_file else header_of(entry.read_bytes(), str(entry.path))
        )

    def masks() -> list[Mask]:
        mask = entry.read_mask(frame())
        return [mask] if mask else entry.read_segmentations(frame())

    def pixels(full_size: bool = True) -> Pixels:
        file = entry.read_bytes(), str(entry.path)
        return (
            full_pixels(*file, white=None) if full_size else decode_photo(*file, white=None).pixels
        )

    tags, file = [tag for tag in (dataset, entry.split) if tag], entry.path if is_file else None
    return TruthPhoto(path, stem(path), masks, path, tags, pixels, frame, file=file)


def _masks_alone(path: Path, reading: Reading) -> GroundTruth:
    maps = find_label_maps(path, reading.classes, reading.choices)
    meaning = Meaning(maps.legend, reading.classes, maps.choices.encoding)

    def masks(file: Path) -> list[Mask]:
        rasters = list(read_rasters(file).values())
        if maps.legend.names and len(rasters) > 1:
            raise InputError(f"{file}: holds {len(rasters)} masks, and classes need one.")
        return [meaning.of_mask(raster, str(file)) for raster in rasters]

    def frame(file: Path) -> Callable[[], Frame]:
        return cache(lambda: Header(raster_size(file), 1))

    photos = []
    for name, (file, *_) in maps.maps.items():
        tags = [split] if (split := folder_split(parent(name))) else []
        photos.append(
            TruthPhoto(name, stem(name), partial(masks, file), name, tags, None, frame(file))
        )
    notes = (
        [] if maps.legend.names else ["The masks have no legend, so they are scored as regions."]
    )
    problems = [Problem(None, None, UNREADABLE, cause) for cause in maps.skipped]
    name, legend = path.resolve().name, maps.legend
    return GroundTruth(name, photos, bool(legend.names), legend, False, problems, notes, "masks")


def _matrices(file: Path) -> Sequence[str | None]:
    """Return the names of the maps in a MATLAB file that holds several; else, one None."""
    with suppress(InputError):  # it is reported when its turn comes
        if file.suffix.lower() == ".mat" and len(rasters := read_rasters(file)) > 1:
            return list(rasters)
    return [None]


def _frame(photo: TruthPhoto) -> Frame:
    with suppress(InputError):  # it is reported when its turn comes
        return photo.frame() if photo.frame else frame_of(photo.read()[0])
    return Header((1, 1), 1)
