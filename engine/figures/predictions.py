"""Imported label maps as predictions of a class."""

import pandas as pd

from ..stats.overlap import BOUNDARY_TOLERANCE
from ..text import counted
from .charts import Figure, by_segmenter
from .markdown import bold, listed, plain
from .measures import Measure
from .report import Item, Section
from .study.marks import intervals, sized
from .study.results import rows_of

QUESTION = "How well do imported maps predict a class?"
MEANING = (
    "All at the masks' full size and known pixels. IoU is the mean over the photos that show "
    "the class, with its 95% interval, and pooled IoU takes all photos' pixels together. "
    f"Boundary F matches outlines within {BOUNDARY_TOLERANCE:.2%} of the diagonal. "
    "False alarms are the share of the photos without the class on which it is predicted."
)
_MOST_CLASSES = 3
_IOU = Measure("iou", "IoU per photo (0 to 1, higher is better)", ".3f", 0, 1)


def predictions_answer(predictions: pd.DataFrame, class_name: str) -> str:
    """Say which map predicts a class best, and how often it sees the class where there is none."""
    rows = _ranked(predictions, class_name)
    if rows.empty:
        reason = rows_of(predictions, class_name)["reason"].iloc[0]
        return f"Nothing can be said of {bold(class_name)}: {plain(reason)}."
    best, answer = rows.iloc[0], _verdict(rows)
    if best["photos_without"]:
        alarms = round(best["false_alarms"] * best["photos_without"])
        answer += (
            f" It raises a false alarm on {alarms:,} of {best['photos_without']:,} without it."
        )
    return answer


def predictions_lead(predictions: pd.DataFrame) -> str:
    """Say which map predicts each of the first few classes best. Empty if no map names one."""
    names = predictions["class"][predictions["iou"].notna()].unique()
    said = [_verdict(_ranked(predictions, name)) for name in names[:_MOST_CLASSES]]
    if more := len(names) - len(said):
        said.append(f"The Evaluate page has {more} more.")
    return " ".join(said)


def _verdict(rows: pd.DataFrame) -> str:
    best = rows.iloc[0]
    if not best["iou"]:
        return f"No imported map finds any {bold(best['class'])}."
    tied = [bold(name) for name in rows["segmenter"][rows["verdict"] == "tied"]]
    ending = f", tied with {listed(tied)}" if tied else ""
    if len(rows) > 1 and pd.isna(best["verdict"]):
        ending = ", too few to be sure"
    return (
        f"{bold(best['segmenter'])} predicts {bold(best['class'])} "
        f"{'best, ' if len(rows) > 1 else ''}with an IoU of **{best['iou']:.3f}** on "
        f"{counted(int(best['photos']), 'photo')}{ending}."
    )


def iou_intervals(predictions: pd.DataFrame, class_name: str) -> Figure:
    """Draw each map's mean IoU on a class, with its interval."""
    rows = _ranked(predictions, class_name).drop(columns="reason")
    colour = by_segmenter(rows["segmenter"])
    figure = intervals(rows, "segmenter", _IOU, colour, ("class", "segmenter"))
    return sized(figure, 44 * max(len(rows), 1))


def prediction_sections(predictions: pd.DataFrame) -> list[Section]:
    """Return the report's section, if the run has such maps."""
    names = list(predictions["class"].unique())
    figures = [Item(f"IoU on {name}", iou_intervals(predictions, name)) for name in names]
    answers = [predictions_answer(predictions, name) for name in names]
    items = [*figures, Item("Predictions", predictions, MEANING)]
    return [Section(QUESTION, answers, items)] if names else []


def _ranked(predictions: pd.DataFrame, class_name: str) -> pd.DataFrame:
    rows = rows_of(predictions, class_name).dropna(subset="iou")
    return rows.sort_values("iou", ascending=False, kind="stable")


def worst_photos(photo_predictions: pd.DataFrame, class_name: str, segmenter: str) -> pd.DataFrame:
    """Return a map's photos by id: those of the sample by IoU, then its other false alarms."""
    rows = rows_of(photo_predictions, class_name, segmenter).set_index("photo_id")
    rows = rows[rows["iou"].notna() | (rows["false_share"] > 0)]
    rows = rows.sort_values(["iou", "false_share"], ascending=[True, False])
    remarks = [
        f"{'outside the sample' if pd.isna(iou) else f'IoU {iou:.3f}'} · {share:.1%} invented"
        for iou, share in rows[["iou", "false_share"]].to_numpy()
    ]
    return rows.assign(remark=remarks, tags=rows["dataset"].map(lambda name: [name]))
