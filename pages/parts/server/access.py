"""What the visitor of a page may do. Only the owner writes, starts work or names a server path."""

import streamlit as st
from streamlit import config

from ....db.links import Role
from .gate import LINK_HEADER, ROLE_HEADER


def _role() -> str | None:
    if config.get_option("global.appTest"):  # no server, so no gate
        return Role.OWNER
    return st.context.headers.get(ROLE_HEADER)


def is_owner() -> bool:
    """Tell whether the visitor may write. If not, do not draw the control: disabled is not safe."""
    return _role() == Role.OWNER


def visitor_link_id() -> str | None:
    """Return the id of the link by which the visitor came in, if they needed one."""
    return st.context.headers.get(LINK_HEADER) or None


def require_owner(action: str) -> None:
    """End the page here for a viewer, saying that only the owner can do `action`."""
    if not is_owner():
        st.info(f"Your link only reads. The owner can {action}.", icon=":material/lock:")
        st.stop()


def require_visitor() -> None:
    """End the page here unless the gate let the visitor in."""
    if _role() is None:
        st.error("Start the dashboard with `eigenregions serve` or `streamlit run app.py`.")
        st.stop()
