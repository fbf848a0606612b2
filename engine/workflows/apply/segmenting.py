"""Segmenting photo files, with no workspace."""

from pathlib import Path

from ...arrays import SizeWH
from ...errors import InputError
from ...photos.read import read_photo, working_image
from ...photos.write import encode_png, save_map
from ...segmenters.table import SegmenterSpec


def segment_file(spec: SegmenterSpec, size_wh: SizeWH, source: Path, target: Path) -> str | None:
    """Write a photo's regions at `size_wh` as a grey PNG. Return what stopped that, if anything."""
    try:
        regions = spec.segment(working_image(read_photo(source).pixels, size_wh))
        if regions.max() >= 2**16:
            return f"{source}: {regions.max() + 1:,} regions, and a PNG can number only 65,536."
        save_map(target, encode_png(regions))
    except InputError as error:
        return str(error)
    return None
