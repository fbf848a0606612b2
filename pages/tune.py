"""Tune: search a segmenter's parameters for a class, and see what that gains on unseen photos."""

import streamlit as st

from ..db.queries.results import trials_of, view_records
from ..engine.figures import tuning as figures
from ..engine.segmenters.table import SegmenterSpec
from ..engine.workflows.jobs.job import Job
from .parts.cache import current_workspace, read
from .parts.navigation import link
from .parts.runs.choice import generated_notice
from .parts.runs.tune_form import add_winner_button, tune_form
from .parts.server.access import is_owner
from .parts.widgets.controls import select
from .parts.widgets.display import chart, table
from .parts.widgets.header import header
from .parts.widgets.job_progress import job_outcome, job_progress


def show() -> None:
    """Draw the page."""
    page = header("Which settings find a class best?")
    job = Job.named(current_workspace().folder, "tune")
    tunings = {row["tuning_id"]: row for row in reversed(read(view_records, "tunings"))}
    if not job_progress(job):
        if (state := job.state()) and state.status != "done":
            job_outcome(job)
        if is_owner():
            with st.expander("New search", expanded=not tunings, icon=":material/tune:"):
                tune_form(job)
    if not tunings:
        page.answer(
            "Nothing has been tuned yet. A search tries a segmenter's settings on four "
            "fifths of the "
            "photos, and tests the winner on the rest."
        )
        st.stop()

    if (state := job.state()) and state.active:
        st.query_params.pop("tuning", None)  # so that the new search shows when it ends
        st.stop()
    labels = {
        number: f"{number} \N{MIDDLE DOT} {row['start']} for {row['class']}, by {row['objective']}"
        for number, row in tunings.items()
    }
    with page.controls:
        tuning = tunings[select("Search", "tuning", tunings, show=labels.__getitem__, width=340)]
        add_winner_button(tuning)
        address = {"segmenter": tuning["winner"], "class": tuning["class"]}
        link("playground", "Try it on a photo", address)
    if tuning["generated"]:
        with page.notices:
            generated_notice()
    page.answer(figures.tuning_answer(tuning))

    trials = read(trials_of, tuning["tuning_id"])
    search = (trials, tuning["objective"], tuning["winner"])
    chart(
        "The search",
        figures.search_progress,
        *search,
        caption=f"Scores are on {tuning['training_photos']:,} training photos. The first "
        "trials spread "
        "over all settings, and the later ones step away from the best so far.",
    )
    cells = st.grid(3, min_column_width=280, gap="medium")
    for parameter in SegmenterSpec.parse(tuning["winner"]).segmenter.parameters:
        with cells.container():
            chart(parameter.name, figures.parameter_effect, *search, parameter)
    table(
        "Trials",
        trials.sort_values(tuning["objective"], ascending=tuning["objective"] == "distance"),
        caption="`missed` is the share of photos on which no region matches the class.",
        folded=True,
    )
