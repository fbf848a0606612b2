"""The dashboard. Start it with ``eigenregions serve`` or ``streamlit run app.py``."""

import streamlit as st
from starlette.middleware import Middleware

from eigenregions.pages.parts.navigation import preload, show_page
from eigenregions.pages.parts.server.access import require_visitor
from eigenregions.pages.parts.server.gate import Gate
from eigenregions.pages.parts.widgets.text import explain_error


def main() -> None:
    """Show the page that the address asks for, to those who may see it."""
    require_visitor()
    show_page()


app = st.App(main, lifespan=preload, middleware=[Middleware(Gate)], on_script_error=explain_error)
