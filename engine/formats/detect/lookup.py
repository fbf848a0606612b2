"""Finding the photos that an annotation file lists, though the folders have moved since."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from posixpath import basename, commonprefix

from ...photos.batch import folded
from ...text import portable_name
from ..dataset import GIVEN, Found, some
from ..places import tagged_names
from .folder import Folder
from .names import (
    ASIDE_WORDS,
    file_split,
    folder_split,
    lies_in,
    parent,
    stem,
    strip_generic_words,
    words,
)
from .pairing import pairing_key

_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")  # that Label Studio gives a file
_ABSOLUTE = re.compile(r"/|\w+:")


class Lookup:
    """Files, ready to be found by the paths that annotations give for them.

    A listed photo is never taken to be its namesake in another split or in another folder of
    the data set, unless `pair_by` says that names alone count.
    """

    def __init__(self, files: Iterable[str], pair_by: str | None = None) -> None:
        self._pair_by = pair_by
        self._by_key: dict[object, list[str]] = defaultdict(list)
        self._folders: set[str] = set()
        self._has_tags = False
        for file in files:
            self._has_tags |= "~" in file
            for key in self._keys(file)[:2]:
                self._by_key[key].append(file)
            self._folders.add(_folder_name(file))

    def namesakes(self, reference: str) -> list[str]:
        """Return the files with the name in `reference`, else with its stem."""
        reference = _slashed(reference)
        # An archive may have been unpacked with tags, and then an untagged file is another photo.
        tagged = tagged_names(basename(reference)) if self._has_tags and not self._pair_by else []
        keys = [key for name in (*tagged, reference) for key in self._keys(name)]
        named = (self._by_key.get(key) for key in keys)
        return next(filter(None, named), [])

    def find(self, reference: str, near: str, listed_folders: Collection[str] = ()) -> list[str]:
        """Return the files that fit `reference` best, as listed by the annotation file `near`."""
        reference = _slashed(reference)
        named = self.namesakes(reference)
        if not self._pair_by:
            named = [f for f in named if not self._is_elsewhere(f, reference, near, listed_folders)]
        if len(named) < 2:
            return named
        parts, hints = folded(reference).split("/"), folded(near).split("/")

        def likeness(file: str) -> tuple[int, ...]:
            folders = folded(file).split("/")[:-1]
            return (
                not lies_in(file, ASIDE_WORDS),
                len(commonprefix([folders[::-1], parts[-2::-1]])),
                len(commonprefix([folders, hints[:-1]])),
                sum(name in folded(near) for name in folders),
                -len(folders),
                basename(file) == basename(reference),
            )

        best = max(map(likeness, named))
        return [file for file in named if likeness(file) == best]

    def _keys(self, path: str) -> list[object]:
        if self._pair_by:
            key = pairing_key(path, self._pair_by)
            return [] if key is None else [key]
        name = folded(basename(path))
        stems = _plain_stem(name), _plain_stem(_UPLOAD_PREFIX.sub("", name))
        return [(portable_name(name),), *stems]  # as it may have been unpacked

    def _is_elsewhere(
        self, file: str, reference: str, near: str, listed_folders: Collection[str]
    ) -> bool:
        stated, actual = _folder_name(reference), _folder_name(file)
        stated_split, split = folder_split(parent(reference)), folder_split(parent(file))
        if stated and stated == actual:
            return bool(stated_split and split and stated_split != split)
        wanted = stated_split or file_split(near)
        if wanted and split:
            return wanted != split
        hinted = _phrases(near) & self._folders  # as in instances_day.json, beside day/ and night/
        if hinted and actual and not stated and hinted.isdisjoint(_phrases(f"{parent(file)}/_")):
            return True
        if stated and stated in self._folders:
            return not _ABSOLUTE.match(reference) or bool(actual)
        renamed = bool(stated and actual and not split and not _ABSOLUTE.match(reference))
        return renamed or bool(actual and actual in listed_folders)


def listed_photos(
    folder: Folder, lookup: Lookup, file: str, references: Collection[str], found: Found
) -> dict[str, str]:
    """Return the photo of each of the `references` of `file` that has exactly one to itself.

    What is missing or unclear is recorded in `found`.
    """
    listed_folders = {_folder_name(_slashed(reference)) for reference in references}
    claims, missing = defaultdict(list), []
    for reference in dict.fromkeys(references):
        photos = lookup.find(reference, file, listed_folders)
        if len(photos) == 1:
            claims[photos[0]].append(reference)
        elif photos:
            found.skipped.append(
                f"{folder.path / file}: '{reference}' could be any of {some(photos)}. "
                "Say which are the photos, with --photos."
            )
        else:
            missing.append(reference)
    paired = {}
    for photo, claimants in claims.items():
        exact = [c for c in claimants if f"/{photo}".endswith(f"/{_slashed(c)}")]
        if len(claimants) == 1 or len(exact) == 1:
            paired[(exact or claimants)[0]] = photo
        else:
            found.skipped.append(
                f"{folder.path / file}: {photo} could be any of {some(claimants)}, so has no mask"
            )
        missing += [claimant for claimant in claimants if exact and claimant not in exact]
    if missing:
        hint = ""
        if namesakes := [photo for each in missing for photo in lookup.namesakes(each)]:
            hint = (
                f" Their namesakes in other folders, such as {namesakes[0]}, count as other "
                "photos, unless you give --pair-by '.*'."
            )
        found.notes.append(f"{file}: lists photos that are not there: {some(missing, 3)}.{hint}")
    if paired:
        pair_by = folder.choices.pair_by
        how = f"by {pair_by}" if pair_by else "by the paths that the annotations list"
        found.decide("pairing", how, GIVEN if pair_by else "the format says so")
    return paired


def _slashed(reference: str) -> str:
    return reference.replace("\\", "/").removeprefix("./")


@lru_cache(maxsize=4096)
def _phrases(path: str) -> frozenset[str]:
    """Return the folders and stem of `path`, and their words, that could name a folder."""
    names = [*parent(path).split("/"), stem(path)]
    return frozenset(
        {*map(strip_generic_words, names), *(word for name in names for word in words(name))} - {""}
    )


def _folder_name(path: str) -> str:
    """Return the innermost folder of `path` whose name says more than "photos"."""
    names = (strip_generic_words(name) for name in reversed(parent(path).split("/")))
    return next(filter(None, names), "")


def _plain_stem(path: str) -> str:
    """Spell a stem as upload forms leave it: underscores for spaces, and no other punctuation."""
    return re.sub(r"[^-\w.]", "", stem(path).replace(" ", "_")) or stem(path)
