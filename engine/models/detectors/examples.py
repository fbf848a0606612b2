"""Examples for the detectors: tagged photos, and crops and casts derived from the others."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np

from ...arrays import Bools, Floats, Pixels, Truth
from ...masks.legend import NO, UNKNOWN, YES
from ...masks.mask import Mask
from ...names import BLUISH_CAST, PURE_BLUE_SKY
from ...photos.colour import bluish_gains, cast, lab_planes
from ...photos.read import WORKING_SIZE_WH, working_image

TAGGED, UNTOUCHED, STANDARD_CAST = "tagged photo", "untouched photo", "standard cast"
VARIED_CAST, OTHER_CAST = "varied bluish cast", "other cast or exposure"
WEAK_CASTS = {"half-strength cast": 0.5, "quarter-strength cast": 0.25}
SKY_CROP, WATER_CROP, RANDOM_CROP = "crop of sky", "crop of water", "random crop"

BLUE_B = -10
"""A colour is blue where Lab's b lies below this."""
PURE_SHARE, IMPURE_SHARE = 0.6, 0.4
_WINDOWS = 80

Window = tuple[slice, slice]


@dataclass(frozen=True, eq=False)
class DetectorExample:
    """A picture made from a photo.

    Attributes
    ----------
    kind
        How it was made.
    working
        Its working image.
    sky
        Which of its pixels are sky under a light that was left alone.
    pure_blue_sky, bluish_cast
        ``YES``, ``NO``, or ``UNKNOWN`` where it is too close to call: no detector learns from that.
    """

    kind: str
    working: Pixels
    sky: Truth
    pure_blue_sky: int
    bluish_cast: int


def derive_examples(
    pixels: Pixels, mask: Mask | None, tags: Collection[str], random: np.random.Generator
) -> list[DetectorExample]:
    """Return a photo's examples: the photo, simulated casts of it, and crops.

    Parameters
    ----------
    pixels : uint8, shape (height, width, 3)
        An upright sRGB photo of any size.
    mask
        It may mark sky and water.
    tags
        A photo that is not tagged as having a bluish cast is taken to have none.
    """
    working = working_image(pixels)
    sky = water = np.full(working.shape[:2], UNKNOWN, np.int8)
    if mask is not None:
        sky, water = (_stretched(mask.truth(name)) for name in ("sky", "water"))
    if BLUISH_CAST in tags:
        pure = YES if PURE_BLUE_SKY in tags else NO
        return [DetectorExample(TAGGED, working, np.full_like(sky, UNKNOWN), pure, YES)]
    if PURE_BLUE_SKY in tags:
        whole = DetectorExample(
            TAGGED, working, np.where(sky == NO, NO, YES).astype(np.int8), YES, NO
        )
    else:
        whole = DetectorExample(UNTOUCHED, working, sky, pure_blue_sky(working, sky), NO)
    return [whole, *_casts(pixels, whole, random), *_crops(pixels, whole, water, random)]


def pure_blue_sky(working: Pixels, sky: Truth) -> int:
    """Say whether a picture is pure blue sky.

    It is when sky with a blue median covers at least 60% of it, and is not when under 40% of it
    is both blue and possibly sky.
    """
    b = lab_planes(working)[2]
    if _share(sky == YES) >= PURE_SHARE and np.median(b[sky == YES]) < BLUE_B:
        return YES
    return NO if _share((sky != NO) & (b < BLUE_B)) < IMPURE_SHARE else UNKNOWN


def _casts(
    pixels: Pixels, whole: DetectorExample, random: np.random.Generator
) -> Iterator[DetectorExample]:
    """The standard cast, one of any strength, tint and exposure, and at times a weak one."""
    # Highlights clip before they are averaged, as in a camera.
    detailed = working_image(pixels, (2 * WORKING_SIZE_WH[0], 2 * WORKING_SIZE_WH[1]))
    no_blue_sky = np.where(whole.sky == NO, NO, UNKNOWN).astype(np.int8)

    def example(kind: str, gains: Floats, bluish: int) -> DetectorExample:
        pure = NO if whole.pure_blue_sky == NO and bluish == YES else UNKNOWN
        return DetectorExample(
            kind, working_image(cast(detailed, gains)), no_blue_sky, pure, bluish
        )

    yield example(STANDARD_CAST, bluish_gains(), YES)
    variation = np.exp(random.normal(0, 0.04, 3) + random.uniform(-0.4, 0.4))
    if random.random() < 0.5:
        yield example(VARIED_CAST, bluish_gains(random.uniform(0.6, 1.8)) * variation, YES)
    else:
        yield example(OTHER_CAST, bluish_gains(random.uniform(-1, -0.1)) * variation, NO)
    for kind, strength in WEAK_CASTS.items():
        if random.random() < 0.25:
            yield example(kind, bluish_gains(strength), UNKNOWN)


def _crops(
    pixels: Pixels, whole: DetectorExample, water: Truth, random: np.random.Generator
) -> Iterator[DetectorExample]:
    """Crops that are mostly sky, blue or grey; mostly water; and at times anything."""
    windows = _windows(random)
    chosen = [(RANDOM_CROP, windows[0])] if random.random() < 0.25 else []
    for kind, inside in (SKY_CROP, whole.sky == YES), (WATER_CROP, water == YES):
        if inside.any():
            is_blue = np.median(lab_planes(whole.working)[2, inside]) < BLUE_B
            filled = (w for w in windows[1:] if _share(inside[w]) >= PURE_SHARE)
            chosen += [(kind, window) for window in islice(filled, 4 if is_blue else 1)]
    for kind, window in chosen:
        rows, columns = (
            slice(part.start * full // small, -(-part.stop * full // small))
            for part, full, small in zip(window, pixels.shape, whole.sky.shape, strict=False)
        )
        working = working_image(pixels[rows, columns])
        sky = _stretched(whole.sky[window])
        yield DetectorExample(kind, working, sky, pure_blue_sky(working, sky), NO)


def _share(inside: Bools) -> float:
    return int(np.count_nonzero(inside)) / inside.size


def _stretched(truth: Truth) -> Truth:
    return np.asarray(cv2.resize(truth, WORKING_SIZE_WH, interpolation=cv2.INTER_NEAREST), np.int8)


def _windows(random: np.random.Generator) -> list[Window]:
    """Windows on the working image, with a fifth to two thirds of its sides."""
    frame = np.array(WORKING_SIZE_WH)
    sizes = (random.uniform(0.2, 0.67, (_WINDOWS, 1)) * frame).astype(int)
    starts = random.integers(frame - sizes + 1)
    corners = np.hstack([starts, starts + sizes]).tolist()
    return [(slice(top, bottom), slice(left, right)) for left, top, right, bottom in corners]
