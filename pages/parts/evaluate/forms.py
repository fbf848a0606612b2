"""Starting an evaluation, and renaming, reporting or deleting one."""

from functools import partial

import streamlit as st

from ....db.queries.catalogue import datasets
from ....db.queries.evaluations import EvaluationRecord, views_showing
from ....engine.errors import InputError
from ....engine.segmenters.table import SEGMENTERS
from ....engine.workflows.evaluate.upkeep import delete_evaluation, rename_evaluation
from ....engine.workflows.explore.report import report
from ....engine.workflows.jobs.job import Job
from ..cache import current_workspace, read
from ..server.access import is_owner
from ..widgets.actions import action
from ..widgets.job_progress import job_outcome, job_progress
from ..widgets.text import bold, listed

_AWAITED = "evaluation awaited"


def new_evaluation(*, offered: bool, expanded: bool) -> None:
    """Follow an evaluation that is under way, or let the owner start one."""
    job = Job.named(current_workspace().folder, "evaluate")
    if job_progress(job) or not is_owner():
        return
    if st.session_state.pop(_AWAITED, False):
        st.query_params.clear()  # so that the new evaluation shows
    if (state := job.state()) and state.status != "done":
        job_outcome(job)
    if not (offered or expanded):
        return
    known = read(datasets).values()
    truths = [dataset.name for dataset in known if dataset.kind != "segmenter"]
    imported = [dataset.name for dataset in known if dataset.kind == "segmenter"]
    with (
        st.expander("New evaluation", expanded=expanded, icon=":material/add:"),
        st.form("new-evaluation", border=False),
    ):
        truth = st.selectbox(
            "Truth",
            truths,
            accept_new_options=True,
            placeholder="A data set, or the path of a folder on the server",
            help="A data set of the workspace. Or type the path of a folder on the server.",
        )
        folders = st.text_area(
            "Folders of predicted maps",
            placeholder="A path on the server for each model, one to a line",
            height=90,
        )
        segmenters = st.multiselect(
            "Segmenters",
            [*imported, *SEGMENTERS],
            accept_new_options=True,
            placeholder="Imported or built in, such as slic:n_segments=200",
        )
        legend = st.text_input("Legend", placeholder="A path. Default: the one beside the files")
        group_by = st.text_input(
            "Video or site",
            placeholder="A regular expression that finds it in a photo's name, such as ^[^_]+",
            help="Its photos count as one observation in the intervals. Near-copies always do.",
        ).strip()
        tag = st.text_input("Only the tag or split", placeholder="Default: all photos").strip()
        regions = st.checkbox("Compare the regions alone, whatever their classes")
        stretch = st.checkbox("Maps of another shape cover the whole frame")
        models = [*filter(None, map(str.strip, folders.splitlines())), *segmenters]
        options = [f"--classes={legend.strip()}"] * bool(legend.strip())
        options += [f"--group-by={group_by}"] * bool(group_by) + [f"--tag={tag}"] * bool(tag)
        options += ["--regions"] * regions + ["--stretch"] * stretch
        action(
            "Evaluate",
            partial(_start, job, truth, models, options),
            then=lambda _: st.session_state.update({_AWAITED: True}),
            in_form=True,
            type="primary",
            icon=":material/play_arrow:",
        )


def _start(job: Job, truth: str | None, models: list[str], options: list[str]) -> None:
    if not (truth and models):
        raise InputError("Choose the truth, and at least one folder or segmenter.")
    job.start("The evaluation", ["evaluate", *options, "--", truth, *models])


def manage(record: EvaluationRecord) -> None:
    """Offer an evaluation's report and, to the owner, to rename or delete it."""
    workspace, number = current_workspace(), record.evaluation_id
    with st.container(horizontal=True, vertical_alignment="center"):
        make = partial(report, workspace, None, evaluations=[number])
        file = f"eigenregions-evaluation-{number}.html"
        st.download_button("Download report", make, file, on_click="ignore")
        if not is_owner():
            return
        with st.popover("Rename"), st.form(f"rename-evaluation-{number}", border=False):
            name = st.text_input("Name", record.name, max_chars=100)
            rename = partial(rename_evaluation, workspace, number, name)
            action("Save name", rename, key=f"rename-{number}", in_form=True)
        views = listed(map(bold, read(views_showing, number)))
        action(
            "Delete",
            partial(delete_evaluation, workspace, number),
            key=f"delete-evaluation-{number}",
            then=lambda _: st.query_params.clear(),
            confirm=f"{bold(record.name)} is lost for good"
            + (f", and so are the saved views {views}." if views else ".")
            + " The files that it was made from stay.",
        )
