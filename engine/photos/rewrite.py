"""Writing new pixels with an old file's metadata, and with no visible loss."""

import struct
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, BinaryIO

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, JpegImagePlugin

Writer = Callable[[BinaryIO, NDArray[Any], bytes | None], None]
"""Takes a file, RGB or RGBA pixels, and their ICC profile."""

QUALITY = 95

_QUALITY_95_STEP = 5.77  # the mean of libjpeg's luminance table at that quality
_JPEG_MARKERS = {"APP1": 0xE1, "APP13": 0xED, "COM": 0xFE}  # EXIF and XMP; IPTC; comments
_PNG_PIXEL_CHUNKS = {
    b"IHDR",
    b"PLTE",
    b"IDAT",
    b"IEND",
    b"tRNS",
    b"hIST",
    b"sBIT",
    b"bKGD",
    b"iDOT",
}
_PNG_HEADER_BYTES = 33
_Tag = ExifTags.Base
_TIFF_METADATA = (
    *(_Tag.ImageDescription, _Tag.Make, _Tag.Model, _Tag.Software, _Tag.DateTime, _Tag.Artist),
    *(_Tag.Copyright, _Tag.XResolution, _Tag.YResolution, _Tag.ResolutionUnit, _Tag.Rating),
    *(_Tag.XMLPacket, _Tag.IPTCNAA, _Tag.DocumentName, _Tag.HostComputer),
    *range(_Tag.XPTitle, _Tag.XPSubject + 1),
)
_TIFF_STRIP_BYTES = 1 << 20
_PLAIN_ALPHA = 2  # not premultiplied


def writer_like(image: Image.Image, data: bytes) -> Writer:
    """Return what writes pixels as `image`, opened from `data`, was written."""
    if isinstance(image, JpegImagePlugin.JpegImageFile):
        return partial(_save, "JPEG", _jpeg_options(image))
    if image.format == "TIFF":
        return partial(_write_tiff, _tiff_metadata(image))
    options = {str(key): image.info[key] for key in ("exif", "xmp", "dpi") if key in image.info}
    if image.format == "WEBP":
        options |= {"lossless": _is_lossless_webp(data), "exact": True}
    return partial(_save, str(image.format), options | {"quality": QUALITY})


def png_metadata(data: bytes) -> bytes:
    """Return the chunks of a PNG that do not depend on its pixels: EXIF, profile, text..."""
    return b"".join(data[at] for kind, at in _png_chunks(data) if kind not in _PNG_PIXEL_CHUNKS)


def write_png(file: BinaryIO, pixels_bgr: NDArray[Any], metadata: bytes) -> None:
    """Write BGR or BGRA pixels of 8 or 16 bits, with the chunks of `png_metadata`."""
    encoded = cv2.imencode(".png", pixels_bgr)[1].data
    for part in encoded[:_PNG_HEADER_BYTES], metadata, encoded[_PNG_HEADER_BYTES:]:
        file.write(part)


def with_png_palette(data: bytes, palette: bytes) -> bytes:
    """Return a palette PNG in which nothing has changed but the palette."""
    at = next(at for kind, at in _png_chunks(data) if kind == b"PLTE")
    body = b"PLTE" + palette
    chunk = struct.pack(">I", len(palette)) + body + struct.pack(">I", zlib.crc32(body))
    return data[: at.start] + chunk + data[at.stop :]


def _save(
    kind: str, options: dict[str, Any], file: BinaryIO, pixels: NDArray[Any], profile: bytes | None
) -> None:
    Image.fromarray(pixels).save(file, kind, icc_profile=profile, **options)


def _jpeg_options(image: JpegImagePlugin.JpegImageFile) -> dict[str, Any]:
    segments = [
        struct.pack(">BBH", 0xFF, _JPEG_MARKERS[marker], len(content) + 2) + content
        for marker, content in image.applist
        if marker in _JPEG_MARKERS
    ]
    finer = (
        image.mode == "RGB" and np.mean(next(iter(image.quantization.values()))) < _QUALITY_95_STEP
    )
    return {
        "extra": b"".join(segments),
        "dpi": image.info.get("dpi", (0, 0)),
        "subsampling": max(JpegImagePlugin.get_sampling(image), 0),
        **({"qtables": image.quantization} if finer else {"quality": QUALITY}),
    }


def _is_lossless_webp(data: bytes) -> bool:
    start = 12
    while start < len(data) and data[start : start + 4] not in (b"VP8 ", b"VP8L"):
        start += 8 + (int.from_bytes(data[start + 4 : start + 8], "little") + 1) // 2 * 2
    return data[start : start + 4] == b"VP8L"


def _png_chunks(data: bytes) -> Iterator[tuple[bytes, slice]]:
    start, kind = 8, b""
    while kind != b"IEND" and start + 12 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, start)
        yield kind, slice(start, start + length + 12)
        start += length + 12


def _tiff_metadata(image: Image.Image) -> dict[int, Any]:
    """Gather what describes the photo. Not its orientation: both decoders have obeyed that."""
    exif = image.getexif()
    tags: dict[int, Any] = {tag: exif[tag] for tag in _TIFF_METADATA if tag in exif}
    for directory in {ExifTags.IFD.Exif, ExifTags.IFD.GPSInfo} & set(exif):
        tags[directory] = exif.get_ifd(directory)
    if 16 in np.ravel(exif[_Tag.BitsPerSample]) and image.mode == "RGBA":
        tags[_Tag.ExtraSamples] = exif.get(_Tag.ExtraSamples, _PLAIN_ALPHA)  # OpenCV ignores it
    if ExifTags.IFD.Interop in tags.get(ExifTags.IFD.Exif, ()):
        tags[ExifTags.IFD.Exif][ExifTags.IFD.Interop] = exif.get_ifd(ExifTags.IFD.Interop)
    return tags


def _write_tiff(
    metadata: dict[int, Any], file: BinaryIO, pixels: NDArray[Any], profile: bytes | None
) -> None:
    """Write a Deflate TIFF. No library at hand writes both 16-bit RGB and EXIF.

    An EXIF block is a TIFF header, and Pillow counts strip offsets from the end of it.
    """
    height, width, channels = pixels.shape
    rows = max(1, _TIFF_STRIP_BYTES // pixels[0].nbytes)
    strips = []
    for top in range(0, height, rows):
        strip = pixels[top : top + rows].astype(pixels.dtype.newbyteorder("<"))
        strip[:, 1:] -= pixels[top : top + rows, :-1]
        strips.append(zlib.compress(strip.data, 1))
    sizes = [len(strip) for strip in strips]
    header = Image.Exif()
    header.endian = "<"
    header.update(metadata)
    header.update({
        _Tag.ImageWidth: width,
        _Tag.ImageLength: height,
        _Tag.BitsPerSample: (8 * pixels.itemsize,) * channels,
        _Tag.SamplesPerPixel: channels,
        _Tag.PhotometricInterpretation: 2,  # RGB
        _Tag.Compression: 8,  # Deflate
        _Tag.Predictor: 2,  # of differences along a row
        _Tag.RowsPerStrip: rows,
        _Tag.StripOffsets: tuple(np.cumsum([0, *sizes[:-1]]).tolist()),
        _Tag.StripByteCounts: tuple(sizes),
    })  # fmt: skip
    if channels == 4:
        header.setdefault(_Tag.ExtraSamples, _PLAIN_ALPHA)
    if profile:
        header[_Tag.InterColorProfile] = profile
    file.writelines([header.tobytes().removeprefix(b"Exif\0\0"), *strips])
