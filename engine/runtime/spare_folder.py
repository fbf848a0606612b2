"""A folder for caches, for a user who can write neither to the package nor to a home."""

import atexit
import os
import shutil
import stat
import sys
import tempfile
from functools import cache
from pathlib import Path


def spare_folder() -> Path:
    """Return a folder among the temporary files that is this user's alone, and lasts.

    Compiled code is loaded from it. So if someone else has taken its name, or may write to it, a
    new folder is returned, which goes when the process ends.
    """
    user = 0 if sys.platform == "win32" else os.getuid()
    folder = Path(tempfile.gettempdir(), f"eigenregions-cache-{user}")
    try:
        folder.mkdir(mode=0o700)
    except FileExistsError:
        status = folder.lstat()
        is_private = status.st_uid == user and status.st_mode & 0o077 == 0
        # Windows has neither such owners nor modes, and gives each user their own temporary files.
        if not (stat.S_ISDIR(status.st_mode) and (is_private or sys.platform == "win32")):
            return _stand_in(folder)
    return folder


@cache
def _stand_in(taken: Path) -> Path:
    """One for the whole process, so that what it has downloaded is found again."""
    folder = Path(tempfile.mkdtemp(prefix=f"{taken.name}-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
