"""Users' text on a page.

Captions, labels, buttons, tabs, metrics and messages all read Markdown, so whatever a user named
goes through `plain` or `bold`. The options of a select box and the cells of a table do not.
"""

import streamlit as st

from ....db.errors import WorkspaceError
from ....engine.errors import InputError
from ....engine.figures.markdown import bold, listed, plain
from ..server.access import is_owner

__all__ = ["bold", "colour_chip", "explain_error", "listed", "plain"]


def colour_chip(colour: str, label: str) -> str:
    """Return Markdown for a square of `colour` (``#rrggbb``) before `label`, which is Markdown."""
    return f':color[\N{BLACK SQUARE}]{{foreground="{colour}"}}&nbsp;{label}'


def explain_error(error: Exception) -> bool:
    """Show an error that is meant for users as a message, and tell whether it was one."""
    if not isinstance(error, InputError | WorkspaceError):
        return False
    names_paths = isinstance(error, WorkspaceError) and not is_owner()
    message = "The workspace cannot show this. Tell its owner." if names_paths else plain(error)
    st.error(message, icon=":material/error:")
    return True
