"""Audit: suspect masks, photos that leak across a split, and shift between two sets."""

from functools import partial

from ..db.queries.audits import audits
from ..db.queries.catalogue import DatasetRecord, datasets, default_datasets
from ..engine.figures.audit.masks import QUESTION
from ..engine.workflows.jobs.job import Job
from .parts.audit.leaks import leaks_view
from .parts.audit.shift import shift_view
from .parts.audit.suspects import suspects_view
from .parts.cache import current_workspace, read
from .parts.runs.choice import generated_notice
from .parts.widgets.actions import action
from .parts.widgets.controls import choose, select
from .parts.widgets.empty import stop_without_photos
from .parts.widgets.header import Header, header
from .parts.widgets.job_progress import job_outcome, job_progress

VIEWS = {"masks": "Masks", "leaks": "Leaks", "shift": "Shift"}


def show() -> None:
    """Draw the page."""
    page = header(QUESTION)
    if not read(default_datasets):
        stop_without_photos()
    with page.controls:
        view = choose("View", "view", VIEWS, show=VIEWS.__getitem__)
        chosen = _pick_datasets()
    if chosen[0].kind == "generated":
        with page.notices:
            generated_notice()
    if view == "shift":
        shift_view(page, chosen)
        return

    known = read(audits)
    records = [known[dataset.dataset_id] for dataset in chosen if dataset.dataset_id in known]
    _job_controls(page, chosen, again=len(records) == len(chosen))
    if not records:
        page.answer(
            "Nothing has been audited here yet. An audit looks for wrong masks, and for copies, "
            "crops, mirror images and video frames that cross a split. It changes nothing."
        )
        return
    if (waiting := len(chosen) - len(records)) > 0:
        page.notices.info(f"Data sets without an audit yet: {waiting}.", icon=":material/info:")
    (suspects_view if view == "masks" else leaks_view)(page, records)


def _pick_datasets() -> list[DatasetRecord]:
    options = {"": read(default_datasets)} | {
        str(dataset.dataset_id): [dataset]
        for dataset in read(datasets).values()
        if dataset.kind != "segmenter"
    }
    names = {key: found[0].name if key else "All" for key, found in options.items()}
    return options[select("Data set", "dataset", options, show=names.__getitem__, width=150)]


def _job_controls(page: Header, chosen: list[DatasetRecord], *, again: bool) -> None:
    """Follow the audit that is under way, or offer to start one."""
    job = Job.named(current_workspace().folder, "audit")
    with page.notices:
        if job_progress(job):
            return
        if (state := job.state()) and state.status != "done":
            job_outcome(job)
    arguments = ["audit", *(f"--dataset={dataset.name}" for dataset in chosen)]
    with page.controls:
        action(
            "Audit again" if again else "Start the audit",
            partial(job.start, "The audit", arguments),
            key="audit",
            type="secondary" if again else "primary",
            icon=":material/play_arrow:",
            help="The first time, it downloads a model of 88 MB. Your choices are kept.",
        )
