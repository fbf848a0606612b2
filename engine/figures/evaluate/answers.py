"""An evaluation's measures by name, and its findings as sentences in Markdown."""

import re
from collections.abc import Iterator, Sequence

import pandas as pd

from ...stats.evaluation import MEAN, Evaluation
from ...stats.overlap import BOUNDARY_TOLERANCE
from ...stats.partitions import RECALL_TOLERANCE
from ...text import counted
from ..markdown import bold, listed, plain

QUESTION = "Which model is best, and where does it fail?"
NAMES = {
    "pooled_iou": "Pooled IoU", "dice": "Dice", "precision": "Precision", "recall": "Recall",
    "boundary_f": "Boundary F", "covering": "Covering", "pri": "PRI", "vi": "VI",
    "boundary_recall": "Boundary recall", "asa": "ASA",
}  # fmt: skip
CLASSES_MEANING = (
    "IoU, Dice, precision and recall pool the known pixels of all photos, at the masks' size. "
    f"Boundary F matches outlines within {BOUNDARY_TOLERANCE:.2%} of the diagonal, and is a mean "
    "over the photos that show the class. `mean` is over the classes that the truth or the model "
    "holds."
)
REGIONS_MEANING = (
    "Each is a mean over the annotators. Covering is each annotated region's best IoU, by area. "
    "PRI is the share of pairs of pixels that both put together, or apart. VI is the variation of "
    f"information in bits: lower is better. Boundary recall (within {RECALL_TOLERANCE:g} pixels) "
    "and ASA both rise with the number of regions, so they have verdicts only at like numbers."
)
VERDICT_MEANING = (
    "Bars are 95% intervals. A model is `behind` when its gap to the best is real, paired by photo "
    "and for all the models at once; else it is `tied`."
)
_PROBLEMS = {
    "missing": "missing", "extra": "without a photo", "unreadable": "unreadable",
    "another shape": "of another shape", "outside the legend": "with values outside the legend",
}  # fmt: skip
_MOST_NAMED = 4
_LONG_NAME = 16


def subject_and_value(scores: pd.DataFrame) -> tuple[str, str]:
    """Return the column that says what a row of `scores` is about, and the one that is ranked."""
    return ("class", "pooled_iou") if "class" in scores else ("measure", "value")


def main_rows(scores: pd.DataFrame, subject: str | None = None) -> pd.DataFrame:
    """Return the rows of a class or a measure, by default mIoU or covering, the best first."""
    key = subject_and_value(scores)[0]
    rows = scores[scores[key] == (subject or (MEAN if key == "class" else "covering"))]
    return rows.sort_values("gap", kind="stable")


def score_name(scores: pd.DataFrame, subject: str | None = None) -> str:
    """Return what the ranked score of a class or a measure is called, as plain text."""
    if "class" not in scores:
        return NAMES[subject or "covering"].replace("Cov", "cov").replace("Bound", "bound")
    return "mIoU" if subject in (None, MEAN) else f"pooled IoU on {subject}"


def verdict_answer(scores: pd.DataFrame) -> str:
    """Say which model is best overall, whether its lead is real, and which class it does worst."""
    rows, value, name = main_rows(scores), subject_and_value(scores)[1], score_name(scores)
    best = rows.iloc[0]
    first, score = bold(best["segmenter"]), f"{name} **{best[value]:.3f}**"
    tied = [bold(model) for model in rows["segmenter"][rows["verdict"] == "tied"]]
    if pd.notna(best["low"]):
        score += f" ({best['low']:.3f} to {best['high']:.3f})"
    score += f" on {counted(int(best['photos']), 'photo')}"
    if not rows[value].max() > 0:
        return f"No model finds any class: the {name} is 0."
    if len(rows) == 1:
        answer = f"{first} has {score}."
    elif len(level := rows["segmenter"][rows["gap"] == 0]) > 1 and pd.isna(best["verdict"]):
        answer = f"{listed(map(bold, level))} are level, with {score}."
    elif pd.isna(best["verdict"]):
        answer = f"{first} leads with {score}. There is no verdict: {plain(best['reason'])}."
    elif tied:
        answer = f"{first} has the highest {score}, but is tied with {listed(tied)}."
    else:
        second = rows.iloc[1]
        judged = pd.notna(second["verdict"])
        lead = f"{'clearly ' if judged else ''}ahead of {plain(second['segmenter'])}"
        answer = f"{first} is best, with {score}, {lead} by {second['gap']:.3f}."
    if "class" in scores:
        classes = scores[(scores["segmenter"] == best["segmenter"]) & (scores["class"] != MEAN)]
        if len(classes := classes[classes["photos_with"] > 0]) > 1:
            worst = classes.sort_values(value).iloc[0]
            answer += f" Its weakest class is {bold(worst['class'])} ({worst[value]:.3f})."
    return answer


