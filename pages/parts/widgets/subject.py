"""What a page is showing, such as its run and class, for the downloads that must say so."""

import streamlit as st

_STATE = "subject"
_NUMBERED = ("run", "evaluation", "tuning", "assessment", "audit")
_NAMED = ("against", "detector", "class", "classifier", "eigenregions")


def forget_subject() -> None:
    """Start a page, which has chosen nothing yet."""
    st.session_state[_STATE] = {}


def note_choice(key: str, label: str, option_id: str, shown: str) -> None:
    """Remember the choice of a control, if its `key` is one that says what the page is about."""
    if key in (*_NUMBERED, *_NAMED) and option_id:
        stem = f"{key} {option_id}" if key in _NUMBERED and option_id.isdecimal() else option_id
        st.session_state.setdefault(_STATE, {})[key] = (f"{label}: {shown}.", stem)


def subject(*, every_class: bool) -> tuple[str, list[str]]:
    """Return the choices as plain sentences, and as parts of a file's name."""
    choices = st.session_state.get(_STATE, {})
    chosen = [choices[key] for key in choices if key != "class" or not every_class]
    return " ".join(sentence for sentence, _ in chosen), [stem for _, stem in chosen]
