"""The evaluation that the page shows, and the way from one of its numbers to the photos."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ....db.queries.evaluations import EvaluationRecord
from ....db.workspace import Workspace
from ....engine.figures.evaluate.answers import short_names
from ....engine.stats.evaluation import Evaluation
from ....engine.workflows.evaluate.stored import load_evaluation
from ..cache import cached, current_workspace
from ..navigation import go
from ..widgets.controls import select

CLICK = "Click a number to see the photos behind it."


class Shown(NamedTuple):
    """A stored evaluation, or its photos with one tag. They are cached under it."""

    workspace: Workspace
    evaluation_id: int
    created: str
    tag: str

    @classmethod
    def of(cls, record: EvaluationRecord, tag: str = "") -> "Shown":
        """Stand for `record` in the workspace that is being served."""
        return cls(current_workspace(), record.evaluation_id, str(record.created), tag)

    def load(self) -> Evaluation:
        """Return the evaluation, with its scores worked out."""
        return cached(_load, self)

    def follow(self, picked: Mapping[str, Any] | None, **meant: object) -> None:
        """Leave for the photos behind the number that was clicked, if one was."""
        if picked:
            keys = ("tag", "segmenter", "class", "measure", "predicted")
            address = {"evaluation": self.evaluation_id, "view": "photos", "tag": self.tag}
            go("evaluate", address | {key: picked[key] for key in keys if key in picked} | meant)


def _load(shown: Shown) -> Evaluation:
    if shown.tag:
        evaluation = shown._replace(tag="").load().tagged(shown.tag)
    else:
        evaluation = load_evaluation(shown.workspace, shown.evaluation_id)
    len(evaluation.scores)  # so that the copy in the cache has them
    return evaluation


def pick_model(evaluation: Evaluation, best: str) -> str:
    """Draw the choice of a model, if there is one to make."""
    if len(evaluation.segmenters) == 1:
        return best
    return select(
        "Model",
        "segmenter",
        evaluation.segmenters,
        default=best,
        show=_shortened(evaluation),
        width=260,
    )


def pick_baseline(evaluation: Evaluation, segmenter: str) -> str:
    """Draw the choice of another model to set against `segmenter`. Empty stands for none."""
    others = [name for name in evaluation.segmenters if name != segmenter]
    if not others:
        return ""
    return select("Against", "baseline", ["", *others], show=_shortened(evaluation), width=260)


def _shortened(evaluation: Evaluation) -> Callable[[str], str]:
    return (short_names(evaluation.segmenters) | {"": "None"}).__getitem__


def controls_row() -> DeltaGenerator:
    """Start a row of controls, which wraps."""
    return st.container(horizontal=True, vertical_alignment="bottom")
