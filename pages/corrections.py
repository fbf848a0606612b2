"""Correction errors: which method suits which class of photo."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st

from ..db.queries import corrections
from ..db.queries.catalogue import datasets
from ..db.queries.corrections import ALL_CASTS, ALL_PHOTOS, PAIRS, SIMULATED, Assessment
from ..engine.correct.error import UNCORRECTED
from ..engine.figures.corrections import MEANING, errors_answer, errors_by_class
from ..engine.text import counted
from ..engine.workflows.jobs.job import Job
from .parts.apply.assessment import assessment_forms
from .parts.cache import current_workspace, read
from .parts.runs.choice import generated_notice
from .parts.server.access import is_owner
from .parts.widgets.controls import choose, new_click, select
from .parts.widgets.display import chart, table
from .parts.widgets.header import Header, header
from .parts.widgets.job_progress import job_outcome, job_progress

SOURCES = {SIMULATED: "Simulated casts", PAIRS: "Your pairs"}
MOST_PHOTOS = 100


def show() -> None:
    """Draw the page."""
    page = header("Which correction suits which photos?")
    job = Job.named(current_workspace().folder, "assess")
    measuring = job_progress(job)
    assessments = read(corrections.assessments)
    if not measuring and is_owner():
        job_outcome(job)
        with st.expander("Measure the methods", expanded=not assessments):
            assessment_forms(job, read(datasets))
    if not assessments:
        page.answer(
            "Nothing is measured yet. Each method can be tried on simulated casts of this "
            "workspace's photos, or on pairs of a wrong and a right photo."
            + ("" if is_owner() else " The owner can start that here.")
        )
    elif not measuring or "assessment" in st.query_params:  # else the new one shows when it ends
        _errors(page, _pick_assessment(page, assessments))


def _pick_assessment(page: Header, assessments: Mapping[int, Assessment]) -> Assessment:
    """Draw the choice of a measurement: by default the latest, of the address's `source` if any."""

    def label(assessment_id: int) -> str:
        found = assessments[assessment_id]
        date = f", {found.created:%d %b %Y}" if found.created else ""
        return f"{assessment_id} · {SOURCES[found.source]}, {counted(found.photos, 'photo')}{date}"

    source = st.query_params.get("source")
    latest = next((id_ for id_, found in assessments.items() if found.source == source), None)
    with page.controls:
        chosen = select(
            "Measurement", "assessment", assessments, default=latest, show=label, width=360
        )
    if assessments[chosen].generated:
        with page.notices:
            generated_notice()
    if assessments[chosen].created is None:
        with page.notices:
            st.info(
                "Release 1.0.0 measured this, and its **auto** gave other colours. Measure again "
                "for today's methods.",
                icon=":material/info:",
            )
    return assessments[chosen]


def _errors(page: Header, assessment: Assessment) -> None:
    errors = read(corrections.mean_errors, assessment.assessment_id)
    cast_name = ALL_CASTS
    if assessment.source == SIMULATED:
        meaning = "On untouched photos, the error is the harm that a method does."
        with page.controls:
            cast_name = choose("Cast", "cast", errors["cast_name"].unique(), help=meaning)
    rows = errors[errors["cast_name"] == cast_name].drop(columns="cast_name")
    page.answer(errors_answer(rows[rows["class"] == ALL_PHOTOS], UNCORRECTED))
    picked = chart("Error by class of photo", errors_by_class, rows, caption=MEANING)
    if cell := new_click("error", picked):
        st.query_params.update(photos=cell["class"], method=cell["method"])
    _worst_photos(assessment, cast_name, rows)
    interval = "The 95% interval is that of the mean."
    table("Every class and method", rows, caption=interval, folded=True)


def _worst_photos(assessment: Assessment, cast_name: str, rows: pd.DataFrame) -> None:
    with st.container(horizontal=True):
        name = select("Photos", "photos", rows["class"].unique(), default=ALL_PHOTOS)
        method = select("Method", "method", sorted(rows["method"].unique()), default="auto")
    worst = read(
        corrections.worst_photos,
        assessment.source,
        cast_name,
        name,
        method,
        MOST_PHOTOS,
        assessment.assessment_id,
    )
    table(f"Where {method} errs most: {name}", worst)
