"""One mask file for each photo and class, as in ``masks/sky/7.png`` or ``7_sky.png``."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np

from ...arrays import Bools, SizeWH
from ...errors import InputError
from ...masks.legend import OTHER_NAME, UNKNOWN_NAME, class_name
from ...masks.mask import Mask
from ..choices import AmbiguityError, Choices, Encoding
from ..dataset import GIVEN, Annotation, Found, some
from ..detect.encodings import class_encoding
from ..detect.folder import Folder
from ..detect.names import folder_split, spread
from ..detect.pairing import Pair
from ..detect.versions import check_old, check_pairs, series, version_answers
from ..legends.class_files import Classes
from ..placing import Canvas, same_shape
from ..rasters.files import raster_size, read_raster
from ..rasters.one_class import holds_patches, inside, style_question
from ..rasters.shapes import gathered

COMMON_CLASSES = frozenset(
    """animal animals bicycle bird boat body bridge building buildings bus car cars cat cell cells
    clothes clothing cloud clouds cow crack cracks crop defect defects dog door eye eyes face faces
    fence field fire floor flower flowers foliage food forest fruit glass grass ground hair hand
    hands horse house human ice kidney lake lane lanes leaf leaves lesion lesions liver lung lungs
    mountain nuclei ocean pavement pedestrian people person plant plants pole polyp pothole river
    road roads rock roof rust sand sea shadow shadows sheep ship sidewalk sign skin sky smoke snow
    soil tree trees truck tumor tumour vegetation vehicle vehicles vessel vessels wall water weed
    weeds window wound""".split()  # noqa: SIM905
)
"""Words that name a class, rather than a version or an author, where masks are called by them."""

_SAMPLED = 8


def add(
    found: Found, folder: Folder, by_photo: Mapping[str, Sequence[Pair]], legend: Classes
) -> bool:
    """Annotate the photos if the names of their masks are classes, and say whether they are."""
    reason = _why_classes(folder, by_photo, legend)
    if not reason:
        return False
    by_class: dict[str, dict[str, list[Pair]]] = defaultdict(lambda: defaultdict(list))
    for photo, pairs in by_photo.items():
        for pair in pairs:
            by_class[_class_of(pair)][photo].append(pair)
    found.format, found.classes = "one mask for each class", set(by_class)
    found.decisions = [decision for decision in found.decisions if decision.part != "legend"]
    found.decide("legend", f"the masks' names: {some(sorted(by_class), 8)}", reason)
    files = defaultdict(list)
    # Named classes come last, so that a mask of the background wipes none of them.
    for name in sorted(by_class, key=lambda name: (name not in (OTHER_NAME, UNKNOWN_NAME), name)):
        check_pairs(folder, by_class[name])
        masks = {photo: pairs[0].mask for photo, pairs in by_class[name].items()}
        found.used.update(masks.values())
        paths = [folder.path / mask for mask in masks.values()]
        encoding, decision = class_encoding(paths, folder.choices)
        found.decisions.append(decision)
        for photo, path in zip(masks, paths, strict=True):
            files[photo].append((name, path, encoding))
    for photo, layers in files.items():
        first, matrix = layers[0][1], folder.choices.matrix
        draw, size = partial(_draw, layers, folder.choices), partial(raster_size, first, matrix)
        found.annotations[photo] = Annotation(str(first), draw, size)
    return True


def _class_of(pair: Pair) -> str:
    parts = pair.tag.split(" ")  # one for each folder, as in masks/train/sky
    return class_name(" ".join(part for part in parts if not folder_split(part)) or pair.tag)


def _why_classes(
    folder: Folder, by_photo: Mapping[str, Sequence[Pair]], legend: Classes
) -> str | None:
    """Return the evidence that the folders or endings of the masks are their classes."""
    pairs = [pair for several in by_photo.values() for pair in several]
    names = set(map(_class_of, pairs))
    if folder.choices.read_as == "class-masks":
        if "" in names:
            example = next(pair.mask for pair in pairs if not _class_of(pair))
            raise InputError(f"{folder.path / example}: neither its folder nor its name is a class")
        return GIVEN
    if folder.choices.read_as or "" in names:
        return None
    if legend.names:
        listed = legend.names - {OTHER_NAME, UNKNOWN_NAME}
        several = names <= legend.names and (len(listed) > 1 or legend.counted)
        return "the legend lists them" if several else None
    unknown = names - COMMON_CLASSES - {OTHER_NAME, UNKNOWN_NAME, *folder.classes.renaming}
    if not unknown:
        return "they are common classes"
    shared = [several for several in by_photo.values() if len(several) > 1]
    if not shared:
        return None
    check_old(folder, pairs)
    are_words = all(len(name) > 2 and not any(map(str.isdigit, name)) for name in unknown)
    if are_words and _are_disjoint(folder, shared, unknown):
        return "each photo's masks mark different pixels"
    rivals = sorted(set(map(series, shared[0])))
    raise AmbiguityError(
        f"{folder.path}: a photo's masks are called {some(sorted(names))}. "
        "Are these classes, or versions of one mask?",
        {
            "each is a class": Choices(read_as="class-masks"),
            **version_answers(folder, rivals, len(set(map(series, pairs)))),
        },
    )


def _are_disjoint(folder: Folder, shared: Sequence[Sequence[Pair]], unknown: set[str]) -> bool:
    """Say whether the masks with `unknown` names hardly overlap the others, as versions would."""
    both: dict[frozenset[str], int] = defaultdict(int)
    smaller: dict[frozenset[str], int] = defaultdict(int)
    for pairs in spread(shared, _SAMPLED):
        areas = {}
        for pair in pairs:
            with suppress(InputError):
                raster = read_raster(folder.path / pair.mask, folder.choices.matrix)
                areas[_class_of(pair)] = _resized(inside(raster, pair.mask), (128, 128))
        for one, other in combinations(areas, 2):
            if (key := frozenset({one, other})) & unknown:
                both[key] += int((areas[one] & areas[other]).sum())
                smaller[key] += int(min(areas[one].sum(), areas[other].sum()))
    return any(smaller.values()) and all(both[key] <= 0.1 * smaller[key] for key in both)


def _draw(
    files: Sequence[tuple[str, Path, Encoding | None]], choices: Choices, canvas: Canvas
) -> Mask:
    layers = [_area(path, encoding, choices, canvas) for _, path, encoding in files]
    height, width = max(layer.shape for layer in layers)
    for layer, (_, path, _) in zip(layers, files, strict=True):
        if not (canvas.stretch or same_shape((layer.shape[1], layer.shape[0]), (width, height))):
            raise InputError(f"{path}: its shape differs from that of the photo's other masks")
    names = [name for name, _, _ in files]
    resized = (_resized(layer, (width, height)) for layer in layers)
    return gathered(zip(names, resized, strict=True), (width, height), names)


def _area(path: Path, encoding: Encoding | None, choices: Choices, canvas: Canvas) -> Bools:
    """Read one file. Where others showed the masks to be soft, small numbers must not vanish."""
    raster = read_raster(path, choices.matrix).on(canvas)
    area = inside(raster, str(path), encoding)
    if encoding and not choices.encoding and not area.any() and holds_patches(raster):
        raise style_question(path)
    return area


def _resized(area: Bools, size_wh: SizeWH) -> Bools:
    return cv2.resize(area.view(np.uint8), size_wh, interpolation=cv2.INTER_NEAREST_EXACT) > 0
