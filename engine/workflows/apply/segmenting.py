"""Segmenting photo files, and writing their regions as PNG files."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from ...arrays import SizeWH
from ...errors import InputError
from ...features.dinov2 import load_dinov2
from ...outputs import Outputs
from ...photos.batch import find_photos, output_paths
from ...photos.read import read_photo, working_image
from ...photos.write import encode_png, map_outputs, save_map
from ...runtime.progress import Progress, silent
from ...runtime.workers import threads
from ...segmenters.table import SegmenterSpec


def segment_files(
    arguments: Sequence[Path],
    out: Path,
    segmenter: SegmenterSpec,
    size_wh: SizeWH,
    *,
    overwrite: bool = False,
    jobs: int | None = None,
    progress: Progress = silent,
    warn: Callable[[str], object] = warnings.warn,
) -> Iterator[Path | InputError]:
    """Segment files and folders into `out`, yielding each photo's output or what stopped it.

    Parameters
    ----------
    arguments, out, warn
        As for `find_photos`.
    segmenter
        The segmenter, with its parameters.
    size_wh
        The working size, which is also that of the outputs.
    overwrite
        Whether files other than earlier maps may be replaced. Inputs never are.
    jobs
        The number of threads. By default, one for each core.
    """
    photos = find_photos(arguments, out=out, warn=warn)
    sources = [photo.path for photo in photos]
    targets = output_paths(photos, out, ".png")
    outputs = map_outputs([*arguments, *sources], overwrite=overwrite)
    if segmenter.pretrained:
        load_dinov2(progress)
    out.mkdir(parents=True, exist_ok=True)
    with threads(jobs) as workers:
        outcomes = workers.map(
            partial(_segment_file, segmenter, size_wh, outputs), sources, targets
        )
        for done, outcome in enumerate(outcomes, 1):
            progress("Segmenting photos", done, len(photos))
            yield outcome


def _segment_file(
    segmenter: SegmenterSpec, size_wh: SizeWH, outputs: Outputs, source: Path, target: Path
) -> Path | InputError:
    try:
        pixels = read_photo(source).pixels
        regions = segmenter.segment(working_image(pixels, size_wh), pixels)
        if (count := regions.max() + 1) > 2**16:
            raise InputError(f"{source}: {count:,} regions, and a PNG can number only 65,536.")
        save_map(target, encode_png(regions), outputs)
    except InputError as error:
        return InputError(str(error))  # without the traceback, which holds the pixels
    return target
