"""The import form's options for how photos are stored."""

import streamlit as st

from ....engine.photos.depth import FULL_WHITE


def storing_options(key: str) -> list[str]:
    """Ask for sequences, the white level and whether to replace. Return the command's options."""
    with st.popover("More options", icon=":material/tune:", key=f"storing-{key}"):
        group_by = st.text_input(
            "Keep videos or patients together",
            placeholder="^([^_]+)_",
            key=f"group-by-{key}",
            help="A regular expression. Its first group, or its whole match, in a file's name says "
            "which sequence the photo is in. No sequence is parted between folds.",
        )
        white_level = st.number_input(
            "White in 16-bit photos",
            1,
            FULL_WHITE,
            None,
            placeholder="Measured",
            key=f"white-{key}",
        )
        replace = st.checkbox(
            "Take out photos and masks that these files lack", key=f"replace-{key}"
        )
    asked = {
        f"--group-by={group_by}": group_by,
        f"--white-level={white_level}": white_level,
        "--replace": replace,
    }
    return [option for option, value in asked.items() if value]
