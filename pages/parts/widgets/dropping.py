"""A drop zone for photos that are looked at and not kept."""

from collections.abc import Callable, Hashable
from typing import TypeVar

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from ....engine.errors import InputError
from .text import plain

Opened = TypeVar("Opened")


def dropped_photos(
    open_photo: Callable[[bytes, str], Opened], version: Hashable = ""
) -> list[Opened]:
    """Draw the drop zone, list the files that cannot be used, and return the others, opened.

    `open_photo` takes a file's content and name. It is called once for each file and `version`.
    """

    def attempt(file: UploadedFile) -> Opened | InputError:
        try:
            return open_photo(file.getvalue(), file.name)
        except InputError as error:
            return InputError(str(error))  # without the traceback, which holds the file

    files = st.file_uploader("Photos", accept_multiple_files=True, label_visibility="collapsed")
    known = st.session_state.get("dropped photos", {})
    keyed = {(file.file_id, version): file for file in files}
    outcomes = {key: known.get(key) or attempt(file) for key, file in keyed.items()}
    st.session_state["dropped photos"] = outcomes
    for outcome in outcomes.values():
        if isinstance(outcome, InputError):
            st.warning(plain(outcome), icon=":material/warning:")
    return [outcome for outcome in outcomes.values() if not isinstance(outcome, InputError)]
