"""Label maps that another segmenter made, for photos that are known by their paths."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from ...arrays import SizeWH
from ...errors import InputError
from ...masks.mask import Mask
from ...photos.read import WORKING_SIZE_WH
from ..choices import NO_CHOICES, Choices
from ..dataset import GIVEN, Annotation, Decision, Found, some
from ..detect.encodings import legend_encoding
from ..detect.folder import Folder
from ..detect.frames import settle_frame
from ..detect.listing import list_folder
from ..detect.names import parent, stem, suffix
from ..detect.pairing import Pair, Photos
from ..detect.versions import check_pairs, drop_renderings
from ..legends.class_files import Classes
from ..placing import Canvas, Frame, fitting_frames, frame_question, same_shape, turned_size
from ..rasters.files import MASK_SUFFIXES, Raster, Values, raster_size, read_raster
from ..rasters.meanings import as_regions, by_legend
from ..rasters.one_class import inside
from ..renaming import rename
from .mask_files import find_legend

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class LabelMaps:
    """A folder of label maps.

    Attributes
    ----------
    maps
        A map's path inside the folder -> its files: one, or one for each region as SAM writes them.
    legend
        What the values mean. Where it is empty they are bare regions, and no class is looked for.
    choices
        The user's, with the encoding that was settled.
    decisions
        What the plan shows. `match` adds to it.
    meaning
        Turns an upright raster, given its name, into a mask, in place of `legend`.
    """

    folder: Folder
    maps: dict[str, list[Path]]
    legend: Classes
    choices: Choices
    skipped: Sequence[str] = ()
    decisions: list[Decision] = field(default_factory=list)
    meaning: Callable[[Raster, str], Mask] | None = None

    def match(
        self, photos: Mapping[Key, str], frames: Callable[[Key], Frame]
    ) -> tuple[dict[Key, Callable[[Frame], Mask]], list[str]]:
        """Pair the maps with photos, and settle how they lie on them.

        Parameters
        ----------
        photos
            Any key -> a photo's path.
        frames
            Gives the size and orientation of the photo of a key.

        Returns
        -------
        readers
            Key -> a function that returns the upright map, given the photo's frame.
        skipped
            A message for each map that has no photo to itself.

        Raises
        ------
        AmbiguityError
            If a photo has several maps, or the maps' frame is unclear.
        """
        names, skipped = self._paired(photos)
        sizes = {
            key: partial(raster_size, self.maps[n][0], self.choices.matrix)
            for key, n in names.items()
        }
        photo_frames = {key: frames(key) for key in names}
        stretch = self._is_stretched(sizes, photo_frames)
        frame = self.choices.mask_frame or ("upright" if stretch else None)
        annotations = {
            key: Annotation(
                str(self.folder.path / n), partial(self._draw, n), sizes[key], frame, stretch
            )
            for key, n in names.items()
        }
        turned = [(f, annotations[key]) for key, f in photo_frames.items() if f.orientation != 1]
        settled, decision = settle_frame(turned, self.choices.mask_frame)
        if stretch and turned and not self.choices.mask_frame:
            decision = decision._replace(reason="stretched maps cover the upright photo")
        self.decisions.append(decision)
        readers: dict[Key, Callable[[Frame], Mask]] = {
            key: replace(each, mask_frame=settled or frame).read
            for key, each in annotations.items()
        }
        return readers, [*self.skipped, *skipped]

    def _paired(self, photos: Mapping[Key, str]) -> tuple[dict[Key, str], list[str]]:
        keys = defaultdict(list)
        for key, path in photos.items():
            keys[path].append(key)
        by_photo, skipped = defaultdict(list), []
        # The slash keeps a map from being taken for a photo of the very same path.
        pairs = Photos(keys, self.choices.pair_by).pair_all([f"/{name}" for name in self.maps])
        for name, pair in zip(self.maps, pairs, strict=True):
            fitting = [key for path in pair.photos for key in keys[path]]
            if len(fitting) == 1:
                by_photo[pair.photos[0]].append(Pair(name, pair.photos, pair.tag))
            else:
                cause = f"fits several photos: {some(pair.photos)}" if fitting else "has no photo"
                skipped.append(f"{self.folder.path / name}: this map {cause}")
        if not self.folder.given_masks:
            drop_renderings(by_photo)
        check_pairs(self.folder, by_photo)
        return {keys[path][0]: pairs[0].mask for path, pairs in by_photo.items()}, skipped

    def _is_stretched(
        self, sizes: Mapping[Key, Callable[[], SizeWH]], frames: Mapping[Key, Frame]
    ) -> bool:
        """Say whether the maps have one size whatever their photos' shapes, as a network's do."""
        if self.choices.stretch is not None:
            self.decisions.append(
                Decision("stretch", "yes" if self.choices.stretch else "no", GIVEN)
            )
            return self.choices.stretch
        found: set[SizeWH] = set()
        for size in sizes.values():
            with suppress(InputError):
                found.add(size())
            if len(found) > 1:
                return False
        if not found:
            return False
        (size_wh,) = found
        odd = [photo for photo in frames.values() if not same_shape(size_wh, photo.size_wh)]
        # Maps that are all on their sides are more likely transposed by mistake.
        sideways = len(odd) == len(frames) and all(
            same_shape(size_wh[::-1], p.size_wh) for p in odd
        )
        unfit = [p for p in odd if not fitting_frames(size_wh, p.size_wh, p.orientation)]
        stretch = bool(odd) and (size_wh == WORKING_SIZE_WH or (bool(unfit) and not sideways))
        as_stored = all(size_wh == turned_size(p.size_wh, p.orientation) for p in odd)
        if odd and not (unfit or stretch or as_stored):  # turned photos: stored, or stretched
            if not self.choices.mask_frame:
                raise frame_question(self.folder.path)
            stretch = self.choices.mask_frame == "upright"
        if stretch:
            reason = f"all maps are {size_wh[0]}x{size_wh[1]}, whatever their photo's shape"
            self.decisions.append(Decision("stretch", "yes", reason))
        return stretch

    def _draw(self, name: str, canvas: Canvas) -> Mask:
        files, encoding = self.maps[name], self.choices.encoding
        is_file = files[0] == self.folder.path / name
        raster = read_raster(files[0], self.choices.matrix) if is_file else _stacked(files)
        if self.meaning:
            return self.meaning(raster.on(canvas), canvas.name)
        if not self.legend.names:
            return as_regions(raster.on(canvas), canvas.name, encoding)
        mask = by_legend(raster.on(canvas), self.legend, canvas.name, encoding)
        for classes in self.legend, self.folder.classes:
            mask = rename(mask, classes.renaming, classes.may_contain)
        return mask


def find_label_maps(
    path: Path, classes_file: Path | Classes | None = None, choices: Choices = NO_CHOICES
) -> LabelMaps:
    """List the maps in a folder, with the legend that is given or that lies beside them."""
    if not path.is_dir():
        raise InputError(f"{path}: not a folder")
    listing = list_folder([path], classes_file, choices, keep_our_maps=True)
    folder = listing.folder
    by_sam = {parent(file) for file in folder.files if file.endswith("/metadata.csv")}
    maps = defaultdict(list)
    for file in folder.given_masks or folder.files:
        if parent(file) in by_sam and stem(file).isdigit():
            maps[f"{parent(file)}.png"].append(path / file)
        elif suffix(file) in MASK_SUFFIXES and stem(file) != "label_list":
            maps[file].append(path / file)
    if not maps:
        raise InputError(f"{path}: no label maps (PNG, TIFF, .npy or .mat) were found there")
    found = Found("label maps")
    legend = Classes() if choices.read_as == "regions" else find_legend(folder, list(maps), found)
    if legend.names:
        encoding, decision = legend_encoding([each[0] for each in maps.values()], legend, choices)
        found.decisions.append(decision)
        choices = replace(choices, encoding=encoding)
    else:
        found.decide("legend", "none: each value is a region", "no legend lies with the maps")
    return LabelMaps(folder, dict(maps), legend, choices, listing.skipped, found.decisions)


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
