"""Converting from the depth and colour space of a file to 8-bit sRGB."""

import io
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PIL import ExifTags, Image, ImageCms

from ..arrays import Pixels
from .cicp import Cicp, read_cicp
from .colour import linear_to_srgb

_MODE_OF_SPACE = {"RGB ": "RGB", "GRAY": "L", "CMYK": "CMYK"}

_ADOBE_RGB_TO_SRGB = np.array(
    [[1.39836, -0.39836, 0.0], [0.0, 1.0, 0.0], [0.0, -0.04293, 1.04293]], np.float32
)
_ADOBE_GAMMA = 563 / 256


@dataclass(frozen=True)
class ColourSpace:
    """What a file's samples mean. At most one attribute is set; with none, they are sRGB.

    Attributes
    ----------
    profile
        An ICC profile.
    cicp
        The code points of a PNG, AVIF or HEIC file.
    is_adobe_rgb
        Whether the EXIF, and nothing else, declares Adobe RGB.
    """

    profile: bytes | None = None
    cicp: Cicp | None = None
    is_adobe_rgb: bool = False

    @classmethod
    def of(cls, image: Image.Image, data: bytes = b"") -> "ColourSpace":
        """Read the colour space of a picture that was opened from `data`.

        Code points take precedence over a profile in PNG, and yield to one in AVIF and HEIC.
        """
        profile, cicp = image.info.get("icc_profile"), read_cicp(data)
        if profile and isinstance(profile, bytes) and not (cicp and image.format == "PNG"):
            return cls(profile=profile)
        if cicp and cicp != Cicp():
            return cls(cicp=cicp)
        return cls(is_adobe_rgb=not profile and _is_adobe_rgb(image))

    def to_srgb(self, image: Image.Image) -> Pixels:
        """Convert an `eight_bit` picture to sRGB, shape (height, width, 3), laid on white."""
        alpha = image.getchannel("A") if image.mode == "RGBA" else None
        if transform := self.profile and _transform(self.profile, image.mode):
            image = transform.apply(_in_mode(image, transform.input_mode))
        image = _in_mode(image, "RGB")
        if self.cicp:
            image = Image.fromarray(self.cicp.to_srgb(np.asarray(image)))
        elif self.is_adobe_rgb:
            light = (np.arange(256, dtype=np.float32) / 255) ** _ADOBE_GAMMA
            image = Image.fromarray(linear_to_srgb(light[np.asarray(image)] @ _ADOBE_RGB_TO_SRGB.T))
        if alpha:
            image = Image.composite(image, Image.new("RGB", image.size, "white"), alpha)
        return np.array(image)


SRGB = ColourSpace()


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


def _is_adobe_rgb(image: Image.Image) -> bool:
    """Cameras embed no profile for Adobe RGB: they mark the file as "R03" in its EXIF."""
    try:
        exif = image.getexif()
        uncalibrated = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.ColorSpace) == 0xFFFF
        return uncalibrated and exif.get_ifd(ExifTags.IFD.Interop).get(1) == "R03"
    except (KeyError, SyntaxError, ValueError):
        return False


def _in_mode(image: Image.Image, mode: str) -> Image.Image:
    return image if image.mode == mode else image.convert(mode)


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Return the transform to sRGB, or None if the profile is sRGB, broken or of another mode."""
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
