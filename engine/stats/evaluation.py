"""An evaluation as what each photo adds to it, and the scores that follow from that."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..arrays import Bools, Floats
from .intervals import estimate
from .partitions import REGION_MEASURES
from .ranking import rank
from .tallies import Tallies

MEAN = "mean"
"""Stands as a class, for the mean over the classes."""
NO_TAG = "(no tag)"
MISREAD = "Put a classes.csv of its own beside its maps."
"""Ends a note on a model whose values seem to mean something else. Then there is no verdict."""
AREAS = ["hit", "missed", "invented"]
CLASS_MEASURES = ("pooled_iou", "dice", "precision", "recall", "boundary_f")
_RISE_WITH_REGIONS = ("boundary_recall", "asa")
_LIKE_COUNTS = 1.25
_SLICE_ROWS = 16_384
_RANKING = ["low", "high", "verdict", "gap", "gap_low", "gap_high"]

Kind = Literal["classes", "regions"]


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Some segmenters' results on each photo of one truth.

    Attributes
    ----------
    kind
        Whether predicted classes are scored, or regions without classes.
    truth, segmenters
        Their names.
    photos
        Indexed by position: photo (its name), tags and photo_group.
    rows
        With position and segmenter. For classes, a row for each class that the mask or the map
        holds: class, the pixels in `AREAS`, boundary_f. For regions, one row: `REGION_MEASURES`,
        regions and pixels.
    errors
        For classes, shape (rows, 2, cells): the coverages of the missed and the invented pixels.
    confusion
        For classes: position, segmenter, class, predicted and pixels.
    problems
        What could not be scored as given: segmenter (None for the truth), photo, kind, message.
    notes
        What a reader of the scores should know. They name no path.
    """

    kind: Kind
    truth: str
    segmenters: tuple[str, ...]
    photos: pd.DataFrame
    rows: pd.DataFrame
    errors: NDArray[np.float16]
    confusion: pd.DataFrame
    problems: pd.DataFrame
    notes: tuple[str, ...] = ()

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each segmenter and class, or for each segmenter and measure of regions."""
        return _class_scores(self) if self.kind == "classes" else _region_scores(self)

    @cached_property
    def classes(self) -> list[str]:
        """The scored classes, by name."""
        return sorted(self.rows["class"].unique()) if self.kind == "classes" else []

    @cached_property
    def tags(self) -> list[str]:
        """The tags of the scored photos, with `NO_TAG` if only some have any."""
        tagged = self.photos["tags"][self.rows["position"].unique()]
        tags = sorted({tag for tags in tagged for tag in tags})
        return [*tags, NO_TAG] if tags and not all(map(len, tagged)) else tags

    def tagged(self, tag: str) -> Self:
        """Return the evaluation of the photos that have `tag`, as if there were no others."""
        has_tag = [tag in tags if len(tags) else tag == NO_TAG for tags in self.photos["tags"]]
        photos = self.photos[has_tag]
        kept = self.rows["position"].isin(photos.index).to_numpy()
        return replace(
            self,
            photos=photos,
            rows=self.rows[kept].reset_index(drop=True),
            errors=self.errors[kept],
            confusion=self.confusion[self.confusion["position"].isin(photos.index)],
        )

    def breakdown(self) -> pd.DataFrame:
        """Return `scores` for each tag by itself. Splits are tags too."""
        parts = [self.tagged(tag).scores.assign(tag=tag) for tag in self.tags]
        table = pd.concat(parts, ignore_index=True) if parts else self.scores[:0].assign(tag="")
        return table[["tag", *self.scores.columns]]

    def pooled_confusion(self) -> pd.DataFrame:
        """Return segmenter, class, predicted, pixels, their share of the class, and photos."""
        keys = ["segmenter", "class", "predicted"]
        sums = pd.concat(
            part.groupby(keys, observed=True)["pixels"].agg(pixels="sum", photos="count")
            for part in slices(self.confusion)
        )
        table: pd.DataFrame = sums.groupby(keys, observed=True).sum().reset_index()
        table = table.astype(dict.fromkeys(keys, str))
        totals = table.groupby(keys[:2])["pixels"].transform("sum")
        return table.assign(share=table["pixels"] / totals)[[*keys, "pixels", "share", "photos"]]

    def photo_scores(self) -> pd.DataFrame:
        """Return a row for each segmenter and photo, the worst first, indexed by position.

        For classes it has mean_iou, over the classes of that photo; wrong_share, of its known
        pixels; and worst_class, the one with most missed and invented pixels.
        """
        table, worst = self.rows, "covering"
        if self.kind == "classes":
            rows, worst = (
                self.rows.assign(**class_measures(self.rows[AREAS].to_numpy())),
                "mean_iou",
            )
            rows["wrong"] = rows["missed"] + rows["invented"]
            by_photo = rows.groupby(["segmenter", "position"], observed=True)
            missed = by_photo["missed"].sum()
            table = pd.DataFrame(
                {
                    "mean_iou": by_photo["pooled_iou"].mean(),
                    "wrong_share": missed / (missed + by_photo["hit"].sum()),
                    "worst_class": rows["class"][by_photo["wrong"].idxmax()].to_numpy(),
                }
            )
            table["worst_class"] = table["worst_class"].where(by_photo["wrong"].max() > 0)
            table = table.reset_index()
        return self.named(table).sort_values(worst, kind="stable")

    def named(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Index `rows` by position, and lead them with the segmenter and the photo's name."""
        rows = rows.set_index("position")
        rows = rows.astype(dict.fromkeys(rows.select_dtypes("category"), str))
        rows["photo"] = self.photos["photo"].reindex(rows.index)
        return rows[["segmenter", "photo", *rows.columns.drop(["segmenter", "photo"])]]


