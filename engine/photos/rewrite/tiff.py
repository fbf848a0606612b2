"""Rewriting a TIFF. The new pixels take the place of the old, and nothing else moves.

So every tag, page and private block stays valid, whatever offsets it holds.
"""

import io
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags

from ..depth import is_16_bit, read_samples, strips
from ..pictures import exif_orientation, upright
from .directories import LONG, LONG8, SHORT, UNDEFINED, Directory, append, read_directory
from .metadata import with_new_thumbnails, without_colour_space
from .original import CREDENTIALS_NOTE, Original, Recolour, srgb_profile

_Tag = ExifTags.Base
_RAW, _DEFLATE = 1, 8
_RGB, _PALETTE = 2, 3
_STRAIGHT_ALPHA = 2
_LAYERS, _CREDENTIALS = 37724, 52545
_OLD_LAYOUT = (
    *(_Tag.TileWidth, _Tag.TileLength, _Tag.TileOffsets, _Tag.TileByteCounts, _Tag.FillOrder),
    *(_Tag.JPEGTables, *range(_Tag.JPEGProc, _Tag.JpegACTables + 1), _Tag.Predictor),
    *(_Tag.YCbCrCoefficients, _Tag.YCbCrSubSampling, _Tag.YCbCrPositioning),
    *(_Tag.ReferenceBlackWhite, _CREDENTIALS),
)
_FOR_EACH_CHANNEL = (
    *(_Tag.InkSet, _Tag.InkNames, _Tag.NumberOfInks, _Tag.DotRange, _Tag.ExtraSamples),
    *(_Tag.SampleFormat, _Tag.MinSampleValue, _Tag.MaxSampleValue),
    *(_Tag.SMinSampleValue, _Tag.SMaxSampleValue),
)
_UNDO_ORIENTATION = {6: 8, 8: 6}  # the others undo themselves


def notes(original: Original) -> list[str]:
    """Name what will be lost, or left uncorrected."""
    directory, image = read_directory(original.data), original.image
    found = original.conversion_notes
    if original.becomes_srgb and directory.numbers(_Tag.BitsPerSample)[0] > 8:
        found.append("It is reduced to 8 bits.")
    decoded = 3 if original.becomes_srgb else len(image.mode)
    stored = directory.numbers(_Tag.SamplesPerPixel, 1)[0] - (image.mode == "CMYK")
    if stored > decoded and not _is_plain_rgb(directory):
        found.append("Its extra channels are lost.")
    if directory.next_offset or _Tag.SubIFDs in directory.entries:
        found.append("Its further pages and previews are kept as they are.")
    if _LAYERS in directory.entries:
        found.append("Its Photoshop layers are kept as they are.")
    return found + [CREDENTIALS_NOTE] * (_CREDENTIALS in directory.entries)


def rewrite(original: Original, recolour: Recolour) -> bytes:
    """Return the file with its first page recoloured."""
    directory = read_directory(original.data)
    if directory.numbers(_Tag.PhotometricInterpretation) == (_PALETTE,):
        file = bytearray(original.data)
        palette = np.array(directory.numbers(_Tag.ColorMap), np.uint16).reshape(3, -1).T[None]
        recolour(palette, original.space, original.white)
        directory.put(file, _Tag.ColorMap, SHORT, palette.T.ravel().tolist())
        directory.entries.pop(_CREDENTIALS, None)
    else:
        samples = _recoloured_samples(original, directory, recolour)
        file = bytearray(original.data)
        _replace_pixels(file, directory, samples)
    if _Tag.ImageResources in directory.entries:
        at = directory.place(_Tag.ImageResources)
        file[at] = with_new_thumbnails(bytes(file[at]), recolour)
    if original.becomes_srgb:
        directory.put(file, _Tag.InterColorProfile, UNDEFINED, srgb_profile())
        if _Tag.XMLPacket in directory.entries:
            at = directory.place(_Tag.XMLPacket)
            file[at] = without_colour_space(bytes(file[at]))
    directory.make_first(file)
    return bytes(file)


def _is_plain_rgb(directory: Directory) -> bool:
    """Say whether tifffile decodes it with no further codec. Only it keeps every channel."""
    is_rgb = directory.numbers(_Tag.PhotometricInterpretation) == (_RGB,)
    return is_rgb and directory.numbers(_Tag.Compression, _RAW)[0] in (_RAW, _DEFLATE, 32946)


