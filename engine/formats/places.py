"""Where the files of an archive or an upload go: inside one folder, under names that it takes."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import Path, PureWindowsPath

from ..errors import InputError
from ..photos.batch import MAX_DEPTH, folded
from ..text import portable_name
from .detect.names import stem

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
        spelling
        for group in twins.values()
        if len(group) > 1 and any(parts in files for parts in group)
        for level in zip(*group, strict=True)
        for spelling in _what_differs(set(level))
    }
    # A mask is paired by its stem, so a?.jpg and a*.png must not both become a_.
    stems: dict[Parts, set[str]] = defaultdict(set)
    for *folders, name in files:
        stems[*folders, stem(spelled(name))].add(stem(name))
    unclear.update(*(group for group in stems.values() if len(group) > 1))

    def placed(part: str) -> str:
        spelling = next((each for each in (part, stem(part)) if each in unclear), None)
        return spelled(_tagged(part, spelling) if spelling else part)

    found, taken = {}, set()
    for file in sorted(files):
        *folders, name = map(placed, file)
        while (key := identity((*folders, name))) in taken:  # by a name that looks tagged
            name = f"~{name}"
        taken.add(key)
        found[file] = folder.joinpath(*folders, name)
    return found


def tagged_names(name: str) -> list[str]:
    """Return the names that `places` may have given to the file `name`, if it had a twin."""
    return [portable_name(_tagged(name, spelling)) for spelling in (name, stem(name))]


def _tagged(name: str, spelling: str) -> str:
    tag = hashlib.sha256(spelling.encode(errors="surrogatepass")).hexdigest()[:8]
    return f"{stem(name)}~{tag}{name.removeprefix(stem(name))}"


def _what_differs(names: Collection[str]) -> set[str]:
    """Return the stems that tell twins apart, and the whole names where only their suffixes do."""
    stems = Counter(map(stem, names))
    whole = {name for name in names if stems[stem(name)] > 1}
    return whole.union(stems) if len(stems) > 1 else whole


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
