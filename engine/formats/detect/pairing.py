"""Which photo a mask file belongs to, judged by their names and folders."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache

from ...photos.batch import folded
from .names import core, folder_split, parent, stem, strip_generic_words

_MOST_EXTRA_WORDS = 3

Place = tuple[str, ...]
"""The folders of a path, without the words that say only "photo" or "mask"."""


@dataclass(frozen=True)
class Pair:
    """A mask file, the photos that fit it equally well, and what else its path says.

    That is the `tag`: a class, as in ``masks/sky/7.png`` or ``7_sky.png``, or a kind of mask.
    """

    mask: str
    photos: tuple[str, ...]
    tag: str = ""


def pairing_key(path: str, pair_by: str) -> str | None:
    """Return what the user's regular expression, or its first group, finds in a file's stem."""
    match = re.search(pair_by, stem(path))
    return folded(match[bool(match.re.groups)] or "") or None if match else None


class Photos:
    """Photos, by their paths, ready to be asked which one a mask belongs to.

    With `pair_by`, names are compared by `pairing_key`, and folders only break ties.
    """

    def __init__(self, paths: Iterable[str], pair_by: str | None = None) -> None:
        self._pair_by = pair_by
        self._mask_folders: set[str] = set()
        self._by_name: dict[object, dict[Place, tuple[str, ...]]] = defaultdict(dict)
        self._counts: Counter[Place] = Counter()
        for path in paths:
            folder, _, file = path.rpartition("/")
            place, name = _place(folder), stem(file)
            self._counts[place] += 1
            keys = {name, folded(name), folded(file), core(name)}
            for key in {pairing_key(path, pair_by)} - {None} if pair_by else keys:
                by_place = self._by_name[key]
                by_place[place] = (*by_place.get(place, ()), path)
        self._folders = {name for place in self._counts for name in place}

    def pair_all(self, masks: Iterable[str], classes: Collection[str] = ()) -> list[Pair]:
        """Pair all the masks of a data set.

        Where others are named just like their photos, ``beach_night`` is no mask of ``beach``:
        words after a name count only if they recur, or are one of `classes`.
        """
        masks = list(masks)
        self._mask_folders = {name for mask in masks for name in _place(parent(mask))}
        pairs = [self.pair(mask) for mask in masks]
        counts = Counter(pair.tag for pair in pairs if pair.photos)
        usual = {"", *classes, *(tag for tag, n in counts.items() if n > 1 or "" not in counts)}
        return [pair if pair.tag in usual else self.pair(pair.mask, usual) for pair in pairs]

    def pair(self, mask: str, tags: Collection[str] | None = None, anywhere: bool = False) -> Pair:
        """Find the photo of `mask`. Words after the photo's name must be in `tags`, if given.

        Unless it may go `anywhere`, a mask in ``north/`` does not go to a photo in ``south/`` if
        there are photos in ``north/`` or masks in ``south/``, nor to a photo of another split.
        """
        name, place = stem(mask), _place(mask.rpartition("/")[0])
        if self._pair_by:
            photos, extra = self._closest(pairing_key(mask, self._pair_by), mask, place, True)
            return Pair(mask, photos, " ".join(extra))
        shared = core(name)
        keys: list[tuple[object, str]] = [(name, ""), (folded(name), ""), (shared, "")]
        for count in range(1, min(len(shared), _MOST_EXTRA_WORDS) + 1):
            added = shared[-count:]
            if added[0].isdigit():
                break
            if tags is None or " ".join(added) in tags:
                keys.append((shared[:-count], " ".join(added)))
        for key, added_words in keys:
            photos, extra = self._closest(key, mask, place, anywhere)
            if photos:
                return Pair(mask, photos, added_words or " ".join(extra))
        return Pair(mask, ())

    def _closest(
        self, key: object, mask: str, place: Place, anywhere: bool
    ) -> tuple[tuple[str, ...], list[str]]:
        """Return the photos of that name whose folders are most like `place`, and its others."""
        by_place = self._by_name.get(key, {})
        if not key:  # image.jpg and mask.png have only their folder in common
            alone = anywhere or self._counts[place] == 1
            by_place = {place: by_place.get(place, ()) if alone else ()}
        if same := tuple(photo for photo in by_place.get(place, ()) if photo != mask):
            return same, []
        shorter = [p for at in range(len(place)) if (p := place[:at] + place[at + 1 :]) in by_place]
        by_place = {other: by_place[other] for other in shorter} or by_place
        likeness = {
            other: (len({*place} & {*other}), -len({*other} - {*place}))
            for other in by_place
            if other != place and (anywhere or not self._has_other_photos(place, other))
        }
        most = max(likeness.values(), default=None)
        best = [other for other in likeness if likeness[other] == most]
        if len(best) == 1 and not anywhere and _differing(best[0], place) & self._mask_folders:
            return (), []
        photos = tuple(photo for other in best for photo in by_place[other])
        return photos, [name for name in place if best and name not in best[0]]

    def _has_other_photos(self, mask_place: Place, photo_place: Place) -> bool:
        """Say whether masks in one place are of another split, or of another folder of photos."""
        splits = {folder_split("/".join(place)) for place in (mask_place, photo_place)}
        if None not in splits and len(splits) > 1:
            return True
        apart = _differing(photo_place, mask_place)
        return bool(apart and _differing(mask_place, photo_place) & self._folders)


def _differing(place: Place, other: Place) -> set[str]:
    """Return the folders of `place` that `other` lacks. ``val`` and ``valid`` are one."""
    split = folder_split("/".join(other))
    return {name for name in {*place} - {*other} if not split or folder_split(name) != split}


@lru_cache(maxsize=4096)
def _place(folder: str) -> Place:
    return tuple(filter(None, map(strip_generic_words, folder.split("/"))))
