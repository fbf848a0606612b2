"""The user's say in how files are read: answers to the plan's questions, and overrides."""

from typing import Any, get_args

import streamlit as st

from ....engine.formats.choices import (
    NO_CHOICES,
    AmbiguityError,
    Choices,
    Encoding,
    FormatName,
    MaskFrame,
    SplitChoice,
    Unannotated,
)
from ..widgets.text import plain

_FOUND = "As found"


def chosen(key: str) -> Choices:
    """Draw the overrides for the files that `key` stands for. Return them with the answers."""
    answers: dict[str, Choices] = st.session_state.setdefault(f"answers-{key}", {})
    choices = NO_CHOICES
    for answer in answers.values():
        choices |= answer
    with st.expander("Change how the files are read"):
        choices |= _overrides(key)
    if answers:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"You chose: {plain('; '.join(answers))}.", width="content")
            st.button("Ask again", type="tertiary", on_click=answers.clear)
    return choices


def ask(question: AmbiguityError, key: str) -> None:
    """Draw a question, with a button for each answer."""
    answers: dict[str, Choices] = st.session_state[f"answers-{key}"]
    with st.container(border=True):
        st.warning(plain(question.question), icon=":material/help:")
        for number, (words, answer) in enumerate(question.answers.items()):
            st.button(
                plain(words[:1].upper() + words[1:]),
                key=f"answer-{number}",
                on_click=answers.update,
                args=({words: answer},),
            )


def _overrides(key: str) -> Choices:
    def pick(label: str, values: tuple[object, ...], explanation: str) -> object:
        return st.selectbox(
            label,
            values,
            None,
            placeholder=_FOUND,
            help=explanation,
            key=f"{label}-{key}",
            width=170,
        )

    def text(label: str, explanation: str) -> str:
        typed = st.text_input(
            label, placeholder=_FOUND, help=explanation, key=f"{label}-{key}", width=170
        )
        return typed.strip()

    def patterns(label: str) -> list[str]:
        typed = text(label, "Folders, files or patterns such as `gt/*_final.png`, parted by `;`.")
        return [part.strip() for part in typed.split(";") if part.strip()]

    with st.container(horizontal=True):
        fields: dict[str, Any] = {
            "read_as": pick("Format", get_args(FormatName), "**photos** reads no annotations."),
            "photos": patterns("Photos"),
            "masks": patterns("Masks"),
            "exclude": patterns("Leave out"),
            "pair_by": text("Pair by", _PAIR_HELP) or None,
            "encoding": pick("Encoding", get_args(Encoding), _ENCODING_HELP),
            "matrix": text("Matrix", "The variable to read from MATLAB files.") or None,
            "count_from": pick("Count from", (0, 1), "The value of a plain list's first class."),
            "mask_frame": pick("Frame", get_args(MaskFrame), _FRAME_HELP),
            "stretch": _YES_NO.get(pick("Stretch", tuple(_YES_NO), _STRETCH_HELP)),
            "unannotated": pick("No shapes", get_args(Unannotated), _UNANNOTATED_HELP),
            "split": pick("Split", get_args(SplitChoice), "The split of every photo."),
        }
    return Choices(**fields)


_YES_NO: dict[object, bool] = {"yes": True, "no": False}
_PAIR_HELP = "A regular expression for the part of a name that a photo and its mask share."
_ENCODING_HELP = (
    "What the legend refers to: **values**, **greys** or **colours**. "
    "Or what the mask of one class holds: a **soft** matte, or numbered **instances**."
)
_FRAME_HELP = "Whether masks were drawn on the **upright** photos, or on the pixels as **stored**."
_STRETCH_HELP = "Whether a mask covers its photo whatever its shape."
_UNANNOTATED_HELP = "Whether a listed photo without shapes is **empty** or **unlabelled**."
