"""Data sets whose masks are files, in a published layout or in any other."""

import glob
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from posixpath import commonpath

from ...errors import InputError
from ...masks.legend import DEFAULT_CLASSES, OTHER_NAME
from ...masks.mask import Mask
from ..choices import AmbiguityError, Choices, MaskFrame
from ..dataset import GIVEN, Annotation, Found, some
from ..detect.encodings import legend_encoding
from ..detect.folder import SETTINGS_SUFFIXES, Folder
from ..detect.names import ASIDE_WORDS, folder_split, lies_in, parent, spread, stem, suffix
from ..detect.pairing import Pair, Photos
from ..detect.rivals import rival_masks
from ..detect.sorting import sort_pictures
from ..detect.versions import check_pairs, drop_renderings
from ..legends.class_files import Classes
from ..legends.published import LAYOUTS, VOC, Layout, read_class_file
from ..placing import Canvas
from ..rasters.files import raster_size, read_raster
from ..rasters.meanings import by_legend, unnamed
from ..renaming import rename
from ..sidecar import SIDECAR
from . import class_masks, regions

_SAMPLED = 40

ByPhoto = dict[str, list[Pair]]


def find(folder: Folder) -> Found | None:
    """Find mask files and their photos. They hold classes, one class each, or bare regions."""
    layout, photos, masks = _sorted_files(folder)
    if not masks:
        return None
    classes = {*class_masks.COMMON_CLASSES, *folder.classes.names, *folder.classes.renaming}
    pairs = Photos(photos, folder.choices.pair_by).pair_all(masks, classes)
    if not any(pair.photos for pair in pairs):
        return None
    found = Found(layout.name if layout else "mask images")
    found.not_photos = set(folder.pictures).difference(photos)
    by_photo = _paired(folder, pairs, found)
    unpaired = [pair.mask for pair in pairs if not pair.photos]
    bare = [photo for photo in photos if photo not in by_photo]
    found.not_photos |= rival_masks(folder, by_photo, [*unpaired, *bare])
    if regions.add(found, folder, by_photo):
        return found
    legend = find_legend(folder, masks, found, numbered=False)
    if layout is None and class_masks.add(found, folder, by_photo, legend):
        return found
    check_pairs(folder, by_photo)
    legend = legend.numbered(folder.choices.count_from)
    is_own_voc = layout is VOC and not (legend.names or _is_published_voc(folder, masks))
    if is_own_voc:
        layout = None
    elif layout and not legend.names and layout.complete(legend).names:
        found.decide("legend", f"the classes of {layout.name}", "the layout says so")
    by_cvat = legend.source and legend.source.name == "labelmap.txt" and legend.colours
    frame: MaskFrame | None = "upright" if by_cvat or SIDECAR in folder.files else None
    files = {photo: pairs[0].mask for photo, pairs in by_photo.items()}
    tags = {pairs[0].tag for pairs in by_photo.values()}
    hint = f" If {some(tags)} is their class, give --read-as class-masks." if all(tags) else ""
    hint = " If they are the 20 classes of Pascal VOC, give --read-as voc." if is_own_voc else hint
    add_by_legend(found, folder, files, layout.complete(legend) if layout else legend, frame, hint)
    return found


def _is_published_voc(folder: Folder, masks: Sequence[str]) -> bool:
    """Tell Pascal VOC, by names such as 2007_000032, from the many sets that borrow its layout."""
    return folder.choices.read_as == "voc" or all(
        re.fullmatch(r"20(0[7-9]|1[0-2])_\d{6}", stem(mask)) for mask in masks
    )


def find_legend(
    folder: Folder, masks: Sequence[str], found: Found, *, numbered: bool = True
) -> Classes:
    """Return the user's legend, else the one that lies closest to the masks, else an empty one.

    The user's renaming is not part of it: that applies to every format alike. Unless `numbered`,
    the values of a plain list are still to be settled.

    Raises
    ------
    AmbiguityError
        If two legends lie equally close, and disagree.
    """
    legend = replace(folder.classes, renaming={}, may_contain={})
    if legend.names:
        found.decide("legend", legend.source, GIVEN)
    elif legends := _closest_legends(folder, masks):
        legend = legends[0]
        names = [folder.from_top(each.source) for each in legends if each.source]
        if any(_disagree(legend, other) for other in legends[1:]):
            raise AmbiguityError(
                f"{folder.path}: the legends {some(names)} disagree. Which is to be read?",
                {
                    f"read {name}": Choices(exclude=[glob.escape(n) for n in names if n != name])
                    for name in names
                },
            )
        found.decide("legend", names[0], "it lies with the masks")
    return legend.numbered(folder.choices.count_from) if numbered else legend


