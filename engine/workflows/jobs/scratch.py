"""Scratch folders inside a workspace, where there is room and nobody else can read them."""

import re
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp

from ....db.workspace import Workspace

_ABANDONED_SECONDS = 24 * 3600


def new_scratch_folder(workspace: Workspace) -> Path:
    """Make an empty folder. Those that were left behind over a day ago are deleted meanwhile."""
    parent = workspace.folder / "scratch"
    parent.mkdir(exist_ok=True)
    for folder in parent.iterdir():
        made = folder.name.partition("-")[0]
        if made.isdigit() and time.time() - int(made) > _ABANDONED_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
    return Path(mkdtemp(prefix=f"{int(time.time())}-", dir=parent))


@contextmanager
def scratch_folder(workspace: Workspace) -> Iterator[Path]:
    """Yield an empty folder, and delete it afterwards."""
    folder = new_scratch_folder(workspace)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def is_scratch(workspace: Workspace, path: Path) -> bool:
    """Say whether a resolved path is in an unpacked archive or an upload, which will not last."""
    return any(path.is_relative_to(workspace.folder / name) for name in ("scratch", "jobs"))


def as_given(workspace: Workspace, messages: Iterable[str]) -> list[str]:
    """Name files in `messages` as in the user's archive or upload, without our folders."""
    ours = re.escape(str(workspace.folder)) + r".(scratch|jobs.\w+.files).\d+-\w+.(upload[/\\])?"
    return [re.sub(ours, "", message) for message in messages]
