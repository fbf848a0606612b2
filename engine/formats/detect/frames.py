"""Deciding, for a whole data set, whether its masks were drawn before or after the EXIF turn."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ...errors import InputError
from ...photos.pictures import read_bytes
from ...text import counted
from ..choices import AmbiguityError, Choices, MaskFrame
from ..dataset import GIVEN, Annotation, Dataset, Decision, Entry, blaming
from ..placing import Frame, fitting_frames
from .headers import Header, header_of, turned_header


def with_frame(dataset: Dataset, choices: Choices) -> Dataset:
    """Return `dataset` with the frame of its masks settled, or with the question."""
    try:
        for entry in [] if choices.mask_frame or dataset.question else dataset.entries:
            _check_segmentations(entry)
    except AmbiguityError as question:
        return replace(dataset, question=question)
    annotated = [(e, e.annotation) for e in dataset.entries if e.annotation]
    if not annotated or dataset.question:
        return dataset
    stretch = bool(choices.stretch)
    turned = [
        (header, replace(annotation, stretch=stretch))
        for entry, annotation in ([] if choices.mask_frame else annotated)
        if (header := _turned_header(entry))
    ]
    try:
        frame, decision = settle_frame(turned, choices.mask_frame)
    except AmbiguityError as question:
        return replace(dataset, question=question)
    entries = dataset.entries
    if frame or stretch:
        entries = [
            replace(e, annotation=replace(a, mask_frame=frame or a.mask_frame, stretch=stretch))
            if (a := e.annotation)
            else e
            for e in entries
        ]
    return replace(dataset, entries=entries, decisions=[*dataset.decisions, decision])


def settle_frame(
    turned: Sequence[tuple[Frame, Annotation]], given: MaskFrame | None
) -> tuple[MaskFrame | None, Decision]:
    """Decide the frame of the masks whose shape fits both.

    It is the user's; else the one that the shapes of all the other masks show; else the one that
    the exporting tool uses. The content of a photo is never consulted.

    Parameters
    ----------
    turned
        The photos that have an EXIF orientation, with their annotations.

    Returns
    -------
    frame
        The frame for every annotation, or None if each keeps its reader's.
    decision
        What the plan shows.

    Raises
    ------
    AmbiguityError
        If nothing decides, and the frame makes a difference to some mask.
    """
    if given:
        return given, Decision("frame", given, GIVEN)
    if not turned:
        return None, Decision("frame", "upright", "no annotated photo has an EXIF orientation")
    fits = [_frames(photo, annotation) for photo, annotation in turned]
    shown = [frame for frames in fits if len(frames) == 1 for frame in frames]
    if len(set(shown)) == 1:
        reason = f"shown by the shape of {counted(len(shown), 'mask')} of turned photos"
        return shown[0], Decision("frame", shown[0], reason)
    for (photo, annotation), frames in zip(turned, fits, strict=True):
        if len(frames) > 1 and (shown or not annotation.mask_frame):
            try:
                replace(annotation, mask_frame=None).read(photo)
            except AmbiguityError:
                raise
            except InputError:
                continue  # reported when it is read
    if shown:
        return None, Decision("frame", "upright or stored", "each mask's shape shows which")
    if known := turned[0][1].mask_frame:
        return None, Decision("frame", known, "the exporting tool draws there")
    return None, Decision("frame", "upright", "the turn changes none of the masks")


def _check_segmentations(entry: Entry) -> None:
    """Raise the question if a turned photo's regions fit both frames."""
    try:
        if entry.segmentations and (header := _turned_header(entry)):
            entry.segmentations(header)
    except AmbiguityError:
        raise
    except InputError:
        pass  # reported when it is read


def _frames(photo: Frame, annotation: Annotation) -> set[MaskFrame]:
    """Return the frames that an annotation's size allows. None, if it cannot be read."""
    if photo.orientation < 5 or annotation.stretch:
        return {"upright", "stored"}
    with suppress(InputError), blaming(annotation.name):
        size_wh = annotation.size_wh() if annotation.size_wh else None
        if size_wh is None:
            return {"upright", "stored"}
        return fitting_frames(size_wh, photo.size_wh, photo.orientation)
    return set()


def _turned_header(entry: Entry) -> Header | None:
    if entry.read_file is read_bytes:
        return turned_header(entry.path)
    with suppress(InputError):
        header = header_of(entry.read_bytes(), str(entry.path))
        return header if header.orientation != 1 else None
    return None
