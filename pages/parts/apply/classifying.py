"""The widgets of the Classify page."""

from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st

from ....db.queries.catalogue import default_datasets
from ....db.queries.planning import class_photo_counts
from ....engine.arrays import Pixels, SizeWH
from ....engine.masks.legend import DEFAULT_CLASSES
from ....engine.models.maps.fit import MOST_CLASSES
from ....engine.models.maps.model import MapModel, Prediction
from ....engine.photos.read import decode_photo
from ....engine.photos.write import encode_png
from ....engine.workflows.apply.classifying import ChosenModel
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
    prediction: Prediction


def classified_photos(model: MapModel) -> list[Classified]:
    """Draw the drop zone, list the files that cannot be used, and classify the others."""

    def classify(data: bytes, name: str) -> Classified:
        photo = decode_photo(data, name, white=None)
        return Classified(name, photo.size_wh, model.predict(photo.pixels))

    weights = model.second[0].layers[-1].tobytes()  # tells one model from another
    return dropped_photos(classify, weights)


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
    st.caption("It learns from four in five of the photos with masks, and is tested on the rest.")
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
