"""The Data page's list of data sets, and a look inside one."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from ....db.queries import catalogue
from ....db.queries.catalogue import DatasetSummary
from ....db.queries.masks import mask_records
from ....db.workspace import Workspace
from ....engine.arrays import Pixels
from ....engine.figures.colours import class_colour
from ....engine.figures.explore.photos import Panel, panels_html
from ....engine.figures.overlays import fitted, is_bare, mask_overlay, scaled
from ....engine.masks.mask import Mask
from ....engine.photos.read import decode_photo
from ....engine.workflows.data.datasets import remove_dataset, remove_photos, rename_dataset
from ....engine.workflows.photo_sources import load_mask
from ..cache import current_workspace, from_workspace, read
from ..server.access import is_owner
from ..widgets.actions import action
from ..widgets.controls import pager, select, toggle
from ..widgets.display import table
from ..widgets.panels import panel_style
from ..widgets.text import bold, colour_chip, plain

_PER_PAGE = 18
_SIDE = 224
_MOST_KEYS = 40
_KINDS = {
    "imported": "imported", "generated": "generated demo",
    "labelled": "labelled here", "segmenter": "a segmenter's maps",
}  # fmt: skip
CLASS_COLUMNS: dict[str, Any] = {
    "class": "Class",
    "photos": st.column_config.NumberColumn("Photos", format="localized"),
    "share": st.column_config.NumberColumn(
        "Mean share", format="percent", step=0.001, help="Of the frame, where the class is marked."
    ),
}


def browse(datasets: Sequence[DatasetSummary]) -> None:
    """Draw the data sets, and a page of the chosen one's photos."""
    rows = [
        (d.name, _KINDS[d.kind], d.format, d.photos, d.masks, ", ".join(d.classes), d.created)
        for d in datasets
    ]
    columns = ["Name", "Kind", "Format", "Photos", "Masks", "Classes", "Added"]
    added = st.column_config.DateColumn(format="D MMM YYYY")
    table("Data sets", pd.DataFrame(rows, columns=columns), columns={"Added": added})

    by_id = {dataset.dataset_id: dataset for dataset in datasets}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        dataset = by_id[select("Look inside", "dataset", by_id, show=lambda key: by_id[key].name)]
        actions = st.container(horizontal=True, width="content") if is_owner() else None
        with_masks = bool(dataset.masks) and toggle("Show masks", "masks", default=True)
    if dataset.kind == "generated":
        st.caption("These scenes are generated, not photographed. They never mix with your photos.")
    counts = read(catalogue.class_counts, dataset.dataset_id)
    pictures = st.container()
    page = pager("page", math.ceil(dataset.photos / _PER_PAGE))
    members = read(catalogue.members, dataset.dataset_id, _PER_PAGE, (page - 1) * _PER_PAGE)
    if actions:
        with actions:
            _rename(dataset)
            _remove(dataset)
            _remove_photos(dataset, members)
    with pictures:
        _show_grid(*from_workspace(_members_grid, members, with_masks))
    if len(counts):
        table("Classes", counts, columns=CLASS_COLUMNS)


def picture_grid(pictures: Sequence[tuple[str, Pixels, Mask | None]]) -> None:
    """Draw photos under their masks, each above its file's name, after a key to the colours."""
    _show_grid(*_grid(pictures))


def _show_grid(classes: Sequence[str], html: str) -> None:
    keys = [colour_chip(class_colour(name, classes), plain(name)) for name in classes[:_MOST_KEYS]]
    if keys:
        st.markdown(" &nbsp; ".join(keys))
    panel_style()
    st.html(html)


def _grid(pictures: Sequence[tuple[str, Pixels, Mask | None]]) -> tuple[list[str], str]:
    """Return the classes that the masks mark, and the pictures as HTML."""
    masks = [mask for _, _, mask in pictures if mask and not is_bare(mask)]
    classes = sorted({name for mask in masks for name, share in mask.shares().items() if share})
    panels = []
    for path, pixels, mask in pictures:
        shown = mask_overlay(pixels, mask, among=classes) if mask else pixels
        panels.append(Panel(path.rpartition("/")[2], "", shown))
    return classes, panels_html(panels, "tiles")


def _members_grid(
    workspace: Workspace, members: Sequence[catalogue.Member], with_masks: bool
) -> tuple[list[str], str]:
    with workspace.read() as cursor:
        records = mask_records(cursor, [member.mask_id for member in members if member.mask_id])
    store, pictures = workspace.pictures, []
    for _, path, picture, mask_id in members:
        if picture:
            pixels = scaled(decode_photo(store.get(picture), path).pixels, _SIDE)
            mask = load_mask(store, records[mask_id]) if mask_id and with_masks else None
            pictures.append((path, pixels, mask and fitted(mask, pixels)))
    return _grid(pictures)


def _rename(dataset: DatasetSummary) -> None:
    key = f"{dataset.dataset_id}-{dataset.name}"
    with (
        st.popover("Rename", icon=":material/edit:", key=f"rename-{key}"),
        st.form(f"renaming-{key}", border=False),
    ):
        name = st.text_input("New name", dataset.name)
        rename = partial(rename_dataset, current_workspace(), dataset.name, name)
        action("Save the name", rename, key=f"save-name-{dataset.dataset_id}", in_form=True)


def _remove(dataset: DatasetSummary) -> None:
    loss = (
        "These labels exist nowhere else unless you exported them."
        if dataset.kind == "labelled"
        else "Your own files stay, as do photos that are labelled here or in another data set."
    )
    action(
        "Remove",
        partial(remove_dataset, current_workspace(), dataset.name),
        key=f"remove-{dataset.dataset_id}",
        confirm=f"Erase {bold(dataset.name)}? Old runs keep their results. {loss}",
        busy="Erasing",
        icon=":material/delete:",
    )


def _remove_photos(dataset: DatasetSummary, members: Sequence[catalogue.Member]) -> None:
    paths = {member.photo_id: member.path for member in members}
    key = f"{dataset.dataset_id}-{dataset.photos}"  # a removal empties the choice
    with st.popover("Remove photos", icon=":material/hide_image:", key=f"remove-photos-{key}"):
        chosen = st.multiselect(
            "Photos on this page", paths, format_func=paths.__getitem__, key=f"photos-{key}",
            select_all=False, width=340,
        )  # fmt: skip
        st.caption("Their masks here go with them. Your own files stay.")
        action(
            "Erase them",
            partial(remove_photos, current_workspace(), dataset.name, chosen),
            key=f"erase-photos-{key}",
            busy="Erasing",
            type="primary",
            disabled=not chosen,
        )
