"""A planned data set: photos, each with a mask that is read only when asked for."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..arrays import SizeWH
from ..errors import InputError
from ..masks.legend import class_name
from ..masks.mask import Mask
from ..photos.pictures import read_bytes
from ..photos.read import Photo, decode_photo
from ..text import group_by_cause, printable
from .choices import AmbiguityError, MaskFrame
from .choices import Split as Split
from .placing import Canvas, Frame

if TYPE_CHECKING:
    from .legends.class_files import Classes

GIVEN = "given"
"""The reason for a decision that the user made."""

_MOST_APART = 3
_DETAILS = re.compile(r"(?<=.{12})[\d(:].*|'.*?'|(?<=mask of ).*|(?<=shapes for ).*", re.DOTALL)


class Decision(NamedTuple):
    """How one part of a plan was settled, and why."""

    part: str
    value: str
    reason: str


@dataclass(frozen=True)
class Annotation:
    """One photo's annotation.

    Attributes
    ----------
    name
        What messages call it.
    draw
        Returns the mask, upright.
    size_wh
        Gives the size that it is drawn at, if it states one, without drawing it.
    mask_frame, stretch
        As in `Canvas`. A reader sets the frame that its tool is known to use.
    split
        The split that the annotation's file belongs to.
    labels_in_use
        Where the tool lists no classes, those that its folder uses. All that the data set uses
        count as looked for.
    """

    name: str
    draw: Callable[[Canvas], Mask]
    size_wh: Callable[[], SizeWH | None] | None = None
    mask_frame: MaskFrame | None = None
    stretch: bool = False
    split: Split | None = None
    labels_in_use: frozenset[str] | None = None

    def read(self, photo: Frame) -> Mask:
        """Return the mask, upright."""
        with blaming(self.name):
            return self.draw(Canvas(photo, self.name, self.mask_frame, self.stretch))


@dataclass(frozen=True)
class Entry:
    """A photo of a data set.

    Attributes
    ----------
    path
        The file that holds the photo.
    relative
        Its path inside the data set, with ``/``.
    read_file
        Gives the photo's bytes from `path`, which may be an annotation that embeds them.
    split
        The part of the data set that its makers put it in, if they made parts.
    segmentations
        Given the photo's frame, reads its segmentations without classes. See `read_segmentations`.
    """

    path: Path
    relative: str
    annotation: Annotation | None = None
    read_file: Callable[[Path], bytes] = read_bytes
    split: Split | None = None
    segmentations: Callable[[Frame], list[Mask]] | None = None

    @property
    def annotated(self) -> bool:
        """Whether the photo has a mask or segmentations."""
        return bool(self.annotation or self.segmentations)

    def read_bytes(self) -> bytes:
        """Return the photo's file."""
        return self.read_file(self.path)

    def read_photo(self) -> Photo:
        """Return the decoded photo; one of 16 bits by the range that it uses."""
        return decode_photo(self.read_bytes(), str(self.path), white=None)

    def read_mask(self, photo: Frame) -> Mask | None:
        """Return the mask, upright, or None for a photo without one."""
        return self.annotation.read(photo) if self.annotation else None

    def read_segmentations(self, photo: Frame) -> list[Mask]:
        """Return the segmentations without classes, upright, one for each annotator.

        Each has an empty `looked_for`, and a name of its own in the legend for each region, as a
        label map without classes has. A photo that has these has no mask.
        """
        return self.segmentations(photo) if self.segmentations else []


@dataclass(frozen=True)
class Dataset:
    """Photos that belong together, and how they are to be read.

    Attributes
    ----------
    root
        The folder where the entries' relative paths start.
    skipped
        Files that cannot be used, each with its cause.
    notes
        What the user may want to know, though nothing is wrong.
    decisions
        The pairing, encoding, legend and frame that were settled.
    used
        The annotation files and legends that are read, or that `skipped` names.
    passed_over
        Every other file that is no photo -> why it is not read.
    question
        What the user has to decide before any of this data set is read.
    legend
        What the values of its mask files mean. None for annotations that are drawn.
    """

    name: str
    format: str
    root: Path
    entries: list[Entry]
    skipped: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    used: frozenset[Path] = frozenset()
    passed_over: dict[Path, str] = field(default_factory=dict)
    question: AmbiguityError | None = None
    legend: "Classes | None" = None


@dataclass
class Found:
    """What a reader finds in a folder. Files are named by their paths inside that folder.

    Attributes
    ----------
    annotations, segmentations
        Photo -> what its `Entry` is to have.
    not_photos
        Pictures that are masks, or are otherwise no photos.
    embedded
        Annotation file -> how to get the photo that it holds.
    skipped, notes, decisions, used, passed_over, legend
        As in `Dataset`.
    """

    format: str
    classes: Collection[str] = ()
    annotations: dict[str, Annotation] = field(default_factory=dict)
    segmentations: dict[str, Callable[[Frame], list[Mask]]] = field(default_factory=dict)
    not_photos: set[str] = field(default_factory=set)
    embedded: dict[str, Callable[[Path], bytes]] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    used: set[str] = field(default_factory=set)
    passed_over: dict[str, str] = field(default_factory=dict)
    legend: "Classes | None" = None

    def decide(self, part: str, value: object, reason: str) -> None:
        """Record a decision for the plan."""
        self.decisions.append(Decision(part, str(value), reason))

    @contextmanager
    def reading(self, root: Path, file: str) -> Iterator[None]:
        """Count `file` as used, and a fault in it as the cause for skipping it."""
        self.used.add(file)
        try:
            with blaming(root / file):
                yield
        except AmbiguityError:
            raise
        except InputError as error:
            self.skipped.append(str(error))


@contextmanager
def blaming(name: object) -> Iterator[None]:
    """Report a missing or ill-formed field of an annotation as a fault of the file `name`."""
    try:
        yield
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"{name}: {error} is missing") from error
    except (TypeError, ValueError, IndexError, AttributeError, OverflowError) as error:
        raise InputError(f"{name}: the annotation is not well formed ({error})") from error


def label(text: str | int) -> str:
    """Return the class that an annotation calls `text`."""
    if not isinstance(text, str | int) or not (name := printable(class_name(str(text)))):
        raise ValueError("a class has no name")
    return name


def some(things: Collection[object], most: int = 5) -> str:
    """List the first few of `things` for a message, and count the rest."""
    shown = ", ".join(map(str, list(things)[:most]))
    return shown if len(things) <= most else f"{shown} and {len(things) - most} more"


def one_per_cause(problems: Iterable[str]) -> list[str]:
    """Merge messages of the form ``FILE: cause``, also where the causes differ in a detail."""
    by_kind = defaultdict(list)
    for problem in dict.fromkeys(problems):
        cause = problem.partition(": ")[2]
        by_kind[_DETAILS.sub("", cause) or problem].append(problem)
    messages = []
    for alike in by_kind.values():
        grouped = alike if len(alike) <= _MOST_APART else group_by_cause(alike)
        if len(grouped) > _MOST_APART:
            others = [problem.partition(": ")[0] for problem in alike[1:]]
            grouped = [f"{alike[0].rstrip('.')}. Likewise {some(others, 3)}."]
        messages += grouped
    return messages
