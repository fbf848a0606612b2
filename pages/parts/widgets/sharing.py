"""Passing a view on: its address, a link that lets someone in, and saving it under a title."""

from urllib.parse import parse_qs, urlencode, urljoin

import streamlit as st

from ....db.links import Links, Role, link_address
from ....db.queries.saved_views import SavedView, save_view, saved_views
from ..cache import current_workspace, read
from ..navigation import HOME
from ..server.access import is_owner
from ..server.gate import needs_links
from .text import bold, plain

_SAVED_KEY = "saved"


def full_address(page: str = HOME, query: str = "") -> str:
    """Return a page's address, as the visitor's browser reaches it."""
    path = urljoin(st.context.url or "/", "./" if page == HOME else page)
    return f"{path}?{query}" if query else path


def permanent_query(view: SavedView) -> str:
    """Return the query that opens a saved view, with its title and note."""
    return f"{view.query}&{_SAVED_KEY}={view.view_id}".removeprefix("&")


def saved_view_notice() -> None:
    """Show the title and note of the saved view that is open, until a control is changed."""
    if _SAVED_KEY not in st.query_params:
        return
    views = {str(view_id): view for view_id, view in read(saved_views).items()}
    view = views.get(st.query_params[_SAVED_KEY])
    if view and view.page == st.session_state["page"] and _is_open(view):
        lines = [bold(view.title), *map(plain, view.note.splitlines())]
        st.info("  \n".join(lines), icon=":material/bookmark:")
    else:
        del st.query_params[_SAVED_KEY]


@st.fragment
def share_button() -> None:
    """Offer this view's address and, to the owner, to save it."""
    popover = st.popover("Share view", icon=":material/link:", key="share-view", on_change="rerun")
    if not popover.open:
        return
    page = st.session_state["page"]
    query = urlencode({key: st.query_params.get_all(key) for key in _keys()}, doseq=True)
    with popover, st.container(width=420):
        st.caption("This address opens the view as it is now. It holds no secret.")
        st.code(full_address(page, query), None, wrap_lines=True)
        if not is_owner():
            return
        if not needs_links():
            st.caption("It works on this machine. For others, start `eigenregions serve --share`.")
        elif st.button("Make a viewer link to it", help="For someone who has no link yet."):
            secret = Links(current_workspace()).create(Role.VIEWER, f"to the {page} page")
            st.code(link_address(full_address(page, query), secret), None, wrap_lines=True)
        _save_form(page, query)


def _save_form(page: str, query: str) -> None:
    with st.form("save-view", border=False):
        title = st.text_input("Title", max_chars=200).strip()
        note = st.text_area("Note", max_chars=4000, height=80)
        if not st.form_submit_button("Save view", type="primary"):
            return
    if not title:
        st.error("Give the view a title.")
        return
    run_ids = sorted(
        {int(id_) for key in ("run", "against") for id_ in st.query_params.get_all(key) if id_}
    )
    with current_workspace().write() as cursor:
        view_id = save_view(cursor, title, note, page, query, run_ids)
        view = saved_views(cursor)[view_id]
    st.caption("Saved on the Share page. Its permanent link:")
    st.code(full_address(page, permanent_query(view)), None, wrap_lines=True)


def _keys() -> list[str]:
    return [key for key in st.query_params if key != _SAVED_KEY]


def _is_open(view: SavedView) -> bool:
    saved = parse_qs(view.query, keep_blank_values=True)
    return all(st.query_params.get_all(key) == values for key, values in saved.items())