def add_by_legend(
    found: Found,
    folder: Folder,
    files: Mapping[str, str],
    legend: Classes,
    frame: MaskFrame | None = None,
    hint: str = "",
) -> None:
    """Give each photo of `files` its mask file. Without a legend, refuse them with `hint`."""
    paths = {photo: folder.path / file for photo, file in files.items()}
    choices = folder.choices
    found.used.update(files.values())
    found.classes, found.legend = legend.names, legend
    if legend.names:
        encoding, decision = legend_encoding(list(paths.values()), legend, choices)
        found.decisions.append(decision)
        choices = replace(choices, encoding=encoding)
    elif paths:
        found.classes = _unnamed_classes(list(paths.values()), choices)
        if not folder.unnamed:
            raise InputError(
                f"{folder.path}: the masks hold {some(found.classes, 8)}, but no legend says what "
                "these are. Add classes.csv, or give --classes FILE, with rows such as `255,sky`."
                f"{hint} For regions without classes, give --read-as regions."
            )
        found.decide("legend", "none", "the values keep their numbers until they are renamed")
    seen = frozenset(found.classes)
    for photo, path in paths.items():
        found.annotations[photo] = Annotation(
            str(path),
            partial(_draw, path, legend, seen, choices),
            partial(raster_size, path, choices.matrix),
            frame,
            split=folder_split(parent(files[photo])),
        )


def _sorted_files(folder: Folder) -> tuple[Layout | None, list[str], list[str]]:
    for layout in LAYOUTS if folder.choices.read_as in (None, "masks", "voc") else ():
        if masks := folder.truth(file for file in folder.files if layout.masks.fullmatch(file)):
            photos = folder.given_photos or [
                f for f in folder.pictures if layout.photos.fullmatch(f)
            ]
            # Without their photos, neither the masks nor their by-products may stand in.
            others = [] if photos else sort_pictures(folder)[0]
            others = [
                f for f in others if not (layout.masks.fullmatch(f) or lies_in(f, ASIDE_WORDS))
            ]
            return layout, photos or others, masks
    return None, *sort_pictures(folder)


def _paired(folder: Folder, pairs: Sequence[Pair], found: Found) -> ByPhoto:
    """Gather masks by their photo, without the coloured copies that are made to be looked at."""
    by_photo: ByPhoto = defaultdict(list)
    for pair in pairs:
        if len(pair.photos) == 1:
            by_photo[pair.photos[0]].append(pair)
        else:
            cause = f"could be the mask of {some(pair.photos)}" if pair.photos else "has no photo"
            found.skipped.append(f"{folder.path / pair.mask}: this mask {cause}")
            found.used.add(pair.mask)
    if not folder.given_masks:
        found.passed_over |= dict.fromkeys(drop_renderings(by_photo), "a coloured copy of a mask")
    for photo, (first, *_) in list(by_photo.items())[:1]:
        reason = GIVEN if folder.choices.pair_by else "the names match"
        found.decide(
            "pairing",
            f"by {folder.choices.pair_by or 'name'}, as {first.mask} with {photo}",
            reason,
        )
    return by_photo


def _closest_legends(folder: Folder, masks: Sequence[str]) -> list[Classes]:
    place = commonpath(list(set(map(parent, masks))))
    places = [*(p.as_posix() for p in (Path(place), *Path(place).parents) if p.name), ""]
    paths = [*(path for place in places for path in folder.legends(place)), *folder.legends_above]
    paths = [path for path in paths if path.suffix.lower() not in SETTINGS_SUFFIXES]
    if paths:
        legends = [read_class_file(paths[0])]
        for path in paths[1:]:
            with suppress(InputError):  # labels.csv may be any table
                legends += [read_class_file(path)] if path.parent == paths[0].parent else []
        return sorted(legends, key=lambda legend: (not legend.names, legend.counted))
    legends = []
    for file in folder.files:  # a table under a name of the user's own
        if "/" not in file and suffix(file) in (".csv", ".tsv"):
            with suppress(InputError):
                legend = read_class_file(folder.path / file)
                legends += [legend] if legend.names & {*DEFAULT_CLASSES, OTHER_NAME} else []
    return legends


def _disagree(one: Classes, other: Classes) -> bool:
    if one.counted != other.counted:
        return False  # a table states the values, which a list only suggests
    tables = (one.values, other.values), (one.colours, other.colours)
    return any(a[key] != b[key] for a, b in tables for key in a.keys() & b.keys())


def _unnamed_classes(paths: Sequence[Path], choices: Choices) -> list[str]:
    names: set[str] = set()
    faults = []
    for path in spread(paths, _SAMPLED):
        try:
            raster = read_raster(path, choices.matrix)
            names |= unnamed(raster, str(path), choices.encoding).looked_for
        except InputError as error:
            faults.append(error)
    if not names:
        raise faults[0]
    return sorted(names, key=lambda name: (len(name), name))


def _draw(
    path: Path, legend: Classes, seen: frozenset[str], choices: Choices, canvas: Canvas
) -> Mask:
    raster = read_raster(path, choices.matrix).on(canvas)
    if legend.names:
        mask = by_legend(raster, legend, str(path), choices.encoding)
        return rename(mask, legend.renaming, legend.may_contain)
    mask = unnamed(raster, str(path), choices.encoding)
    return replace(mask, looked_for=mask.looked_for | seen)
