"""The owner's two ways to measure the correction methods."""

from collections.abc import Mapping

import streamlit as st

from ....db.queries.catalogue import DatasetRecord
from ....db.queries.corrections import PAIRS, SIMULATED
from ....engine.workflows.jobs.job import Job
from ..cache import current_workspace
from ..navigation import link
from ..widgets.text import plain

_PROBLEMS = "pairs left out"


def assessment_forms(job: Job, datasets: Mapping[str, DatasetRecord]) -> None:
    """Draw a tab for simulated casts and one for pairs."""
    simulated, pairs = st.tabs(["On simulated casts", "On your pairs"])
    with simulated:
        names = [name for name, record in datasets.items() if record.kind != "segmenter"]
        if names:
            _simulated_form(job, names)
        else:
            link("data", "This workspace has no photos yet: try the demo, or import some")
    with pairs:
        _pairs_form()


def _simulated_form(job: Job, names: list[str]) -> None:
    st.caption("Each photo is taken as right, and also given a bluish, a warm and a green cast.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.multiselect("Data sets", names, placeholder="All")
        most = st.number_input("Photos, at most", 1, 100_000, 200, 50, width=160)
        if st.button("Measure", type="primary"):
            options = [f"--photos={most}", *(f"--dataset={name}" for name in chosen)]
            job.start("Measuring corrections", ["assess", *options])
            st.query_params["source"] = SIMULATED
            st.rerun()


def _pairs_form() -> None:
    st.caption("A wrong photo is paired with the right one of the same name. Neither is kept.")
    wrong, right = (
        {file.name: file.getvalue for file in side.file_uploader(label, accept_multiple_files=True)}
        for side, label in zip(st.columns(2), ("Wrong photos", "Right photos"), strict=True)
    )
    if st.button("Measure the pairs", type="primary", disabled=not (wrong and right)):
        from ....engine.workflows.apply.assessing import assess_pairs

        bar = st.progress(0.0)

        def progress(stage: str, done: int, total: int) -> None:
            bar.progress(done / total, stage)

        problems = assess_pairs(current_workspace(), wrong, right, progress=progress)
        st.session_state[_PROBLEMS] = problems
        st.query_params["source"] = PAIRS
        st.rerun()
    for problem in st.session_state.pop(_PROBLEMS, []):
        st.toast(plain(problem), icon=":material/warning:", duration="infinite")
