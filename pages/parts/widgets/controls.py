"""Controls whose values live in the address, so that any view can be opened again from it.

Values are written as ids, never as labels, and defaults are written too: a link keeps its meaning
when the defaults move on. A value that the address has wrong gives way to the default.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import streamlit as st

from .subject import note_choice
from .text import plain

Option = TypeVar("Option")
Number = TypeVar("Number", int, float)

_FOLLOW_THE_USER = ("run", "class")
"""Keys whose choice is kept when the user moves to another page."""

_MOST_BUTTONS = 5


def select(
    label: str,
    key: str,
    options: Iterable[Option],
    *,
    default: Option | None = None,
    show: Callable[[Option], str] = str,
    help: str | None = None,
    width: int = 220,
) -> Option:
    """Draw a select box. An option's id is its ``str``; `show` gives its label, as plain text."""
    by_id = {str(option): option for option in options}
    state = _bind(key, _chosen(key, list(by_id), default))
    labels = {name: show(option) for name, option in by_id.items()}
    st.selectbox(label, labels, format_func=labels.__getitem__, help=help, width=width, **state)
    note_choice(key, label, chosen := st.query_params[key], labels[chosen])
    return by_id[chosen]


def choose(
    label: str,
    key: str,
    options: Iterable[Option],
    *,
    default: Option | None = None,
    show: Callable[[Option], str] = str,
    help: str | None = None,
) -> Option:
    """Draw a row of buttons of which one is down, or a select box if there are many options."""
    by_id = {str(option): option for option in options}
    if len(by_id) > _MOST_BUTTONS:
        return select(label, key, by_id.values(), default=default, show=show, help=help)
    state = _bind(key, _chosen(key, list(by_id), default))
    labels = {name: plain(show(option)) for name, option in by_id.items()}
    st.segmented_control(
        label, labels, required=True, format_func=labels.__getitem__, help=help, wrap=True, **state
    )
    note_choice(key, label, chosen := st.query_params[key], show(by_id[chosen]))
    return by_id[chosen]


def select_many(
    label: str,
    key: str,
    options: Iterable[Option],
    *,
    default: Iterable[Option] = (),
    show: Callable[[Option], str] = str,
    help: str | None = None,
    placeholder: str | None = None,
) -> list[Option]:
    """Draw a box that takes any number of options."""
    by_id = {str(option): option for option in options}
    wanted = st.query_params.get_all(key) or map(str, default)
    ids = [name for name in dict.fromkeys(wanted) if name in by_id]
    labels = {name: show(option) for name, option in by_id.items()}
    state = _bind(key, ids)
    st.multiselect(
        label, labels, format_func=labels.__getitem__, help=help, placeholder=placeholder, **state
    )
    return [by_id[name] for name in ids]


def toggle(label: str, key: str, *, default: bool = False, help: str | None = None) -> bool:
    """Draw a switch."""
    value = {"1": True, "0": False}.get(st.query_params.get(key, ""), default)
    st.toggle(label, help=help, **_bind(key, value))
    return value


def slider(
    label: str,
    key: str,
    low: Number,
    high: Number,
    *,
    default: Number,
    step: Number | None = None,
    format: str | None = None,
    help: str | None = None,
) -> Number:
    """Draw a slider, of whole numbers if `default` is one."""
    value = _number(key, low, high, default)
    if low < high:
        st.slider(label, low, high, step=step, format=format, help=help, **_bind(key, value))
    return value


def text(
    label: str,
    key: str,
    *,
    placeholder: str | None = None,
    help: str | None = None,
    width: int = 220,
) -> str:
    """Draw a box for one line of text."""
    value = st.query_params.get(key, "")
    st.text_input(label, placeholder=placeholder, help=help, width=width, **_bind(key, value))
    return value


def pager(key: str, pages: int) -> int:
    """Draw page numbers, if there are several pages, and return the chosen one, from 1.

    The pager whose `key` is ``page`` goes back to 1 when the user changes any other control.
    """
    value = _number(key, 1, max(pages, 1), 1)
    if pages > 1:
        st.pagination(pages, **_bind(key, value))
    return value


def paged(key: str, items: Sequence[Option], per_page: int) -> Sequence[Option]:
    """Draw a `pager` for `items`, and return those on the chosen page."""
    first = per_page * (pager(key, math.ceil(len(items) / per_page)) - 1)
    return items[first : first + per_page]


def unfold(label: str, name: str) -> bool:
    """Draw a switch that starts off, and is in the address only while it is on."""
    widget, unfolded = f"unfold-{name}", st.query_params.get_all("unfold")

    def changed() -> None:
        names = set(st.query_params.get_all("unfold")) - {name}
        st.query_params["unfold"] = sorted(names | {name} if st.session_state[widget] else names)

    st.session_state[widget] = name in unfolded
    return st.toggle(label, key=widget, on_change=changed)


def new_click(name: str, picked: dict[str, Any] | None) -> dict[str, Any] | None:
    """Return a chart's selection if it has just been made, for the caller to put in the address.

    A chart keeps its selection in the browser alone, where no link or saved view would have it.
    """
    before, st.session_state[f"picked-{name}"] = st.session_state.get(f"picked-{name}"), picked
    return picked if picked != before else None


def _chosen(key: str, ids: Sequence[str], default: object) -> str:
    """Return the id in the address, else the one chosen on another page, else the default."""
    fallback = str(default) if default is not None and str(default) in ids else ids[0]
    kept = f"kept-{key}-{fallback}"  # so a new run, being a new default, ends the old choice
    candidates = (st.query_params.get(key), st.session_state.get(kept), fallback)
    value = next(str(name) for name in candidates if name in ids)
    if key in _FOLLOW_THE_USER:
        st.session_state[kept] = value
    return value


def _number(key: str, low: Number, high: Number, default: Number) -> Number:
    try:
        value = type(default)(st.query_params.get(key, ""))
    except ValueError:
        return min(max(default, low), high)
    return value if low <= value <= high else min(max(default, low), high)


def _bind(key: str, value: object) -> dict[str, Any]:
    """Put `value` in the address and in a widget, and return that widget's arguments."""
    widget = f"address-{key}"
    st.session_state[widget] = value
    _write(key, value)

    def changed() -> None:
        if key != "page":
            st.query_params.pop("page", None)
        _write(key, st.session_state[widget])

    return {"key": widget, "on_change": changed}


def _write(key: str, value: object) -> None:
    if isinstance(value, bool):
        value = int(value)
    values = value if isinstance(value, list) else [value]
    texts = list(map(str, values)) or [""]
    if st.query_params.get_all(key) != texts:
        st.query_params[key] = texts
