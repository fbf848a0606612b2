"""Whether a class has enough photos."""

from collections.abc import Sequence
from typing import Literal

import altair as alt
import numpy as np
import pandas as pd

from ...basis.subsets import (
    DISTANCE_TOLERANCE,
    FIT_TOLERANCE,
    PhotosNeeded,
    extrapolated_curve,
    photos_needed,
)
from ...names import NORMAL
from ..charts import INK, Figure, by_class
from ..colours import segmenter_colour
from ..labels import wrapped
from ..markdown import bold
from . import paper
from .marks import layers, sized, tooltips
from .results import Results, rows_of
from .segmenters import ranked

CURVE_MEANING = (
    "How far the basis of a random subset is from that of all the photos: mean, least and most of "
    'the draws. It falls to 0 by construction. "normal" is the regions that match no studied class.'
)
DISJOINT_MEANING = (
    "How far apart the bases of two samples that share no photo are. The verdict rests on this. "
    "The dotted line is an extrapolation, not a measurement. "
    "Neither curve is strictly comparable with a segmenter's distance, which shares its photos "
    "with the reference."
)


def photo_count(results: Results, class_name: str) -> int:
    """Return the number of photos in a class's sample."""
    return int(rows_of(results.classes, class_name)["photos"].iloc[0])


def needed(
    results: Results,
    class_name: str,
    fit_tolerance: float = FIT_TOLERANCE,
    distance_tolerance: float = DISTANCE_TOLERANCE,
) -> PhotosNeeded:
    """Return how many photos a class needs in all, to meet each tolerance."""
    scores, curve = ranked(results, class_name), rows_of(results.subsets, class_name)
    return photos_needed(
        photo_count(results, class_name),
        next(iter((scores["high"] - scores["low"]).astype(float)), np.nan),
        list(curve["size"]),
        list(curve["disjoint"].astype(float)),
        fit_tolerance=fit_tolerance,
        distance_tolerance=distance_tolerance,
    )


def shortfall(photos: int, total: int | None) -> str:
    """Put the photos that are still needed into a few words."""
    if total is None:
        return "not enough, and too few to say how many more"
    # An extrapolation does not deserve more than two digits.
    return (
        "enough" if total <= photos else f"about {float(f'{total - photos:.2g}'):,.0f} more needed"
    )


def subsets_answer(
    results: Results,
    class_name: str,
    fit_tolerance: float = FIT_TOLERANCE,
    distance_tolerance: float = DISTANCE_TOLERANCE,
) -> str:
    """Say how many more photos each tolerance needs."""
    photos = photo_count(results, class_name)
    need = needed(results, class_name, fit_tolerance, distance_tolerance)
    answer = (
        f"{bold(class_name)} has {photos:,} photos. To know fit within ±{fit_tolerance:g}: "
        f"{bold(shortfall(photos, need.for_fit))}. For two separate samples to give bases within "
        f"{distance_tolerance:g}°: {bold(shortfall(photos, need.for_basis))}."
    )
    curve = rows_of(results.subsets, class_name).dropna(subset="disjoint")
    if len(curve) and (last := curve.iloc[-1])["disjoint"] > distance_tolerance:
        answer += f" Two samples of {last['size']:,} are still {last['disjoint']:.1f}° apart"
        answer += "; the estimate is extrapolated from there." if need.for_basis else "."
    too_far = curve["size"][curve["disjoint"] > distance_tolerance]
    if class_name in paper.DISTANCES and (too_far >= paper.ENOUGH_PHOTOS).any():
        answer += f" The paper takes {paper.ENOUGH_PHOTOS} photos to be enough; here they are not."
    means, normal = (rows_of(results.subsets, name)["mean"][:1] for name in (class_name, NORMAL))
    if class_name in paper.DISTANCES and normal.min() < means.min():
        answer += ' Unlike in the paper, "normal" regions settle with fewer photos than the class.'
    return answer


