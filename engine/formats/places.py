"""Where the files of an archive or an upload go: inside one folder, under names that it takes."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path, PurePosixPath, PureWindowsPath

from ..errors import InputError
from ..photos.batch import MAX_DEPTH, folded
from ..text import portable_name

Parts = tuple[str, ...]
"""The folders of a path, and then the name of its file."""


def safe_parts(name: str) -> Parts:
    """Split the path `name`. Refuse one that leads outside the folder that it is put in."""
    given = PureWindowsPath(name)  # which knows both kinds of slash, and drives
    if (
        given.anchor
        or not given.parts
        or "\0" in name
        or any(p.strip(" .") == "" for p in given.parts)
    ):
        raise InputError(f"'{name}' would lie outside its folder")
    if len(given.parts) > MAX_DEPTH:
        raise InputError(f"'{name[:80]}...' is over the limit of {MAX_DEPTH} nested folders")
    return given.parts


def places(folder: Path, files: Collection[Parts]) -> dict[Parts, Path]:
    """Return a path of its own inside `folder`, which must exist, for each of `files`.

    Where the file system is like that of Windows or macOS, names are made portable. Names that it
    would take for one all get a tag from their spelling, as ``A~559aead0.jpg``, and so do their
    namesakes elsewhere. So a photo keeps its mask, and never gets that of its twin.
    """
    is_exact = _keeps_any_name(folder)

    def spelled(part: str) -> str:
        return part.replace(":", "_") if is_exact else portable_name(part)

    def identity(parts: Parts) -> str:
        path = "/".join(map(spelled, parts))
        return path if is_exact else folded(path)

    twins: dict[str, set[Parts]] = defaultdict(set)
    for parts in {file[:depth] for file in files for depth in range(1, len(file) + 1)}:
        twins[identity(parts)].add(parts)
    # Folders that are twins may merge, as long as no files do.
    unclear = {
        stem
        for group in twins.values()
        if len(group) > 1 and any(parts in files for parts in group)
        for stem in _stems_that_differ(group)
    }

    def placed(part: str) -> str:
        if unclear and (name := PurePosixPath(part)).stem in unclear:
            tag = hashlib.sha256(name.stem.encode(errors="surrogatepass")).hexdigest()[:8]
            part = f"{name.stem}~{tag}{name.suffix}"
        return spelled(part)

    found, taken = {}, set()
    for file in sorted(files):
        *folders, name = map(placed, file)
        while (key := identity((*folders, name))) in taken:  # as a.jpg and a.JPG, with one stem
            name = f"~{name}"
        taken.add(key)
        found[file] = folder.joinpath(*folders, name)
    return found


def _stems_that_differ(paths: Iterable[Parts]) -> set[str]:
    levels = ({PurePosixPath(part).stem for part in level} for level in zip(*paths, strict=True))
    return {stem for stems in levels if len(stems) > 1 for stem in stems}


def _keeps_any_name(folder: Path) -> bool:
    """Try the file system itself: Linux can mount those of Windows and macOS."""
    probe = folder / ".probe?\udcff"
    try:
        probe.touch()
    except (OSError, UnicodeError):
        return False
    ignores_case = probe.with_name(probe.name.upper()).exists()
    probe.unlink()
    return not ignores_case
