"""Annotations of the same photos in two formats, of which one must be a copy of the other."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from ...arrays import Bools
from ...errors import InputError
from ...masks.legend import is_class
from ...masks.mask import Mask
from ..choices import AmbiguityError, Choices, FormatName
from ..dataset import Annotation, Found
from ..placing import Canvas
from .folder import Folder
from .headers import read_header
from .names import spread

_COMPARED_IN_PLAN = 6
_GRID = 128  # points along each side at which two masks are compared


def require_agreement(folder: Folder, formats: Mapping[FormatName, Found]) -> None:
    """Make each annotation of the first format check, when it is read, that the second agrees.

    Raises
    ------
    AmbiguityError
        If they already differ on a few photos, so that the plan can ask which to read.
    """
    one, other = formats.values()
    answers = {found.format: Choices(read_as=name) for name, found in formats.items()}
    shared = sorted(one.annotations.keys() & other.annotations.keys())
    for photo in shared:
        question = (
            f"{folder.path / photo}: its annotations in {one.format} and in {other.format} "
            "differ. Which are to be read?"
        )
        first = one.annotations[photo]
        draw = partial(_draw, first, other.annotations[photo], question, answers)
        one.annotations[photo] = replace(first, draw=draw)
    for photo in spread(shared, _COMPARED_IN_PLAN):
        try:
            replace(one.annotations[photo], mask_frame="upright").read(
                read_header(folder.path / photo)
            )
        except AmbiguityError:
            raise
        except InputError:
            continue  # reported when it is read


def _draw(
    first: Annotation,
    copy: Annotation,
    question: str,
    answers: Mapping[str, Choices],
    canvas: Canvas,
) -> Mask:
    mask, other = first.draw(canvas), None
    with suppress(InputError):  # a damaged copy contradicts nothing
        other = replace(copy, mask_frame=canvas.mask_frame, stretch=canvas.stretch).read(
            canvas.photo
        )
    if other and _differ(_areas(mask), _areas(other)):
        raise AmbiguityError(question, answers)
    return mask


def _areas(mask: Mask) -> dict[str, Bools]:
    rows, columns = ((2 * np.arange(_GRID) + 1) * side // (2 * _GRID) for side in mask.values.shape)
    values = mask.values[np.ix_(rows, columns)]
    areas: dict[str, Bools] = {}
    for value in np.unique(values).tolist():
        for name in filter(is_class, mask.legend.names[value]):
            areas[name] = areas.get(name, False) | (values == value)
    return areas


def _differ(one: Mapping[str, Bools], other: Mapping[str, Bools]) -> bool:
    """Say whether a class differs by more than formats do in filling outlines and overlaps."""
    empty = np.zeros((_GRID, _GRID), bool)
    pairs = ((one.get(name, empty), other.get(name, empty)) for name in {*one, *other})
    return any((a ^ b).mean() > 0.01 + 0.15 * (a | b).mean() for a, b in pairs)
