"""What an evaluation reads: a truth and some models, wherever each comes from."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from ...arrays import Pixels
from ...errors import InputError
from ...formats.detect.headers import Header
from ...formats.legends.class_files import Classes
from ...formats.placing import Frame, ShapeError
from ...masks.legend import Names
from ...masks.mask import Mask
from ...photos.copies import signature
from ...photos.sequences import mask_sketch
from ...segmenters.table import SegmenterSpec
from ...stats.overlap import STRAY
from .cases import Case, Problem

MISSING, EXTRA, UNREADABLE, SHAPE, STRAYS = (
    "missing", "extra", "unreadable", "another shape", "outside the legend",
)  # fmt: skip
"""The kinds of `Problem`."""

GroupBy = Literal["photos", "masks"] | None


def frame_of(mask: Mask) -> Header:
    """Return the frame that `mask` fills."""
    height, width = mask.values.shape
    return Header((width, height), 1)


@dataclass(frozen=True)
class TruthPhoto:
    """A photo of the truth, which is read only when its turn comes.

    Attributes
    ----------
    path
        Inside its data set. Maps are paired with photos by it.
    read
        Returns the upright masks, one for each annotator.
    group
        Photos of one group count as one observation in the intervals.
    pixels, frame
        Where there is a photo, return it (`full_size` or not), and its size and orientation.
    photo_id, file, mask_ids
        Where the photo and its masks are: in the workspace, or on disk.
    """

    path: str
    name: str
    read: Callable[[], list[Mask]]
    group: str
    tags: Sequence[str] = ()
    pixels: Callable[..., Pixels] | None = None
    frame: Callable[[], Frame] | None = None
    photo_id: int | None = None
    file: Path | None = None
    mask_ids: Sequence[int] = ()


@dataclass(frozen=True)
class GroundTruth:
    """Masks that name classes, or segmentations that do not.

    Attributes
    ----------
    legend
        Applies to maps that bring none. Empty if the masks' values do not mean one thing each.
    generated
        Whether these are the demo's scenes.
    group_by
        What shows which photos belong together, beyond their `group`. None if nothing is to.
    """

    name: str
    photos: Sequence[TruthPhoto]
    has_classes: bool
    legend: Classes = field(default_factory=Classes)
    generated: bool = False
    problems: Sequence[Problem] = ()
    notes: Sequence[str] = ()
    group_by: GroupBy = None


@dataclass(frozen=True)
class Model:
    """Something to score: maps, or a built-in segmenter that makes them.

    Attributes
    ----------
    readers
        The position of a photo of the truth -> the reader of its map, given the photo's frame.
    legend
        What its values are taken to mean, as far as that is known.
    mask_ids
        The stored maps, by position, if it was imported.
    """

    name: str
    readers: Mapping[int, Callable[[Frame], Mask]] = field(default_factory=dict)
    has_classes: bool = False
    legend: Mapping[int, Names] = field(default_factory=dict)
    built_in: SegmenterSpec | None = None
    problems: Sequence[Problem] = ()
    mask_ids: Mapping[int, int] = field(default_factory=dict)


class Unread(NamedTuple):
    """A photo of the truth, with the reader of each model's map: None for a built-in segmenter."""

    position: int
    photo: TruthPhoto
    readers: Mapping[str, Callable[[Frame], Mask] | None]


def read_case(unread: Unread, group_by: GroupBy) -> Case:
    """Read one photo's masks and maps. What cannot be read becomes a problem of the case."""
    photo, case = unread.photo, Case(unread.position)
    try:
        masks = photo.read()
        frame = photo.frame() if photo.frame else frame_of(masks[0])
        case.truths = [mask.resized(frame_of(masks[0]).size_wh) for mask in masks]
    except InputError as error:
        case.problems.append(Problem(None, photo.name, UNREADABLE, str(error)))
        return case
    if group_by == "masks":
        case.sketch = mask_sketch(masks[0].values)
    elif group_by == "photos" and photo.pixels:
        with suppress(InputError):  # maps can be scored without the photo
            case.sketch = signature(photo.pixels(full_size=False))
    for name, read in unread.readers.items():
        try:
            if read:
                case.maps[name] = read(frame)
            elif photo.pixels and case.pixels is None:
                case.pixels = photo.pixels()
        except InputError as error:
            kind = SHAPE if isinstance(error, ShapeError) else UNREADABLE
            case.problems.append(Problem(name, photo.name, kind, str(error)))
    for name, mask in case.maps.items():
        names = (names[0] for names in mask.legend.names.values())
        if strays := [each.removeprefix(STRAY) for each in names if each.startswith(STRAY)]:
            message = f"{photo.name}: not in the legend, and so wrong: {', '.join(strays[:8])}"
            case.problems.append(Problem(name, photo.name, STRAYS, message))
    return case
