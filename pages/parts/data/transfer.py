"""The Data page's public data sets, and its export. Owner only."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from ....db.queries.catalogue import DatasetSummary
from ....db.queries.exports import count_exported
from ....db.queries.masks import has_segmentations
from ....engine.formats.downloads import PUBLIC_SETS
from ....engine.text import shell_command
from ....engine.workflows.data.export_masks import exported_zip
from ..cache import current_workspace, read
from ..widgets.actions import action
from .importing import import_job, is_importing

_MOST_MASKS = 2000  # a download is held in memory
_IMAGES, _COCO = "Mask images and a legend", "COCO"


def public_datasets() -> None:
    """Draw a card for each public data set, with its terms and a button that fetches it."""
    columns = st.columns(len(PUBLIC_SETS), border=True)
    for column, (name, public) in zip(columns, PUBLIC_SETS.items(), strict=True):
        column.subheader(public.title, anchor=False)
        column.markdown(public.summary)
        column.caption(f"**Terms.** {public.terms}\n\n**Credit.** {public.credit}")
        with column:
            action(
                "Download and import",
                partial(import_job().start, f"The download of {public.title}", ["download", name]),
                key=f"download-{name}",
                icon=":material/download:",
                disabled=is_importing(),
            )


def export_form(datasets: Sequence[DatasetSummary]) -> None:
    """Draw the choice of data sets and of a format, and the button that downloads them."""
    with_photos = {d.name: d for d in datasets if d.kind != "segmenter"}
    imported = [name for name, dataset in with_photos.items() if dataset.kind == "imported"]
    st.markdown(
        "One zip file, with a folder of photos and masks for each data set, and for each person "
        "who labelled its photos here. Importing it gives the same labels back. The photos carry "
        "no GPS position or other metadata."
    )
    names = st.multiselect("Data sets", with_photos, imported or list(with_photos))
    coco = st.segmented_control("As", [_IMAGES, _COCO], default=_IMAGES, required=True) == _COCO
    if not names:
        return
    count = read(count_exported, [with_photos[name].dataset_id for name in names])
    if coco and any(read(has_segmentations, with_photos[n].dataset_id) for n in names):
        st.info(
            "COCO cannot hold regions without classes. Choose mask images.", icon=":material/info:"
        )
    elif not count:
        st.info("These photos have no masks yet. Label some first.", icon=":material/info:")
    elif count > _MOST_MASKS:
        st.info(f"{count:,} masks are too many for a browser. Run this:", icon=":material/info:")
        command = ["eigenregions", "--workspace", str(current_workspace().folder)]
        command += ["export", "masks", "--out=masks.zip"]
        if coco:
            command.append("--format=coco")
        st.code(shell_command(command + [f"--dataset={name}" for name in names]), wrap_lines=True)
    else:
        st.download_button(
            f"Download {count:,} masks",
            partial(exported_zip, current_workspace(), names, coco=coco),
            "masks.zip",
            "application/zip",
            on_click="ignore",
            type="primary",
            icon=":material/download:",
        )
