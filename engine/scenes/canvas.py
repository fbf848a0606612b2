"""A picture and its mask, painted together from back to front.

A scene must be the same on every processor, since a photo's bytes decide its fold. Vector
instructions round float32 filters and functions such as ``tanh`` differently, so those are computed
in float64 here, and OpenCV is given integers only.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from ..arrays import Floats

WIDTH, HEIGHT = 320, 240
OTHER, SKY, VEGETATION, SKIN = range(4)
X = np.arange(WIDTH, dtype=np.float32)[None, :]
Y = np.arange(HEIGHT, dtype=np.float32)[:, None]

Shape = NDArray[np.uint8]
"""How much of each pixel something covers, 0-255."""

_SUBPIXEL_BITS = 4


class Canvas:
    """Float sRGB pixels (0-255), the class of each, and the generator of random choices."""

    def __init__(self, random: np.random.Generator) -> None:
        self.random = random
        self.pixels = np.zeros((HEIGHT, WIDTH, 3), np.float32)
        self.values = np.zeros((HEIGHT, WIDTH), np.int32)

    def paint(self, shape: Shape, colour: ArrayLike, value: int, light: ArrayLike = 1.0) -> None:
        """Fill `shape` with `colour` times `light`. Pixels that it mostly covers get `value`."""
        left, top, width, height = cv2.boundingRect(shape)
        box = slice(top, top + height), slice(left, left + width)
        colours = np.broadcast_to(np.asarray(colour, np.float32), self.pixels.shape)[box]
        cover = shape[box] / np.float32(255)
        kept, lit = (
            1 - cover,
            cover * np.broadcast_to(np.asarray(light, np.float32), shape.shape)[box],
        )
        for channel in range(3):
            plane = self.pixels[box][..., channel]
            plane[:] = plane * kept + colours[..., channel] * lit
        self.values[box][shape[box] > 127] = value

    def between(self, low: float, high: float) -> float:
        """Draw a number."""
        return float(self.random.uniform(low, high))

    def chance(self, probability: float) -> bool:
        """Toss a coin."""
        return self.between(0, 1) < probability

    def colour(self, palette: Sequence[str], spread: float = 5) -> Floats:
        """Draw one of the ``rrggbb`` colours, a little varied."""
        chosen = rgb(palette[int(self.random.integers(len(palette)))])
        return (chosen + self.random.normal(0, spread, 3)).astype(np.float32)

    def noise(self, cells_wh: tuple[int, int], octaves: int = 4) -> Floats:
        """Draw a cloudy field over the frame, of mean 0 and deviation about 1."""
        field: Floats = np.zeros(cells_wh[::-1])
        for octave in range(octaves):
            field = _enlarged(field, *(min(WIDTH, cells << octave) for cells in cells_wh))
            field += self.random.standard_normal(field.shape, np.float32) * 0.55**octave
        return _enlarged(field, WIDTH, HEIGHT).astype(np.float32)

    def skyline(self, level: float, height: float, bumps: int, octaves: int = 2) -> Floats:
        """Draw a line that wanders about the row `level`, as one row for each column."""
        line = np.full(WIDTH, level, np.float32)
        for octave in range(octaves):
            knots = self.random.standard_normal((1, 1 + (bumps << octave)), np.float32)
            line += height * 0.45**octave * _enlarged(knots, WIDTH, 1)[0]
        return line

    def texture(self, name: str, strength: float) -> Floats:
        """Cut light that varies about 1 from scikit-image's photo of grass, gravel or brick."""
        sample = _sample(name)
        top, left = (self.random.integers(len(sample) - side) for side in (HEIGHT, WIDTH))
        return 1 + np.float32(strength) * sample[top : top + HEIGHT, left : left + WIDTH]


def _enlarged(field: Floats, width: int, height: int) -> Floats:
    return _cubic_weights(field.shape[0], height) @ field @ _cubic_weights(field.shape[1], width).T


@cache
def _cubic_weights(old: int, new: int) -> Floats:
    """Return the matrix, shape (new, old), of cubic convolution (Keys 1981) with a = -0.75."""
    knots = np.arange(-2, old + 2)
    gaps = np.abs((np.arange(new)[:, None] + 0.5) * old / new - 0.5 - knots)
    near = (1.25 * gaps - 2.25) * gaps**2 + 1
    far = -0.75 * (gaps - 1) * (np.minimum(gaps, 2) - 2) ** 2
    weights: Floats = np.where(gaps < 1, near, far) @ np.eye(old)[knots.clip(0, old - 1)]
    return weights


@cache
def _sample(name: str) -> Floats:
    # Importing `skimage.data` would import a downloader, whose progress bar warns in notebooks.
    with (files("skimage") / "data" / f"{name}.png").open("rb") as file:
        grey = np.asarray(Image.open(file).resize((360, 360), Image.Resampling.BOX))
    return np.asarray((grey - grey.mean()) / grey.std(), np.float32)


def rgb(text: str) -> Floats:
    """Return the colour ``rrggbb``."""
    return np.frombuffer(bytes.fromhex(text), np.uint8).astype(np.float32)


def mix(first: Floats, second: Floats, share: ArrayLike) -> Floats:
    """Blend two colours, or pictures, by a number or a field that is clipped to 0-1."""
    part = np.clip(np.asarray(share, np.float32), 0, 1)
    planes = [(1 - part) * first[..., c] + part * second[..., c] for c in range(3)]
    return np.stack(planes, axis=-1)


def below(line: Floats | float) -> Shape:
    """Return everything under a row, or under one row for each column."""
    return np.asarray(255 * np.clip(Y - line + 0 * X, 0, 1), np.uint8)


def polygon(*corners_xy: Sequence[float]) -> Shape:
    """Return the inside of a polygon."""
    shape = np.zeros((HEIGHT, WIDTH), np.uint8)
    corners = np.rint(np.array(corners_xy) * 2**_SUBPIXEL_BITS).astype(np.int32)
    cv2.fillPoly(shape, [corners], 255, cv2.LINE_AA, _SUBPIXEL_BITS)
    return shape


def box(left: float, top: float, right: float, bottom: float) -> Shape:
    """Return the inside of an upright rectangle."""
    return polygon((left, top), (right, top), (right, bottom), (left, bottom))


def oval(x: float, y: float, half_width: float, half_height: float, square: float = 2) -> Shape:
    """Return the inside of an ellipse, which a `square` above 2 makes boxier."""
    turns = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    circle = np.stack([np.cos(turns), np.sin(turns)], axis=1)
    outline = np.sign(circle) * np.abs(circle) ** (2 / square)
    return polygon(*(outline * (half_width, half_height) + (x, y)))
