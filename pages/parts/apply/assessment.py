"""The owner's two ways to measure the correction methods."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from ....db.queries.catalogue import DatasetRecord, default_datasets
from ....db.queries.corrections import PAIRS, SIMULATED
from ....engine.text import counted
from ....engine.workflows.apply.assessing import assess_pairs
from ....engine.workflows.jobs.job import Job
from ..cache import current_workspace, read
from ..navigation import link
from ..widgets.actions import action
from ..widgets.text import plain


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
        chosen = chosen or [dataset.name for dataset in read(default_datasets)]
        most = st.number_input("Photos, at most", 1, 100_000, 200, 50, width=160)
        options = [f"--photos={most}", *(f"--dataset={name}" for name in chosen)]
        start = partial(job.start, "Measuring corrections", ["assess", *options])
        action("Measure", start, then=lambda _: _show_latest(SIMULATED), type="primary")


def _pairs_form() -> None:
    st.caption("A wrong photo is paired with the right one of the same name. Neither is kept.")
    wrong, right = (
        {file.name: file.getvalue for file in side.file_uploader(label, accept_multiple_files=True)}
        for side, label in zip(st.columns(2), ("Wrong photos", "Right photos"), strict=True)
    )

    def measure() -> list[str]:
        notes: list[str] = []
        problems = assess_pairs(workspace, wrong, right, warn=notes.append)
        return notes + problems

    workspace = current_workspace()
    problems = action(
        "Measure the pairs",
        measure,
        then=lambda _: _show_latest(PAIRS),
        busy=f"Measuring {counted(len(wrong), 'pair')}",
        type="primary",
        disabled=not (wrong and right),
    )
    for problem in problems or []:
        st.toast(plain(problem), icon=":material/warning:", duration="infinite")


def _show_latest(source: str) -> None:
    st.query_params.from_dict({"source": source})
