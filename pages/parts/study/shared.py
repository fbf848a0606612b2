"""What the pages that show a run's results share."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from ....db.queries.runs import Run
from ....db.workspace import Workspace
from ....engine.figures.study import paper
from ....engine.figures.study.results import Results
from ....engine.names import HUMAN
from ....engine.workflows.explore.findings import MaskedPhoto, load_results
from ..cache import cached, current_workspace, read_run
from ..navigation import go
from ..runs.choice import pick_run
from ..widgets.controls import choose, toggle
from ..widgets.header import Header
from ..widgets.text import plain

CLICK = "Click to see the photos behind a number."


def open_study(page: Header) -> tuple[Run, Results]:
    """Draw the choice of a run, and return it with its tables."""
    run = pick_run(page)
    return run, read_run(run, load_results)


def pick_class(page: Header, names: Sequence[str]) -> str:
    """Draw the choice of a class."""
    with page.controls:
        return choose("Class", "class", names)


def paper_switch(page: Header, results: Results) -> bool:
    """Offer the paper's numbers beside ours, if it studied any of the run's classes."""
    if not paper.DISTANCES.keys() & set(results.class_names):
        return False
    with page.controls:
        shown = toggle("Paper's numbers", "paper", help=paper.NOTE)
    if shown:
        page.notices.caption(f":violet-badge[Paper] {paper.NOTE}")
    return shown


def follow(run: Run, picked: dict[str, Any] | None) -> None:
    """Leave for the photos behind the number that was clicked, if one was."""
    if not picked:
        return
    if picked.get("segmenter") == HUMAN and "reference" in picked:
        picked["segmenter"] = picked["reference"]
    keys = ("class", "segmenter", "eigenregions", "classifier")
    go("photos", {"run": run.run_id} | {key: picked[key] for key in keys if key in picked})


def show_photo(photo: MaskedPhoto) -> None:
    """Show a photo, small, with its class tinted."""
    jpeg = cached(_jpeg, photo, current_workspace())
    st.image(jpeg, plain(photo.name), alt=f"{photo.name}, with {photo.class_name} tinted")


def _jpeg(photo: MaskedPhoto, workspace: Workspace) -> bytes:
    return photo.jpeg(workspace.pictures)
