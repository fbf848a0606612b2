"""The photos behind one number of an evaluation, and their errors as pictures."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ...arrays import Pixels
from ...basis.errors import ERRORS, Error, error_basis, error_coverages, error_differences
from ...masks.legend import NO, UNKNOWN, UNKNOWN_NAME, YES
from ...masks.mask import Mask
from ...stats.evaluation import AREAS, MEAN, Evaluation, class_measures
from ...stats.overlap import labelled, prediction_table, scored_classes, truth_table
from ...stats.partitions import REGION_MEASURES
from ...text import counted
from ..explore.photos import FALSE_ALARM, MISSED, mask_picture, regions_picture
from ..markdown import bold, plain
from ..overlays import mask_overlay, tinted
from .answers import NAMES

CONFUSION = "confusion"
RIGHT = "#56b4e9"

Order = Literal["worst", "area", "best", "name"]


@dataclass(frozen=True)
class Number:
    """Which number of an evaluation is meant.

    Attributes
    ----------
    measure
        One of `NAMES`; `CONFUSION`, for the cell of `class_name` and `predicted`; or one of
        `ERRORS`, for the mean error (`component` 0) or an error eigenregion.
    baseline
        Another segmenter, whose part is taken off.
    """

    segmenter: str
    measure: str
    class_name: str = MEAN
    predicted: str = ""
    component: int = 0
    baseline: str = ""


def photos_behind(
    evaluation: Evaluation, number: Number, order: Order = "worst"
) -> tuple[str, pd.DataFrame]:
    """Return a sentence that gives `number`, and the photos that it is made of.

    The rows are indexed by position, and have photo, tags, and a remark on the photo's part.
    """
    if number.measure == CONFUSION:
        answer, rows = _confused(evaluation, number)
    elif number.measure in ERRORS:
        answer, rows = _misplaced(evaluation, number, ERRORS[ERRORS.index(number.measure)])
    else:
        answer, rows = _scored(evaluation, number)
    rows = rows.join(evaluation.photos[["photo", "tags"]])
    columns = {"name": ["photo"], "area": ["area", "badness"]}.get(order, ["badness", "area"])
    return answer, rows.sort_values(columns, ascending=order in ("name", "best"), kind="stable")


def _scored(evaluation: Evaluation, number: Number) -> tuple[str, pd.DataFrame]:
    name, scores = NAMES[number.measure], evaluation.scores
    if evaluation.kind == "classes":
        totals = scores[scores["class"] == number.class_name].set_index("segmenter")[number.measure]
        is_mean = number.class_name == MEAN
        what = f"Mean {name}" if is_mean else f"{name} on {bold(number.class_name)}"
        what, name = what.replace("Mean Pooled ", "m"), name.removeprefix("Pooled ")
        name = f"mean {name}" if is_mean else name
    else:
        totals = scores[scores["measure"] == number.measure].set_index("segmenter")["value"]
        what = name
    rows, sign = _parts(evaluation, number, number.segmenter), 1 if number.measure == "vi" else -1
    total = totals.get(number.segmenter, np.nan)
    if rows.empty or np.isnan(total):
        return f"{what} is not defined for {bold(number.segmenter)} on these photos.", _none()
    answer = f"{what}, for {bold(number.segmenter)}: **{total:.3f}**, from {_photos(rows)}."
    rows["remark"] = rows["value"].map(f"{name} {{:.3f}}".format)
    if number.baseline:
        other = _parts(evaluation, number, number.baseline)["value"].reindex(rows.index)
        rows["remark"] += other.map(lambda value: "" if pd.isna(value) else f" against {value:.3f}")
        rows["value"] -= other
        if pd.notna(theirs := totals.get(number.baseline)):
            answer += f" For {bold(number.baseline)} it is {theirs:.3f}."
    rows["remark"] += rows["detail"]
    return answer, rows.assign(badness=sign * rows["value"])


def _parts(evaluation: Evaluation, number: Number, segmenter: str) -> pd.DataFrame:
    """Return each photo's own value of a measure, its wrong area, and words on that."""
    rows = evaluation.rows[evaluation.rows["segmenter"] == segmenter].set_index("position")
    if number.measure in REGION_MEASURES:
        area = (1 - rows["covering"]) * rows["pixels"]
        detail = [f" · {counted(count, 'region')}" for count in rows["regions"]]
        return pd.DataFrame({"value": rows[number.measure], "area": area, "detail": detail})
    rows = rows.assign(**class_measures(rows[AREAS].to_numpy()))
    if number.class_name != MEAN:
        rows = rows[rows["class"] == number.class_name]
    by_photo = rows.groupby(level=0)
    parts = by_photo[AREAS].sum().assign(value=by_photo[number.measure].mean()).dropna()
    if number.class_name == MEAN:
        parts["area"] = parts["missed"]
        shares = parts["missed"] / (parts["missed"] + parts["hit"])
        return parts.assign(detail=[f" · {share:.1%} of the pixels wrong" for share in shares])
    pairs = parts[["missed", "invented"]].to_numpy()
    detail = [f" · {missed:,} pixels missed, {invented:,} invented" for missed, invented in pairs]
    return parts.assign(area=pairs.sum(axis=1), detail=detail)


