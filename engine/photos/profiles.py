"""From a picture's own depth and colour space to 8-bit sRGB."""

import io
from functools import lru_cache

import numpy as np
from PIL import ExifTags, Image, ImageCms

from ..arrays import Floats, Pixels
from .colour import linear_to_srgb, srgb_to_linear

_MODE_OF_SPACE = {"RGB ": "RGB", "GRAY": "L", "CMYK": "CMYK"}

# Linear light in a wider space -> linear sRGB. Both spaces have sRGB's white.
_FROM_ADOBE_RGB = [[1.39836, -0.39836, 0.0], [0.0, 1.0, 0.0], [0.0, -0.04293, 1.04293]]
_FROM_DISPLAY_P3 = [[1.22494, -0.22494, 0], [-0.04206, 1.04206, 0], [-0.01964, -0.07864, 1.09827]]
_ADOBE_GAMMA = 563 / 256
_DISPLAY_P3_PRIMARIES = 12  # in ITU-T H.273


def eight_bit(image: Image.Image) -> Image.Image:
    """Return the picture in a mode that can be averaged: L, RGB, RGBA, CMYK or LAB."""
    if image.mode.startswith(("I", "F")):
        levels = np.nan_to_num(np.array(image, np.float32), copy=False)
        whites = (1, 255, 65535) if image.mode == "F" else (65535,)
        levels *= 255 / next((white for white in whites if levels.max() <= 2 * white), levels.max())
        return Image.fromarray(levels.clip(0, 255, out=levels).round(out=levels).astype(np.uint8))
    if image.mode != "LAB" and image.has_transparency_data:
        return image if image.mode == "RGBA" else image.convert("RGBA")
    return image if image.mode in ("L", "RGB", "CMYK", "LAB") else image.convert("RGB")


def to_srgb(image: Image.Image, original: Image.Image) -> Pixels:
    """Convert an `eight_bit` picture from the colour space that its `original` file states.

    Where it is transparent it is laid on white.
    """
    alpha = image.getchannel("A") if image.mode == "RGBA" else None
    profile = original.info.get("icc_profile")
    transform = _transform(profile, image.mode) if isinstance(profile, bytes) else None
    if transform:
        image = transform.apply(_in_mode(image, transform.input_mode))
    image = _in_mode(image, "RGB")
    if not profile and _is_adobe_rgb(original):
        light = (np.arange(256, dtype=np.float32) / 255) ** _ADOBE_GAMMA
        image = _converted(light[np.asarray(image)], _FROM_ADOBE_RGB)
    elif original.info.get("nclx_profile", {}).get("color_primaries") == _DISPLAY_P3_PRIMARIES:
        image = image if profile else _converted(srgb_to_linear(np.array(image)), _FROM_DISPLAY_P3)
    if alpha:
        image = Image.composite(image, Image.new("RGB", image.size, "white"), alpha)
    return np.array(image)


def _is_adobe_rgb(image: Image.Image) -> bool:
    """Cameras embed no profile for Adobe RGB: they mark the file as "R03" in its EXIF."""
    try:
        exif = image.getexif()
        uncalibrated = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.ColorSpace) == 0xFFFF
        return uncalibrated and exif.get_ifd(ExifTags.IFD.Interop).get(1) == "R03"
    except (KeyError, SyntaxError, ValueError):
        return False


def _converted(light: Floats, matrix: list[list[float]]) -> Image.Image:
    return Image.fromarray(linear_to_srgb(light @ np.array(matrix, np.float32).T))


def _in_mode(image: Image.Image, mode: str) -> Image.Image:
    return image if image.mode == mode else image.convert(mode)


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Return the way to sRGB, or None for a profile that is sRGB, broken or of another mode."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        source_mode = _MODE_OF_SPACE[source.profile.xcolor_space]
        transform = ImageCms.buildTransform(
            source, ImageCms.createProfile("sRGB"), source_mode, "RGB"
        )
    except (OSError, KeyError, ValueError, ImageCms.PyCMSError):
        return None
    if mode == "LAB" or (mode == "CMYK") != (source_mode == "CMYK"):
        return None
    return None if source_mode == "RGB" and _changes_nothing(transform) else transform


def _changes_nothing(transform: ImageCms.ImageCmsTransform) -> bool:
    colours = (np.indices((6, 6, 6)) * 51).T.reshape(1, -1, 3)
    converted = np.asarray(transform.apply(Image.fromarray(colours.astype(np.uint8))))
    return bool(np.abs(converted - colours).max() <= 1)
