"""From the numbers or colours of a mask file to classes, by a legend, or to bare regions."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...masks.legend import OTHER_NAME, UNKNOWN_NAME, Legend, Names
from ...masks.mask import Mask
from ..choices import AmbiguityError, Choices, Encoding
from ..dataset import some
from ..legends.class_files import Classes
from .blends import flat, unblended
from .files import GREY, Raster, Values, colours_of, distinct
from .one_class import inside, style_of

MAX_UNNAMED = 256
MAX_REGIONS = 20_000
UNNAMED_PREFIXES = ("value ", "colour #")

_NEARLY_GREY = 8  # levels between the channels
_READINGS: dict[Encoding, str] = {
    "values": "the stored numbers, such as palette indices",
    "greys": "the grey levels that a viewer shows",
    "colours": "the colours that a viewer shows",
}


class Reading(NamedTuple):
    """A mask file's pixels as keys of a legend.

    Attributes
    ----------
    keys
        Shape (height, width): numbers, or colours as ``0xRRGGBB``.
    present
        The keys that occur, in order.
    names
        The legend's values or its colours.
    """

    keys: Values
    present: list[int]
    names: Mapping[int, Names]

    @property
    def fits(self) -> bool:
        """Whether the legend has every key."""
        return all(key in self.names for key in self.present)

    def agrees_with(self, other: "Reading") -> bool:
        """Say whether two readings that fit give every pixel the same classes."""
        _, first = np.unique(self.keys, return_index=True)
        pairs = zip(self.keys.flat[first].tolist(), other.keys.flat[first].tolist(), strict=True)
        return all(self.names[key] == other.names[other_key] for key, other_key in pairs)


def readings(raster: Raster, classes: Classes) -> dict[Encoding, Reading]:
    """Return the ways in which a legend can apply to a file, whether or not they fit."""
    values = raster.values
    keys: dict[Encoding, Values | None] = {}
    if raster.kind == "colours":
        keys["colours"] = values
        if classes.values and not classes.colours:
            keys["values"] = keys["greys"] = _as_greys(raster, classes)
    elif raster.kind in ("palette", "bits"):
        grey = raster.palette is None or not (raster.palette % GREY).any()
        keys["values"] = values
        if grey or classes.colours:
            colours = colours_of(raster)
            keys |= {"greys": colours & 255 if grey else None, "colours": colours}
    else:
        keys["values"] = keys["greys"] = values
        if classes.colours and values.min() >= 0 and values.max() <= 255:
            keys["colours"] = values * GREY
    found: dict[Encoding, Reading] = {}
    for encoding, array in keys.items():
        names = classes.colours if encoding == "colours" else classes.values
        if array is not None and names:
            same = next((reading for reading in found.values() if reading.keys is array), None)
            found[encoding] = same or Reading(array, distinct(array), names)
    return found


def fitting_readings(raster: Raster, found: Mapping[Encoding, Reading]) -> dict[Encoding, Reading]:
    """Keep the readings that fit the legend, and that the file itself does not rule out."""
    fitting = {encoding: reading for encoding, reading in found.items() if reading.fits}
    if raster.kind == "palette" and "greys" in fitting:
        # A palette is chosen to tell values apart by eye. Greys such as 0 and 2 are data, which
        # a PNG optimiser or a GIF writer has put into one.
        greys = fitting["greys"].present
        if len(greys) > 1 and np.diff(greys).min() < _NEARLY_GREY:
            fitting["values"] = fitting["greys"]
    return fitting


def all_agree(fitting: Mapping[Encoding, Reading]) -> bool:
    """Say whether readings that fit give the same classes."""
    first, *others = fitting.values()
    return all(other is first or first.agrees_with(other) for other in others)


def encoding_question(name: object, fitting: Mapping[Encoding, Reading]) -> AmbiguityError:
    """Return the error that asks what the legend refers to, with the file `name` as example."""
    answers = {
        f"{_READINGS[encoding]}: {some(_classes(reading), 4)}": Choices(encoding=encoding)
        for encoding, reading in fitting.items()
    }
    return AmbiguityError(
        f"{name}: the legend fits this mask in several ways. What does it refer to?", answers
    )


def by_legend(
    raster: Raster, classes: Classes, name: str, encoding: Encoding | None = None
) -> Mask:
    """Read a mask by its legend.

    Parameters
    ----------
    raster, classes
        The file's content, and the legend.
    name
        What messages call the file.
    encoding
        What the legend refers to. With None, all the readings that fit must agree.

    Raises
    ------
    InputError
        If a value is not in the legend, and is no blend of values that are.
    """
    found = readings(raster, classes)
    if not found:
        raise InputError(f"{name}: the mask is in colour, but the legend lists no colours")
    if encoding and encoding in found:
        found = {encoding: found[encoding]}
    fitting = fitting_readings(raster, found)
    if raster.lossy:
        fitting = {key: reading for key, reading in fitting.items() if len(reading.present) <= 2}
    if fitting and not all_agree(fitting):
        raise encoding_question(name, fitting)
    if fitting:
        values, present, names = next(iter(fitting.values()))
    else:
        values, present, names = _without_blends(raster, found, classes, name)
    starts = classes.range_starts if names is classes.values else {}
    stored = [starts.get(value, value) & 0xFFFFFF for value in present]
    if stored != present:
        values = np.array(stored, np.int32)[np.searchsorted(present, values)]
    legend = Legend({new: names[old] for old, new in zip(present, stored, strict=True)})
    return Mask(values, legend, classes.names - {OTHER_NAME, UNKNOWN_NAME})


def unnamed(raster: Raster, name: str, encoding: Encoding | None = None) -> Mask:
    """Read a mask that has no legend: its classes are ``value 3`` or ``colour #800000``."""
    if encoding in ("soft", "instances") or (not encoding and _is_soft(raster)):
        raster = Raster(inside(raster, name, encoding) * np.int32(255))
    elif encoding == "colours" or (encoding == "greys" and raster.kind != "numbers"):
        colours = colours_of(raster)
        raster = Raster(colours, "colours") if encoding == "colours" else Raster(colours & 255)
    present = distinct(raster.values)
    if len(present) > MAX_UNNAMED:
        raise InputError(f"{name}: too many values, {len(present)}, for a mask")
    in_colour = raster.kind == "colours"
    names: dict[int, Names] = {value: (_called(value, in_colour),) for value in present}
    classes = Classes(colours=names) if in_colour else Classes(names)
    return by_legend(Raster(raster.values, "colours" if in_colour else "numbers"), classes, name)


