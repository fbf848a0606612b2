"""A classifier's answers on held-out photos, as rows of ``rates`` and ``photo_rates``."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ....arrays import Bools, Ints
from ....masks.legend import NO, YES
from ....stats.rates import COUNTS, confusion_counts, iou, rate, rate_intervals
from ..regions import RegionTable
from ..study import Study, Tables


class Variant(NamedTuple):
    """What tells one row of a class's rates from another."""

    segmenter: str
    eigenregions: str
    classifier: str


@dataclass(eq=False)
class Answers:
    """Each photo's right and wrong answers, counted in regions and in pixels: (photos, 4) each."""

    regions: Ints
    pixels: Ints
    reason: str | None = None
    """Why there is no rate, if there is none."""
    chosen: dict[int, str] = field(default_factory=dict)
    """Where each fold chose its own segmenter, that segmenter by fold."""
    mistakes: list[Ints] = field(default_factory=list)
    """Rows of a wrongly answered region's photo and number, in pieces."""

    @classmethod
    def none_yet(cls, study: Study, reason: str | None = None) -> "Answers":
        """Return counts of zero."""
        regions, pixels = np.zeros((2, len(study.photos), len(COUNTS)), np.int32)
        return cls(regions, pixels, reason)

    def add(self, table: RegionTable, class_index: int, purity: float, predicted: Bools) -> None:
        """Count whether each region of `table` is `predicted` to be the class."""
        if not len(predicted):
            return
        truth, first = table.truth(class_index, purity), table.photo.min()
        photos = slice(first, table.photo.max() + 1)
        place = (table.photo - first, photos.stop - first)
        yes, no = table.yes[:, class_index], table.no[:, class_index]
        self.regions[photos] += confusion_counts(predicted, truth == YES, truth == NO, *place)
        self.pixels[photos] += confusion_counts(predicted, yes, no, *place)
        wrong = truth == np.where(predicted, NO, YES)
        self.mistakes.append(np.column_stack([table.photo[wrong], table.number[wrong]]))

    def adopt(self, other: "Answers", photos: Bools) -> None:
        """Take the answers of `other` on some photos."""
        self.regions[photos], self.pixels[photos] = other.regions[photos], other.pixels[photos]
        mistakes = np.concatenate(other.mistakes)
        self.mistakes.append(mistakes[photos[mistakes[:, 0]]])


def rate_tables(study: Study, name: str, answers: Mapping[Variant, Answers]) -> Tables:
    """Return the rows of the class `name`. Photos on which it is wholly unknown play no part."""
    known = sum(own.pixels.sum(axis=1) for own in answers.values()) > 0
    counts = np.stack([own.regions[known] for own in answers.values()], axis=1)
    intervals = rate_intervals(counts, study.groups[known], seed=study.settings.seed)
    rates, photo_rates = [], []
    for (variant, own), (low, high) in zip(answers.items(), intervals, strict=True):
        keys = {"class": name, **variant._asdict()}
        regions, pixels = own.regions.sum(axis=0), own.pixels.sum(axis=0)
        if own.reason or np.isnan(rate(regions)):
            rates.append(keys | {"reason": own.reason or "no region to test on one side"})
            continue
        figures = {
            "rate": float(rate(regions)),
            "low": low,
            "high": high,
            "pixel_rate": float(rate(pixels)),
            "pixel_iou": float(iou(pixels)),
            "chosen": _tally(own.chosen),
        }
        rates.append(keys | figures | dict(zip(COUNTS, regions, strict=True)))
        photo_rates.append(_photo_rows(study, variant, own).assign(**keys))
    tables = {"rates": pd.DataFrame(rates)}
    if photo_rates:
        rows = pd.concat(photo_rates, ignore_index=True)
        tables["photo_rates"] = rows.astype(dict.fromkeys([*keys, "regions_of"], "category"))
    return tables


def _tally(chosen: Mapping[int, str]) -> str | None:
    counts = Counter(chosen.values()).most_common()
    return ", ".join(f"{name} ({folds} of {len(chosen)})" for name, folds in counts) or None


def _photo_rows(study: Study, variant: Variant, answers: Answers) -> pd.DataFrame:
    known = answers.pixels.any(axis=1)
    pixels = answers.pixels[known]
    by_fold = [answers.chosen.get(fold, variant.segmenter) for fold in range(study.settings.folds)]
    mistakes = np.concatenate(answers.mistakes)
    photos, numbers = mistakes[np.argsort(mistakes[:, 0], kind="stable")].T
    starts = np.searchsorted(photos, [*np.flatnonzero(known), len(study.photos)]).astype(np.int32)
    return pd.DataFrame(answers.regions[known], columns=COUNTS).assign(
        photo_id=study.photos["photo_id"].to_numpy()[known],
        wrong_share=(pixels[:, 1:3].sum(axis=1) / pixels.sum(axis=1)).astype(np.float32),
        regions_of=pd.Categorical(by_fold)[study.folds[known]],
        mistaken=pd.arrays.ArrowExtensionArray(pa.ListArray.from_arrays(starts, numbers)),
    )
