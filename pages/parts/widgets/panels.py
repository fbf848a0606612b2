"""Pictures of one photo side by side, and the key to their colours."""

from collections.abc import Iterable
from pathlib import Path

import streamlit as st

from ....engine.figures.colours import class_colour
from ....engine.figures.explore.photos import FALSE_ALARM, MISSED, Panel, panels_html
from .text import colour_chip, plain


def colour_key(class_name: str, among: Iterable[str] = (), *, mistakes: bool = False) -> None:
    """Say what the colours of panels mean. `among` is the classes of the run."""
    colour = class_colour(class_name, among)
    keys = [colour_chip(colour, f"{plain(class_name)}, and the regions that match it")]
    if mistakes:
        keys.append(colour_chip(MISSED, "missed by the classifier"))
        keys.append(colour_chip(FALSE_ALARM, "false alarm"))
    keys.append("\N{SQUARE WITH UPPER RIGHT TO LOWER LEFT FILL}&nbsp;not labelled")
    st.caption(" &nbsp; ".join(keys))


def panel_style() -> None:
    """Load the style of panels, once on a page that shows them."""
    st.html(Path(__file__).with_suffix(".css"))


def show_panels(panels: Iterable[Panel], *, large: bool = False) -> None:
    """Draw panels in rows that wrap."""
    st.html(panels_html(panels, "large" if large else "strip"))
