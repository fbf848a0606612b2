"""Labelling: edits to a mask, which mean the same whatever others have changed meanwhile."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Bools, SizeWH
from .legend import OTHER_NAME, Legend, Names
from .mask import Mask

UNMARKED: Names = (OTHER_NAME,)


@dataclass(frozen=True, eq=False)
class Edit:
    """Pixels to give new names, and classes to mark as finished, or as not.

    Attributes
    ----------
    paint
        Classes, each with the pixels that get them: bool, of the mask's shape.
    finish
        Class -> whether it now counts as looked for.
    only_unmarked
        Whether pixels that have a class already keep it.
    """

    paint: Sequence[tuple[Names, Bools]] = ()
    finish: Mapping[str, bool] = field(default_factory=dict)
    only_unmarked: bool = False


def blank_mask(size_wh: SizeWH) -> Mask:
    """Return a mask on which nothing is marked or looked for."""
    return Mask(np.zeros(size_wh[::-1], np.int32), Legend({0: UNMARKED}), frozenset())


def edited(mask: Mask, edit: Edit) -> Mask:
    """Return `mask` after `edit`. Equal labels give an equal mask, however they came about."""
    region_names, regions = list(mask.present), mask.regions.copy()
    free = np.array([not edit.only_unmarked or n == UNMARKED for n in region_names])[regions]
    for names, where in edit.paint:
        region_names.append(names)
        regions[where & free] = len(region_names) - 1
    looked_for = {name for name in (*mask.looked_for, *edit.finish) if edit.finish.get(name, True)}
    used = {region_names[region] for region in np.flatnonzero(np.bincount(regions.ravel()))}
    kept = [UNMARKED, *sorted((used | {(name,) for name in looked_for}) - {UNMARKED})]
    values = np.array([kept.index(n) if n in kept else 0 for n in region_names], np.int32)
    return Mask(values[regions], Legend(dict(enumerate(kept))), frozenset(looked_for))


def replacement(mask: Mask, now: Mask) -> Edit:
    """Return the edit that turns `now` into `mask`."""
    paint = [(names, mask.regions == region) for region, names in enumerate(mask.present)]
    finish = {name: name in mask.looked_for for name in mask.looked_for | now.looked_for}
    return Edit(paint, finish)
