"""Faults to plant in a data set: six ways to damage a mask, and crops and mirrors of photos."""

from collections.abc import Sequence

import cv2
import numpy as np

from eigenregions.engine.masks.legend import OTHER_NAME, UNKNOWN_NAME, Legend, is_class
from eigenregions.engine.masks.mask import Mask

KINDS = ("flipped", "mirrored", "shifted", "another photo's", "class renamed", "class left out")
DAMAGED_SHARE = 0.05
LEAST_CHANGE = 0.05


def damage_some(masks: Sequence[Mask], random: np.random.Generator) -> dict[int, tuple[str, Mask]]:
    """Damage 5% of the masks, the six ways in turn, each in at least 5% of its pixels."""
    legend = Legend({value: names for m in masks for value, names in m.legend.names.items()})
    if not {(OTHER_NAME,), (UNKNOWN_NAME,)} & set(legend.names.values()):
        legend = Legend({**legend.names, 255: (UNKNOWN_NAME,)})
    masks = [Mask(mask.values, legend, mask.looked_for) for mask in masks]
    damaged: dict[int, tuple[str, Mask]] = {}
    first = random.integers(len(KINDS))
    for at in random.permutation(len(masks)).tolist():
        kind, mask = KINDS[(first + len(damaged)) % len(KINDS)], masks[at]
        values = _damaged(kind, mask, masks[random.integers(len(masks))], random)
        changed = Mask(np.ascontiguousarray(values), mask.legend, mask.looked_for)
        if np.mean(_named(changed) != _named(mask)) >= LEAST_CHANGE:
            damaged[at] = kind, changed
        if len(damaged) == round(DAMAGED_SHARE * len(masks)):
            break
    return damaged


def _damaged(kind: str, mask: Mask, another: Mask, random: np.random.Generator) -> np.ndarray:
    values, (height, width) = mask.values, mask.values.shape
    if kind == "flipped":
        return values[::-1]
    if kind == "mirrored":
        return values[:, ::-1]
    if kind == "shifted":  # by 8-25% of the frame in any direction, with the edge repeated
        length, angle = random.uniform(0.08, 0.25), random.uniform(0, 2 * np.pi)
        rows = np.arange(height) - round(length * height * np.sin(angle))
        columns = np.arange(width) - round(length * width * np.cos(angle))
        return values[rows.clip(0, height - 1)][:, columns.clip(0, width - 1)]
    if kind == "another photo's":
        return cv2.resize(another.values, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    value_of = {names[0]: value for value, names in mask.legend.names.items()}
    if not (present := [names for names in mask.present if is_class(names[0])]):
        return values
    old = present[random.integers(len(present))]
    new = value_of.get(OTHER_NAME, value_of.get(UNKNOWN_NAME))
    if kind == "class renamed":
        new = value_of[random.choice(sorted(mask.legend.classes - set(old)))]
    return np.where(np.isin(values, mask.present[old]), np.int32(new), values)


def _named(mask: Mask) -> np.ndarray:
    return np.array([names[0] for names in mask.present])[mask.regions]


def cropped(pixels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return a crop from anywhere, with 60-95% of each side."""
    sides = np.array(pixels.shape[:2])
    height, width = (sides * random.uniform(0.6, 0.95, 2)).astype(int)
    top, left = random.integers(sides - (height, width) + 1)
    return pixels[top : top + height, left : left + width]
