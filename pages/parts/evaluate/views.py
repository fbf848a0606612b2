"""An evaluation's scores, confusions, error eigenregions and breakdown."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from ....engine.basis.errors import ERRORS, Error
from ....engine.figures.charts import Figure
from ....engine.figures.evaluate import answers, charts
from ....engine.figures.evaluate.answers import NAMES
from ....engine.figures.evaluate.behind import CONFUSION
from ....engine.stats.evaluation import CLASS_MEASURES, MEAN, Evaluation
from ....engine.stats.partitions import REGION_MEASURES
from ..cache import cached
from ..widgets.controls import choose, paged, select, select_many, text
from ..widgets.display import chart, table
from ..widgets.header import Header
from ..widgets.text import bold
from .shown import CLICK, Shown, controls_row, pick_baseline, pick_model

ROWS_PER_PAGE = 15
MATRIX_CLASSES = 12
_ORDERS = {"weakest": "Weakest first", "differ": "Models differ most", "name": "By name"}


def scores_view(page: Header, shown: Shown, evaluation: Evaluation) -> None:
    """Draw the ranking, then each class or each measure of regions."""
    scores = evaluation.scores
    page.answer(answers.verdict_answer(scores))
    if evaluation.kind == "regions":
        cells = st.grid(2, min_column_width=420, gap="medium")
        for measure in REGION_MEASURES:
            with cells.container():
                shown.follow(chart(NAMES[measure], charts.ranking, scores, measure))
        st.caption(f"{answers.REGIONS_MEANING} {answers.VERDICT_MEANING} {CLICK}")
        shown.follow(table("All scores", scores.dropna(axis=1, how="all"), pickable=True))
        return
    caption = f"{answers.VERDICT_MEANING} {CLICK}"
    shown.follow(chart("mIoU", charts.ranking, scores, caption=caption), measure="pooled_iou")
    with controls_row():
        measure = select("Measure", "measure", CLASS_MEASURES, show=NAMES.__getitem__, width=150)
        order = select("Classes", "sort", _ORDERS, show=_ORDERS.__getitem__, width=190)
        many = len(evaluation.classes) > ROWS_PER_PAGE
        search = text("Name contains", "search", width=160).strip().lower() if many else ""
    names = [name for name in answers.ordered_classes(scores, measure, order) if search in name]
    grid = st.container()
    rows = scores.set_index("class").loc[[MEAN, *paged("page", names, ROWS_PER_PAGE)]].reset_index()
    with grid:
        caption = answers.CLASSES_MEANING
        picked = chart("Each class", charts.score_grid, rows, "class", measure, caption=caption)
    shown.follow(picked, measure=measure)
    _score_table(shown, "All scores", scores)


def confusion_view(page: Header, shown: Shown, evaluation: Evaluation) -> None:
    """Draw what one model takes each class for."""
    with controls_row():
        segmenter = pick_model(evaluation, _best(evaluation))
        cells = evaluation.pooled_confusion()
        cells = cells[cells["segmenter"] == segmenter]
        classes = charts.most_confused(cells, MATRIX_CLASSES)
        if cells["class"].nunique() > MATRIX_CLASSES:
            usual = f"The {MATRIX_CLASSES} most confused"
            options = sorted(set(cells["class"]))
            classes = select_many("Classes", "classes", options, placeholder=usual) or classes
    if cells.empty:
        page.answer(f"{bold(segmenter)} has no map for these photos.")
        return
    page.answer(answers.confusion_answer(cells, segmenter))
    caption = f"In percent of each true class's pixels. {CLICK}"
    title = f"Confusion of {segmenter}"
    picked = chart(title, charts.confusion_matrix, cells, classes, caption=caption)
    if picked and picked["predicted"] == charts.ELSEWHERE:
        shown.follow({"class": picked["class"]}, segmenter=segmenter, measure="recall")
    shown.follow(picked, segmenter=segmenter, measure=CONFUSION)
    wrong = answers.mistakes(cells).drop(columns="segmenter")
    columns = {"share": st.column_config.NumberColumn(format="percent")}
    picked = table(f"Mistakes of {segmenter}, largest first", wrong, columns=columns, pickable=True)
    shown.follow(picked, segmenter=segmenter, measure=CONFUSION)


def errors_view(page: Header, shown: Shown, evaluation: Evaluation) -> None:
    """Draw where in the frame each model errs, and how two differ."""
    with controls_row():
        name = pick_subject(evaluation)
        error = choose("Pixels", "measure", ERRORS, show=str.title)
        segmenter = pick_model(evaluation, _best(evaluation))
        baseline = pick_baseline(evaluation, segmenter)
    page.answer(charts.errors_answer(evaluation, segmenter, name, error))
    meaning = f"{charts.ERRORS_MEANING} Click a picture to see its photos."
    drawn = [("Error eigenregions", "", meaning)]
    if baseline:
        meaning = (
            f"The same for the errors of {bold(segmenter)} less those of {bold(baseline)}. In the "
            f"mean, orange is where {bold(segmenter)} is worse, and blue where it is better."
        )
        drawn.insert(0, ("The difference", baseline, meaning))
    for title, against, caption in drawn:
        pair = (segmenter, against) if against else None
        if picked := chart(title, _error_tiles, shown, name, error, pair, caption=caption):
            component = 0 if picked["column"] == MEAN else picked["column"]
            number = {"segmenter": picked["row"], "class": name, "measure": error}
            shown.follow(number, component=component, baseline=against)


def breakdown_view(page: Header, shown: Shown, evaluation: Evaluation) -> None:
    """Draw the scores for each tag by itself."""
    if not evaluation.tags:
        page.answer(
            "These photos had no tags or splits. Tag them on the Data page, and evaluate again."
        )
        return
    with controls_row():
        subject = pick_subject(evaluation)
    parts = cached(_breakdown, shown)
    rows = answers.main_rows(parts, subject).sort_index()
    page.answer(answers.breakdown_answer(parts, subject))
    measure = "pooled_iou" if evaluation.kind == "classes" else subject
    tags = list(rows["tag"].unique())
    grid, some = st.container(), rows[rows["tag"].isin(paged("page", tags, ROWS_PER_PAGE))]
    if len(some):
        with grid:
            caption = f"A photo counts under each of its tags, and splits are tags too. {CLICK}"
            picked = chart("By tag", charts.score_grid, some, "tag", measure, caption=caption)
        shown.follow(picked, measure=measure)
    _score_table(shown, "All scores by tag", parts)


def pick_subject(evaluation: Evaluation) -> str:
    """Draw the choice of a class or of all; for regions, of a measure."""
    if evaluation.kind == "regions":
        return select("Measure", "measure", REGION_MEASURES, show=NAMES.__getitem__, width=170)
    return pick_class(evaluation.classes)


def pick_class(names: Sequence[str]) -> str:
    """Draw the choice of a class, or of all."""
    return select(
        "Class", "class", [MEAN, *names], show=lambda n: "All" if n == MEAN else n, width=170
    )


def _best(evaluation: Evaluation) -> str:
    return str(answers.main_rows(evaluation.scores)["segmenter"].iloc[0])


def _score_table(shown: Shown, title: str, scores: pd.DataFrame) -> None:
    picked = table(title, scores.dropna(axis=1, how="all"), pickable=True, folded=True)
    if picked:
        column = picked["column"]
        shown.follow(picked | ({"measure": column} if column in CLASS_MEASURES else {}))


def _error_tiles(shown: Shown, name: str, error: Error, pair: tuple[str, str] | None) -> Figure:
    return charts.error_tiles(shown.load(), name, error, pair)


def _breakdown(shown: Shown) -> pd.DataFrame:
    return shown.load().breakdown()
