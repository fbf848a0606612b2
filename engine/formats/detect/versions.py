"""Annotations that compete for the same photos. They are never merged or chosen by chance."""

import glob
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import combinations

from ...photos.batch import folded
from ..choices import AmbiguityError, Choices
from ..dataset import some
from .folder import Folder
from .names import (
    ASIDE_WORDS,
    OLD_WORDS,
    PREDICTION_WORDS,
    core,
    folder_split,
    lies_in,
    mentions,
    parent,
    says,
    stem,
    strip_generic_words,
    suffix,
    words,
)
from .pairing import Pair

_MOST_ANSWERS = 8
_RENDERINGS = (ASIDE_WORDS - PREDICTION_WORDS) | {
    "color",
    "colour",
    "colored",
    "coloured",
    "rgb",
    "preview",
}


def check_files(
    folder: Folder, photos: Mapping[str, Collection[str]], clash: Callable[[str, str, str], bool]
) -> None:
    """Ask which to read of annotation files that are versions of each other.

    Parameters
    ----------
    photos
        Each file -> the photos that it annotates.
    clash
        Given two files and a photo of both, says whether they contradict each other there.
    """
    files_of = defaultdict(list)
    for file, annotated in photos.items():
        for photo in annotated:
            files_of[photo].append(file)
    for photo, files in files_of.items():
        for pair in combinations(files, 2):
            if clash(*pair, photo):
                rivals = [f for f in files if f in pair or clash(pair[0], f, photo)]
                raise _question(
                    folder, f"both annotate {photo}", list(map(glob.escape, rivals)), len(photos)
                )
    annotating = [file for file in photos if photos[file]]
    old = [file for file in annotating if mentions(file, OLD_WORDS)]
    if old and len(old) < len(annotating) and not folder.given_masks:
        raise _doubt_question(
            folder, list(map(glob.escape, old)), list(map(glob.escape, annotating))
        )


def drop_renderings(by_photo: dict[str, list[Pair]]) -> list[str]:
    """Remove the pictures that only show a photo's other mask to the eye, and return them."""
    dropped = []
    for photo, pairs in by_photo.items():
        if len(pairs) > 1 and (exact := [p for p in pairs if _RENDERINGS.isdisjoint(words(p.tag))]):
            dropped += [pair.mask for pair in pairs if pair not in exact]
            by_photo[photo] = exact
    return dropped


def check_pairs(folder: Folder, by_photo: Mapping[str, Sequence[Pair]]) -> None:
    """Ask which to read where a photo has several mask files, or some are named as old."""
    every = [pair for pairs in by_photo.values() for pair in pairs]
    for photo, pairs in by_photo.items():
        if len(pairs) > 1:
            rivals = sorted(set(map(series, pairs)))
            if len(rivals) < len(pairs):
                rivals = [glob.escape(pair.mask) for pair in pairs]
            raise _question(
                folder, f"each have a mask of {photo}", rivals, len(set(map(series, every)))
            )
    check_old(folder, every)
    _check_sources(folder, every)


def _check_sources(folder: Folder, pairs: Collection[Pair]) -> None:
    """Ask before ``output/`` or ``masks_v1/`` fills in for the photos that ``masks/`` lacks."""
    by_place: dict[str, dict[bool, list[Pair]]] = defaultdict(lambda: defaultdict(list))
    for pair in [] if folder.given_masks else pairs:
        is_plain = not pair.tag or all(map(folder_split, pair.tag.split(" ")))
        by_place[parent(pair.photos[0])][is_plain].append(pair)
    if mixed := [kinds for kinds in by_place.values() if len(kinds) > 1]:
        others = sorted({series(pair) for kinds in mixed for pair in kinds[False]})
        doubt = f"is named unlike {series(mixed[0][True][0])}, so may not be the truth"
        raise _doubt_question(folder, others, sorted(set(map(series, pairs))), doubt)


def check_old(folder: Folder, pairs: Collection[Pair]) -> None:
    """Ask whether to read mask files that are named as old, where others are not."""
    old = sorted({series(pair) for pair in pairs if _is_old(pair)})
    if old and not folder.given_masks and len(old) < len(every := sorted(set(map(series, pairs)))):
        raise _doubt_question(folder, old, every)


def _is_old(pair: Pair) -> bool:
    """Say whether a mask's path, apart from its photo's name and folders, calls it old."""
    in_old_folder = lies_in(pair.mask, OLD_WORDS) and not lies_in(pair.photos[0], OLD_WORDS)
    return in_old_folder or says(pair.tag, OLD_WORDS)


def series(pair: Pair) -> str:
    """Return the pattern of the masks that are named like this one, such as ``gt/*_final.png``."""
    photo = pair.photos[0]
    shared = set(map(strip_generic_words, parent(photo).split("/"))) - {""}
    folders = [
        "*" if strip_generic_words(name) in shared else glob.escape(name)
        for name in parent(pair.mask).split("/")
        if name
    ]
    name, shared_words = stem(pair.mask), core(stem(photo))
    start = folded(name).find(shared_words[0]) if shared_words else -1
    if start >= 0 and shared_words[-1] in folded(name) and len(folded(name)) == len(name):
        end = folded(name).rfind(shared_words[-1]) + len(shared_words[-1])
        name = f"{glob.escape(name[:start])}*{glob.escape(name[end:])}"
    else:
        name = "*" if shared_words else glob.escape(name)
    return "/".join([*folders, name + pair.mask[-len(suffix(pair.mask)) :]])


def version_answers(folder: Folder, rivals: Sequence[str], count: int) -> dict[str, Choices]:
    """Return the choices that select each of the patterns `rivals`, out of `count` in all."""
    top = glob.escape(folder.prefix)
    answers = {}
    for pattern in rivals[:_MOST_ANSWERS]:
        others = [other for other in rivals if other != pattern]
        covered = [other for other in others if fnmatchcase(other, pattern)]
        covering = [other for other in others if fnmatchcase(pattern, other)]
        if (count > len(rivals) and not covering) or folder.given_masks:  # the rest stay in
            choices = Choices(exclude=[top + other for other in others])
        else:
            choices = Choices(masks=[top + pattern], exclude=[top + other for other in covered])
        answers[f"read {pattern}"] = choices
    return answers


def _question(folder: Folder, why: str, rivals: Sequence[str], count: int) -> AmbiguityError:
    return AmbiguityError(
        f"{folder.path}: {some(rivals, _MOST_ANSWERS)} {why}. Which is to be read?",
        version_answers(folder, rivals, count),
    )


def _doubt_question(
    folder: Folder,
    doubted: Sequence[str],
    every: Sequence[str],
    doubt: str = "is named like an old version",
) -> AmbiguityError:
    top = glob.escape(folder.prefix)
    return AmbiguityError(
        f"{folder.path}: {some(doubted)} {doubt}. Is it to be read?",
        {
            "leave it out": Choices(exclude=[top + pattern for pattern in doubted]),
            "read it too": Choices(masks=[top + pattern for pattern in every]),
        },
    )
