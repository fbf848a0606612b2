"""The Data page's import: choose files, see what they hold, then start the job. Owner only."""

import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from ....db.queries.catalogue import DatasetSummary
from ....engine.workflows.data import uploads
from ....engine.workflows.data.datasets import checked_name
from ....engine.workflows.data.import_options import ImportOptions
from ....engine.workflows.data.import_preview import preview_maps, preview_photos
from ....engine.workflows.jobs.job import Job
from ..cache import current_workspace
from ..navigation import PAGES, link
from ..widgets.actions import action
from ..widgets.job_progress import job_outcome, job_progress
from ..widgets.text import bold
from .choices import chosen
from .preview import show_preview
from .storing import storing_options

_FILES, _FOLDER, _PATH = "Upload files or a zip", "Upload a folder", "Path on the server"
_PHOTOS, _MAPS = "Photos and masks", "A segmenter's maps"
_NEXT_STEPS = {"label": "Label photos", "runs": "Run the study"}
_ROUND = "imports started"  # in each widget's key, so that a started import empties the form


def import_job() -> Job:
    """Return the job that imports or downloads."""
    return Job.named(current_workspace().folder, "import")


def is_importing() -> bool:
    """Tell whether that job is under way."""
    state = import_job().state()
    return state is not None and state.active


def follow_import() -> None:
    """Draw the progress of an import, or how the last one ended and what to do next."""
    job = import_job()
    if not job_progress(job) and job.state():
        uploads.discard_files(job)
        job_outcome(job)
        with st.container(horizontal=True):
            for entry in PAGES:
                if entry.url in _NEXT_STEPS:
                    link(entry.url, _NEXT_STEPS[entry.url])


def import_form(datasets: Sequence[DatasetSummary]) -> None:
    """Draw the choice of files and, once there are some, their preview and the Import button."""
    if is_importing():
        st.caption("The import goes on if you leave this page. The next one can start after it.")
        return
    turn = st.session_state.setdefault(_ROUND, 0)
    photo_sets = [d.name for d in datasets if d.kind in ("imported", "generated")]
    with st.container(horizontal=True, gap="medium"):
        ways = [_FILES, _FOLDER, _PATH]
        way = st.segmented_control("From", ways, default=_FILES, required=True, wrap=True)
        maps = (
            bool(photo_sets)
            and st.segmented_control("What", [_PHOTOS, _MAPS], default=_PHOTOS, required=True)
            == _MAPS
        )
    st.caption(_MAPS_HELP if maps else _PHOTOS_HELP)
    main, side = st.columns([2, 1])
    if way == _PATH:
        typed = main.text_input("A folder, file or archive", key=f"path-{turn}").strip().strip('"')
        staged, path = None, Path(typed).expanduser().absolute() if typed else None
    else:
        files = main.file_uploader(
            "Files" if way == _FILES else "Folder",
            accept_multiple_files=True if way == _FILES else "directory",
            key=f"files-{way}-{turn}",
        )
        staged = _staged("files", files)
        path = staged and uploads.content_of(staged)
    legend_file = side.file_uploader(
        "Legend, if the files have none", key=f"legend-{turn}", help=_LEGEND_HELP
    )
    staged_legend = _staged("legend", [legend_file] if legend_file else [])
    legend = staged_legend and uploads.content_of(staged_legend)
    of = st.multiselect("Maps of", photo_sets, placeholder="Any data set") if maps else []
    if path is None:
        return

    key = f"{path}-{legend}-{maps}-{of}-{turn}"
    choices = chosen(key)
    reading = ImportOptions(classes_file=legend, choices=choices)
    again = way == _PATH and main.button("Read again", icon=":material/refresh:", type="tertiary")
    if again or st.session_state.get("preview", (None,))[0] != (key, choices):
        with st.spinner("Reading the files"):
            workspace = current_workspace()
            preview = (
                preview_maps(workspace, path, reading, of)
                if maps
                else preview_photos(workspace, path, reading)
            )
        st.session_state["preview"] = (key, choices), preview
    preview = st.session_state["preview"][1]
    renames = show_preview(preview, key)
    if renames is None:
        return

    with st.container(horizontal=True, vertical_alignment="bottom"):
        found = preview.datasets[0][0] if len(preview.datasets) == 1 else ""
        options = _naming(datasets, found, maps, key)
        storing = [] if maps else storing_options(key)
        if options is not None:
            options += [f"--rename={old}={new}" for old, new in renames.items()]
            options += [*storing, *choices.arguments()]
            options += [f"--dataset={name}" for name in of]
            action(
                "Import",
                partial(_start, import_job(), options, path, staged, staged_legend),
                key="start-import",
                then=lambda _: st.session_state.update({_ROUND: turn + 1, "preview": (None,)}),
                type="primary",
            )


def _start(
    job: Job, options: list[str], path: Path, staged: Path | None, staged_legend: Path | None
) -> None:
    """Hand any uploaded files over to `job`, and start it."""
    if staged_legend:
        legend = uploads.content_of(uploads.hand_over(staged_legend, job))
        options = [*options, f"--classes={legend}"]
    if staged:
        path = uploads.content_of(uploads.hand_over(staged, job))
    job.start("The import", ["import", *options, "--", str(path)])


def _naming(
    datasets: Sequence[DatasetSummary], found: str, maps: bool, key: str
) -> list[str] | None:
    """Ask where the files go. Return the options that say so, or None if that needs mending."""
    kind, option = ("segmenter", "--as-segmenter") if maps else ("imported", "--name")
    same_kind = [dataset.name for dataset in datasets if dataset.kind == kind]
    new = "A new segmenter" if maps else "New, or the one it updates"
    if same_kind and (into := st.selectbox("Into", same_kind, None, placeholder=new, width=220)):
        return [f"{option}={into}"]
    name = st.text_input("Name", found, placeholder="As found", key=f"name-{key}", width=220)
    if not maps and name.strip() in ("", found):
        return []
    name = checked_name(name, "segmenter" if maps else "imported")
    if any(dataset.name == name for dataset in datasets):
        st.warning(f"{bold(name)} is taken. Choose another name, or pick it under Into.")
        return None
    return [f"{option}={name}"]


def _staged(slot: str, files: Sequence[UploadedFile]) -> Path | None:
    """Keep the files of an uploader on disk for as long as they are the ones chosen."""
    ids = [file.file_id for file in files]
    old_ids, folder = st.session_state.get(f"staged {slot}", ([], None))
    if ids != old_ids or (folder and not folder.exists()):
        if folder:
            shutil.rmtree(folder, ignore_errors=True)
        named = ((file.name, file.getvalue()) for file in files)
        folder = uploads.stage(current_workspace(), named) if files else None
        st.session_state[f"staged {slot}"] = ids, folder
    return Path(folder) if folder else None


_PHOTOS_HELP = (
    "Photos alone, or with mask images, COCO, YOLO, CVAT, LabelMe, Label Studio, Pascal VOC, "
    "Cityscapes, ADE20K or MATLAB annotations. You see what was found before anything is stored."
)
_MAPS_HELP = (
    "One picture for each photo that is already here, with the photo's name, whose values number "
    "its regions: another tool's output, or a second person's masks. Runs rank it as a segmenter."
)
_LEGEND_HELP = "A table with the columns value and class, saying what each value of a mask means."
