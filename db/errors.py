"""The error that a workspace raises for users to read, and advice on the faults of disks."""

LOCKED = ("could not set lock", "file is already open in", "being used by another process")
"""How DuckDB says that another process has the file: on Linux and macOS, then on Windows."""

OUT_OF_MEMORY = "ran out of memory. Nothing is damaged: close other programs, or ask for less."

_FULL = "Free some disk space and try again: all that was committed is kept."
_READ_ONLY = "Make it writable, or copy it to a folder that is."
_NOT_YOURS = "Change its permissions, or copy it to a folder of your own."
_A_FILE = "A file is in the way: name a folder."
_ADVICE = {
    "no space left": _FULL,
    "disk is full": _FULL,
    "quota exceeded": _FULL,
    "file too large": _FULL,
    "read-only file system": _READ_ONLY,
    "readonly database": _READ_ONLY,
    "permission denied": _NOT_YOURS,
    "access is denied": _NOT_YOURS,
    "file exists": _A_FILE,
    "file already exists": _A_FILE,
    "not a directory": _A_FILE,
    "not enough space on the disk": _FULL,
} | dict.fromkeys(LOCKED, "Another program has it open. Close that program and try again.")


class WorkspaceError(Exception):
    """The workspace cannot do what was asked. The message says why, and what to do."""


def with_advice(error: Exception, otherwise: str = "") -> str:
    """Return the text of a fault from the system, DuckDB or SQLite, and what to do about it."""
    text = str(error).strip().rstrip(".")
    if isinstance(error, OSError) and error.filename:
        text = f"{error.filename}: {error.strerror}"
    advice = next((say for cause, say in _ADVICE.items() if cause in text.lower()), otherwise)
    return f"{text}. {advice}".strip()
