"""Held-out predictions for every region of a run, as rows of ``rates`` and ``photo_rates``."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ....arrays import Bools, Ints
from ....masks.legend import NO, YES
from ....stats.rates import COUNTS, PIXEL_COUNTS, confusion_counts, evaluate_classifiers, iou, rate
from ..regions import RegionTable
from ..study import Study, Tables


class Variant(NamedTuple):
    """The key of a row among a class's rates."""

    segmenter: str
    eigenregions: str
    classifier: str


@dataclass(eq=False)
class RegionCounts:
    """One classifier's confusion counts in each photo, gathered as regions stream by.

    Attributes
    ----------
    regions, pixels : (photos, 4) ndarray of int32
        Counted in regions and in pixels.
    reason : str or None
        Why the classifier could not be trained.
    segmenter_by_fold : dict
        The segmenter that each fold chose, where folds choose.
    mistakes : list of (n, 2) ndarray of int
        The photo and the number of each misclassified region.
    """

    regions: Ints
    pixels: Ints
    reason: str | None = None
    segmenter_by_fold: dict[int, str] = field(default_factory=dict)
    mistakes: list[Ints] = field(default_factory=list)

    @classmethod
    def empty(cls, study: Study, reason: str | None = None) -> "RegionCounts":
        """Return counts of zero."""
        regions, pixels = np.zeros((2, len(study.photos), len(COUNTS)), np.int32)
        return cls(regions, pixels, reason)

    def add(self, table: RegionTable, class_index: int, purity: float, predicted: Bools) -> None:
        """Count whether each region of `table`, of at least one, is `predicted` to be the class."""
        truth, first = table.truth(class_index, purity), table.photo.min()
        photos = slice(first, table.photo.max() + 1)
        place = (table.photo - first, photos.stop - first)
        yes, no = table.yes[:, class_index], table.no[:, class_index]
        self.regions[photos] += confusion_counts(predicted, truth == YES, truth == NO, *place)
        self.pixels[photos] += confusion_counts(predicted, yes, no, *place)
        wrong = truth == np.where(predicted, NO, YES)
        self.mistakes.append(np.column_stack([table.photo[wrong], table.number[wrong]]))

    def copy_photos(self, other: "RegionCounts", photos: Bools) -> None:
        """Take the counts and mistakes of `other` on some photos."""
        self.regions[photos], self.pixels[photos] = other.regions[photos], other.pixels[photos]
        mistakes = np.concatenate(other.mistakes)
        self.mistakes.append(mistakes[photos[mistakes[:, 0]]])


def rate_tables(study: Study, name: str, variants: Mapping[Variant, RegionCounts]) -> Tables:
    """Return the rows of the class `name`. Photos on which it is wholly unknown play no part."""
    known = sum(counts.pixels.sum(axis=1) for counts in variants.values()) > 0
    by_photo = np.stack([counts.regions[known] for counts in variants.values()], axis=1)
    evaluated = evaluate_classifiers(by_photo, study.groups[known])
    scores = evaluated[["rate", "low", "high", *COUNTS, "reason"]].to_dict("records")
    rates: list[dict[Any, Any]] = []
    photo_rates = []
    for (variant, counts), row in zip(variants.items(), scores, strict=True):
        keys: dict[str, Any] = {"class": name, **variant._asdict()}
        if np.isnan(row["rate"]):
            rates.append(keys | {"reason": counts.reason or row["reason"]})
            continue
        pixels = counts.pixels.sum(axis=0)
        on_pixels = {"pixel_rate": float(rate(pixels)), "pixel_iou": float(iou(pixels))}
        rates.append(keys | row | on_pixels | {"chosen": _choices_text(counts.segmenter_by_fold)})
        photo_rates.append(_photo_rows(study, variant, counts).assign(**keys))
    tables = {"rates": pd.DataFrame(rates)}
    if photo_rates:
        rows = pd.concat(photo_rates, ignore_index=True)
        tables["photo_rates"] = rows.astype(dict.fromkeys([*keys, "regions_of"], "category"))
    return tables


def _choices_text(chosen: Mapping[int, str]) -> str | None:
    counts = Counter(chosen.values()).most_common()
    return ", ".join(f"{name} ({folds} of {len(chosen)})" for name, folds in counts) or None


def _photo_rows(study: Study, variant: Variant, counts: RegionCounts) -> pd.DataFrame:
    known = counts.pixels.any(axis=1)
    pixels, folds = counts.pixels[known], range(study.settings.folds)
    segmenters = [counts.segmenter_by_fold.get(fold, variant.segmenter) for fold in folds]
    mistakes = np.concatenate(counts.mistakes)
    photos, numbers = mistakes[np.argsort(mistakes[:, 0], kind="stable")].T
    starts = np.searchsorted(photos, [*np.flatnonzero(known), len(study.photos)]).astype(np.int32)
    return pd.DataFrame(counts.regions[known], columns=COUNTS).assign(
        photo_id=study.photos["photo_id"].to_numpy()[known],
        wrong_share=(pixels[:, 1:3].sum(axis=1) / pixels.sum(axis=1)).astype(np.float32),
        regions_of=pd.Categorical(segmenters)[study.folds[known]],
        mistaken=pd.arrays.ArrowExtensionArray(pa.ListArray.from_arrays(starts, numbers)),
        **dict(zip(PIXEL_COUNTS, pixels.T, strict=True)),
    )
