"""Data augmentation: altered copies of photos, so that a model learns more than one data set.

A copy is reframed, relit and blurred as another photographer and camera might have left it.
Some also take in the labelled part of a second photo, to show a class out of its usual setting.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ...arrays import Bools, Pixels, SizeWH, Truth
from ...features.classic import PATCH_COUNT, PATCH_PIXELS, scaled
from ...masks.legend import NO, UNKNOWN, YES
from ...masks.mask import Mask

_AREA = PATCH_COUNT * PATCH_PIXELS**2


@dataclass(frozen=True)
class LabelledPhoto:
    """A photo with its truth.

    Attributes
    ----------
    pixels : uint8, shape (height, width, 3)
    truth : int8, shape (classes, height, width)
        ``YES``, ``NO`` or ``UNKNOWN``.
    """

    pixels: Pixels
    truth: Truth

    @classmethod
    def of(
        cls, pixels: Pixels, masks: Mapping[str, Mask], classes: Sequence[str]
    ) -> "LabelledPhoto":
        """Join a photo to the mask of each class. A class without a mask is unknown."""
        fitted = {mask: mask.resized(pixels.shape[1::-1]) for mask in set(masks.values())}
        truth = np.full((len(classes), *pixels.shape[:2]), UNKNOWN, np.int8)
        for name, mask in masks.items():
            truth[classes.index(name)] = fitted[mask].truth(name)
        return cls(pixels, truth)

    def truth_at(self, size_wh: SizeWH, window: tuple[slice, slice] = np.s_[:, :]) -> Truth:
        """Return the truth inside `window`, resized."""
        method = cv2.INTER_NEAREST_EXACT
        return np.stack([cv2.resize(t[window], size_wh, interpolation=method) for t in self.truth])


def augmented(
    photo: LabelledPhoto, other: LabelledPhoto, classes: Sequence[str], rng: Generator
) -> LabelledPhoto:
    """Return a random alteration of `photo`, which may take in a part of `other`."""
    photo = _reframed(photo, rng)
    if rng.random() < 0.35:
        photo = _pasted(_reframed(other, rng), photo, rng)
    pixels = photo.pixels
    for name, truth in zip(classes, photo.truth, strict=True):
        if rng.random() < 0.5 and (truth == YES).any():
            changed = _deepened(pixels, rng) if name == "skin" else _shaded(pixels, rng)
            pixels = _blended(changed, pixels, truth == YES)
    if rng.random() < 0.25:
        pixels = _blended(_roughened(pixels, rng), pixels, (photo.truth == NO).all(0))
    return LabelledPhoto(_refocused(_relit(pixels, rng), rng), photo.truth)


def _reframed(photo: LabelledPhoto, rng: Generator) -> LabelledPhoto:
    """Crop to another aspect and zoom, or fill the frame with mirror images of one part.

    The latter stands in for photos of nothing but road, wall, water or lawn, which sets of whole
    scenes lack: without it, whatever is rough and high in the frame is taken for a tree.
    """
    height, width = photo.pixels.shape[:2]
    aspect = np.exp(rng.uniform(-0.45, 0.5)) if rng.random() < 0.6 else width / height
    size_wh = round((_AREA * aspect) ** 0.5), round((_AREA / aspect) ** 0.5)
    kind = rng.choice(["whole", "close-up", "mirrored"], p=[0.55, 0.25, 0.2])
    zoom = min(1, rng.uniform(0.65, 1.15)) if kind == "whole" else rng.uniform(0.22, 0.6)
    crop_hw = np.ceil(zoom * np.minimum([height, width], [width / aspect, height * aspect]))
    corner = rng.uniform(-0.15, 1.15, 2) * ((height, width) - crop_hw)
    marked = np.argwhere((photo.truth[:, ::4, ::4] == YES).any(0)) * 4
    if kind == "close-up" and len(marked) and rng.random() < 0.6:
        corner = rng.choice(marked) - rng.uniform(0.3, 0.7, 2) * crop_hw
    top, left = np.clip(corner, 0, (height, width) - crop_hw).astype(int)
    window = np.s_[top : top + int(crop_hw[0]), left : left + int(crop_hw[1])]
    filled = min(1, zoom * rng.uniform(0.6, 1.5)) if kind == "mirrored" else 1
    part_wh = round(size_wh[0] * filled), round(size_wh[1] * filled)
    margins = (size_wh[1] - part_wh[1], 0, 0, size_wh[0] - part_wh[0])
    pixels, *truth = (
        cv2.copyMakeBorder(part, *margins, cv2.BORDER_REFLECT)
        for part in (scaled(photo.pixels[window], part_wh), *photo.truth_at(part_wh, window))
    )
    return LabelledPhoto(np.asarray(pixels, np.uint8), np.stack(truth))


def _pasted(front: LabelledPhoto, back: LabelledPhoto, rng: Generator) -> LabelledPhoto:
    """Lay what is labelled in `front` over `back`, or a strip of it where that is most of it."""
    height, width = np.minimum(front.pixels.shape[:2], back.pixels.shape[:2])
    left = rng.integers(back.pixels.shape[1] - width + 1)
    source, target = np.s_[-height:, :width], np.s_[-height:, left : left + width]
    chosen = (front.truth[:, *source] != UNKNOWN).all(0)
    if chosen.mean() > 0.6:
        chosen &= np.roll(np.arange(width) < 0.4 * width, rng.integers(width))
    pixels, truth = back.pixels.copy(), back.truth.copy()
    pixels[target] = cv2.copyTo(front.pixels[source], chosen.view(np.uint8), pixels[target].copy())
    np.copyto(truth[:, *target], front.truth[:, *source], where=chosen)
    return LabelledPhoto(pixels, truth)


def _blended(inside: Pixels, outside: Pixels, where: Bools) -> Pixels:
    weight = cv2.blur(where.astype(np.float32), (3, 3))
    return np.asarray(cv2.blendLinear(inside, outside, weight, 1 - weight))


def _deepened(pixels: Pixels, rng: Generator) -> Pixels:
    """Deepen the tone of skin, keeping its highlights: dark skin is rare in public data sets."""
    depth = rng.uniform(-0.1, 1)
    pallor = np.exp(rng.normal(0, 0.05) * np.array([0, 0.6, 1.4]))
    return _toned(pixels, (1 - depth * np.array([0.4, 0.46, 0.47])) * pallor, 1 + 0.4 * depth)


def _shaded(pixels: Pixels, rng: Generator) -> Pixels:
    """Light a class apart from the rest of the photo, as clouds and shadows do."""
    gain = rng.uniform(0.55, 1.15) * np.exp(rng.normal(0, 0.025) * np.array([1, 0, -1]))
    return _toned(pixels, gain, rng.uniform(0.8, 1.4))


def _roughened(pixels: Pixels, rng: Generator) -> Pixels:
    """Add the grain of asphalt or stone, so that roughness alone makes nothing a class."""
    height, width = pixels.shape[:2]
    coarseness = np.exp(rng.uniform(0, 1, 2))
    noise = rng.standard_normal(((height, width) / coarseness).astype(int), np.float32)
    grain = cv2.resize(1 + rng.uniform(0.03, 0.2) * noise, (width, height))
    return np.asarray(cv2.multiply(pixels, cv2.merge([grain] * 3), dtype=cv2.CV_8U))


def _relit(pixels: Pixels, rng: Generator) -> Pixels:
    """Change saturation, exposure, contrast and white balance; now and then, strongly."""
    saturation = np.exp(rng.normal(0.03, 0.22))
    mixing = saturation * np.eye(3) + (1 - saturation) * np.array([0.3, 0.59, 0.11])
    warmth = rng.normal(0, 0.13 if rng.random() < 0.25 else 0.035)
    gains = np.exp(rng.normal(-0.04, 0.15) + warmth * np.array([1, 0, -1]) + rng.normal(0, 0.01, 3))
    return _toned(np.asarray(cv2.transform(pixels, mixing)), gains, np.exp(rng.normal(0, 0.16)))


def _toned(pixels: Pixels, gains: NDArray[np.float64], gamma: float) -> Pixels:
    curves = 255 * np.linspace(0, 1, 256)[:, None, None] ** gamma * gains
    return np.asarray(cv2.LUT(pixels, curves.clip(0, 255).round().astype(np.uint8)))


def _refocused(pixels: Pixels, rng: Generator) -> Pixels:
    """Soften or sharpen a little."""
    softness = rng.uniform(-0.9, 0.7)
    blurred = cv2.GaussianBlur(pixels, (3, 3), 0)
    return np.asarray(cv2.addWeighted(pixels, 1 - softness, blurred, softness, 0))
