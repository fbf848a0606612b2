"""A second set of masks, whose names share only a number or a first word with their photos."""

import glob
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ...photos.batch import folded
from ..choices import AmbiguityError, Choices
from ..dataset import some
from .folder import Folder
from .names import PHOTO_WORDS, folder_split, lies_in, parent, spread, stem, suffix
from .pairing import Pair, pairing_key
from .sorting import looks_like_mask
from .versions import series

_SHARED_PARTS = (r"\d+", r"^[^\W_]+")


def rival_masks(
    folder: Folder, by_photo: Mapping[str, Sequence[Pair]], unpaired: Sequence[str]
) -> set[str]:
    """Return those of the `unpaired` files that are masks of the photos that already have one.

    So DRIVE has ``1st_manual/21_manual1.gif`` beside ``mask/21_training_mask.gif``.

    Raises
    ------
    AmbiguityError
        If there are any, and the user has not said which masks to read.
    """
    unpaired = [file for file in unpaired if not lies_in(file, PHOTO_WORDS)]
    for pair_by in _SHARED_PARTS if unpaired else ():
        if rivals := _mask_series(folder, by_photo, unpaired, pair_by):
            if folder.given_masks:
                return {pair.mask for pairs in rivals.values() for pair in pairs}
            paired = sorted({series(pair) for pairs in by_photo.values() for pair in pairs})
            raise _question(folder, paired, sorted(rivals), pair_by)
    return set()


def _mask_series(
    folder: Folder, photos: Iterable[str], files: Sequence[str], pair_by: str
) -> dict[str, list[Pair]]:
    """Return the series of `files` that look like masks, and pair with any of the photos."""
    by_key = defaultdict(list)
    for photo in photos:
        by_key[pairing_key(photo, pair_by)].append(photo)
    by_series = defaultdict(list)
    for file in files:
        if (key := pairing_key(file, pair_by)) and len(by_key.get(key, ())) == 1:
            pair = Pair(file, tuple(by_key[key]))
            pattern = series(pair)
            if parent(file) == parent(pair.photos[0]):  # the pattern must not take in the photos
                ending = stem(file)[folded(stem(file)).find(key) + len(key) :]
                pattern = pattern.removesuffix(file[-len(suffix(file)) :])
                pattern += glob.escape(ending + file[-len(suffix(file)) :])
            by_series[pattern].append(pair)
    return {
        pattern: pairs
        for pattern, pairs in by_series.items()
        if any(
            looks_like_mask(folder.path / pair.mask)
            and not looks_like_mask(folder.path / pair.photos[0])
            for pair in spread(pairs, 3)
        )
    }


def _question(
    folder: Folder, paired: Sequence[str], rivals: Sequence[str], pair_by: str
) -> AmbiguityError:
    top = glob.escape(folder.prefix)
    if top and folder_split(folder.path.name):  # one answer serves every split
        top = top[:-1].removesuffix(glob.escape(folder.path.name)) + "*/"
    answers = {f"read {some(paired)}": Choices(masks=[top + pattern for pattern in paired])}
    answers |= {f"read {one}": Choices(masks=[top + one], pair_by=pair_by) for one in rivals}
    return AmbiguityError(
        f"{folder.path}: {some([*paired, *rivals])} are masks of the same photos. "
        "Which is to be read?",
        answers,
    )
