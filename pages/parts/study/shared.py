"""What the pages that show a run's results share."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from ....db.queries.runs import Run
from ....db.workspace import Workspace
from ....engine.figures.measures import MEASURES
from ....engine.figures.study import paper
from ....engine.figures.study.results import Results
from ....engine.workflows.explore.findings import MaskedPhoto, load_results
from ....engine.workflows.study.settings import settings_of
from ..cache import cached, current_workspace, read_run
from ..navigation import go
from ..runs.choice import pick_run
from ..widgets.controls import choose, select, toggle
from ..widgets.header import Header
from ..widgets.text import plain

CLICK = "Click to see the photos behind a number."
_COLUMN_MEASURES = dict.fromkeys(["spread_low", "spread_high", "paper_distance"], "distance")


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


def pick_segmenter(label: str, run: Run, names: Sequence[str], default: str | None = None) -> str:
    """Draw the choice among short names, as `Results` has them. The address holds the spec."""
    settings = settings_of(run)
    specs, usual = map(settings.spec, names), default and settings.spec(default)
    return settings.label(select(label, "segmenter", specs, default=usual, show=settings.label))


def follow(run: Run, picked: dict[str, Any] | None, measure: str, **more: object) -> None:
    """Leave for the photos behind the number that was clicked, if one was.

    It is a `measure`, unless it is in a table's column that is named after another one.
    """
    if not picked:
        return
    column = _COLUMN_MEASURES.get(picked.get("column", ""), picked.get("column"))
    address = {key: picked[key] for key in picked.keys() & {"class", "eigenregions", "classifier"}}
    for key in picked.keys() & {"segmenter", "reference"}:
        address[key] = settings_of(run).spec(picked[key])
    address["measure"] = column if column in MEASURES else measure
    go("photos", {"run": run.run_id} | address | more)


def show_photo(photo: MaskedPhoto, classes: Sequence[str]) -> None:
    """Show a photo, small, with its class tinted. `classes` are those of its run."""
    jpeg = cached(_jpeg, photo, current_workspace(), classes)
    st.image(jpeg, plain(photo.name), alt=f"{photo.name}, with {photo.class_name} tinted")


def _jpeg(photo: MaskedPhoto, workspace: Workspace, classes: Sequence[str]) -> bytes:
    return photo.jpeg(workspace.pictures, classes)
