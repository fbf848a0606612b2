"""The per-photo work of an evaluation: a photo's masks and maps in, its scores out.

A `Case` holds all that its task needs, and pickles small, so it can be scored on another machine.
"""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats, Pixels, Regions
from ...basis.fit import connected_parts
from ...masks.encoding import decode_legend, decode_values, encode_legend, encode_values
from ...masks.legend import UNKNOWN_NAME, Legend
from ...masks.mask import Mask
from ...segmenters.table import SegmenterSpec
from ...stats.evaluation import Kind
from ...stats.overlap import ClassScores, labelled, score_classes
from ...stats.partitions import score_regions


class Problem(NamedTuple):
    """Something that could not be scored as it was given. `segmenter` is None for the truth."""

    segmenter: str | None
    photo: str | None
    kind: str
    message: str


@dataclass(eq=False)
class Case:
    """One photo, ready to be scored.

    Attributes
    ----------
    truths
        One mask for each annotator, all of one shape. Empty if the truth cannot be read.
    maps
        Each segmenter's map, at any scale.
    pixels
        The photo, if a built-in segmenter is to cut it.
    sketch
        What near-copies are recognised by, if they are still to be found.
    """

    position: int
    truths: list[Mask] = field(default_factory=list)
    maps: dict[str, Mask] = field(default_factory=dict)
    pixels: Pixels | None = None
    problems: list[Problem] = field(default_factory=list)
    sketch: bytes = b""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"truths": pack_masks(self.truths, self.maps), "maps": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.truths, self.maps = unpack_masks(state["truths"])


@dataclass(eq=False)
class Scored:
    """What one photo adds to an evaluation.

    Attributes
    ----------
    sought
        The classes that its mask looked for or marks.
    classes, regions
        Each segmenter's scores. For regions: `REGION_MEASURES`, then regions and pixels.
    rescaled
        The segmenters whose maps had another size than the mask.
    packed, picture
        If they are to be kept: the masks and maps, by `pack_masks`, and then their key in storage.
    """

    position: int
    problems: list[Problem]
    sketch: bytes
    sought: frozenset[str] = frozenset()
    classes: dict[str, ClassScores] = field(default_factory=dict)
    regions: dict[str, Floats] = field(default_factory=dict)
    rescaled: list[str] = field(default_factory=list)
    packed: bytes = b""
    picture: str = ""


def score_cases(
    kind: Kind, built_in: Sequence[SegmenterSpec], keep: bool, cases: Sequence[Case]
) -> list[Scored]:
    """Score some photos. The `built_in` segmenters cut each first; `keep` returns the masks too."""
    return [_score(kind, built_in, keep, case) for case in cases]


def _score(kind: Kind, built_in: Sequence[SegmenterSpec], keep: bool, case: Case) -> Scored:
    scored = Scored(case.position, case.problems, case.sketch)
    if not case.truths:
        return scored
    truth, maps = case.truths[0], dict(case.maps)
    for spec in built_in:
        if case.pixels is not None:
            maps[str(spec)] = unnamed_mask(spec.segment(case.pixels))
    height, width = truth.values.shape
    scored.rescaled = [name for name, mask in maps.items() if mask.values.shape != (height, width)]
    maps = {name: mask.resized((width, height)) for name, mask in maps.items()}
    if kind == "classes":
        scored.sought = truth.looked_for.union(*truth.present)
        scored.classes = dict(zip(maps, score_classes(truth, list(maps.values())), strict=True))
    elif annotators := [
        (mask.regions, known)
        for mask in case.truths
        if (known := ~labelled(mask, UNKNOWN_NAME)).any()
    ]:
        pixels = sum(np.count_nonzero(known) for _, known in annotators)
        for name, mask in maps.items():
            measures = score_regions(mask.regions, annotators)
            parts = connected_parts(mask.regions).max() + 1
            scored.regions[name] = np.append(measures, [parts, pixels])
    if keep and maps:
        scored.packed = pack_masks(case.truths, maps)
    return scored


def unnamed_mask(regions: Regions) -> Mask:
    """Return regions, numbered from 0 without gaps, as a map without classes."""
    names = {value: (f"region {value}",) for value in range(int(regions.max()) + 1)}
    return Mask(regions, Legend(names), frozenset())


def pack_masks(truths: Sequence[Mask], maps: Mapping[str, Mask]) -> bytes:
    """Return a line of JSON that describes the masks and maps, followed by their encoded values."""
    named = [*((None, mask) for mask in truths), *maps.items()]
    values = [encode_values(mask.values) for _, mask in named]
    head = []
    for (name, mask), data in zip(named, values, strict=True):
        used = {value: names for names, same in mask.present.items() for value in same}
        legend = encode_legend(Legend(used, mask.legend.may_contain))
        head.append([name, legend, sorted(mask.looked_for), len(data)])
    return b"".join([json.dumps(head).encode(), b"\n", *values])


def unpack_masks(data: bytes) -> tuple[list[Mask], dict[str, Mask]]:
    """Undo `pack_masks`."""
    file = io.BytesIO(data)
    named = [
        (name, Mask(decode_values(file.read(size)), decode_legend(legend), frozenset(looked_for)))
        for name, legend, looked_for, size in json.loads(file.readline())
    ]
    truths = [mask for name, mask in named if name is None]
    return truths, {name: mask for name, mask in named if name is not None}
