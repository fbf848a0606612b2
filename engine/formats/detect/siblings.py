"""Paths that a user names side by side, and that are parts of one data set."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ...errors import InputError
from ...photos.batch import walk
from ..choices import NO_CHOICES, Choices
from .folder import Folder
from .names import MASK_WORDS, core, says, spread, stem, suffix
from .sorting import in_mask_folders, looks_like_mask


def grouped(paths: Sequence[Path], choices: Choices = NO_CHOICES) -> list[list[Path]]:
    """Group what must be read together.

    That is folders of photos with folders that hold only masks, or with the annotation files and
    legends beside them; and the LabelMe files of one folder.
    """
    paths = list(dict.fromkeys(paths))
    folders = [path for path in paths if path.is_dir()]
    places = {folder.absolute().parent for folder in folders}
    files = [path for path in paths if suffix(path.name) in (".json", ".xml") and path.is_file()]
    documents = [f for f in files if places & {*f.absolute().parents[:2]} and _kind(f)]
    listed = {folder: _files(folder) for folder in folders} if folders[1:] else {}
    chosen = folders[1:] and (choices.masks or choices.photos)
    groups = []
    if documents or chosen or any(_lacks_photos(folder, listed) for folder in listed):
        legends = [p for p in paths if p.is_file() and Folder(p.parent, [p.name]).legends()]
        groups.append([*folders, *documents, *legends])
    taken = {path for group in groups for path in group}
    drawn = defaultdict(list)
    for file in files:
        if file not in taken and _kind(file) == "labelme":
            drawn[file.absolute().parent].append(file)
            taken.add(file)
    return [*groups, *drawn.values(), *([path] for path in paths if path not in taken)]


def _kind(file: Path) -> str | None:
    folder = Folder(file.parent, [file.name])
    if not folder.documents():
        return None
    return "labelme" if folder.documents("labelme") else "other"


def _files(folder: Path) -> list[str]:
    with suppress(InputError):  # reported when it is planned
        return list(walk(folder, lambda message: None))
    return []


def _lacks_photos(path: Path, listed: dict[Path, list[str]]) -> bool:
    """Say whether a folder holds only annotations, by its name or by a look at a few files."""
    for named in path, path.parent:  # as in labels/train
        if says(named.name, MASK_WORDS):
            prefix = path.relative_to(named.parent).as_posix()
            folder = Folder(named.parent, [f"{prefix}/{file}" for file in listed[path]])
            return len(in_mask_folders(folder)) == len(folder.pictures)
    names = {core(stem(file)) for other in listed if other != path for file in listed[other]}
    sample = spread(Folder(path, listed[path]).pictures, 3)
    echoes = [file for file in sample if {core(stem(file)), core(stem(file))[:-1]} & names - {()}]
    return bool(echoes) and all(looks_like_mask(path / file) for file in sample)
