"""The pictures of a scored photo: its masks, and each model's errors. Nothing is written."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ....db.queries.evaluations import photo_places
from ....db.queries.runs import Run
from ....db.workspace import Workspace
from ...arrays import Pixels
from ...errors import InputError
from ...figures.colours import segmenter_colour
from ...figures.evaluate.answers import short_names
from ...figures.evaluate.behind import Number, error_picture, truth_picture
from ...figures.explore.photos import Panel
from ...masks.mask import Mask
from ...photos.pictures import read_bytes
from ...photos.read import decode_photo, full_pixels
from ..photo_sources import load_mask
from ..study.plan import pinned_sources
from .cases import unpack_masks
from .stored import file_state

SMALL_SIDE = 400
_NO_PHOTO = 150  # the grey that errors are drawn on where the photo is not at hand


@dataclass(frozen=True, eq=False)
class ScoredPhoto:
    """A photo, if it is at hand, with its annotators' masks and each model's map, of one size."""

    pixels: Pixels | None
    truths: list[Mask]
    maps: dict[str, Mask]

    def panels(self, number: Number, full_size: bool = False) -> list[Panel]:
        """Return the photo, its masks, and each model's errors, that of `number` first."""
        if not self.truths:
            return [Panel("Photo", "", None)]
        height, width = self.truths[0].values.shape
        scale = 1 if full_size else SMALL_SIDE / max(height, width)
        size_wh = max(1, round(width * scale)), max(1, round(height * scale))
        panels, pixels = [], np.full((*size_wh[::-1], 3), _NO_PHOTO, np.uint8)
        if self.pixels is not None:
            method = cv2.INTER_AREA if size_wh[0] < self.pixels.shape[1] else cv2.INTER_CUBIC
            pixels = np.asarray(cv2.resize(self.pixels, size_wh, interpolation=method), np.uint8)
            panels.append(Panel("Photo", "", pixels))
        for count, truth in enumerate(self.truths, 1):
            title = "Truth" if len(self.truths) == 1 else f"Annotator {count}"
            panels.append(Panel(title, "", truth_picture(pixels, truth, number)))
        titles = short_names(list(self.maps))
        first = (number.segmenter, number.baseline)
        for name in sorted(self.maps, key=lambda name: [name != each for each in first]):
            picture = error_picture(pixels, self.truths[0], self.maps[name], number)
            colour = segmenter_colour(name, self.maps)
            panels.append(Panel(titles[name], "", picture, colour, name == first[0]))
        return panels


def open_scored(
    workspace: Workspace, evaluation_id: int, positions: Sequence[int], full_size: bool = False
) -> list[ScoredPhoto]:
    """Open a few photos of a stored evaluation. One that was erased since has no masks."""
    with workspace.read() as cursor:
        places = photo_places(cursor, evaluation_id, positions)
    return [
        ScoredPhoto(
            _photo(workspace, place, full_size),
            *unpack_masks(workspace.pictures.get(place["maps"])),
        )
        if (place := places.get(position)) and place["maps"]
        else ScoredPhoto(None, [], {})
        for position in positions
    ]


def open_predicted(
    workspace: Workspace, run: Run, class_name: str, names: Sequence[str], photo_ids: Sequence[int]
) -> list[ScoredPhoto]:
    """Open a few photos of a run, with their masks of a class and the maps called `names`."""
    sources = {s.photo_id: s for s in pinned_sources(workspace, run.run_id, list(photo_ids))[1]}
    photos = []
    for source in map(sources.__getitem__, photo_ids):
        if not (source.picture and source.masks[class_name].picture):
            photos.append(ScoredPhoto(None, [], {}))
            continue
        truth = load_mask(workspace.pictures, source.masks[class_name])
        height, width = truth.values.shape
        maps = {
            name: load_mask(workspace.pictures, source.maps[name]).resized((width, height))
            for name in names
            if source.maps[name].picture
        }
        pixels = decode_photo(workspace.pictures.get(source.picture), source.picture).pixels
        photos.append(ScoredPhoto(pixels, [truth], maps))
    return photos


def _photo(workspace: Workspace, place: dict[str, Any], full_size: bool) -> Pixels | None:
    """Return the stored photo, or the file if it is still the one that was there."""
    with suppress(InputError):
        if place["stored_photo"]:
            return full_pixels(workspace.pictures.get(place["stored_photo"]), "")
        if place["file"] and file_state(Path(place["file"])) == place["file_state"]:
            data = read_bytes(Path(place["file"]))
            return full_pixels(data, "") if full_size else decode_photo(data, "").pixels
    return None
