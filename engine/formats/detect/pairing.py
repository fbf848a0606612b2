"""Which photo a mask file belongs to, judged by their names and folders."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache

from ...photos.batch import folded
from .names import core, stem, telling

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


class Photos:
    """Photos, by their paths, ready to be asked which one a mask belongs to."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[object, dict[Place, tuple[str, ...]]] = defaultdict(dict)
        self._counts: Counter[Place] = Counter()
        for path in paths:
            folder, _, file = path.rpartition("/")
            place, name = _place(folder), stem(file)
            self._counts[place] += 1
            for key in {name, folded(name), folded(file), core(name)}:
                by_place = self._by_name[key]
                by_place[place] = (*by_place.get(place, ()), path)
        self._folders = {name for place in self._counts for name in place}

    def pair_all(self, masks: Iterable[str], classes: Collection[str] = ()) -> list[Pair]:
        """Pair all the masks of a data set.

        Where others are named just like their photos, ``beach_night`` is no mask of ``beach``:
        words after a name count only if they recur, or are one of `classes`.
        """
        pairs = [self.pair(mask) for mask in masks]
        counts = Counter(pair.tag for pair in pairs if pair.photos)
        usual = {"", *classes, *(tag for tag, n in counts.items() if n > 1 or "" not in counts)}
        return [pair if pair.tag in usual else self.pair(pair.mask, usual) for pair in pairs]

    def pair(self, mask: str, tags: Collection[str] | None = None, anywhere: bool = False) -> Pair:
        """Find the photo of `mask`. Words after the photo's name must be in `tags`, if given.

        A mask in ``north/`` does not go to a photo in ``south/`` if there are photos in ``north/``,
        unless it may go `anywhere`.
        """
        name, place = stem(mask), _place(mask.rpartition("/")[0])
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
        best: tuple[str, ...] = ()
        most, extra = (-1, 0), []
        for other, photos in by_place.items():
            own = [name for name in place if name not in other]
            missing = len(set(other) - set(place))
            elsewhere = missing and not anywhere and self._folders.intersection(own)
            if other == place or elsewhere:
                continue
            likeness = len(place) - len(own), -missing
            if likeness > most:
                best, most, extra = (), likeness, own
            if likeness == most:
                best += tuple(photos)
        return best, extra


@lru_cache(maxsize=4096)
def _place(folder: str) -> Place:
    return tuple(filter(None, map(telling, folder.split("/"))))
