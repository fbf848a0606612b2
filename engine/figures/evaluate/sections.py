"""An evaluation in a report. It shows no photo, and names none."""

from collections.abc import Iterator

from ...basis.errors import ERRORS
from ...stats.evaluation import MEAN, Evaluation
from ...stats.partitions import REGION_MEASURES
from ...text import counted
from ..markdown import bold, plain
from ..report import Item, Section
from . import answers, charts

_MOST_ROWS = 30
_MATRIX_CLASSES = 14
_WEAKEST_CLASSES = 3


def evaluation_section(evaluation: Evaluation, title: str, generated: bool = False) -> Section:
    """Return the verdict, every score, the confusions, where errors lie, and the breakdown."""
    scores, what = evaluation.scores, "generated scene" if generated else "photo"
    said = [
        f"Against {bold(evaluation.truth)}, on {counted(len(evaluation.photos), what)}. "
        + answers.verdict_answer(scores),
        *map(plain, answers.cautions(evaluation)),
    ]
    items = list(
        _class_items(evaluation) if evaluation.kind == "classes" else _region_items(evaluation)
    )
    if len(evaluation.tags) > 1:
        parts = answers.main_rows(evaluation.breakdown()).sort_index()
        measure = "pooled_iou" if evaluation.kind == "classes" else "covering"
        shown = parts[parts["tag"].isin(evaluation.tags[:_MOST_ROWS])]
        items += [
            Item(
                f"{answers.score_name(scores)} by tag",
                charts.score_grid(shown, "tag", measure),
                answers.breakdown_answer(parts),
            ),
            Item("Scores by tag", parts.dropna(axis=1, how="all")),
        ]
    meaning = answers.CLASSES_MEANING if evaluation.kind == "classes" else answers.REGIONS_MEANING
    return Section(title, said, [*items, Item("Scores", scores.dropna(axis=1, how="all"), meaning)])


def _region_items(evaluation: Evaluation) -> Iterator[Item]:
    for measure in REGION_MEASURES:
        yield Item(answers.NAMES[measure], charts.ranking(evaluation.scores, measure))


def _class_items(evaluation: Evaluation) -> Iterator[Item]:
    scores = evaluation.scores
    best = answers.main_rows(scores)["segmenter"].iloc[0]
    weakest = answers.ordered_classes(scores, "pooled_iou", "weakest")
    shown = scores.set_index("class").loc[weakest[:_MOST_ROWS]].reset_index()
    yield Item("mIoU", charts.ranking(scores), answers.VERDICT_MEANING)
    yield Item("Pooled IoU, weakest classes first", charts.score_grid(shown, "class", "pooled_iou"))
    for name, cells in evaluation.pooled_confusion().groupby("segmenter"):
        matrix = charts.confusion_matrix(cells, charts.most_confused(cells, _MATRIX_CLASSES))
        yield Item(f"Confusions of {name}", matrix, answers.confusion_answer(cells, str(name)))
    for name in (MEAN, *weakest[:_WEAKEST_CLASSES]):
        for error in ERRORS[: 1 if name == MEAN else 2]:
            title = "Where pixels are wrong" if name == MEAN else f"Where {name} is {error}"
            caption = charts.errors_answer(evaluation, best, name, error)
            caption += f" {charts.ERRORS_MEANING}" if name == MEAN else ""
            yield Item(title, charts.error_tiles(evaluation, name, error), caption)
