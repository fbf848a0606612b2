"""The one kind of button that changes something: safe to click twice, and asking first if need be.

Use `action` wherever a click writes to the workspace or starts a job. A plain ``st.button`` is for
what only changes the view.
"""

import threading
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from ....db.errors import WorkspaceError
from ....engine.errors import InputError
from ..server.access import is_owner
from .text import explain_error

Result = TypeVar("Result")


@dataclass
class _Ticket:
    """The right to do an action once. The button is drawn anew with each `number`."""

    number: int = 0
    used: bool = False
    result: Any = None
    lock: threading.Lock = field(default_factory=threading.Lock)


def action(
    label: str,
    do: Callable[[], Result],
    *,
    key: str | None = None,
    then: Callable[[Result], object] | None = None,
    confirm: str | None = None,
    busy: str | None = None,
    in_form: bool = False,
    **style: Any,
) -> Result | None:
    """Draw a button for the owner that calls `do` once, however often it is clicked meanwhile.

    The page is then drawn again. An error that is meant for users shows beside the button, and
    leaves the rest of the page as it is. A viewer gets no button.

    Parameters
    ----------
    label : str
        The button's text, as Markdown.
    do : callable
        The change. Draw nothing and leave ``st.session_state`` and the address alone in it:
        Streamlit can stop a script at any such call, when the next click arrives.
    key : str, optional
        Tells this button from others with the same label. In a list, put the id of the row's
        subject in it, never the row's place.
    then : callable, optional
        Takes what `do` returned, and changes the view: it may set the address, or `go` to a page.
        It can be called more than once.
    confirm : str, optional
        For what cannot be undone: Markdown that says what will be lost. The button then opens
        this, above a second button, "Yes, <label>".
    busy : str, optional
        What to say beside a spinner while `do` works.
    in_form : bool
        Whether the button submits the ``st.form`` that it is in.
    **style
        As for ``st.button``: `type`, `icon`, `help`, `disabled`, `width`.

    Returns
    -------
    object or None
        What `do` returned, on the one drawing of the page that follows it. Otherwise None.

    Examples
    --------
    ::

        action("Revoke", partial(links.revoke, link_id), key=f"revoke-{link_id}",
               confirm="Ada's link stops working at once.")
    """
    if not is_owner():
        return None
    name = f"action-{key or label}"
    ticket: _Ticket = st.session_state.setdefault(name, _Ticket())
    clicked_again = st.session_state.get(f"{name}-{ticket.number}")
    result: Result | None = None
    with ticket.lock:  # the script that the first click started may still be in `do`
        if ticket.used and not clicked_again:
            result, ticket.result = ticket.result, None
            ticket.number, ticket.used = ticket.number + 1, False

    button = st.form_submit_button if in_form else st.button
    widget = f"{name}-{ticket.number}"
    if confirm is None:
        clicked = button(label, key=widget, **style)
    else:
        with st.popover(label, key=f"{widget}-question", **style), st.container(width=320):
            st.markdown(confirm)
            clicked = button(f"Yes, {label[0].lower()}{label[1:]}", key=widget, type="primary")
    if clicked and _use(ticket, do, busy):
        if then:
            then(ticket.result)
        st.rerun()
    return result


def _use(ticket: _Ticket, do: Callable[[], object], busy: str | None) -> bool:
    """Call `do` unless an earlier click did, and tell whether it has succeeded."""
    try:
        with st.spinner(busy) if busy else nullcontext(), ticket.lock:
            if not ticket.used:
                ticket.result, ticket.used = do(), True
    except (InputError, WorkspaceError) as error:
        explain_error(error)
    return ticket.used
