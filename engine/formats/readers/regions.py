"""Segmentations without classes, several for each photo, as in the Berkeley data sets."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from ...errors import InputError
from ...masks.mask import Mask
from ..choices import Choices
from ..dataset import GIVEN, Found
from ..detect.folder import Folder
from ..detect.names import spread, suffix
from ..detect.pairing import Pair
from ..detect.versions import check_pairs, series
from ..placing import Canvas, Frame
from ..rasters.files import read_rasters
from ..rasters.meanings import as_regions

_TRUTH, _OUTPUT = "groundTruth{", "segs{"  # the cells that the Berkeley benchmark reads


def add(found: Found, folder: Folder, by_photo: Mapping[str, Sequence[Pair]]) -> bool:
    """Annotate the photos if their masks hold bare regions, and say whether they do.

    They do if the user says so, or if they are the Berkeley benchmark's files and no legend is
    given. Each matrix in each of a photo's files is one annotator's.
    """
    choices = folder.choices
    given = choices.read_as == "regions"
    if not given and (choices.read_as or folder.classes.names):
        return False
    by_series = defaultdict(list)
    for pairs in by_photo.values():
        for pair in pairs:
            if suffix(pair.mask) == ".mat":
                by_series[series(pair)].append(pair.mask)
    cells = {key: _cell_of(folder, files) for key, files in by_series.items()}
    if not given and _TRUTH not in cells.values():
        return False
    outputs = [key for key, cell in cells.items() if cell == _OUTPUT and not folder.given_masks]
    for key in outputs:
        found.passed_over |= dict.fromkeys(by_series[key], "a segmenter's output, not the truth")
    kept = {
        photo: truth
        for photo, pairs in by_photo.items()
        if (truth := [pair for pair in pairs if pair.mask not in found.passed_over])
    }
    if not given:
        check_pairs(folder, kept)
    found.format = "regions"
    reason = GIVEN if given else "the files are laid out as the Berkeley benchmark's"
    found.decide("legend", "none: each value is a region", reason)
    for photo, pairs in kept.items():
        found.used.update(pair.mask for pair in pairs)
        paths = [folder.path / pair.mask for pair in pairs]
        found.segmentations[photo] = partial(_read, paths, choices)
    return True


def _cell_of(folder: Folder, files: Sequence[str]) -> str | None:
    for file in spread(files, 3):
        with suppress(InputError):
            name = next(iter(read_rasters(folder.path / file, folder.choices.matrix)))
            return next((cell for cell in (_TRUTH, _OUTPUT) if name.startswith(cell)), None)
    return None


def _read(paths: Sequence[Path], choices: Choices, photo: Frame) -> list[Mask]:
    masks = []
    for path in paths:
        canvas = Canvas(photo, str(path), choices.mask_frame, bool(choices.stretch))
        for raster in read_rasters(path, choices.matrix).values():
            masks.append(as_regions(raster.on(canvas), str(path), choices.encoding))
    return masks
