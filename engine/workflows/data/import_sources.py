"""From the paths that a user names to data sets that are ready to read. Nothing is stored."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from ....db.workspace import Workspace
from ...errors import InputError
from ...formats.archives import is_archive, unpack
from ...formats.dataset import Dataset, Entry, Split
from ...formats.detect.siblings import grouped
from ...formats.placing import Frame
from ...formats.planning import plan_path, readable
from ...formats.rasters.meanings import UNNAMED_PREFIXES
from ...formats.renaming import rename
from ...formats.sidecar import PhotoNote, read_sidecar
from ...masks.mask import Mask
from ...photos.batch import folded
from ...text import printable
from ..jobs.scratch import scratch_folder
from .import_options import ImportOptions


@dataclass(frozen=True)
class Renaming:
    """The user's names for classes. It remembers the classes that it met, to catch a typo."""

    new_names: Mapping[str, str]
    met: set[str] = field(default_factory=set)

    def apply(self, mask: Mask) -> Mask:
        """Return `mask` with its classes renamed."""
        if not self.new_names:
            return mask
        self.met.update(mask.looked_for, *mask.legend.names.values())
        return rename(mask, self.new_names)

    def notes(self) -> list[str]:
        """Name each class that was to be renamed, and that no mask had."""
        unmet = sorted(self.new_names.keys() - self.met)
        return [f"No mask has the class {name!r}, so it was not renamed." for name in unmet]


@dataclass(frozen=True)
class Item:
    """A photo to import, its path inside the data set, and what an export noted about it."""

    entry: Entry
    relative: str
    note: PhotoNote | None
    renaming: Renaming

    @property
    def split(self) -> Split | None:
        """The data set's own split that the photo is in."""
        return self.entry.split

    def digest(self) -> str:
        """Return what the workspace knows the photo by, or "" if its file cannot be read."""
        with suppress(InputError):  # reported when the photo is read
            digest = hashlib.sha256(self.entry.read_bytes()).hexdigest()
            return self.note.identity(digest) if self.note else digest
        return ""

    def read_segmentations(self, photo: Frame) -> list[Mask]:
        """Return the photo's segmentations without classes, one for each annotator."""
        return self.entry.read_segmentations(photo)

    def read_mask(self, photo: Frame) -> Mask | None:
        """Return the mask as it is to be stored, if there is one."""
        mask = self.entry.read_mask(photo)
        return mask and self.renaming.apply(self.note.applied(mask) if self.note else mask)


@dataclass(frozen=True)
class Source:
    """A data set as it was found. `origin` tells it from another of the same name."""

    name: str
    format: str
    origin: str | None
    items: Sequence[Item]
    skipped: Sequence[str] = ()
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Planned:
    """A path that the user named, the folder with its content, and the data sets in that."""

    path: Path
    content: Path
    datasets: Sequence[Dataset]


@contextmanager
def unpacked(workspace: Workspace | None, path: Path) -> Iterator[Path]:
    """Yield `path` itself, or a temporary folder with its content if it is an archive."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not (path.is_file() and is_archive(path)):
        yield path
        return
    with scratch_folder(workspace) if workspace else TemporaryDirectory() as scratch:
        folder = Path(scratch) / path.stem.removesuffix(".tar")
        folder.mkdir()
        unpack(path, folder)
        yield folder


@contextmanager
def planned_paths(
    workspace: Workspace | None,
    paths: Sequence[Path],
    options: ImportOptions,
    *,
    unnamed: bool = False,
) -> Iterator[tuple[list[Planned], list[str]]]:
    """Yield the plans of `paths`, and a message for each path that has none.

    Masks need a legend, unless they may stay `unnamed` or the options rename their values.
    """
    unnamed = unnamed or any(old.startswith(UNNAMED_PREFIXES) for old in options.renames)
    planned, problems = [], []
    with ExitStack() as stack:
        for path, *beside in grouped(paths, options.choices):
            try:
                content = stack.enter_context(unpacked(workspace, path))
                datasets = plan_path(
                    content, options.classes_file, options.choices, unnamed=unnamed, beside=beside
                )
                if not any(dataset.question for dataset in datasets):
                    readable(datasets, content)
                planned.append(Planned(path, content, datasets))
            except InputError as error:
                problems.append(str(error))
        yield planned, problems


@contextmanager
def found_sources(
    workspace: Workspace, paths: Sequence[Path], options: ImportOptions, renaming: Renaming
) -> Iterator[tuple[list[Source], list[str]]]:
    """Yield the data sets in `paths` that can be read, and a message for each that cannot."""
    with planned_paths(workspace, paths, options) as (planned, problems):
        questions = [str(d.question) for each in planned for d in each.datasets if d.question]
        yield sources_of(planned, renaming), [*problems, *questions]


def sources_of(planned: Sequence[Planned], renaming: Renaming) -> list[Source]:
    """Return the data sets that have no open question.

    What comes from one place, such as photos of one folder that are named one by one, is joined.
    """
    by_origin: dict[str, list[Source]] = {}
    for each in planned:
        for dataset in each.datasets:
            if not dataset.question:
                origin = printable(str(_origin(dataset, each.path, each.content).resolve()))
                by_origin.setdefault(origin, []).append(_source(dataset, origin, renaming))
    return [joined(same, same[0].name) for same in by_origin.values()]


def joined(sources: Sequence[Source], name: str) -> Source:
    """Return one data set of all. Paths from several places start with the name of theirs."""
    several = len({source.origin for source in sources}) > 1
    items = [
        replace(item, relative=f"{source.name}/{item.relative}") if several else item
        for source in sources
        for item in source.items
    ]
    return Source(
        name,
        ", ".join(sorted({source.format for source in sources})),
        None if several else sources[0].origin,
        sorted(items, key=lambda item: item.relative),
        [message for source in sources for message in source.skipped],
        [message for source in sources for message in source.notes],
    )


def _origin(dataset: Dataset, path: Path, content: Path) -> Path:
    if content != path:  # an archive
        return path / dataset.root.relative_to(content)
    annotates_many = path.is_file() and len(dataset.entries) > 1 and dataset.format != "LabelMe"
    return path if annotates_many else dataset.root


def _source(dataset: Dataset, origin: str, renaming: Renaming) -> Source:
    notes_in = cache(read_sidecar)  # an export has it beside its images/
    items = [
        Item(
            entry,
            printable(entry.relative),
            notes_in(entry.path.parent.parent).get(folded(entry.path.stem)),
            renaming,
        )
        for entry in dataset.entries
    ]
    return Source(dataset.name, dataset.format, origin, items, dataset.skipped, dataset.notes)
