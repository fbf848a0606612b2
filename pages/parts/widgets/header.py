"""The top of every page: its question, the answer, notices, and a row of controls."""

from dataclasses import dataclass

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ..server.access import require_visitor
from .sharing import saved_view_notice, share_button
from .subject import forget_subject


@dataclass(frozen=True)
class Header:
    """Places at the top of a page, to fill in any order: ``with page.controls: ...``."""

    _answer: DeltaGenerator
    notices: DeltaGenerator
    controls: DeltaGenerator

    def answer(self, markdown: str) -> None:
        """Lead the page with the answer to its question."""
        self._answer.markdown(markdown)


def header(question: str) -> Header:
    """Start a page with the question that it answers."""
    require_visitor()
    forget_subject()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(question, anchor=False)
        with st.container(width="content"):
            share_button()
    answer = st.container(key="answer")
    with answer:
        saved_view_notice()
    controls = st.container(horizontal=True, vertical_alignment="bottom", gap="small")
    return Header(answer, st.container(), controls)