def slices(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Yield `table` in at least one part, so that work on each takes little memory."""
    for start in range(0, len(table) or 1, _SLICE_ROWS):
        yield table.iloc[start : start + _SLICE_ROWS]


def class_measures(areas: NDArray[Any]) -> dict[str, Floats]:
    """Return IoU, Dice, precision and recall from `AREAS` on the last axis; NaN for 0 / 0."""
    hit, missed, invented = np.moveaxis(areas.astype(np.float64), -1, 0)
    with np.errstate(invalid="ignore"):
        return {
            "pooled_iou": hit / (hit + missed + invented),
            "dice": 2 * hit / (2 * hit + missed + invented),
            "precision": hit / (hit + invented),
            "recall": hit / (hit + missed),
        }


def _class_scores(evaluation: Evaluation) -> pd.DataFrame:
    rows, classes, models = evaluation.rows, evaluation.classes, evaluation.segmenters
    sample = _Sample(evaluation)
    at = (sample.photo, _codes(rows["class"], classes), sample.model)
    areas = np.zeros((len(sample.groups), len(classes), len(models), len(AREAS)))
    areas[at] = rows[AREAS].to_numpy()
    hit, union = areas[..., 0], areas.sum(axis=-1)
    true_area = areas[..., :2].sum(axis=-1)
    # A map that is lacking hits nothing, and invents as much as the worst rival's.
    filled_union = np.where(sample.has[:, None], union, union.max(axis=-1, keepdims=True))

    def by_model(part: Floats) -> Floats:
        return part.swapaxes(1, 2)

    each = sample.ranked(Tallies.ratio(hit, union), Tallies.ratio(hit, filled_union))
    scored, filled = (
        Tallies.mean_of_ratios(by_model(hit), by_model(u)) for u in (union, filled_union)
    )
    mean = sample.ranked(scored, filled)
    measures = class_measures(areas.sum(axis=0))
    boundary_f = np.full(hit.shape, np.nan)
    boundary_f[at] = rows["boundary_f"].to_numpy()
    measures["boundary_f"] = Tallies.mean(boundary_f).value
    held = union.any(axis=0)
    for name, values in measures.items():
        # A class that is never predicted, or never there, counts as 0: leaving it out would pay.
        counted = true_area.any(axis=0) if name == "boundary_f" else held
        each[name] = values
        mean[name] = np.nansum(values, axis=0) / np.where(counted.any(0), counted.sum(0), np.nan)
    each["photos_with"], mean["photos_with"] = (true_area > 0).sum(axis=0), sample.has.sum(axis=0)
    misread = np.any([note.endswith(MISREAD) for note in evaluation.notes])
    for columns in (each, mean):
        _withhold(columns, misread, "a model's values seem not to mean what the legend says")
        unfound = ~(np.nan_to_num(columns["pooled_iou"]) > 0).any(axis=-1, keepdims=True)
        _withhold(columns, unfound, "no model finds any of it")
    _withhold(each, ~true_area.any(axis=(0, 2))[:, None], "no mask has this class")

    table = sample.table("class", [MEAN, *classes], [mean, each])
    measured = ["pooled_iou", *_RANKING, *CLASS_MEASURES[1:]]
    return table[["segmenter", "class", *measured, "photos", "photos_with", "reason"]]


def _region_scores(evaluation: Evaluation) -> pd.DataFrame:
    sample, parts = _Sample(evaluation), []
    pixels = sample.spread(evaluation.rows["pixels"])
    regions = Tallies.mean(sample.spread(evaluation.rows["regions"]), bounded=False).value
    for measure in REGION_MEASURES:
        values, is_distance = sample.spread(evaluation.rows[measure]), measure == "vi"
        weights = np.nanmax(pixels, axis=1, keepdims=True) if measure == "covering" else 1.0
        worst = float(np.nanmax(values)) if is_distance else 0.0
        sums = np.nan_to_num(values) * weights, np.nan_to_num(values, nan=worst) * weights
        scored = Tallies.ratio(sums[0], sample.has * weights, bounded=not is_distance)
        filled = Tallies.ratio(sums[1], weights, bounded=not is_distance)
        columns = sample.ranked(scored, filled, is_distance)
        if measure in _RISE_WITH_REGIONS:
            _withhold_finer_lead(columns, regions)
        parts.append(columns | {"regions_per_photo": regions})
    table = sample.table("measure", list(REGION_MEASURES), parts)
    return table[
        ["segmenter", "measure", "value", *_RANKING, "regions_per_photo", "photos", "reason"]
    ]


Columns = dict[str, NDArray[Any]]
"""Arrays of shape (..., models), by the name of their column."""


class _Sample:
    """The photos that any model was scored on, and which model has which.

    A model's numbers rest on its own photos, so that no model changes another's. Verdicts need the
    same photos for all: there, a photo that a model lacks counts as wholly wrong.
    """

    def __init__(self, evaluation: Evaluation) -> None:
        rows, self.models = evaluation.rows, evaluation.segmenters
        positions, self.photo = np.unique(rows["position"], return_inverse=True)
        self.model = _codes(rows["segmenter"], list(self.models))
        self.groups = evaluation.photos["photo_group"][positions].to_numpy()
        self.has: Bools = np.zeros((len(positions), len(self.models)), bool)
        self.has[self.photo, self.model] = True

    def spread(self, column: "pd.Series[Any]") -> Floats:
        values = np.full(self.has.shape, np.nan)
        values[self.photo, self.model] = column.to_numpy()
        return values

    def ranked(self, scored: Tallies, filled: Tallies, lower_is_better: bool = False) -> Columns:
        ranking = rank(filled, self.groups, lower_is_better=lower_is_better)
        columns = {name: np.array(values) for name, values in ranking._asdict().items()}
        for model in np.flatnonzero(~self.has.all(axis=0)):
            has = self.has[:, model]
            ends: tuple[Any, ...] = (np.nan,) * 3
            if has.any():
                above, below = scored.numerators[has], scored.denominators[has]
                alone = replace(
                    scored, numerators=above[..., model, :], denominators=below[..., model, :]
                )
                ends = estimate(alone, self.groups[has])
            for name, values in zip(("value", "low", "high"), ends, strict=False):
                columns[name][..., model] = values
            columns["reason"][..., model] = (
                f"scored on {has.sum():,} of {len(has):,} photos; in the verdict and the gap, "
                "the rest count as wrong"
            )
        return columns

    def table(self, key: str, names: list[str], parts: list[Columns]) -> pd.DataFrame:
        table = pd.DataFrame(
            {
                "segmenter": np.tile(self.models, len(names)),
                key: np.repeat(names, len(self.models)),
                "photos": np.tile(self.has.sum(axis=0), len(names)),
            }
            | {name: np.concatenate([part[name].ravel() for part in parts]) for name in parts[0]}
        )
        return table.astype({"verdict": "str", "reason": "str"})


def _withhold(columns: Columns, where: Bools | np.bool_, reason: str) -> None:
    columns["verdict"] = np.where(where, np.array(None), columns["verdict"])
    columns["reason"] = np.where(where, reason, columns["reason"])


def _withhold_finer_lead(columns: Columns, regions: Floats) -> None:
    """Give no verdict between the leader and the rivals that it may beat by cutting finer."""
    leader = np.argmin(columns["gap"])
    outnumbered = _LIKE_COUNTS * regions < regions[leader]
    outnumbered[leader] = outnumbered.any()
    _withhold(columns, outnumbered, "the leader has more regions, which raises this score")


def _codes(column: "pd.Series[Any]", names: list[str]) -> NDArray[np.intp]:
    return pd.Index(names).get_indexer(pd.Index(column))
