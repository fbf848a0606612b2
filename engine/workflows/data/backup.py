"""A workspace as one zip file, and back. The cache, jobs and share links are left out."""

import re
import shutil
import zlib
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from ....db.files import replacing
from ....db.queries.catalogue import is_unused
from ....db.workspace import Workspace
from ...errors import InputError
from ...runtime.progress import Progress, silent
from ..jobs.scratch import scratch_folder
from .datasets import nothing_removed

_MARK = b"Eigenregions backup"
_DATABASE = "workspace.duckdb"
_JOURNAL = f"{_DATABASE}.wal"
_FILE = re.compile(r"pictures/[0-9a-f]{2}/[0-9a-f]{64}|models/\w[^/\\]*\.npz")
_REPORT_EVERY = 200


def back_up(workspace: Workspace, file: Path, progress: Progress = silent) -> None:
    """Write the workspace as it is at one moment. Others may go on using it meanwhile."""
    if file.exists() and not _is_backup(file):
        raise InputError(f"{file} exists and is not a backup. Choose another name.")
    with nothing_removed(workspace), scratch_folder(workspace) as scratch:
        with workspace.write() as cursor:  # nobody else writes during this turn
            if is_unused(cursor):
                raise InputError(f"There is nothing to back up in {workspace.folder}.")
            for name in _DATABASE, _JOURNAL:
                if (workspace.folder / name).exists():
                    shutil.copyfile(workspace.folder / name, scratch / name)
        members = {path.name: path for path in scratch.iterdir()}
        for path in _files(workspace):
            if _FILE.fullmatch(name := path.relative_to(workspace.folder).as_posix()):
                members[name] = path
        with replacing(file) as partial, ZipFile(partial, "w", strict_timestamps=False) as archive:
            archive.comment = _MARK
            for done, (name, path) in enumerate(members.items()):
                if done % _REPORT_EVERY == 0:
                    progress("Backing up", done, len(members))
                method = ZIP_STORED if _FILE.fullmatch(name) else ZIP_DEFLATED
                archive.write(path, name, method, compresslevel=1)
        progress("Backing up", len(members), len(members))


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
        for path in _files(restored):
            target = workspace.folder / path.relative_to(restored.folder)
            target.parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)
        restored.database.path.replace(workspace.database.path)


def _files(workspace: Workspace) -> list[Path]:
    return sorted([*workspace.pictures.folder.glob("*/*"), *workspace.folder.glob("models/*")])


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
