"""What the rewriters of all formats share."""

import io
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

from ...arrays import Pixels
from ..depth import FULL_WHITE, strips
from ..profiles import SRGB, ColourSpace, eight_bit

Recolour = Callable[[NDArray[Any], ColourSpace, int], None]
"""Changes uint8 or uint16 RGB, shape (height, width, 3), in place.

It is also given their colour space, and the value that stands for white if they are uint16.
"""

QUALITY = 95
CREDENTIALS_NOTE = "Its content credentials (C2PA) are removed, as they sign the old pixels."


@dataclass(frozen=True, eq=False)
class Original:
    """A photo's file that has been opened, but not decoded.

    Attributes
    ----------
    data
        The file's content.
    image
        Its first picture.
    space
        The colour space of that picture.
    white
        The value that stands for white, if it has 16 bits.
    """

    data: bytes = field(repr=False)
    image: Image.Image
    space: ColourSpace
    white: int = FULL_WHITE

    @property
    def becomes_srgb(self) -> bool:
        """Whether its colours are not RGB, and must be converted to be corrected."""
        return self.image.mode in ("CMYK", "LAB")

    @property
    def conversion_notes(self) -> list[str]:
        """A sentence on that conversion, if there is one."""
        return [f"It is turned from {self.image.mode} into sRGB."] if self.becomes_srgb else []

    def recoloured_pixels(self, recolour: Recolour, *, to_srgb: bool = False) -> Pixels:
        """Decode the current frame to 8-bit RGB or RGBA, and recolour it."""
        image, to_srgb = self.image, to_srgb or self.becomes_srgb
        image.load()
        channels = 4 if image.has_transparency_data and not to_srgb else 3
        pixels = np.empty((image.height, image.width, channels), np.uint8)
        for rows in strips(image.height, image.width):  # at once, Pillow would hold it three times
            strip = eight_bit(image.crop((0, rows.start, image.width, rows.stop)))
            pixels[rows] = self.space.to_srgb(strip) if to_srgb else np.asarray(strip)
        recolour(pixels[..., :3], SRGB if to_srgb else self.space, FULL_WHITE)
        return pixels

    def recoloured_palette(self, palette: bytes, recolour: Recolour) -> bytes:
        """Recolour a table of red, green and blue bytes."""
        colours = np.frombuffer(palette, np.uint8).reshape(1, -1, 3).copy()
        recolour(colours, self.space, FULL_WHITE)
        return colours.tobytes()


def encode(pixels: Pixels, kind: str, **options: Any) -> bytes:
    """Encode RGB or RGBA in the format that Pillow calls `kind`."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, **options)
    return file.getvalue()


def srgb_profile() -> bytes:
    """Return an ICC profile of sRGB."""
    return ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
