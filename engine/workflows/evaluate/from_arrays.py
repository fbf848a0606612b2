"""Masks and maps that come one by one, as arrays or single files."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from ...formats.placing import Canvas, Frame
from ...formats.rasters.files import Raster
from ...masks.mask import Mask
from .cases import Problem
from .inputs import EXTRA, GroundTruth, Model, TruthPhoto
from .reading import Meaning, Reading


def array_truth(readers: Mapping[str, Callable[[], list[Raster]]], reading: Reading) -> GroundTruth:
    """Return masks as a truth. `readers` give each photo's annotators, by its name."""
    legend = reading.classes.numbered(reading.choices.count_from)
    meaning = Meaning(legend, reading.classes)
    photos = [
        TruthPhoto(name, name, partial(_masks, read, meaning, name), name)
        for name, read in readers.items()
    ]
    return GroundTruth("the masks", photos, bool(legend.names), legend, group_by="masks")


def array_model(
    name: str,
    readers: Mapping[int, Callable[[], Raster]],
    extra: Sequence[str],
    truth: GroundTruth,
    reading: Reading,
) -> Model:
    """Return maps as a model. `readers` are by their photos' positions; `extra` have no photo."""
    legend = reading.legend_for(name, truth)
    meaning, stretch = Meaning(legend, reading.classes), bool(reading.choices.stretch)
    placed = {
        at: partial(_map, read, meaning, stretch, truth.photos[at].name)
        for at, read in readers.items()
    }
    problems = [Problem(name, None, EXTRA, f"{key}: this map has no photo") for key in extra]
    return Model(name, placed, bool(legend.names), legend.values, problems=problems)


def _masks(read: Callable[[], list[Raster]], meaning: Meaning, name: str) -> list[Mask]:
    return [meaning.of_mask(raster, name) for raster in read()]


def _map(
    read: Callable[[], Raster], meaning: Meaning, stretch: bool, name: str, frame: Frame
) -> Mask:
    return meaning.of_map(read().on(Canvas(frame, name, "upright", stretch)), name)
