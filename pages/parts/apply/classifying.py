"""The widgets of the Classify page."""

from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st

from ....db.queries.catalogue import default_datasets
from ....db.queries.planning import class_photo_counts
from ....engine.arrays import Pixels, SizeWH
from ....engine.features.dinov2 import load_dinov2
from ....engine.masks.legend import DEFAULT_CLASSES
from ....engine.models.maps.files import MOST_CLASSES, Model
from ....engine.photos.read import decode_photo
from ....engine.photos.write import encode_png
from ....engine.workflows.apply.classifying import TRAINED, ChosenModel, model_path
from ....engine.workflows.jobs.job import Job
from ..cache import current_workspace, read
from ..navigation import link
from ..widgets.actions import action
from ..widgets.display import table
from ..widgets.dropping import dropped_photos
from ..widgets.job_progress import job_outcome, job_progress
from ..widgets.text import plain

_REPORT_NAMES = {
    "class": "Class", "photos": "Test photos", "iou": "IoU", "iou_low": "IoU from",
    "iou_high": "IoU to", "pixel_rate": "Balanced accuracy, pixels",
    "rate": "Balanced accuracy, regions", "low": "From", "high": "To", "reason": "Note",
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Classified:
    """An uploaded photo, and what the model sees in it."""

    name: str
    size_wh: SizeWH
    pixels: Pixels
    scores: dict[str, float]


def classified_photos(chosen: ChosenModel) -> list[Classified]:
    """Draw the drop zone, list the files that cannot be used, and classify the others."""
    model = chosen.saved.model

    def classify(data: bytes, name: str) -> Classified:
        photo = decode_photo(data, name, white=None)
        _load_weights(model)
        return Classified(name, photo.size_wh, photo.pixels, model.predict(photo.pixels).scores())

    written = model_path(current_workspace(), chosen.name).stat().st_mtime_ns
    return dropped_photos(classify, (chosen.name, written))


def _load_weights(model: Model) -> None:
    """Load the pretrained weights that `model` needs."""
    if model.pretrained:
        with st.spinner("Loading the pretrained weights. The first time, that downloads 88 MB."):
            load_dinov2()


def picture(pixels: Pixels, caption: str) -> None:
    """Draw a picture without loss, over a caption in plain text."""
    st.image(encode_png(pixels), plain(caption), "stretch", output_format="PNG", alt=caption)


def model_report(chosen: ChosenModel) -> None:
    """Show how a trained model does on the test split."""
    if chosen.saved.report:
        table(
            "This model on the test split",
            pd.DataFrame(chosen.saved.report).dropna(axis=1, how="all"),
            columns={
                key: st.column_config.NumberColumn(label, format="%.3f")
                if key not in ("class", "photos", "reason")
                else label
                for key, label in _REPORT_NAMES.items()
            },
            caption="IoU is the overlap of map and mask over their union. Balanced accuracy is "
            "the mean of the true-positive and true-negative rates: 0.5 is chance. Ranges are 95% "
            "intervals.",
        )
    if chosen.name == TRAINED and not chosen.saved.model.pretrained:
        st.caption(
            "This model has the classic features, which learn most classes less well than the "
            "pretrained ones. Training uses those when it can download their weights, or finds "
            "them in the folder that `EIGENREGIONS_WEIGHTS` names."
        )


def training_form() -> None:
    """Offer to train a model on the workspace's masks, and follow that job."""
    st.subheader("Train your own model", anchor=False)
    job = Job.named(current_workspace().folder, "train")
    if job_progress(job):
        return
    job_outcome(job)
    ids = [dataset.dataset_id for dataset in read(default_datasets)]
    counts = {name: photos for name, photos in read(class_photo_counts, ids).items() if photos}
    if not counts:
        st.caption("A model can learn any class that has masks. This workspace has none yet.")
        link("data", "Import photos with masks", {"view": "import"})
        return
    st.caption(
        "It learns from the photos with masks outside the test split, and is tested on that split. "
        "The first training downloads 88 MB of pretrained weights."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        classes = st.multiselect(
            "Classes",
            counts,
            [name for name in DEFAULT_CLASSES if name in counts] or list(counts)[:3],
            format_func=lambda name: f"{name} ({counts[name]:,})",
            max_selections=MOST_CLASSES,
            help="With the number of photos that show each.",
            width=560,
        )
        start = partial(job.start, "Training", ["train", *(f"--class={name}" for name in classes)])
        action("Train", start, type="primary", disabled=not classes)
        action("Train all classes", partial(job.start, "Training", ["train", "--all-classes"]))