def _recoloured_samples(
    original: Original, directory: Directory, recolour: Recolour
) -> NDArray[Any]:
    """Return all channels as they are stored, not turned upright."""
    image, data = original.image, original.data
    if _is_plain_rgb(directory):
        import tifffile

        samples = tifffile.imread(io.BytesIO(data), key=0)
        if directory.numbers(_Tag.PlanarConfiguration) == (2,):
            samples = np.moveaxis(samples, 0, -1)
        recolour(samples[..., :3], original.space, original.white)
        return samples
    if is_16_bit(image, data):
        orientation = directory.numbers(_Tag.Orientation, 1)[0]
        samples = read_samples(image, data)
        recolour(samples[..., :3], original.space, original.white)
    else:
        orientation = exif_orientation(image)
        samples = original.recoloured_pixels(recolour)
        if samples.shape[2] == 4:
            directory.put(bytearray(), _Tag.ExtraSamples, SHORT, [_STRAIGHT_ALPHA])
    if original.becomes_srgb or directory.numbers(_Tag.SamplesPerPixel) != samples.shape[2:]:
        for tag in _FOR_EACH_CHANNEL:
            directory.entries.pop(tag, None)
    return upright(samples, _UNDO_ORIENTATION.get(orientation, orientation))


def _replace_pixels(file: bytearray, directory: Directory, samples: NDArray[Any]) -> None:
    """Store interleaved strips: uncompressed if the old ones were, else with Deflate."""
    is_raw = directory.numbers(_Tag.Compression, _RAW) == (_RAW,)
    gaps = _erase_pixels(file, directory)
    offsets, sizes = [], []
    for strip in _encoded_strips(samples, directory.order, is_raw):
        if gaps and gaps[-1][1] - gaps[-1][0] >= len(strip):
            offsets.append(gaps[-1][0])
            gaps[-1][0] += len(strip)
            file[offsets[-1] : gaps[-1][0]] = strip
        else:
            offsets.append(append(file, strip))
        sizes.append(len(strip))
    for tag in _OLD_LAYOUT:
        directory.entries.pop(tag, None)
    height, width, channels = samples.shape
    layout = {
        _Tag.BitsPerSample: [8 * samples.itemsize] * channels,
        _Tag.SamplesPerPixel: [channels],
        _Tag.PhotometricInterpretation: [_RGB],
        _Tag.PlanarConfiguration: [1],
        _Tag.Compression: [_RAW if is_raw else _DEFLATE],
    } | ({} if is_raw else {_Tag.Predictor: [2]})  # differences along a row
    for tag, numbers in layout.items():
        directory.put(file, tag, SHORT, numbers)
    directory.put(file, _Tag.RowsPerStrip, LONG, [strips(height, width)[0].stop])
    directory.put(file, _Tag.StripOffsets, LONG if directory.word == 4 else LONG8, offsets)
    directory.put(file, _Tag.StripByteCounts, LONG, sizes)


def _erase_pixels(file: bytearray, directory: Directory) -> list[list[int]]:
    """Clear the old strips or tiles. Return the gaps that they leave, the longest last."""
    is_tiled = _Tag.TileOffsets in directory.entries
    starts = directory.numbers(_Tag.TileOffsets if is_tiled else _Tag.StripOffsets)
    sizes = directory.numbers(_Tag.TileByteCounts if is_tiled else _Tag.StripByteCounts)
    gaps: list[list[int]] = []
    for start, size in sorted(zip(starts, sizes, strict=False)):
        stop = min(start + size, len(file))
        if gaps and start <= gaps[-1][1] + 1:  # strips may be padded to even offsets
            gaps[-1][1] = max(gaps[-1][1], stop)
        elif start < stop:
            gaps.append([start, stop])
    if gaps and gaps[-1][1] == len(file):
        del file[gaps.pop()[0] :]
    for start, stop in gaps:
        file[start:stop] = bytes(stop - start)
    return sorted(gaps, key=lambda gap: gap[1] - gap[0])


def _encoded_strips(samples: NDArray[Any], order: str, is_raw: bool) -> Iterator[bytes]:
    for rows in strips(*samples.shape[:2]):
        strip = samples[rows].astype(samples.dtype.newbyteorder(">" if order == ">" else "<"), "C")
        if not is_raw:
            strip[:, 1:] -= samples[rows, :-1]
        yield strip.tobytes() if is_raw else zlib.compress(strip.data, 1)
