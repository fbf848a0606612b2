"""The rewriter of each format, and the functions that choose among them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ..depth import FULL_WHITE
from ..pictures import open_picture
from ..profiles import ColourSpace
from . import heif, jpeg, png, simple, tiff, webp
from .original import Original, Recolour

HEIC_SUFFIXES = frozenset({".heic", ".heif", ".hif"})


class _Rewriter(NamedTuple):
    rewrite: Callable[[Original, Recolour], bytes]
    notes: Callable[[Original], list[str]] | None = None


_REWRITERS = {
    "JPEG": _Rewriter(jpeg.rewrite, jpeg.notes),
    "MPO": _Rewriter(jpeg.rewrite, jpeg.notes),
    "PNG": _Rewriter(png.rewrite, png.notes),
    "TIFF": _Rewriter(tiff.rewrite, tiff.notes),
    "WEBP": _Rewriter(webp.rewrite, webp.notes),
    "AVIF": _Rewriter(heif.rewrite_avif, heif.avif_notes),
    "HEIF": _Rewriter(heif.rewrite_heic, heif.heic_notes),
    "GIF": _Rewriter(simple.rewrite_gif),
    "BMP": _Rewriter(simple.rewrite_bmp),
    "PPM": _Rewriter(simple.rewrite_ppm, simple.ppm_notes),
}


def recoloured_file(data: bytes, name: str, recolour: Recolour, white: int = FULL_WHITE) -> bytes:
    """Change the colours of a photo's file, at its full size and depth.

    Parameters
    ----------
    data
        The file's content.
    name
        What an error calls the file.
    recolour
        Is called on the main picture, and then on its frames, views and thumbnails.
    white
        The value that stands for white, if the file has 16 bits.

    Returns
    -------
    bytes
        A file with all that the old one held, except what `rewriting_notes` names.
    """
    with _opened(data, name, white) as original:
        return _REWRITERS[str(original.image.format)].rewrite(original, recolour)


def rewriting_notes(data: bytes, name: str) -> list[str]:
    """Return a sentence for each part that `recoloured_file` would lose, or leave uncorrected."""
    with _opened(data, name) as original:
        notes = _REWRITERS[str(original.image.format)].notes
        return notes(original) if notes else []


def written_suffix(data: bytes, name: str) -> str:
    """Return the suffix of the rewritten file. It is that of `name`, except for HEIC."""
    with _opened(data, name) as original:
        return heif.heic_suffix(original) if original.image.format == "HEIF" else Path(name).suffix


@contextmanager
def _opened(data: bytes, name: str, white: int = FULL_WHITE) -> Iterator[Original]:
    with open_picture(data, name) as image:
        yield Original(data, image, ColourSpace.of(image, data), white)
