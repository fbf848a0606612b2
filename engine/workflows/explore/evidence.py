"""Photos as a run saw them: their masks, each segmenter's regions, and a classifier's mistakes."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ....db.queries.masks import MaskRecord
from ....db.queries.photo_figures import ResultKey, mistakes_of_photos, scores_of_photos
from ....db.queries.runs import Run
from ....db.workspace import Workspace
from ...arrays import Pixels, Regions, Truth
from ...basis.matching import matched, overlaps
from ...errors import InputError
from ...figures.colours import class_colour, segmenter_colour
from ...figures.explore.photos import FALSE_ALARM, MISSED, Panel, mask_picture, regions_picture
from ...figures.overlays import scaled
from ...masks.legend import YES
from ...names import HUMAN
from ...runtime.workers import lazy
from ...segmenters.table import SEGMENTERS, SegmenterSpec
from ..photo_sources import PhotoSource
from ..photo_work import PhotoWork, open_photos
from ..study.plan import pinned_sources
from ..study.settings import Settings, settings_of, size_text

_SIDE = 224


@dataclass(frozen=True, eq=False)
class Evidence:
    """One photo of a run, behind one number. What has been erased since gives an empty panel."""

    settings: Settings
    cell: ResultKey
    pinned: PhotoSource
    work: PhotoWork | None
    scores: Mapping[tuple[int, str], tuple[float, int, int]]
    mistakes: Mapping[int, tuple[str, list[int]]]

    def photo(self) -> Panel:
        """Return the photo itself."""
        return Panel("Photo", "", self._pixels if self.work else None)

    def mask(self) -> Panel:
        """Return the human mask, at the working size at which it was scored."""
        colour = self._class_colour
        if self._truth is None:
            return Panel("Human mask", "", None)
        share = f"{np.mean(self._truth == YES):.0%} {self.cell.class_name}"
        return Panel("Human mask", share, mask_picture(self._pixels, self._truth, colour), colour)

    def matches(self, segmenter: str) -> Panel:
        """Return a segmenter's regions, with those that match the class tinted."""
        note, picture = "", None
        if score := self.scores.get((self.pinned.photo_id, segmenter)):
            note = "fit {:.2f} · {}/{} match".format(*score)
        if (regions := self._regions(segmenter)) is not None:
            marks = {}
            if self._truth is not None:
                found = matched(*overlaps(regions, self._truth), self.settings.matching)
                marks[self._class_colour] = found
            picture = regions_picture(self._pixels, regions, marks)
        return Panel(self.settings.label(segmenter), note, picture, self._colour(segmenter))

    def outcome(self) -> Panel:
        """Return what the number counts: the matched regions, or a classifier's mistakes."""
        if not self.cell.classifier:
            return self.matches(self.cell.segmenter)
        (segmenter, numbers), picture = self.mistakes[self.pinned.photo_id], None
        if (regions := self._regions(segmenter)) is not None and self._truth is not None:
            is_class = matched(*overlaps(regions, self._truth))
            wrong = np.isin(np.arange(len(is_class)), numbers)
            marks = {MISSED: wrong & is_class, FALSE_ALARM: wrong & ~is_class}
            picture = regions_picture(self._pixels, regions, marks)
        note = f"{len(numbers)} on {self.settings.label(segmenter)}"
        return Panel("Mistakes", note, picture, self._colour(segmenter))

    def panels(self, reference: str = HUMAN) -> list[Panel]:
        """Return the photo, its mask, the number's outcome, and the other segmenters' regions.

        The `reference` of a distance, if it is a segmenter, is the first of those, and marked.
        """
        shown = None if self.cell.classifier else self.cell.segmenter
        names = sorted(self.settings.segmenters, key=lambda name: name != reference)
        others = [replace(self.matches(n), chosen=n == reference) for n in names if n != shown]
        return [self.photo(), self.mask(), replace(self.outcome(), chosen=True), *others]

    def playground_address(self, segmenter: str) -> dict[str, object]:
        """Return what makes the playground show this photo, with `segmenter` if it is built in."""
        size, drawn = size_text(self.settings.size_wh), (HUMAN, *self.pinned.maps)
        address = {"photo": self.pinned.photo_id, "class": self.cell.class_name, "size": size}
        return address if segmenter in drawn else address | {"segmenter": segmenter}

    @property
    def _class_colour(self) -> str:
        return class_colour(self.cell.class_name, self.settings.classes)

    def _colour(self, segmenter: str) -> str:
        label = self.settings.label
        return segmenter_colour(label(segmenter), map(label, self.settings.segmenters))

    @lazy
    def _pixels(self) -> Pixels:
        assert self.work
        return scaled(self.work.pixels, _SIDE)

    @lazy
    def _truth(self) -> Truth | None:
        mask = self.pinned.masks.get(self.cell.class_name)
        return None if not self.work or _erased(mask) else self.work.truth(self.cell.class_name)

    def _regions(self, segmenter: str) -> Regions | None:
        masks, maps = self.pinned.masks, self.pinned.maps
        needed = masks.values() if segmenter == HUMAN else [maps.get(segmenter)]
        if not self.work or any(map(_erased, needed)):
            return None
        if segmenter != HUMAN and segmenter not in maps and not _installed(segmenter):
            return None
        return self.work.segmentation(segmenter).regions


