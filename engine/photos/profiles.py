"""From a picture's own depth and colour space to 8-bit sRGB."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

from engine.arrays import Pixels

_MODE_OF_SPACE = {"RGB ": "RGB", "GRAY": "L", "CMYK": "CMYK"}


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


def to_srgb(image: Image.Image, profile: bytes | None) -> Pixels:
    """Convert an `eight_bit` picture by its ICC profile, and lay it on white if it has alpha."""
    alpha = image.getchannel("A") if image.mode == "RGBA" else None
    transform = _transform(profile, image.mode) if profile else None
    if transform:
        image = transform.apply(_in_mode(image, transform.input_mode))
    image = _in_mode(image, "RGB")
    if alpha:
        image = Image.composite(image, Image.new("RGB", image.size, "white"), alpha)
    return np.array(image)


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