def as_regions(raster: Raster, name: str, encoding: Encoding | None = None) -> Mask:
    """Read a label map without classes: each value is a region, or a soft map is two."""
    values = raster.values
    if encoding == "soft" or (not encoding and raster.kind != "colours" and _is_soft(raster)):
        values = inside(raster, name, "soft").astype(np.int32)
    elif raster.lossy:
        raise InputError(f"{name}: compression has changed the region numbers. Save maps as PNG.")
    present = distinct(values)
    if len(present) > MAX_REGIONS:
        raise InputError(f"{name}: {len(present)} regions are over the limit of {MAX_REGIONS}")
    if present[0] < 0 or present[-1] >= 2**24:
        values, present = np.searchsorted(present, values).astype(np.int32), [*range(len(present))]
    return Mask(values, Legend({value: (f"region {value}",) for value in present}), frozenset())


def _is_soft(raster: Raster) -> bool:
    """Know a black and white map with soft edges. Region numbers fill the greys in between."""
    if raster.kind == "probabilities":
        return True
    if raster.kind == "palette" or style_of(raster) != "soft":
        return False
    levels = raster.values & 255 if raster.kind == "colours" else raster.values
    return bool(levels.max() <= 255 and ((levels > 32) & (levels < 224)).mean() < 0.25)


def _as_greys(raster: Raster, classes: Classes) -> Values | None:
    """Return the levels of a colour file that is grey but for noise, else None."""
    values = raster.values
    channels = np.stack([values >> 16, values >> 8 & 255, values & 255])
    tint = np.ptp(channels, axis=0)
    greys: Values = channels[1]
    if raster.lossy:
        return greys if tint.max() <= 2 * _NEARLY_GREY else None
    tinted = tint > 0
    if tint.max() > _NEARLY_GREY:
        return None
    if classes.range_starts:
        return greys
    known = np.array([value for value in sorted(classes.values) if 0 <= value <= 255], np.int32)
    # Class numbers in one channel are as dark as noise, but lie in patches.
    if not known.size or np.diff(known, append=999).min() <= 2 * _NEARLY_GREY:
        return None
    if flat(values, tinted).any():
        return None
    nearest = known[np.abs(np.arange(256)[:, None] - known).argmin(axis=1)][greys]
    return np.where(tinted & (np.abs(nearest - greys) <= _NEARLY_GREY), nearest, greys)


def _without_blends(
    raster: Raster, found: Mapping[Encoding, Reading], classes: Classes, name: str
) -> Reading:
    """Mend the reading that leaves the fewest pixels unexplained, or say what is wrong."""

    def unexplained(reading: Reading) -> int:
        strays = [key for key in reading.present if key not in reading.names]
        return int(np.isin(reading.keys, strays).sum())

    reading = min(found.values(), key=unexplained)
    in_colour = reading.names is classes.colours
    if reading.fits and classes.range_starts:
        return reading
    mended = unblended(reading.keys, sorted(reading.names), in_colour, raster.lossy)
    if mended is not None:
        return Reading(mended, distinct(mended), reading.names)
    if raster.lossy:
        raise InputError(
            f"{name}: compression has changed the mask's values, and the legend's are too close "
            "together, or too far from them, to tell which is which. Save masks as PNG."
        )
    strays = [_called(key, in_colour) for key in reading.present if key not in reading.names]
    hint = ""
    if len(strays) > 8 and not in_colour:
        hint = " For a soft mask, give ranges: `0-127,other` and `128-255,sky`."
    raise InputError(f"{name}: not in the legend: {some(strays)}.{hint}")


def _classes(reading: Reading) -> list[str]:
    return sorted({name for key in reading.present for name in reading.names[key]})


def _called(value: int, in_colour: bool) -> str:
    return f"colour #{value:06x}" if in_colour else f"value {value}"