def open_evidence(
    workspace: Workspace, run: Run, cell: ResultKey, photo_ids: Sequence[int]
) -> list[Evidence]:
    """Open a few photos of a run, in the order given. Nothing is written."""
    settings, ids = settings_of(run), list(photo_ids)
    pinned = {source.photo_id: source for source in pinned_sources(workspace, run.run_id, ids)[1]}
    with workspace.read() as cursor:
        scores = scores_of_photos(cursor, run.run_id, cell.class_name, ids)
        mistakes = mistakes_of_photos(cursor, run.run_id, cell, ids) if cell.classifier else {}
    kept = [
        replace(source, masks=_not_erased(source.masks), maps=_not_erased(source.maps))
        for source in pinned.values()
        if source.picture
    ]
    opened = open_photos(workspace, kept, settings.size_wh, settings.colours)
    works = {work.source.photo_id: work for work in opened}
    return [Evidence(settings, cell, pinned[i], works.get(i), scores, mistakes) for i in ids]


def changed_algorithms(run: Run) -> list[str]:
    """Name the segmenters that would no longer draw the regions that a run scored."""
    used = json.loads(run.versions)["algorithms"]
    return [name for name in used if name in SEGMENTERS and SEGMENTERS[name].version != used[name]]


def _installed(segmenter: str) -> bool:
    """Say whether a spec can still be applied: a plug-in may have been removed or changed."""
    try:
        SegmenterSpec.parse(segmenter)
    except InputError:
        return False
    return True


def _erased(record: MaskRecord | None) -> bool:
    return record is not None and record.picture is None


def _not_erased(records: Mapping[str, MaskRecord]) -> dict[str, MaskRecord]:
    return {name: record for name, record in records.items() if record.picture}


def mistake_panels(
    workspace: Workspace, run: Run, name: str, segmenter: str, mistakes: pd.DataFrame
) -> list[Panel]:
    """Return a picture for each row of the view ``mistakes``, with the region tinted."""
    photos = open_evidence(
        workspace, run, ResultKey(name, segmenter), mistakes["photo_id"].tolist()
    )
    panels = []
    for photo, row in zip(photos, mistakes.to_dict("records"), strict=True):
        colour, picture = FALSE_ALARM if row["kind"] == "false positive" else MISSED, None
        pixels, regions = photo.photo().pixels, photo._regions(segmenter)
        if pixels is not None and regions is not None:
            inside = (regions == row["region"]).astype(np.int32)
            picture = regions_picture(pixels, inside, {colour: np.array([False, True])})
        panels.append(Panel(row["photo"], row["dataset"], picture, colour))
    return panels
