"""Starting a search of a segmenter's parameters, and running its winner."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from ....db.queries.catalogue import default_datasets, has_photos
from ....db.queries.planning import class_photo_counts
from ....engine.segmenters.table import SEGMENTERS
from ....engine.workflows.jobs.job import Job
from ....engine.workflows.study.status import start_run
from ....engine.workflows.study.tuning import TRIALS, queue_winner
from ..cache import current_workspace, read
from ..navigation import go
from ..server.access import is_owner
from ..widgets.empty import stop_with, stop_without_photos


def tune_form(job: Job) -> None:
    """Draw the choices of a search, and the button that starts it as `job`."""
    if not read(has_photos):
        stop_without_photos()
    ids = {dataset.name: dataset.dataset_id for dataset in read(default_datasets)}
    chosen = st.multiselect("Data sets", list(ids), placeholder="All") or list(ids)
    counts = read(class_photo_counts, [ids[name] for name in chosen])
    if not (classes := [name for name, photos in counts.items() if photos]):
        stop_with("These photos have no masks yet.", "label", "Label some")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        segmenters = list(SEGMENTERS)
        segmenter = st.selectbox("Segmenter", segmenters, segmenters.index("felzenszwalb"))
        name = st.selectbox("Class", classes)
        objective = st.selectbox(
            "Improve",
            ["fit", "distance"],
            help="Fit compares each photo with its own mask. The paper's distance can also fall "
            "because hard photos are missed.",
        )
        trials = st.number_input("Trials", 2, 2000, TRIALS)
        if st.button("Start", type="primary", icon=":material/play_arrow:"):
            options = [f"--segmenter={segmenter}", f"--class={name}", f"--by={objective}"]
            options += [f"--trials={trials}", *(f"--dataset={own}" for own in chosen)]
            job.start(f"Tuning {segmenter} for {name}", ["tune", *options])
            st.rerun()


def add_winner_button(tuning: Mapping[str, Any]) -> None:
    """Let the owner start a run that has the winner of `tuning` among its segmenters."""
    if is_owner() and st.button(
        "Add the winner to a run",
        type="primary",
        help="Repeats the latest run of these data sets and this class with the winner added. That "
        "run also scores the photos that it was tuned on, which flatters it a little.",
    ):
        workspace = current_workspace()
        start_run(workspace, queue_winner(workspace, tuning["settings"], tuning["winner"]))
        go("runs", {"show": "list"})
