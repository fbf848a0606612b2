"""A drop zone for photos that are looked at and not stored.

Streamlit empties an uploader when the visitor leaves its page, so the files are held in the
session, page by page, until they are removed or the browser's tab is closed or reloaded.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from ....engine.errors import InputError
from ....engine.text import counted
from ..navigation import current_page
from .text import listed, plain

Opened = TypeVar("Opened")

_MOST_NAMES = 5


@dataclass(eq=False)
class DroppedFile:
    """A file that a visitor dropped on a page."""

    name: str
    data: bytes
    opened: tuple[Hashable, Any] | None = None
    """The version with which `dropped_photos` last opened it, and the photo or the error."""


@dataclass
class _Zone:
    """One page's files by their upload ids, and those among them that the uploader lists."""

    files: dict[str, DroppedFile] = field(default_factory=dict)
    in_uploader: set[str] = field(default_factory=set)

    def follow_uploader(self, key: str, several: bool) -> None:
        value = st.session_state[key]
        uploads = {file.file_id: file for file in (value if several else filter(None, [value]))}
        self.remove(self.in_uploader - uploads.keys() if several else set(self.files))
        for file_id, file in uploads.items():
            self.files.setdefault(file_id, DroppedFile(file.name, file.getvalue()))
        self.in_uploader = set(uploads)

    def remove(self, file_ids: set[str]) -> None:
        self.files = {id_: file for id_, file in self.files.items() if id_ not in file_ids}


def dropped_files(*, several: bool = True) -> list[DroppedFile]:
    """Draw the drop zone, and return this page's files, those of earlier visits first."""
    zone, key = _zone(), f"uploader-{current_page().url}"
    if not st.file_uploader(
        "Photos",
        accept_multiple_files=several,
        label_visibility="collapsed",
        key=key,
        on_change=zone.follow_uploader,
        args=(key, several),
    ):
        zone.in_uploader = set()
    if earlier := zone.files.keys() - zone.in_uploader:
        names = [plain(file.name) for id_, file in zone.files.items() if id_ in earlier]
        told = listed(names) if len(names) <= _MOST_NAMES else counted(len(names), "file")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"Dropped earlier: {told}.", width="content")
            st.button("Clear", on_click=zone.remove, args=[earlier], type="tertiary")
    return list(zone.files.values())


def has_dropped_files() -> bool:
    """Tell whether this page shows files that only this browser's tab has."""
    return bool(_zone().files)


def dropped_photos(
    open_photo: Callable[[bytes, str], Opened], version: Hashable = ""
) -> list[Opened]:
    """Draw the drop zone, list the files that cannot be used, and return the others, opened.

    `open_photo` takes a file's content and name. It is called once for each file and `version`.
    """
    photos = []
    for file in dropped_files():
        if file.opened is None or file.opened[0] != version:
            try:
                file.opened = version, open_photo(file.data, file.name)
            except InputError as error:
                file.opened = version, InputError(str(error))  # its traceback holds the pixels
        if isinstance(outcome := file.opened[1], InputError):
            st.warning(plain(outcome), icon=":material/warning:")
        else:
            photos.append(outcome)
    return photos


def _zone() -> _Zone:
    zone: _Zone = st.session_state.setdefault(f"dropped-{current_page().url}", _Zone())
    return zone