def subset_curve(
    results: Results, class_name: str, segmenter: str, with_paper: bool = False
) -> Figure:
    """Draw subsets' distances to the whole sample, beside a segmenter's (Figures 9-11)."""
    rows = _rows(results, class_name, "mean")
    curves = _curves(rows, _colour(results, class_name), "mean", "Degrees from the whole sample")
    bars = curves.transform_filter("datum.studied").mark_rule(strokeWidth=2, opacity=0.55)
    parts = [bars.encode(y=alt.Y("min:Q"), y2=alt.Y2("max:Q")), curves]
    for degrees in rows_of(results.to_human(), class_name, segmenter)["distance"].dropna():
        (label,) = wrapped(segmenter, 32, 1)
        parts += _level(degrees, label, segmenter_colour(segmenter, results.segmenters))
    if with_paper and (published := results.published(class_name).get(segmenter)):
        parts += _level(published, f"{segmenter} in the paper (other photos)", INK, left=False)
    return sized(layers(*parts, data=rows), 300)


def disjoint_curve(
    results: Results, class_name: str, tolerance: float = DISTANCE_TOLERANCE
) -> Figure:
    """Draw the distance between two samples that share no photo, against the tolerance."""
    rows = _rows(results, class_name, "disjoint")
    measured = rows_of(rows, class_name)
    sizes, degrees = extrapolated_curve(
        photo_count(results, class_name), list(measured["size"]), list(measured["disjoint"])
    )
    reached = bool((measured["disjoint"][-1:] <= tolerance).all())
    further = pd.DataFrame({"class": class_name, "size": sizes, "disjoint": degrees})
    ticks = [] if reached else [int(float(f"{size:.2g}")) for size in sizes[-1:]]
    colour = _colour(results, class_name)
    parts = [_curves(rows, colour, "disjoint", "Degrees between the samples", ticks)]
    if len(further) and not reached:
        base = alt.Chart(further).encode(x="size:Q", y="disjoint:Q")
        line = base.mark_line(strokeDash=[2, 4], strokeWidth=2)
        label = base.mark_text(align="right", dy=14, color=INK, fontSize=12)
        parts += [
            line.encode(color=colour),
            label.properties(data=further[-1:]).encode(text=alt.value("extrapolated")),
        ]
    return sized(layers(*parts, *_level(tolerance, "tolerance", INK), data=rows), 300)


def _colour(results: Results, class_name: str) -> alt.Color:
    return by_class([class_name, NORMAL], results.class_names)


def _rows(results: Results, class_name: str, column: str) -> pd.DataFrame:
    rows = results.subsets[results.subsets["class"].isin([class_name, NORMAL])]
    return rows.assign(studied=rows["class"] == class_name).dropna(subset=column)


def _curves(
    rows: pd.DataFrame, colour: alt.Color, column: str, title: str, ticks: Sequence[int] = ()
) -> alt.Chart:
    sizes = alt.Axis(values=sorted({*map(int, rows["size"]), *ticks}), format=",d")
    logarithmic = alt.Scale(type="log", padding=16, nice=False)
    lines = alt.Chart().mark_line(point=alt.OverlayMarkDef(size=55), strokeWidth=2)
    curves: alt.Chart = lines.encode(
        x=alt.X("size:Q", title="Photos", axis=sizes, scale=logarithmic),
        y=alt.Y(f"{column}:Q", title=[title, "(lower is steadier)"], scale={"domain": [0, 90]}),
        color=colour,
        tooltip=tooltips(rows.drop(columns="studied")),
    )
    return curves


def _level(degrees: float, label: str, colour: str, left: bool = True) -> list[alt.Chart]:
    """Return a dashed line across a chart, and its label."""
    level = alt.InlineData([{"degrees": float(degrees), "label": f"{label}: {degrees:.0f}°"}])
    base = alt.Chart(level).encode(y=alt.Y("degrees:Q"))
    align: Literal["left", "right"] = "left" if left else "right"
    text = base.mark_text(align=align, dy=10 if left else -8, color=colour, fontSize=12)
    return [
        base.mark_rule(color=colour, strokeDash=[6, 4], strokeWidth=1.5),
        text.encode(x=alt.value(24 if left else "width"), text=alt.Text("label:N")),
    ]
