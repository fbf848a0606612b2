"""The Python side of the labelling canvas: what it is sent, and storing what it sends back."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import streamlit as st
from pydantic import AfterValidator, BaseModel, Field, TypeAdapter

from ....db.queries.labelling import subject
from ....db.workspace import Workspace
from ....engine.arrays import Ints
from ....engine.errors import InputError
from ....engine.figures.colours import class_colour
from ....engine.masks.edits import UNMARKED, Edit
from ....engine.masks.encoding import run_lengths
from ....engine.masks.legend import class_name
from ....engine.photos.read import STORED_SIDE
from ....engine.photos.write import data_url, encode_png
from ....engine.workflows.label.labelling import Labeller
from ..widgets.text import plain
from .queue import NAME_COOKIE, OpenPhoto

_KEY = "canvas"
_HTML, _CSS, _OUTBOX_JS, _CANVAS_JS = (
    Path(__file__).with_name(name).read_text("utf-8")
    for name in ("canvas.html", "canvas.css", "outbox.js", "canvas.js")
)
_Name = Annotated[str, Field(min_length=1), AfterValidator(class_name)]
_Side = Annotated[int, Field(ge=1, le=STORED_SIDE)]


class _Stroke(BaseModel):
    names: tuple[_Name, ...] = Field(min_length=1)
    edges: list[int]
    """The pixels, in reading order, at which the stroke starts and stops."""


class _Sent(BaseModel):
    client: str
    number: int
    labeller: str
    photo: int
    picture: str
    """The key of the photo's picture: a tab can outlive the workspace that it was opened on."""
    width: _Side
    height: _Side
    paint: list[_Stroke]
    finish: list[tuple[_Name, bool]]
    step: int = Field(ge=-1, le=1)

    def edit(self) -> Edit:
        pixels = np.arange(self.width * self.height).reshape(self.height, self.width)
        paint = [(s.names, np.searchsorted(s.edges, pixels, "right") % 2 == 1) for s in self.paint]
        return Edit(paint, dict(self.finish))


@dataclass
class _Receipts:
    """The number of the last edit that this session has dealt with, by client."""

    numbers: dict[str, int] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)


def store_edits(workspace: Workspace, move: Callable[[int], None]) -> None:
    """Store the edits that the canvas has sent and that are new, and `move` as they ask.

    The canvas sends an edit until it sees the receipt, which `canvas` or `hidden_canvas` carries.
    """
    sent = st.session_state.get(_KEY, {}).get("edits") or []
    receipts, problems = _receipts(), []
    with receipts.lock:  # the script that an earlier stroke started may still be storing it
        edits = TypeAdapter(list[_Sent]).validate_python(sent)
        new = [edit for edit in edits if edit.number > receipts.numbers.get(edit.client, 0)]
        for _, group in groupby(new, lambda edit: (edit.labeller, edit.photo, edit.picture)):
            same_photo = list(group)
            try:
                _store(workspace, same_photo)
            except InputError as error:
                problems.append(error)
            receipts.numbers.update({edit.client: edit.number for edit in same_photo})
            move(sum(edit.step for edit in same_photo))
    for problem in problems:
        st.warning(plain(problem), icon=":material/warning:")


def canvas(
    photo: OpenPhoto, regions: Ints, classes: Sequence[str], suggested: Ints, source: str
) -> None:
    """Draw a photo to label by clicking on its `regions`.

    `suggested` and `source` are what `aids.draft` returns. The arrays are of the photo's size.
    """
    labels, (height, width) = photo.labels, photo.pixels.shape[:2]
    painted = {*classes, *("\n".join(names) for names in labels.present if names != UNMARKED)}
    _mount(
        photo.labeller,
        photo=photo.subject.photo_id,
        picture=photo.subject.picture,
        width=width,
        height=height,
        url=data_url(encode_png(photo.pixels), "png"),
        regions=_runs(regions),
        classes=list(classes),
        colours=[(name, class_colour(name, painted)) for name in sorted(painted)],
        names=list(labels.present),
        labels=_runs(labels.regions),
        finished=sorted(labels.looked_for),
        draft=_runs(suggested),
        source=source,
    )


def hidden_canvas(labeller: Labeller) -> None:
    """Take the place of `canvas` where there is nothing to paint, for the edits still under way."""
    _mount(labeller)


def _mount(labeller: Labeller, **data: Any) -> None:
    data |= {"labeller": labeller.name, "cookie": NAME_COOKIE, "stored": dict(_receipts().numbers)}
    js = _OUTBOX_JS + _CANVAS_JS
    component = st.components.v2.component("label_canvas", html=_HTML, css=_CSS, js=js)
    component(key=_KEY, data=data, on_edits_change=lambda: None)


def _receipts() -> _Receipts:
    receipts: _Receipts = st.session_state.setdefault("canvas receipts", _Receipts())
    return receipts


def _store(workspace: Workspace, same_photo: Sequence[_Sent]) -> None:
    first = same_photo[0]
    if edits := [sent.edit() for sent in same_photo if sent.paint or sent.finish]:
        with workspace.read() as cursor:
            photo = subject(cursor, first.photo)
        if photo is None or photo.picture != first.picture:
            raise InputError("Some strokes were not stored: their photo is no longer here.")
        Labeller(workspace, first.labeller).apply(first.photo, edits)


def _runs(plane: Ints) -> list[list[int]]:
    return [array.tolist() for array in run_lengths(plane)]
