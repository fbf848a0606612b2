"""Passing a view on: its address, a link that lets someone in, and saving it under a title."""

from collections.abc import Mapping
from functools import partial
from urllib.parse import parse_qs, urlencode, urljoin

import streamlit as st

from ....db.links import Links, Role, link_address
from ....db.queries.saved_views import SavedView, save_view, saved_views
from ....engine.errors import InputError
from ..cache import current_workspace, read
from ..navigation import HOME, Entry, current_page
from ..server.access import is_owner
from ..server.gate import needs_links
from .actions import action
from .dropping import has_dropped_files
from .text import bold, plain

Address = Mapping[str, list[str]]

_SAVED_KEY = "saved"
_RUN_KEYS = ("run", "against")


def full_address(page: str = HOME, address: Address | None = None) -> str:
    """Return a page's URL, as the visitor's browser reaches it."""
    path = urljoin(st.context.url or "/", "./" if page == HOME else page)
    return f"{path}?{urlencode(address, doseq=True)}" if address else path


def saved_address(view: SavedView) -> Address:
    """Return the address that opens a saved view, with its title and note."""
    return parse_qs(view.query, keep_blank_values=True) | {_SAVED_KEY: [str(view.view_id)]}


def is_frozen(page: Entry, address: Address) -> bool:
    """Tell whether `address` shows the same on `page` whatever is imported or computed later."""
    named = all(any(address.get(key, ())) for key in page.frozen_by)
    return page.shareable and bool(page.frozen_by) and named


def saved_view_notice() -> None:
    """Show the title and note of the saved view that is open, until a control is changed."""
    if view := _open_view():
        lines = [bold(view.title), *map(plain, view.note.splitlines())]
        st.info("  \n".join(lines), icon=":material/bookmark:")
    elif _SAVED_KEY in st.query_params:
        if _asked_view() is None:
            st.caption("This saved view has been deleted, with its title and note.")
        del st.query_params[_SAVED_KEY]


def share_button() -> None:
    """Offer to pass this view on, unless it shows what only this visitor has."""
    if current_page().shareable and not has_dropped_files():
        _share_popover()


def viewer_link_button(page: str, address: Address, name: str, *, key: str) -> None:
    """Let the owner make a link that lets a newcomer in at `address`, listed under `name`."""
    if not is_owner() or not needs_links():
        return
    create = partial(Links(current_workspace()).create, Role.VIEWER, name)
    meaning = "For someone who has no link yet. It opens here, and can read the other pages too."
    if secret := action("Make a viewer link to it", create, key=key, help=meaning):
        st.caption("This link lets in whoever has it. Copy it now: it cannot be shown again.")
        st.code(link_address(full_address(page, address), secret), None, wrap_lines=True)


@st.fragment
def _share_popover() -> None:
    popover = st.popover("Share view", icon=":material/link:", key="share-view", on_change="rerun")
    if not popover.open:
        return
    page, view = current_page(), _open_view()
    address = {key: st.query_params.get_all(key) for key in st.query_params}
    frozen = is_frozen(page, address)
    with popover, st.container(width=420):
        if view:
            what = "Saved on the Share page. This address opens it, with its title and note"
        elif frozen:
            what = "This address opens the view as it is now"
        else:
            what = "This address opens these choices, on the data as they are by then"
        st.caption(f"{what}{', for those who have a link' if needs_links() else ''}.")
        st.code(full_address(page.url, address), None, wrap_lines=True)
        if is_owner() and not needs_links():
            st.caption("It works on this machine. For others, start `eigenregions serve --share`.")
        name = f"to {view.title}" if view else f"to the {page.title} page"
        viewer_link_button(page.url, address, name, key="viewer-link")
        if is_owner() and frozen and not view:
            _save_form(page, address)


def _save_form(page: Entry, address: Address) -> None:
    workspace = current_workspace()

    def save() -> int:
        if not title:
            raise InputError("Give the view a title.")
        query = urlencode(address, doseq=True)
        with workspace.write() as cursor:
            return save_view(cursor, title, note, page.url, query, _run_ids(page, address))

    def open_saved(view_id: int) -> None:
        st.query_params[_SAVED_KEY] = str(view_id)

    with st.form("save-view", border=False):
        title = st.text_input("Title", max_chars=200).strip()
        note = st.text_area("Note", max_chars=4000, height=80)
        action("Save view", save, then=open_saved, in_form=True, type="primary")


def _run_ids(page: Entry, address: Address) -> list[int]:
    """Return the runs that a view shows: those under a key for runs, and any ``run-ID``."""
    values = [(key, value) for key in page.frozen_by for value in address[key]]
    runs = [value for key, value in values if key in _RUN_KEYS or value.startswith("run-")]
    return sorted({int(value.removeprefix("run-")) for value in runs})


def _asked_view() -> SavedView | None:
    asked = st.query_params.get(_SAVED_KEY, "")
    return read(saved_views).get(int(asked)) if asked.isdecimal() and len(asked) < 10 else None


def _open_view() -> SavedView | None:
    """Return the saved view that the address names, if every control is still as it was saved."""
    view = _asked_view()
    if view is None or view.page != current_page().url:
        return None
    unchanged = (
        st.query_params.get_all(key) == saved for key, saved in saved_address(view).items()
    )
    return view if all(unchanged) else None
