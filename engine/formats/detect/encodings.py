"""Deciding, for a whole data set, what the numbers in its mask files are."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ...errors import InputError
from ...masks.legend import is_class
from ..choices import Choices, Encoding
from ..dataset import GIVEN, Decision
from ..legends.class_files import Classes
from ..rasters.files import GREY, Raster, read_palette, read_raster
from ..rasters.meanings import Reading, all_agree, encoding_question, fitting_readings, readings
from ..rasters.one_class import style_of, style_question
from .names import spread

_ENOUGH = 24  # files that must leave one reading before the rest are taken on trust


def legend_encoding(
    paths: Sequence[Path], legend: Classes, choices: Choices
) -> tuple[Encoding | None, Decision]:
    """Decide whether `legend` refers to the values, greys or colours of the masks at `paths`.

    Files are decoded only if their palettes, or the legend itself, allow two meanings.

    Returns
    -------
    encoding
        None where it makes no difference.
    decision
        What the plan shows.

    Raises
    ------
    AmbiguityError
        If several readings fit all the files, and give different classes.
    """
    if choices.encoding:
        return choices.encoding, Decision("encoding", choices.encoding, GIVEN)
    palettes = _palettes(paths) if legend.values else set()
    has_palettes = any(_may_clash(palette, legend) for palette in palettes)
    if not has_palettes and not _may_clash(range(0, 256 * GREY, GREY), legend):
        kinds = [kind for kind in ("values", "colours") if getattr(legend, kind)]
        return None, Decision("encoding", " or ".join(kinds), "the legend lists them")
    possible: set[Encoding] = {"values", "greys", "colours"}
    with_classes: set[Encoding] = set()
    doubts: dict[frozenset[Encoding], tuple[Path, dict[Encoding, Reading]]] = {}
    ordered = dict.fromkeys([*spread(paths, _ENOUGH), *paths])
    for count, (path, raster) in enumerate(_rasters(list(ordered), choices), 1):
        if fitting := fitting_readings(raster, readings(raster, legend)):
            possible &= fitting.keys()
            with_classes |= {key for key, reading in fitting.items() if _has_class(reading)}
            for key, reading in fitting.items():
                for other in fitting.keys() - {key}:
                    pair = frozenset({key, other})
                    if pair not in doubts and not all_agree({key: reading, other: fitting[other]}):
                        doubts[pair] = path, fitting
        alike = raster.kind == "numbers" and possible == {"values", "greys"} and not doubts
        if count >= _ENOUGH and (len(possible) == 1 or (alike and not has_palettes)):
            break
    if not doubts:
        return None, Decision(
            "encoding", max(possible, default="values or greys"), "every reading that fits agrees"
        )
    possible = possible & with_classes or possible  # masks are made to show some class
    for pair, (path, fitting) in doubts.items():
        if pair <= possible or not possible:
            raise encoding_question(path, {k: v for k, v in fitting.items() if k in pair})
    encoding = max(possible)
    return encoding, Decision("encoding", encoding, "no other reading fits all the masks")


def class_encoding(paths: Sequence[Path], choices: Choices) -> tuple[Encoding | None, Decision]:
    """Decide whether the masks of one class are soft, or number its instances.

    Returns and raises as `legend_encoding` does. With None, each file has to show it by itself.
    """
    if choices.encoding:
        return choices.encoding, Decision("encoding", choices.encoding, GIVEN)
    styles = {style_of(raster): path for path, raster in _rasters(spread(paths, _ENOUGH), choices)}
    styles.pop("plain", None)
    if not styles:
        return None, Decision("encoding", "black is outside", "the masks hold one other value")
    if styles.keys() == {"instances"}:
        return None, Decision("encoding", "instances", "the masks hold patches of numbers")
    if "soft" in styles and "instances" not in styles:
        return "soft", Decision("encoding", "soft", "the masks blend from black to white")
    raise style_question(styles.get("unclear") or styles["instances"])


def _palettes(paths: Sequence[Path]) -> set[tuple[int, ...]]:
    palettes = set()
    for path in paths:
        with suppress(InputError):
            if (palette := read_palette(path)) is not None:
                palettes.add(tuple(palette.tolist()))
    return palettes


def _may_clash(palette: Sequence[int], legend: Classes) -> bool:
    """Say whether a value of a file with this palette could have two meanings in the legend."""
    grey = not any(colour % GREY for colour in palette)
    for value, colour in enumerate(palette):
        by_grey = legend.values.get(colour & 255) if grey else None
        if len({legend.values.get(value), legend.colours.get(colour), by_grey} - {None}) > 1:
            return True
    return False


def _rasters(paths: Sequence[Path], choices: Choices) -> Iterator[tuple[Path, Raster]]:
    for path in paths:
        with suppress(InputError):  # reported when it is read
            yield path, read_raster(path, choices.matrix)


def _has_class(reading: Reading) -> bool:
    return any(is_class(name) for key in reading.present for name in reading.names[key])
