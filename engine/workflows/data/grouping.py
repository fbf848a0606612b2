"""Gathering photos into groups, which folds, the test split and intervals keep whole."""

import re
from collections.abc import Sequence

import numpy as np
from filelock import FileLock

from ....db.queries import groups
from ....db.workspace import Workspace
from ...errors import InputError
from ...photos.copies import copy_groups


def group_photos(workspace: Workspace) -> None:
    """Bring every photo's group up to date, if a photo or a declared group has changed.

    Groups are found afresh from all the photos, so the order of import plays no part. Each is named
    by the least digest in it.
    """
    with FileLock(workspace.folder / "grouping.lock"):
        with workspace.read() as cursor:
            if not groups.any_ungrouped(cursor):
                return
            signatures = groups.signatures_to_compare(cursor)
        copies = {}
        if digests := list(signatures):
            rows = np.frombuffer(b"".join(signatures.values()), np.uint8).reshape(len(digests), -1)
            copies = {
                d: digests[first] for d, first in zip(digests, copy_groups(rows), strict=True)
            }
        with workspace.write() as cursor:
            if copies:
                groups.set_copy_groups(cursor, copies)
            groups.set_groups(cursor, merged_groups(groups.declared_links(cursor)))


def sequence_pattern(text: str) -> re.Pattern[str]:
    """Compile the regular expression of ``--group-by``."""
    try:
        return re.compile(text)
    except re.error as error:
        raise InputError(f"--group-by {text!r} is no regular expression: {error}.") from error


def sequence_of(stem: str, pattern: re.Pattern[str]) -> str | None:
    """Return the first group that `pattern` finds in a file's stem, or else its whole match."""
    match = pattern.search(stem)
    return (match and next(filter(None, match.groups() or [match[0]]), None)) or None


def merged_groups(links: Sequence[Sequence[str]]) -> dict[str, str]:
    """Map each name to the least name that a chain of `links` connects it with."""
    parents: dict[str, str] = {}

    def root(name: str) -> str:
        while (parent := parents.setdefault(name, name)) != name:
            parents[name] = name = parents[parent]
        return name

    for names in links:
        roots = set(map(root, names))
        parents.update(dict.fromkeys(roots, min(roots)))
    return {name: root(name) for name in parents}
