"""What every format gives: photos, each with a mask that is read only when asked for."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ..arrays import SizeWH
from ..errors import InputError
from ..masks.legend import class_name
from ..masks.mask import Mask
from ..photos.pictures import read_bytes
from ..photos.read import Photo, decode_photo
from ..text import printable
from .placing import Frame, placed

Split = Literal["train", "val", "test"]


@dataclass(frozen=True)
class Annotation:
    """One photo's annotation.

    Attributes
    ----------
    name
        What messages call it.
    draw
        Returns the mask in the annotation's own frame, given the upright photo's size.
    """

    name: str
    draw: Callable[[SizeWH], Mask]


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

    def read_bytes(self) -> bytes:
        """Return the photo's file."""
        return self.read_file(self.path)

    def read_photo(self) -> Photo:
        """Return the decoded photo."""
        return decode_photo(self.read_bytes(), str(self.path))

    def read_mask(self, photo: Frame) -> Mask | None:
        """Return the mask, upright, or None for a photo without one."""
        if self.annotation is None:
            return None
        with blaming(self.annotation.name):
            mask = self.annotation.draw(photo.size_wh)
        return placed(mask, photo, self.annotation.name, lambda: self.read_photo().pixels)

    def read_segmentations(self, photo: Frame) -> list[Mask]:
        """Return the segmentations without classes, upright, one for each annotator.

        Each has an empty `looked_for`, and a name of its own in the legend for each region, as a
        label map without classes has. A photo that has these has no mask.
        """
        return self.segmentations(photo) if self.segmentations else []


@dataclass(frozen=True)
class Dataset:
    """Photos that belong together.

    Attributes
    ----------
    root
        The folder where the entries' relative paths start.
    skipped
        Files that cannot be used, each with its cause.
    notes
        What the user may want to know, though nothing is wrong.
    """

    name: str
    format: str
    root: Path
    entries: list[Entry]
    skipped: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class Found:
    """What a format finds in a folder. Files are named by their paths inside that folder.

    Attributes
    ----------
    annotations
        Photo -> its annotation.
    not_photos
        Pictures that are masks, or are otherwise no photos.
    embedded
        Annotation file -> how to get the photo that it holds.
    """

    format: str
    classes: Collection[str] = ()
    annotations: dict[str, Annotation] = field(default_factory=dict)
    not_photos: set[str] = field(default_factory=set)
    embedded: dict[str, Callable[[Path], bytes]] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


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


def label(text: str) -> str:
    """Return the class that an annotation calls `text`."""
    if not (name := printable(class_name(text))):
        raise ValueError("a class has no name")
    return name


def some(things: Collection[object], most: int = 5) -> str:
    """List the first few of `things` for a message, and count the rest."""
    shown = ", ".join(map(str, list(things)[:most]))
    return shown if len(things) <= most else f"{shown} and {len(things) - most} more"
