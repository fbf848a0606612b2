"""The Python side of the labelling canvas: what it is sent, and storing what it sends back."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Annotated

import numpy as np
import streamlit as st
from pydantic import AfterValidator, BaseModel, Field, TypeAdapter

from ....engine.arrays import Ints, Pixels
from ....engine.figures.colours import class_colour
from ....engine.masks.edits import UNMARKED, Edit
from ....engine.masks.encoding import run_lengths
from ....engine.masks.legend import class_name
from ....engine.masks.mask import Mask
from ....engine.photos.read import STORED_SIDE
from ....engine.photos.write import data_url, encode_png
from ....engine.workflows.label.labelling import Labeller

_KEY = "canvas"
_SOURCES = [Path(__file__).with_suffix(end).read_text("utf-8") for end in (".html", ".css", ".js")]
_Name = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(class_name)]
_Side = Annotated[int, Field(ge=1, le=STORED_SIDE)]


class _Stroke(BaseModel):
    names: tuple[_Name, ...] = Field(min_length=1)
    edges: list[int]
    """The pixels, in reading order, at which the stroke starts and stops."""


class _Sent(BaseModel):
    client: str
    number: int
    photo: int
    width: _Side
    height: _Side
    paint: list[_Stroke]
    finish: list[tuple[_Name, bool]]
    step: int = Field(ge=-1, le=1)

    def edit(self) -> Edit:
        pixels = np.arange(self.width * self.height).reshape(self.height, self.width)
        paint = [(s.names, np.searchsorted(s.edges, pixels, "right") % 2 == 1) for s in self.paint]
        return Edit(paint, dict(self.finish))


def store_edits(labeller: Labeller) -> int:
    """Store the canvas's edits that are new, and return how many photos on they ask to go."""
    stored: dict[str, int] = st.session_state.setdefault("stored-edits", {})
    sent = TypeAdapter(list[_Sent]).validate_python(
        st.session_state.get(_KEY, {}).get("edits") or []
    )
    new = [own for own in sent if own.number > stored.get(own.client, 0)]
    for photo_id, same in groupby(new, lambda own: own.photo):
        if edits := [own.edit() for own in same if own.paint or own.finish]:
            labeller.apply(photo_id, edits)
    stored.update({own.client: own.number for own in new})
    return sum(own.step for own in new)


def canvas(
    labeller: Labeller,
    photo_id: int,
    pixels: Pixels,
    labels: Mask,
    regions: Ints,
    classes: Sequence[str],
    draft: tuple[Ints, str],
) -> None:
    """Draw a photo to label. `draft` is what `label_aids.draft` returns."""
    painted = {*classes, *("\n".join(names) for names in labels.present if names != UNMARKED)}
    data = {
        "subject": f"{labeller.name} {photo_id}",
        "photo": photo_id,
        "width": pixels.shape[1],
        "height": pixels.shape[0],
        "picture": data_url(encode_png(pixels), "png"),
        "regions": _runs(regions),
        "classes": list(classes),
        "colours": [(name, class_colour(name)) for name in sorted(painted)],
        "names": list(labels.present),
        "labels": _runs(labels.regions),
        "finished": sorted(labels.looked_for),
        "draft": _runs(draft[0]),
        "source": draft[1],
        "stored": st.session_state["stored-edits"],
    }
    html, css, js = _SOURCES
    mount = st.components.v2.component("label_canvas", html=html, css=css, js=js)
    mount(key=_KEY, data=data, on_edits_change=lambda: None)


def _runs(plane: Ints) -> list[list[int]]:
    return [array.tolist() for array in run_lengths(plane)]
