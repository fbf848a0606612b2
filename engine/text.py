"""Plain text: counts and times in words, and keeping users' text inert."""

import re
import shlex
import sys
from collections.abc import Iterable

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_UNSAFE_IN_A_NAME = re.compile(r'[\x00-\x1f\ud800-\udfff/\\:*?"<>|]|^\.|[. ]$')
_DEVICE_NAME = re.compile(r"^(con|prn|aux|nul|con(in|out)\$|(com|lpt)[0-9¹²³])(?= *(\.|$))", re.I)
_POWERSHELL_QUOTE = re.compile(r"['\u2018-\u201b]")
_MOST_NAMES = 10
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def printable(text: str) -> str:
    """Replace the characters that a terminal would obey, or could not encode."""
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)


def spreadsheet_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def portable_name(name: str) -> str:
    """Put an underscore for each character that some file system refuses in a file's name.

    One also follows a name that Windows keeps for a device: ``nul.jpg`` becomes ``nul_.jpg``.
    """
    return _DEVICE_NAME.sub(r"\1_", _UNSAFE_IN_A_NAME.sub("_", name))


def shell_command(arguments: Iterable[str]) -> str:
    """Return `arguments` as they are typed in a POSIX shell, or on Windows in PowerShell."""
    if sys.platform != "win32":
        return shlex.join(arguments)
    quoted = ((text, _POWERSHELL_QUOTE.sub(r"\g<0>\g<0>", text)) for text in arguments)
    return " ".join(text if re.fullmatch(r"[-\w=]+", text) else f"'{q}'" for text, q in quoted)


def counted(number: int, noun: str) -> str:
    """Return ``1 photo`` or ``1,200 photos``, for a noun whose plural adds an s."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def duration(seconds: float) -> str:
    """Return a length of time in whole seconds, or in minutes if it is long."""
    return f"{seconds:.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"


def group_by_cause(problems: Iterable[str]) -> list[str]:
    """Merge messages of the form ``NAME: cause`` into one for each cause, in order."""
    groups: dict[str, list[str]] = {}
    for problem in problems:
        name, _, cause = problem.partition(": ")
        groups.setdefault(cause or problem, []).append(name if cause else "")
    messages = []
    for cause, names in groups.items():
        more = f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
        listed = ", ".join(filter(None, names[:_MOST_NAMES]))
        messages.append(f"{listed}{more}: {cause}" if listed else cause)
    return messages
