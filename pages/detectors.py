"""Detectors: pure blue sky and bluish casts, which a colour correction must tell apart."""

import pandas as pd
import streamlit as st

from ..engine.figures.recognition import curves, detectors
from ..engine.figures.recognition.sections import DETECTORS
from ..engine.names import BLUISH_CAST
from ..engine.workflows.study.settings import settings_of
from .parts.runs.adding import require_analysis
from .parts.runs.choice import pick_run, results
from .parts.widgets.controls import choose
from .parts.widgets.display import chart, table
from .parts.widgets.empty import stop_with
from .parts.widgets.header import header


def show() -> None:
    """Draw the page."""
    page = header(DETECTORS)
    run = pick_run(page)
    require_analysis(run, "detectors")
    found = results(run, "detectors")
    with page.controls:
        name = choose("Detector", "detector", found["detector"].unique(), show=str.capitalize)
        labels = choose(
            "Judged on labels",
            "labels",
            detectors.of_detector(found, name)["labels"].unique(),
            show=str.capitalize,
            help=f"Tag photos '{name}' and run again: the detector then learns from them "
            "too, and is judged on them apart.",
        )
    rates = detectors.of_detector(found, name, labels)
    page.answer(detectors.detector_answer(rates))
    points = detectors.of_detector(results(run, "error_curves"), name, labels)
    if points.empty:
        stop_with(f"Import or label photos with the tag '{name}'.", "data", "Add photos")
    with page.notices:
        st.caption(f":violet-badge[{labels.capitalize()} labels] {detectors.LABELS[name, labels]}")
        if rates["photos"].iloc[0] < run.photos and not settings_of(run).thorough:
            st.caption(
                f":blue-badge[Sample] Of the run's {run.photos:,} photos, those with tags "
                "or much sky were drawn first. A thorough run learns from more."
            )

    charts = st.grid(2, min_column_width=420, gap="medium")
    with charts.container():
        caption = f"{detectors.METHODS[name]} {curves.CURVES}"
        chart("Error curves", curves.method_curves, points, rates, caption=caption)
    with charts.container():
        examples = detectors.of_detector(results(run, "detector_examples"), name)
        chart("What gets flagged", detectors.flagged_by_kind, examples, caption=detectors.KINDS)

    if name == BLUISH_CAST:
        _cascade(results(run, "cascade"))
    table("Balanced accuracy", curves.rates_table(rates), caption=curves.RATE)


def _cascade(stages: pd.DataFrame) -> None:
    counts = stages.drop(columns="features")
    chart("The paper's cascade", detectors.cascade_diagram, counts, caption=detectors.CASCADE)
    st.subheader("Surviving features of each stage", anchor=False)
    st.markdown(detectors.stage_features(stages))
    st.caption(
        "Those kept by at least half of the folds. mean() and variance() are taken over a photo's "
        "regions; blue_share is the part of the frame in clearly blue regions."
    )
