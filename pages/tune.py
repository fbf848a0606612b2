"""Tune: search a segmenter's parameters for a class, and see what that gains on unseen photos."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from ..db.queries.catalogue import default_datasets, has_photos, real_datasets
from ..db.queries.planning import class_photo_counts
from ..db.queries.results import trials_of, view_records
from ..engine.figures import tuning as figures
from ..engine.segmenters.table import SEGMENTERS, SegmenterSpec
from ..engine.workflows.jobs.job import Job
from ..engine.workflows.study.tuning import TRIALS, queue_winner
from .parts.cache import current_workspace, read
from .parts.navigation import link
from .parts.runs.choice import generated_notice, start_run_button
from .parts.server.access import is_owner
from .parts.widgets.actions import action
from .parts.widgets.controls import select
from .parts.widgets.display import chart, table
from .parts.widgets.empty import stop_without_photos
from .parts.widgets.header import Header, header
from .parts.widgets.job_progress import job_outcome, job_progress

Tuning = Mapping[str, Any]
"""A row of ``results.tunings``."""


def show() -> None:
    """Draw the page."""
    page = header("Which settings find a class best?")
    job = Job.named(current_workspace().folder, "tune")
    searching = job_progress(job)
    tunings = {row["tuning_id"]: row for row in reversed(read(view_records, "tunings"))}
    if not tunings and not read(has_photos):
        stop_without_photos()
    if not searching and is_owner():
        if (state := job.state()) and state.status != "done":
            job_outcome(job)
        with st.expander("New search", expanded=not tunings, icon=":material/tune:"):
            _search_form(job)
    if not tunings:
        page.answer(
            "Nothing has been tuned yet. A search tries a segmenter's settings on the training "
            "split, and scores the winner on the test split."
        )
    elif not searching or "tuning" in st.query_params:  # else the new search shows when it ends
        tuning = _pick_tuning(page, tunings)
        page.answer(figures.tuning_answer(tuning))
        _trials(tuning)


def _search_form(job: Job) -> None:
    """Draw the choices of a search, and the button that starts it as `job`."""
    default = read(default_datasets)
    names = {dataset.dataset_id: dataset.name for dataset in read(real_datasets) or default}
    chosen = st.multiselect("Data sets", names, format_func=names.__getitem__, placeholder="All")
    dataset_ids = chosen or [dataset.dataset_id for dataset in default]
    classes = [name for name, photos in read(class_photo_counts, dataset_ids).items() if photos]
    if not classes:
        link("label", "No photo has a mask yet. Label some")
        return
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
        options = [f"--segmenter={segmenter}", f"--class={name}", f"--by={objective}"]
        options += [f"--trials={trials}", *(f"--dataset={names[id_]}" for id_ in dataset_ids)]
        action(
            "Start",
            partial(job.start, f"Tuning {segmenter} for {name}", ["tune", *options]),
            key="tune",
            then=lambda _: st.query_params.pop("tuning", None),
            type="primary",
            icon=":material/play_arrow:",
        )


def _pick_tuning(page: Header, tunings: Mapping[int, Tuning]) -> Tuning:
    """Draw the choice of a finished search, and what can be done with its winner."""
    labels = {
        number: f"{number} \N{MIDDLE DOT} {row['start']} for {row['class']}, by {row['objective']}"
        for number, row in tunings.items()
    }
    with page.controls:
        tuning = tunings[select("Search", "tuning", tunings, show=labels.__getitem__, width=340)]
        start_run_button(
            "Add the winner to a run",
            partial(queue_winner, current_workspace(), tuning["tuning_id"]),
            key=f"winner-{tuning['tuning_id']}",
            type="primary",
            help="Repeats the latest run of these data sets and this class with the winner added. "
            "That run also scores the photos that it was tuned on, which flatters it a little.",
        )
        address = {"segmenter": tuning["winner"], "class": tuning["class"]}
        link("playground", "Try it on a photo", address)
    if tuning["generated"]:
        with page.notices:
            generated_notice()
    return tuning


def _trials(tuning: Tuning) -> None:
    trials = read(trials_of, tuning["tuning_id"])
    search = (trials, tuning["objective"], tuning["winner"])
    chart(
        "The search",
        figures.search_progress,
        *search,
        caption=f"Scores are on {tuning['training_photos']:,} training photos. The first trials "
        "spread over all settings, and the later ones step away from the best so far.",
    )
    charts = st.grid(3, min_column_width=280, gap="medium")
    for parameter in SegmenterSpec.parse(tuning["winner"]).segmenter.parameters:
        with charts.container():
            chart(parameter.name, figures.parameter_effect, *search, parameter)
    table(
        "Trials",
        trials.sort_values(tuning["objective"], ascending=tuning["objective"] == "distance"),
        caption="Missed is the share of photos on which no region matches the class.",
        folded=True,
    )
