"""Paths that a user names side by side, and that are parts of one data set."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ...photos.batch import walk
from .folder import Folder
from .names import MASK_WORDS, says
from .sorting import in_mask_folders


def grouped(paths: Sequence[Path]) -> list[list[Path]]:
    """Group what must be read together: ``images`` with ``masks``, and a folder's LabelMe files."""
    by_parent = defaultdict(list)
    for path in dict.fromkeys(paths):
        by_parent[path.absolute().parent].append(path)
    groups = []
    for parent, siblings in by_parent.items():
        named = Folder(parent, [path.name for path in siblings if path.is_file()])
        folders = [path for path in siblings if path.is_dir() and path.name not in ("", "..")]
        if folders[1:] and any(map(_lacks_photos, folders)):
            group = [*folders, *(path for path in siblings if path.absolute() in named.legends())]
        else:
            drawn = set(named.json_files("labelme"))
            group = [path for path in siblings if path.name in drawn]
        members = set(group)
        groups += [group, *([path] for path in siblings if path not in members)]
    return list(filter(None, groups))


def _lacks_photos(path: Path) -> bool:
    if not says(path.name, MASK_WORDS):
        return False
    folder = Folder(path.parent, [f"{path.name}/{file}" for file in walk(path)])
    return len(in_mask_folders(folder)) == len(folder.pictures)


def folder_of(parts: Sequence[Path]) -> Folder:
    """Return the folder that `parts` lie in, as if it held only them and its legends."""
    root = parts[0].parent
    files = [f"{part.name}/{file}" for part in parts if part.is_dir() for file in walk(part)]
    legends = Folder(root, [path.name for path in root.iterdir()]).legends()
    return Folder(root, [*(legend.name for legend in legends), *files])
