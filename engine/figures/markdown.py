"""Keeping users' text inert in the Markdown that pages and sentences are written in."""

import re
from collections.abc import Iterable

from ..text import printable

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, emoji and arrows are found after backslashes are read. An invisible joiner parts them.
_FOUND_LATER = re.compile(
    r"(?<=:)(?=//|[\w+/-]{1,60}:)|(?<=@)|(?<=www)(?=\.)|(?<=[-<>~])(?=[->=](?:\s|$))", re.IGNORECASE
)


def plain(text: object) -> str:
    """Return Markdown that shows `text` as it is, on one line."""
    parted = _FOUND_LATER.sub("\N{WORD JOINER}", " ".join(printable(str(text)).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", parted)


def bold(text: object) -> str:
    """Return Markdown that shows `text` as it is, in bold."""
    return f"**{plain(text)}**"


def as_text(markdown: str) -> str:
    """Return a sentence that was made with `plain` and `bold` as plain text, for a terminal."""
    return re.sub(r"\\(.)|\*\*|\N{WORD JOINER}", lambda found: found[1] or "", markdown)


def listed(parts: Iterable[str], most: int | None = None) -> str:
    """Join pieces of Markdown as in "a, b and c", or past the first `most`, "a, b and 3 more"."""
    pieces = list(parts)
    if most is not None and len(pieces) > most:
        pieces[most:] = [f"{len(pieces) - most} more"]
    *rest, last = pieces or [""]
    return f"{', '.join(rest)} and {last}" if rest else last
