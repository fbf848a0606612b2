"""From the numbers or colours of a mask file to classes: by a legend, or as one class's outline."""

from collections.abc import Mapping

import cv2
import numpy as np

from ...arrays import Bools
from ...errors import InputError
from ...masks.legend import OTHER_NAME, UNKNOWN_NAME, Legend, Names
from ...masks.mask import Mask
from ..dataset import some
from ..legends.class_files import Classes
from .blends import flat, unblended
from .files import GREY, Raster, Values, colours_of, distinct

MAX_UNNAMED = 256
UNNAMED_PREFIXES = ("value ", "colour #")


def by_legend(raster: Raster, classes: Classes, name: str) -> Mask:
    """Read a mask by its legend. A value that is not in it is an error, unless it is a blend."""
    readings = _readings(raster, classes)
    if not readings:
        raise InputError(f"{name}: the mask is in colour, but the legend lists no colours")
    for values, names in readings:
        present = distinct(values)
        if all(value in names for value in present) and not (raster.lossy and len(present) > 2):
            break
    else:
        values, names = readings[0]
        values = _without_blends(values, names, classes, raster.lossy, name)
        present = distinct(values)
    starts = classes.range_starts if names is classes.values else {}
    stored = [starts.get(value, value) & 0xFFFFFF for value in present]
    if stored != present:
        values = np.array(stored, np.int32)[np.searchsorted(present, values)]
    legend = Legend({new: names[old] for old, new in zip(present, stored, strict=True)})
    return Mask(values, legend, classes.names - {OTHER_NAME, UNKNOWN_NAME})


def unnamed(raster: Raster, name: str) -> Mask:
    """Read a mask that has no legend: its classes are ``value 3`` or ``colour #800000``."""
    present = distinct(raster.values)
    if raster.lossy or len(present) > MAX_UNNAMED // 4:
        try:
            raster = Raster(inside(raster, name) * np.int32(255))
        except InputError:
            if len(present) > MAX_UNNAMED:
                raise InputError(f"{name}: too many values, {len(present)}, for a mask") from None
        present = distinct(raster.values)
    in_colour = raster.kind == "colours"
    names: dict[int, Names] = {value: (_called(value, in_colour),) for value in present}
    return by_legend(raster, Classes(colours=names) if in_colour else Classes(names), name)


def inside(raster: Raster, name: str) -> Bools:
    """Read the mask of one class: black is outside; a soft or noisy one is cut half way."""
    values, in_colour = raster.values, raster.kind == "colours"
    if raster.palette is not None and raster.palette[values].any():
        values, in_colour = raster.palette[values], True
    if in_colour:
        present = distinct(values)
        if len(present) == 2 and present[0] == 0:
            return values > 0
        values = np.maximum(np.maximum(values >> 16, values >> 8 & 255), values & 255)
    present = distinct(values)
    soft = raster.lossy or raster.kind == "probabilities" or len(present) > 16
    top = present[-1]
    if len(present) <= 2 and present[0] in (0, top) and not soft:
        return values > 0
    between = (values > 0) & (values < top)
    if (not soft and flat(values, between).any()) or (in_colour and _many_colours(raster)):
        raise InputError(
            f"{name}: the mask of one class is black and white, but this one holds several "
            "values. Name them in a legend, with --classes."
        )
    white = max(top, 100) if in_colour else 255 if top <= 255 else 65535
    return values > white // 2


def _many_colours(raster: Raster) -> bool:
    colours = colours_of(raster)
    levels = cv2.split(colours.view(np.uint8).reshape(*colours.shape, 4))[:3]
    coarse = sum((level > 100).astype(np.int32) << bit for bit, level in enumerate(levels))
    return bool((np.bincount(np.ravel(coarse))[1:] > 0.02 * colours.size).sum() > 1)


def _readings(raster: Raster, classes: Classes) -> list[tuple[Values, Mapping[int, Names]]]:
    """List the ways in which the legend can apply to the file, the likeliest first."""
    values = raster.values
    numbers, colours = [values], []
    if raster.kind == "colours":
        numbers, colours = [], [values]
        if raster.lossy and classes.values and not classes.colours:
            numbers = [values >> 8 & 255] if not _is_colourful(values) else []
    elif raster.palette is not None:
        colours = [raster.palette[values]]
        used = raster.palette[distinct(values)]
        if not (used % GREY).any():
            # A PNG optimiser turns greys into a palette; nobody chooses such dark ones to look at.
            dark = used.max() < 64 * GREY and len(set(used.tolist())) == len(used)
            numbers.insert(0 if dark or classes.range_starts else 1, colours[0] & 255)
    elif raster.kind == "bits":
        numbers.insert(0 if classes.range_starts else 1, values * 255)
        colours = [values * 0xFFFFFF]
    elif classes.colours and values.min() >= 0 and values.max() <= 255:
        colours = [values * GREY]
    by_number = [(array, classes.values) for array in numbers if classes.values]
    by_colour = [(array, classes.colours) for array in colours if classes.colours]
    readings: list[tuple[Values, Mapping[int, Names]]] = [*by_colour, *by_number]
    return readings


def _is_colourful(colours: Values) -> bool:
    return bool(np.abs((colours >> 16) - (colours & 255)).max() > 16)


def _without_blends(
    values: Values, names: Mapping[int, Names], classes: Classes, lossy: bool, name: str
) -> Values:
    in_colour = names is classes.colours
    strays = [value for value in distinct(values) if value not in names]
    if not strays and classes.range_starts:
        return values
    mended = unblended(values, sorted(names), in_colour, lossy)
    if mended is not None:
        return mended
    if lossy:
        raise InputError(
            f"{name}: compression has changed the mask's values, and the legend's are too close "
            "together, or too far from them, to tell which is which. Save masks as PNG."
        )
    listed = some([_called(value, in_colour) for value in strays])
    hint = ""
    if len(strays) > 8:
        hint = " For a soft mask, give ranges: `0-127,other` and `128-255,sky`."
    raise InputError(f"{name}: not in the legend: {listed}.{hint}")


def _called(value: int, in_colour: bool) -> str:
    return f"colour #{value:06x}" if in_colour else f"value {value}"
