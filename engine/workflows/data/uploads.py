"""Uploaded files, from the browser to the job that imports them."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from ....db.files import move
from ....db.workspace import Workspace
from ...errors import InputError
from ...formats.places import Parts, places, safe_parts
from ..jobs.job import Job
from ..jobs.scratch import new_scratch_folder


def stage(workspace: Workspace, files: Iterable[tuple[str, bytes]]) -> Path:
    """Write uploaded files into a scratch folder, by their names, and return that folder."""
    contents: dict[Parts, bytes] = {}
    for name, data in files:
        if (parts := safe_parts(name)) in contents:
            raise InputError(f"Two files are called {name}. Upload their folder, or a zip of it.")
        contents[parts] = data
    folder = new_scratch_folder(workspace)
    (folder / "upload").mkdir()
    for parts, path in places(folder / "upload", contents).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents[parts])
    return folder


def content_of(staged: Path) -> Path:
    """Return what to import: the one folder or file that was uploaded, else all of the files."""
    inside = list((staged / "upload").iterdir())
    return inside[0] if len(inside) == 1 else staged / "upload"


def hand_over(staged: Path, job: Job) -> Path:
    """Move staged files into the folder of `job`, and return their new place."""
    (job.folder / "files").mkdir(parents=True, exist_ok=True)
    return move(staged, job.folder / "files" / staged.name)


def discard_files(job: Job) -> None:
    """Delete the files that were handed over to a job that has ended."""
    shutil.rmtree(job.folder / "files", ignore_errors=True)
