"""Evaluate: models' maps against the masks, at full size, and the photos behind each number."""

import streamlit as st

from ..db.queries.evaluations import all_evaluations, runs_with_predictions
from ..engine.figures.evaluate.answers import QUESTION, cautions
from .parts.cache import read
from .parts.evaluate import views
from .parts.evaluate.forms import manage, new_evaluation
from .parts.evaluate.photos import photos_view
from .parts.evaluate.run import run_predictions
from .parts.evaluate.shown import Shown
from .parts.runs.choice import generated_notice
from .parts.server.access import is_owner
from .parts.widgets.controls import choose, select
from .parts.widgets.display import table
from .parts.widgets.header import header
from .parts.widgets.text import plain

VIEWS = {
    "scores": views.scores_view,
    "confusion": views.confusion_view,
    "where": views.errors_view,
    "tags": views.breakdown_view,
    "photos": photos_view,
}
_OF_CLASSES = ("confusion", "where")


def show() -> None:
    """Draw the page."""
    page = header(QUESTION)
    records, run_ids = read(all_evaluations), read(runs_with_predictions)
    labels = {str(id_): f"{id_} \N{MIDDLE DOT} {record.name}" for id_, record in records.items()}
    labels |= {f"run-{id_}": f"Run {id_}'s imported maps" for id_ in run_ids}
    with page.notices:
        new_evaluation(
            offered=st.query_params.get("view", "scores") == "scores", expanded=not labels
        )
    if "run" in st.query_params and "evaluation" not in st.query_params:
        st.query_params["evaluation"] = f"run-{st.query_params['run']}"
    if (asked := st.query_params.get("evaluation")) and asked not in labels:
        what = "That run has no imported maps that name classes" if "run" in asked else ""
        page.notices.warning(
            f"{what or f'Evaluation {plain(asked[:20])} does not exist, or has been deleted'}."
            f"{' This is another evaluation.' if labels else ''}",
            icon=":material/warning:",
        )
    if not labels:
        page.answer(
            "Nothing has been evaluated yet. An evaluation scores folders of predicted maps, or "
            "segmenters, against a data set's masks."
        )
        st.stop()

    with page.controls:
        chosen = select("Evaluation", "evaluation", labels, show=labels.__getitem__, width=330)
    if chosen.startswith("run-"):
        run_predictions(page, int(chosen.removeprefix("run-")))
        return
    st.query_params.pop("run", None)
    record = records[int(chosen)]
    whole = Shown.of(record).load()
    names = [name for name in VIEWS if record.kind == "classes" or name not in _OF_CLASSES]
    with page.controls:
        view = choose("View", "view", names, show=str.title)
        tag = ""
        if whole.tags and view != "tags":
            tag = select("Tag", "tag", ["", *whole.tags], show=lambda t: t or "All", width=130)
    with page.notices:
        if record.generated:
            generated_notice()
        if said := list(cautions(whole)):
            st.warning("  \n".join(map(plain, said)), icon=":material/warning:")

    shown = Shown.of(record, tag)
    VIEWS[view](page, shown, shown.load() if tag else whole)
    if view == "scores":
        if len(whole.problems):  # the messages name paths on the server
            problems = whole.problems if is_owner() else whole.problems.drop(columns="message")
            table("Problems with the input", problems, folded=True)
        manage(record)
