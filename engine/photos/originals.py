"""A photo at its full size and depth, to be recoloured and written again in its own format."""

import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, PngImagePlugin, TiffImagePlugin

from ..arrays import Pixels
from ..errors import InputError
from . import rewrite
from .pictures import is_jpeg, open_picture
from .profiles import eight_bit, to_srgb

HEIC_SUFFIXES = frozenset({".heic", ".heif", ".hif"})

_STRIP_PIXELS = 1 << 18
_AV1_HIGH_DEPTH = 0x40
_DEEP_PPM = re.compile(rb"P6\s+(#.*\n)*\d+\s+\d+\s+65535\s")


@dataclass(frozen=True, eq=False)
class Original:
    """A photo as its file holds it.

    Attributes
    ----------
    colours
        RGB of 8 or 16 bits, shape (height, width, 3); of a palette picture, its palette.
    space
        Pillow's ``info`` on their colour space; empty for sRGB.
    write
        Writes the photo, with `colours` as they are by then, and with its alpha and metadata.
    note
        What cannot be kept, if anything.
    """

    colours: NDArray[Any]
    space: dict[Any, Any]
    write: Callable[[BinaryIO], object]
    note: str = ""

    def to_srgb(self, colours: Pixels) -> Pixels:
        """Render 8-bit colours of this photo's space, as the reader of photos does."""
        picture = Image.fromarray(colours)
        picture.info = self.space
        return to_srgb(picture, picture)


def open_original(data: bytes, name: str) -> Original:
    """Decode a photo's file at full size. `name` is what an error calls it."""
    check_rewritable(data, name)
    with open_picture(data, name) as image:
        if image.format == "HEIF":
            return _from_heic(data, image)
        if image.mode == "P" and image.format != "TIFF":
            return _from_palette(data, image)
        if image.format == "PNG" or _is_deep_tiff(image) or _DEEP_PPM.match(data):
            return _from_opencv(data, image)
        return _from_pillow(data, image)


def check_rewritable(data: bytes, name: str) -> None:
    """Refuse a file that could not be written again without losing or garbling pictures."""
    with open_picture(data, name) as image:
        if _has_more_pictures(image):
            raise InputError(f"{name}: it has several frames or pages, and only one would be kept")
        if _is_deep_tiff(image) and image.getexif().get(ExifTags.Base.PlanarConfiguration) == 2:
            raise InputError(f"{name}: save this 16-bit TIFF interleaved, not channel by channel")


def written_suffix(data: bytes, name: str) -> str:
    """Return the suffix of the rewritten file: its own, except for HEIC, which is only read."""
    with open_picture(data, name) as image:
        if image.format != "HEIF":
            return Path(name).suffix
        return ".jpg" if _fits_jpeg(image) else ".png"


def _from_pillow(data: bytes, image: Image.Image) -> Original:
    write = rewrite.writer_like(image, data)
    note = "Only its first picture is kept." if image.format == "MPO" else ""
    if image.format == "AVIF" and data[data.find(b"av1C") + 6] & _AV1_HIGH_DEPTH:
        note = "It is reduced to 8 bits."
    space = image.info
    if image.mode in ("CMYK", "LAB"):
        note = f"It is turned from {image.mode} into sRGB."
        pixels = _array(image, lambda strip: to_srgb(strip, image))
        space = {"icc_profile": ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()}
    else:
        pixels = _array(image, eight_bit)
    profile = space.get("icc_profile")
    return Original(pixels[..., :3], space, lambda file: write(file, pixels, profile), note)


def _from_opencv(data: bytes, image: Image.Image) -> Original:
    """OpenCV keeps 16 bits a channel, where Pillow keeps 8."""
    stored = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if stored is None:
        raise ValueError("it cannot be decoded at its full depth")
    space = image.info
    if image.format == "TIFF":
        pixels = cv2.cvtColor(stored, (cv2.COLOR_BGR2RGB, cv2.COLOR_BGRA2RGBA)[stored.shape[2] - 3])
        write, profile = rewrite.writer_like(image, data), space.get("icc_profile")
        return Original(pixels[..., :3], space, lambda file: write(file, pixels, profile))
    if image.format == "PPM":
        return Original(
            stored[..., ::-1], {}, lambda file: file.write(cv2.imencode(".ppm", stored)[1].data)
        )
    chunks = rewrite.png_metadata(data)
    return Original(stored[..., 2::-1], space, lambda file: rewrite.write_png(file, stored, chunks))


def _from_palette(data: bytes, image: Image.Image) -> Original:
    palette = np.array(image.getpalette(), np.uint8).reshape(1, -1, 3)

    def write(file: BinaryIO) -> None:
        if image.format == "PNG":
            file.write(rewrite.with_png_palette(data, palette.tobytes()))
        else:
            image.putpalette(palette.tobytes())
            image.save(file, image.format)

    return Original(palette, image.info, write)


def _from_heic(data: bytes, image: Image.Image) -> Original:
    from pi_heif import open_heif

    metadata = {key: image.info[key] for key in ("exif", "xmp", "icc_profile") if key in image.info}
    if _fits_jpeg(image):
        # A JPEG can state its colour space only by a profile.
        space = image.info if image.info.get("icc_profile") else {}
        pixels = _array(image, eight_bit if space else lambda strip: to_srgb(strip, image))

        def write(file: BinaryIO) -> None:
            Image.fromarray(pixels).save(file, "JPEG", quality=rewrite.QUALITY, **metadata)

        return Original(pixels, space, write, "HEIC cannot be written, so it becomes a JPEG.")
    stored = np.array(open_heif(io.BytesIO(data), convert_hdr_to_8bit=False, bgr_mode=True))
    carrier, stated = io.BytesIO(), PngImagePlugin.PngInfo()
    if codes := image.info.get("nclx_profile"):
        stated.add(
            b"cICP", bytes([codes["color_primaries"], codes["transfer_characteristics"], 0, 1])
        )
    Image.new("RGB", (1, 1)).save(carrier, "PNG", pnginfo=stated, **metadata)
    chunks = rewrite.png_metadata(carrier.getvalue())
    return Original(
        stored[..., 2::-1],
        image.info,
        lambda file: rewrite.write_png(file, stored, chunks),
        "HEIC cannot be written, so it becomes a PNG.",
    )


def _has_more_pictures(image: Image.Image) -> bool:
    """A camera's JPEG and a scanner's TIFF may carry a preview, which does not count."""
    count = 1 if is_jpeg(image) else getattr(image, "n_frames", 1)
    if count == 2 and image.format == "TIFF":
        image.seek(1)
        is_preview = image.getexif().get(ExifTags.Base.NewSubfileType, 0) & 1
        image.seek(0)
        return not is_preview
    return count > 1


def _fits_jpeg(heic: Image.Image) -> bool:
    return heic.mode != "RGBA" and bool(heic.info["bit_depth"] == 8)


def _is_deep_tiff(image: Image.Image) -> bool:
    if not isinstance(image, TiffImagePlugin.TiffImageFile) or not image.mode.startswith("RGB"):
        return False
    return 16 in image.tag_v2[ExifTags.Base.BitsPerSample]


def _array(image: Image.Image, convert: Callable[[Image.Image], Image.Image | Pixels]) -> Pixels:
    """Convert a picture to RGB or RGBA by strips: all at once, Pillow would hold it three times."""
    image.load()
    pixels = np.empty((image.height, image.width, 3 + image.has_transparency_data), np.uint8)
    rows = max(1, _STRIP_PIXELS // image.width)
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        pixels[top : top + rows] = np.asarray(convert(strip))
    return pixels