def cautions(evaluation: Evaluation) -> Iterator[str]:
    """Yield, as plain text that names no photo, whatever limits the scores."""
    scored = evaluation.rows.groupby("segmenter", observed=True)["position"].nunique()
    problems = evaluation.problems
    for name in (None, *evaluation.segmenters):
        kinds = problems["kind"][problems["segmenter"].fillna("") == (name or "")]
        noun = "map" if name else "mask"
        parts = [
            f"{counted(count, noun)} {_PROBLEMS[str(kind)]}"
            for kind, count in kinds.value_counts().items()
        ]
        text = f"{name or 'The truth'}: {', '.join(parts)}." if parts else ""
        if name and (photos := scored.get(name, 0)) < len(evaluation.photos):
            text += (
                f" {'It' if parts else name} is scored on {photos:,} of {len(evaluation.photos):,} "
                "photos. In verdicts the rest count as wrong."
            )
        if text:
            yield text.strip()
    yield from evaluation.notes


def confusion_answer(cells: pd.DataFrame, segmenter: str) -> str:
    """Name a model's largest confusion, by pixels and by share of a class."""
    wrong = mistakes(cells)
    if wrong.empty:
        return f"{bold(segmenter)} confuses no class with another."
    largest, likeliest = wrong.iloc[0], wrong.sort_values("share").iloc[-1]
    answer = (
        f"The commonest mistake of {bold(segmenter)} is to take {bold(largest['class'])} for "
        f"{bold(largest['predicted'])}: {largest['share']:.1%} of that class."
    )
    if likeliest.name != largest.name:
        answer += (
            f" By share, it takes {likeliest['share']:.1%} of {bold(likeliest['class'])} for "
            f"{bold(likeliest['predicted'])}."
        )
    return answer


def mistakes(cells: pd.DataFrame) -> pd.DataFrame:
    """Return the cells of a confusion matrix that are off its diagonal, the most pixels first."""
    wrong = cells[cells["class"] != cells["predicted"]]
    return wrong.sort_values("pixels", ascending=False, kind="stable")


def breakdown_answer(parts: pd.DataFrame, subject: str | None = None) -> str:
    """Say whether one model leads under every tag, and where the best score is lowest."""
    rows, value = main_rows(parts, subject), subject_and_value(parts)[1]
    leaders = rows.dropna(subset=value).drop_duplicates("tag")
    if leaders.empty:
        return "No tag has a photo with this class."
    hardest = leaders.sort_values(value, ascending=subject != "vi").iloc[0]
    answer = (
        f"The hardest part is {bold(hardest['tag'])}, where the best "
        f"{plain(score_name(parts, subject))} is **{hardest[value]:.3f}**."
    )
    if rows["segmenter"].nunique() == 1:
        return answer
    leads = [
        f"{bold(name)} on {listed(map(plain, sorted(tags)[:_MOST_NAMED]))}"
        f"{' and others' if len(tags) > _MOST_NAMED else ''}"
        for name, tags in leaders.groupby("segmenter")["tag"]
    ]
    if len(leads) == 1:
        return f"{bold(hardest['segmenter'])} has the best score in every part. {answer}"
    return f"The best score changes hands: {'; '.join(leads)}. {answer}"


def ordered_classes(scores: pd.DataFrame, measure: str, order: str) -> list[str]:
    """Return the classes: the ``weakest`` first, those where models ``differ`` most, or by name."""
    values = scores[scores["class"] != MEAN].groupby("class")[measure]
    keys = values.min() - values.max() if order == "differ" else values.max()
    return list((keys if order == "name" else keys.sort_values(kind="stable")).index)


def short_names(names: Sequence[str]) -> dict[str, str]:
    """Shorten long names by the whole words that they all begin with, as checkpoints do."""
    start = _shared_start(names) if max(map(len, names), default=0) > _LONG_NAME else 0
    return {name: f"\N{HORIZONTAL ELLIPSIS}{name[start:]}" if start else name for name in names}


def _shared_start(names: Sequence[str]) -> int:
    first, last = min(names), max(names)
    ends = [cut.end() for cut in re.finditer(r"[\W_](?=.)", first) if cut.end() > 3]
    return max((end for end in ends if first != last and last.startswith(first[:end])), default=0)
