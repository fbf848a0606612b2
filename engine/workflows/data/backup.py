"""A workspace as one zip file, and back. The cache, jobs and share links are left out."""

import re
import shutil
import time
import zlib
from collections.abc import Sequence
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from ....db.connection import copy_database
from ....db.files import move
from ....db.queries.catalogue import is_unused
from ....db.queries.removals import pictures_in_use
from ....db.workspace import Workspace
from ...errors import InputError
from ...outputs import Outputs
from ...photos.stripping import without_metadata
from ...runtime.progress import Progress, silent
from ...runtime.workers import chunks, threads
from ..jobs.scratch import scratch_folder
from .datasets import finish_removals, nothing_removed
from .output_guard import workspace_inputs

_MARK = b"Eigenregions backup"
_DATABASE = "workspace.duckdb"
_JOURNAL = f"{_DATABASE}.wal"  # in backups by release 1.0.0
_FILE = re.compile(r"pictures/[0-9a-f]{2}/[0-9a-f]{64}|models/\w[^/\\]*\.npz")
_REPORT_EVERY = 200


def back_up(
    workspace: Workspace, file: Path, progress: Progress = silent, *, overwrite: bool = False
) -> None:
    """Write the workspace as it is at one moment. Others may go on using it meanwhile.

    Photos keep their pixels and their keys, and lose all metadata. An earlier backup at `file` is
    replaced, and any other file only with `overwrite`.
    """
    outputs = Outputs(overwrite=overwrite, inputs=workspace_inputs(workspace), recognise=_is_backup)
    outputs.check(file)
    finish_removals(workspace)
    with nothing_removed(workspace), scratch_folder(workspace) as scratch, threads() as workers:
        with workspace.read() as cursor:
            if is_unused(cursor):
                raise InputError(f"There is nothing to back up in {workspace.folder}.")
            in_use = pictures_in_use(cursor)
            copy_database(cursor, scratch / _DATABASE)
        paths = [p for p in _files(workspace) if p.name in in_use or p.parent.name == "models"]
        with outputs.open(file) as stream, ZipFile(stream, "w") as archive:
            archive.comment = _MARK
            archive.write(scratch / _DATABASE, _DATABASE, ZIP_DEFLATED, compresslevel=1)
            batches = chunks(paths, 32)
            for batch, files in zip(batches, workers.map(_read_files, batches), strict=True):
                for path, data in zip(batch, files, strict=True):
                    name = _name(workspace, path)
                    archive.writestr(ZipInfo(name, time.localtime()[:6]), data)
                progress("Backing up", len(archive.filelist) - 1, len(paths))


def _read_files(paths: Sequence[Path]) -> list[bytes]:
    return [without_metadata(path.read_bytes()) for path in paths]


def restore_backup(file: Path, workspace: Workspace, progress: Progress = silent) -> None:
    """Fill a workspace that has never held anything from a backup."""
    if not _is_backup(file):
        raise InputError(f"{file} is missing, cut short, or not an Eigenregions backup.")
    _require_unused(workspace)
    with scratch_folder(workspace) as scratch:
        _unpack(file, scratch, progress)
        restored = Workspace(scratch)
        with restored.read():
            pass  # opening it replays the journal, and refuses a newer format
        _require_unused(workspace)
        targets = {path: workspace.folder / _name(restored, path) for path in _files(restored)}
        for path, target in targets.items():  # an interrupted restore leaves equal files
            if target.exists() and target.read_bytes() != path.read_bytes():
                raise InputError(f"{target} is in the way. Restore into a new folder.")
        for path, target in targets.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            move(path, target)
        move(restored.database.path, workspace.database.path)


def _files(workspace: Workspace) -> list[Path]:
    found = [*workspace.pictures.files(), *sorted(workspace.folder.glob("models/*"))]
    return [path for path in found if _FILE.fullmatch(_name(workspace, path))]


def _name(workspace: Workspace, path: Path) -> str:
    return path.relative_to(workspace.folder).as_posix()


def _is_backup(file: Path) -> bool:
    try:
        with ZipFile(file) as archive:
            return archive.comment == _MARK and _DATABASE in archive.namelist()
    except (BadZipFile, OSError):
        return False


def _require_unused(workspace: Workspace) -> None:
    with workspace.read() as cursor:
        if not is_unused(cursor):
            raise InputError(
                f"{workspace.folder} already holds data, which a restore never replaces. "
                "Name a new folder: eigenregions --workspace NEW restore FILE"
            )


def _unpack(file: Path, folder: Path, progress: Progress) -> None:
    try:
        with ZipFile(file) as archive:
            members = archive.infolist()
            needed = sum(member.file_size for member in members)
            if needed > shutil.disk_usage(folder).free:
                raise InputError(f"{file} needs {needed / 1e9:.1f} GB, more than is free.")
            for done, member in enumerate(members):
                if done % _REPORT_EVERY == 0:
                    progress("Restoring", done, len(members))
                name = member.filename
                if name not in (_DATABASE, _JOURNAL) and not _FILE.fullmatch(name):
                    raise InputError(f"{file} holds {name!r}, which is no part of a backup.")
                archive.extract(member, folder)
            progress("Restoring", len(members), len(members))
    except (BadZipFile, EOFError, zlib.error) as error:
        raise InputError(f"{file} is damaged: {error}") from error
