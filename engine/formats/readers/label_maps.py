"""Label maps that another segmenter made, for photos that a workspace already has."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from posixpath import dirname
from typing import TypeVar

import numpy as np

from ...arrays import Pixels, SizeWH
from ...errors import InputError
from ...masks.legend import Legend
from ...masks.mask import Mask
from ...photos.batch import PHOTO_SUFFIXES, walk
from ...photos.read import WORKING_SIZE_WH
from ..dataset import some
from ..detect.folder import Folder
from ..detect.names import stem, suffix
from ..detect.pairing import Photos
from ..legends.class_files import Classes
from ..legends.published import read_legend
from ..placing import Frame, placed, same_shape
from ..rasters.blends import flat
from ..rasters.files import ARRAY_SUFFIXES, Raster, Values, distinct, read_raster
from ..rasters.meanings import by_legend, inside
from ..renaming import rename
from .mask_files import find_legend

MAX_REGIONS = 20_000

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class LabelMaps:
    """A folder of label maps.

    Attributes
    ----------
    maps
        A map's path inside `root` -> its files: one, or one for each region as SAM writes them.
    legend
        What the values mean. Where it is empty they are bare regions, and no class is looked for.
    fixed_wh
        The size that the maps share, if they do: a network's output, whatever the photo's shape.
    """

    root: Path
    maps: dict[str, list[Path]]
    legend: Classes
    renaming: Classes
    fixed_wh: SizeWH | None

    def match(
        self, photos: Mapping[Key, str], pixels: Callable[[Key], Pixels] | None = None
    ) -> tuple[dict[Key, Callable[[Frame], Mask]], list[str]]:
        """Pair maps with `photos`, given by their paths. Return their readers, and what is left.

        With `pixels`, a map of an upside-down or mirrored file is recognised and turned upright.
        """
        keys = defaultdict(list)
        for key, path in photos.items():
            keys[path].append(key)
        by_key, skipped = defaultdict(list), []
        # The slash keeps a map from being taken for a photo of the very same path.
        pairs = Photos(keys).pair_all(f"/{name}" for name in self.maps)
        for name, pair in zip(self.maps, pairs, strict=True):
            fitting = [key for path in pair.photos for key in keys[path]]
            if len(fitting) == 1:
                by_key[fitting[0]].append(pair)
            else:
                cause = f"fits several photos: {some(pair.photos)}" if fitting else "has no photo"
                skipped.append(f"{self.root / name}: this map {cause}")
        readers: dict[Key, Callable[[Frame], Mask]] = {}
        for key, own in by_key.items():
            untagged = [pair for pair in own if not pair.tag]
            names = [pair.mask.removeprefix("/") for pair in untagged or own]
            if len(names) == 1:
                readers[key] = partial(self._read, names[0], pixels and partial(pixels, key))
            else:
                skipped.append(f"{photos[key]}: has several maps ({some(names)}); name one folder")
        return readers, skipped

    def _read(self, name: str, pixels: Callable[[], Pixels] | None, photo: Frame) -> Mask:
        files, name = self.maps[name], str(self.root / name)
        raster = read_raster(files[0]) if str(files[0]) == name else _stacked(files)
        if self.legend.names:
            mask = by_legend(raster, self.legend, name)
            for classes in self.legend, self.renaming:
                mask = rename(mask, classes.renaming, classes.may_contain)
        else:
            mask = _bare(raster, name)
        height, width = mask.values.shape
        stretched = (width, height) == self.fixed_wh and not same_shape(
            self.fixed_wh, photo.size_wh
        )
        on_its_side = same_shape((height, width), photo.size_wh)
        if stretched and (not on_its_side or self.fixed_wh == WORKING_SIZE_WH):
            return mask
        return placed(mask, photo, name, pixels)


def find_label_maps(folder: Path, classes_file: Path | None = None) -> LabelMaps:
    """List the maps in `folder`, with the legend that is given or that lies beside them."""
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder")
    given = read_legend(classes_file) if classes_file else Classes()
    files = list(walk(folder))
    by_sam = {dirname(file) for file in files if file.endswith("/metadata.csv")}
    maps = defaultdict(list)
    for file in files:
        if dirname(file) in by_sam and stem(file).isdigit():
            maps[f"{dirname(file)}.png"].append(folder / file)
        elif suffix(file) in (*PHOTO_SUFFIXES, *ARRAY_SUFFIXES) and stem(file) != "label_list":
            maps[file].append(folder / file)
    if not maps:
        raise InputError(f"{folder}: no label maps (PNG, TIFF, .npy or .mat) were found there")
    legend = find_legend(Folder(folder, files, given), list(maps))
    shapes = set()
    for paths in list(maps.values())[:: len(maps) // 8 + 1]:
        with suppress(InputError):
            height, width = read_raster(paths[0]).values.shape
            shapes.add((width, height))
    return LabelMaps(folder, dict(maps), legend, given, shapes.pop() if len(shapes) == 1 else None)


def _stacked(files: list[Path]) -> Raster:
    """Lay SAM's masks, which overlap, on each other: the smaller ones on top."""
    values: Values = np.zeros(0, np.int32)
    areas: Values = values
    for number, path in enumerate(files, 1):
        where = inside(read_raster(path), str(path))
        if number == 1:
            values = np.zeros(where.shape, np.int32)
            areas = np.full(where.shape, 2**31 - 1, np.int32)
        if where.shape != values.shape:
            raise InputError(f"{path}: its size differs from that of the photo's other masks")
        area = np.count_nonzero(where)
        where &= area < areas
        values[where], areas[where] = number, area
    return Raster(values)


def _bare(raster: Raster, name: str) -> Mask:
    values = raster.values
    if raster.kind == "probabilities" or _is_soft(raster):
        values = (values > 127).astype(np.int32)
    elif raster.lossy:
        raise InputError(f"{name}: compression has changed the region numbers. Save maps as PNG.")
    present = distinct(values)
    if len(present) > MAX_REGIONS:
        raise InputError(f"{name}: {len(present)} regions are over the limit of {MAX_REGIONS}")
    if present[0] < 0 or present[-1] >= 2**24:
        values, present = np.searchsorted(present, values).astype(np.int32), [*range(len(present))]
    return Mask(values, Legend({value: (f"region {value}",) for value in present}), frozenset())


def _is_soft(raster: Raster) -> bool:
    """Know a black and white map with soft edges or stray greys, which is two regions, not 256."""
    values: Values = raster.values
    if raster.kind != "numbers" or values.min() < 0 or values.max() > 255:
        return False
    grey = (values > 32) & (values < 224)
    if not grey.any():
        return raster.lossy
    return bool(
        grey.mean() < 0.25 and flat(values, grey).sum() < 0.1 * grey.sum() and values.max() >= 224
    )
