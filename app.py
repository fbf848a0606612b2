"""The dashboard. Start it with ``eigenregions serve`` or ``streamlit run app.py``."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

import streamlit as st
from starlette.middleware import Middleware

from eigenregions.db.workspace import Workspace
from eigenregions.engine.runtime.process import tune_process
from eigenregions.pages.parts.navigation import HOME, show_page
from eigenregions.pages.parts.server.access import require_visitor
from eigenregions.pages.parts.server.gate import Gate
from eigenregions.pages.parts.server.warming import WarmUp
from eigenregions.pages.parts.widgets.text import explain_error


def main() -> None:
    """Show the page that the address asks for, to those who may see it."""
    require_visitor()
    show_page()


@asynccontextmanager
async def preload(app: st.App) -> AsyncIterator[None]:
    """Spare visitors two waits: for the charting libraries, and to open the database anew."""
    tune_process()
    import_module(f"eigenregions.pages.{HOME}")
    Workspace().database.linger_seconds = 0.15
    yield


app = st.App(
    main,
    lifespan=preload,
    middleware=[Middleware(Gate), Middleware(WarmUp)],
    on_script_error=explain_error,
)
