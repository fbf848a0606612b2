"""Trying a segmenter on one photo. Nothing is written, not even to the cache."""

from dataclasses import dataclass

import numpy as np

from ....db.connection import Cursor
from ....db.queries.masks import winning_masks
from ....db.workspace import Workspace
from ...arrays import Pixels, Regions, SizeWH, Truth
from ...basis.fit import fit
from ...basis.matching import matched, matched_iou, overlaps
from ...figures.colours import class_colour, segmenter_colour
from ...figures.explore.photos import Panel, mask_picture, mean_colours, regions_picture
from ...figures.markdown import bold
from ...figures.overlays import scaled
from ...masks.legend import YES
from ...photos.read import STORED_SIDE, decode_photo, working_image
from ...runtime.workers import lazy
from ...segmenters.table import SegmenterSpec
from ..photo_sources import PhotoSource, photo_sources
from ..photo_work import open_photos


@dataclass(frozen=True, eq=False)
class Subject:
    """A photo to play with, and its mask of one class if it shows any."""

    stored: Pixels
    working: Pixels
    class_name: str = ""
    truth: Truth | None = None

    @lazy
    def pixels(self) -> Pixels:
        """The photo at the size at which it is shown."""
        return scaled(self.stored, STORED_SIDE)


@dataclass(frozen=True, eq=False)
class Trial:
    """What a segmenter makes of a subject."""

    subject: Subject
    spec: SegmenterSpec

    @lazy
    def regions(self) -> Regions:
        """The regions of the working image."""
        return self.spec.segment(self.subject.working, self.subject.stored)

    def answer(self) -> str:
        """Say how the regions fit the mask, and how the default parameters do."""
        cut = f"{bold(self.spec)} cuts this photo into **{self.regions.max() + 1}**"
        cut += " regions" if self.regions.any() else " region"
        name = bold(self.subject.class_name)
        if (truth := self.subject.truth) is None:
            marks = f" that marks {name}" if self.subject.class_name else ""
            return f"{cut}. It has no mask{marks}, so there is no fit."
        scored = f"{cut}, with a fit of **{fit(self.regions, truth):.2f}** for {name}."
        if not self.spec.changes:
            return scored
        usual = SegmenterSpec(self.spec.name).segment(self.subject.working, self.subject.stored)
        return f"{scored} Its default parameters give {fit(usual, truth):.2f}."

    def panels(self) -> list[Panel]:
        """Return the regions, the mask if there is one, the regions' colours, and the photo."""
        pixels, truth, regions = self.subject.pixels, self.subject.truth, self.regions
        colour, marks, note, masks = class_colour(self.subject.class_name), {}, "", []
        if truth is not None:
            yes, no = overlaps(regions, truth)
            marks[colour] = found = matched(yes, no)
            iou = matched_iou(yes, no, found)
            note = (
                f"{np.count_nonzero(found)} of {len(found)} match, with a matched IoU of {iou:.2f}"
            )
            share = f"{np.mean(truth == YES):.0%} {self.subject.class_name}"
            masks = [Panel("Human mask", share, mask_picture(pixels, truth, colour), colour)]
        outlines = regions_picture(pixels, regions, marks)
        painted = mean_colours(self.subject.working, regions, pixels.shape)
        return [
            Panel("Regions", note, outlines, segmenter_colour(str(self.spec))),
            *masks,
            Panel("Regions in their mean colours", "", painted),
            Panel("Photo", "", pixels),
        ]


def masked_source(cursor: Cursor, photo_id: int, picture: str, class_name: str) -> PhotoSource:
    """Return a photo with the mask that now takes precedence for the class."""
    masks = winning_masks(cursor, [class_name], photo_ids=[photo_id])
    rows = [(photo_id, class_name, int(mask_id)) for mask_id in masks["mask_id"]]
    return photo_sources(cursor, {photo_id: picture}, rows)[0]


def stored_subject(
    workspace: Workspace, source: PhotoSource, class_name: str, size_wh: SizeWH
) -> Subject:
    """Open a photo of the workspace."""
    (work,) = open_photos(workspace, [source], size_wh)
    truth = work.truth(class_name)
    return Subject(work.pixels, work.working, class_name, truth if (truth == YES).any() else None)


def dropped_subject(data: bytes, name: str, size_wh: SizeWH) -> Subject:
    """Open a photo's file."""
    pixels = decode_photo(data, name).pixels
    return Subject(pixels, working_image(pixels, size_wh))
