"""Correction errors: which method suits which class of photo."""

import streamlit as st

from ..db.queries import corrections
from ..db.queries.catalogue import datasets
from ..db.queries.corrections import ALL_CASTS, ALL_PHOTOS, PAIRS, SIMULATED
from ..db.queries.results import view
from ..engine.correct.error import UNCORRECTED
from ..engine.figures.corrections import MEANING, errors_answer, errors_by_class
from ..engine.workflows.jobs.job import Job
from .parts.apply.assessment import assessment_forms
from .parts.cache import current_workspace, read
from .parts.runs.choice import generated_notice
from .parts.server.access import is_owner
from .parts.widgets.controls import choose
from .parts.widgets.display import chart, table
from .parts.widgets.header import header
from .parts.widgets.job_progress import job_outcome, job_progress

SOURCES = {SIMULATED: "Simulated casts", PAIRS: "Your pairs"}
MOST_PHOTOS = 100


def show() -> None:
    """Draw the page."""
    page = header("Which correction suits which photos?")
    errors = read(view, "corrections")
    job = Job.named(current_workspace().folder, "assess")
    if not job_progress(job) and is_owner():
        job_outcome(job)
        with st.expander("Measure the methods", expanded=errors.empty):
            assessment_forms(job, read(datasets))
    if errors.empty:
        page.answer(
            "Nothing is measured yet. Each method can be tried on simulated casts of this "
            "workspace's "
            "photos, or on pairs of a wrong and a right photo."
            + ("" if is_owner() else " The owner can start that here.")
        )
        st.stop()

    with page.controls:
        measured = [name for name in SOURCES if name in set(errors["source"])]
        source = choose("Measured on", "source", measured, show=SOURCES.__getitem__)
        errors = errors[errors["source"] == source].drop(columns="source")
        cast_name = ALL_CASTS
        if source == SIMULATED:
            meaning = "On untouched photos, the error is the harm that a method does."
            cast_name = choose("Cast", "cast", errors["cast_name"].unique(), help=meaning)
    if read(corrections.is_generated, source):
        with page.notices:
            generated_notice()
    rows = errors[errors["cast_name"] == cast_name].drop(columns="cast_name")
    page.answer(errors_answer(rows[rows["class"] == ALL_PHOTOS], UNCORRECTED))

    cell = chart("Error by class of photo", errors_by_class, rows, caption=MEANING)
    name, method = (cell["class"], cell["method"]) if cell else (ALL_PHOTOS, "auto")
    worst = read(corrections.worst_photos, source, cast_name, name, method, MOST_PHOTOS)
    table(f"Where {method} errs most: {name}", worst)
    interval = "`low` and `high` bound the 95% interval of the mean."
    table("Every class and method", rows, caption=interval, folded=True)