def _confused(evaluation: Evaluation, number: Number) -> tuple[str, pd.DataFrame]:
    cells = evaluation.confusion
    cells = cells[(cells["segmenter"] == number.segmenter) & (cells["class"] == number.class_name)]
    totals = cells.groupby("position")["pixels"].sum()
    pixels = cells[cells["predicted"] == number.predicted].groupby("position")["pixels"].sum()
    if pixels.empty:
        pair = f"{bold(number.class_name)} for {bold(number.predicted)}"
        return f"{bold(number.segmenter)} never takes {pair}.", _none()
    shares = pixels / totals[pixels.index]
    remarks = [f"{n:,} pixels, {s:.1%} of the class" for n, s in zip(pixels, shares, strict=True)]
    rows = pd.DataFrame({"badness": pixels, "area": pixels, "remark": remarks})
    return (
        f"{bold(number.segmenter)} takes **{pixels.sum() / totals.sum():.1%}** of "
        f"{bold(number.class_name)} for {bold(number.predicted)}: "
        f"{counted(int(pixels.sum()), 'pixel')} in {_photos(rows)}."
    ), rows


def _misplaced(evaluation: Evaluation, number: Number, error: Error) -> tuple[str, pd.DataFrame]:
    who, subject = bold(number.segmenter), (number.class_name, error)
    if number.baseline:
        coverages = error_differences(evaluation, number.segmenter, number.baseline, *subject)
        who += f" less {bold(number.baseline)}"
    else:
        coverages = error_coverages(evaluation, number.segmenter, *subject)
    basis, shares = error_basis(coverages), coverages.mean(axis=1)
    what = (
        f"{error} {'pixels' if number.class_name == MEAN else bold(number.class_name)}, for {who}"
    )
    if coverages.empty or number.component > basis.rank:
        return f"There is no such pattern of {what}.", _none()
    sign = "+" if number.baseline else ""
    rows = pd.DataFrame({"badness": shares, "area": shares})
    rows["remark"] = [f"{share:{sign}.2%} of the frame {error}" for share in shares]
    if not number.component:
        peak = basis.mean[np.abs(basis.mean).argmax()]
        return (
            f"The mean share of {what}, reaches **{peak:{sign}.1%}** in one part of the frame, and "
            f"is {shares.mean():{sign}.2%} of all of it, over {_photos(rows)}."
        ), rows
    rows["badness"] = basis.project(coverages.to_numpy(), number.component)[:, -1]
    rows["remark"] += rows["badness"].map(" · {:+.2f} along the eigenregion".format)
    return (
        f"Eigenregion {number.component} of {what}, holds "
        f"**{basis.variance_shares[number.component - 1]:.0%}** of the variance "
        f"of {_photos(rows)}. "
        "The first photos have most error in its blue parts, and the last in its orange ones."
    ), rows


def _photos(rows: pd.DataFrame) -> str:
    return counted(len(rows), "photo")


def _none() -> pd.DataFrame:
    return pd.DataFrame(columns=["badness", "area", "remark"])


def truth_picture(pixels: Pixels, truth: Mask, number: Number) -> Pixels:
    """Draw a mask on its photo: the class of `number`, else all its classes or regions."""
    if number.measure in REGION_MEASURES:
        return regions_picture(pixels, truth.regions, {})
    if number.class_name == MEAN:
        return mask_overlay(pixels, truth)
    if number.measure == CONFUSION:
        verdicts = np.where(labelled(truth, number.class_name), YES, NO)
        verdicts[labelled(truth, UNKNOWN_NAME)] = UNKNOWN
    else:
        verdicts = truth_table(truth, (number.class_name,))[truth.regions, 0]
    return mask_picture(pixels, verdicts.astype(np.int8), RIGHT)


def error_picture(pixels: Pixels, truth: Mask, prediction: Mask, number: Number) -> Pixels:
    """Draw on a photo the pixels that a map gets wrong, as `number` counts them, or its regions."""
    if number.measure in REGION_MEASURES:
        return regions_picture(pixels, prediction.regions, {})
    unknown = labelled(truth, UNKNOWN_NAME)
    if number.measure == CONFUSION:
        colour = RIGHT if number.predicted == number.class_name else MISSED
        marks = {
            colour: labelled(truth, number.class_name) & labelled(prediction, number.predicted)
        }
    else:
        is_mean = number.class_name == MEAN
        classes = scored_classes([truth, prediction]) if is_mean else (number.class_name,)
        verdicts = truth_table(truth, classes)[:, None]
        says, pairs = (
            prediction_table(prediction, classes, truth),
            (truth.regions, prediction.regions),
        )
        marks = {MISSED: ((verdicts == YES) & ~says).any(axis=-1)[pairs]}
        if not is_mean:
            marks[RIGHT] = ((verdicts == YES) & says)[..., 0][pairs]
            marks[FALSE_ALARM] = ((verdicts == NO) & says)[..., 0][pairs]
            unknown = verdicts[truth.regions, 0, 0] == UNKNOWN
    picture = mask_picture(pixels, np.where(unknown, UNKNOWN, NO).astype(np.int8), RIGHT)
    for colour in sorted(marks, key=lambda colour: colour != RIGHT):
        picture = tinted(picture, marks[colour], colour)
    return picture


def colour_key(number: Number) -> dict[str, str]:
    """Return what the colours of `error_picture` mean, as Markdown by colour."""
    name = plain(number.class_name)
    if number.measure in REGION_MEASURES:
        return {}
    if number.measure == CONFUSION:
        taken = {MISSED: f"{name}, taken for {plain(number.predicted)}"}
        return {RIGHT: name} | (taken if number.predicted != number.class_name else {})
    if number.class_name == MEAN:
        return {MISSED: "given the wrong class"}
    return {RIGHT: name, MISSED: "missed", FALSE_ALARM: "invented"}
