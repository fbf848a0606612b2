"""Classify: drop photos, and see their regions, maps and scores."""

from functools import partial

import pandas as pd
import streamlit as st

from ..engine.figures.maps import classes_overlay, map_picture, named_classes, photo_answer
from ..engine.figures.overlays import outlined
from ..engine.models.maps.assess import kmeans_regions, regions_taken
from ..engine.models.maps.files import Model
from ..engine.workflows.apply.classifying import (
    BUILTIN,
    DEMO,
    TRAINED,
    all_maps_zip,
    choose_model,
    maps_zip,
    model_names,
    score_columns,
)
from .parts.apply.classifying import (
    Classified,
    classified_photos,
    model_report,
    picture,
    training_form,
)
from .parts.cache import current_workspace
from .parts.server.access import require_owner
from .parts.widgets.controls import choose
from .parts.widgets.display import table
from .parts.widgets.header import Header, header
from .parts.widgets.text import plain

MODEL_LABELS = {BUILTIN: "Built-in", TRAINED: "Yours", DEMO: "Demo"}
_MOST_MAPS_SHOWN = 12


def show() -> None:
    """Draw the page."""
    page = header("What is in this photo?")
    require_owner("classify photos here")
    workspace = current_workspace()
    names = model_names(workspace)
    with page.controls:
        name = choose("Model", "model", names, show=MODEL_LABELS.__getitem__) if names[1:] else None
    chosen = choose_model(workspace, name)
    model = chosen.saved.model
    photos = classified_photos(chosen)
    st.caption(f"Using {plain(chosen.summary)}.")

    if photos:
        labels = [f"{number}. {photo.name}" for number, photo in enumerate(photos, 1)]
        label = st.selectbox("Photo", labels, width=300) if photos[1:] else labels[0]
        _show_photo(page, model, photos[labels.index(label)], photos)
        _scores(model, photos)
    else:
        page.answer(
            f"Drop photos to see where the model finds {named_classes(model.classes)}. "
            "Nothing is added to the workspace."
        )

    model_report(chosen)
    training_form()


def _show_photo(page: Header, model: Model, photo: Classified, every: list[Classified]) -> None:
    """Draw one photo with its classes, its regions and its maps."""
    pixels, scores, prediction = photo.pixels, photo.scores, model.predict(photo.pixels)
    maps = prediction.maps()
    page.answer(photo_answer(photo.name, scores, maps))
    cells = st.grid(
        3, min_column_width=220, width=min(1200, 1200 * photo.size_wh[0] // photo.size_wh[1] + 200)
    )
    with cells.container():
        picture(pixels, "The photo")
    with cells.container():
        found = {name: chances > 0.5 for name, chances in maps.items()}
        picture(classes_overlay(pixels, found), "Pixels with a probability above 0.5")
    by_region = cells.container()
    shown = list(maps)
    if len(maps) > _MOST_MAPS_SHOWN:
        shown = sorted(maps, key=lambda name: -scores[name])[:_MOST_MAPS_SHOWN]
        st.caption(f"These are the {len(shown)} likeliest of {len(maps)} classes.")
    for name in shown:
        with cells.container():
            caption = f"Probability of {name}: score {scores[name]:.2f}"
            picture(map_picture(name, maps[name], maps), caption)
    with st.container(horizontal=True):
        download = partial(st.download_button, icon=":material/download:", on_click="ignore")
        download(
            "Download the maps",
            partial(maps_zip, prediction, photo.size_wh),
            "maps.zip",
            help="A grey PNG for each class, at the photo's size: 255 is certain.",
        )
        download(
            "Download all maps",
            partial(all_maps_zip, model, [(one.name, one.pixels, one.size_wh) for one in every]),
            "all-maps.zip",
            help="For every photo, the map of each class and a label map, with their legend.",
        )
    with by_region, st.spinner("Finding regions"):  # last, as its first use compiles
        regions = kmeans_regions(pixels)
        found = {name: regions_taken(chances, regions)[regions] for name, chances in maps.items()}
        picture(
            outlined(classes_overlay(pixels, found), regions), "Colour regions (kmeans), by class"
        )


def _scores(model: Model, photos: list[Classified]) -> None:
    rows = [(photo.name, *photo.scores.values()) for photo in photos]
    columns = score_columns(model)
    bar = st.column_config.ProgressColumn(format="%.2f", min_value=0, max_value=1)
    table(
        "Scores",
        pd.DataFrame(rows, columns=columns),
        columns=dict.fromkeys(columns[1:], bar),
        caption="A score is the probability that the likeliest 1% of the photo reaches. Above "
        "0.5, the class seems to cover more than 1% of it.",
    )
