"""Choosing a classifier of a run, and filtering and ordering the photos behind a number."""

import pandas as pd
import streamlit as st

from ....db.queries.photo_figures import Narrowing, part_sizes
from ....db.queries.runs import Run
from ....engine.figures.explore.breakdown import PARTS
from ....engine.figures.explore.photos import EIGENREGIONS
from ....engine.names import GAUSSIAN
from ..cache import read_run
from ..widgets.controls import select, text

_ORDERS = {
    "fit": {"behind": "Furthest behind others", "iou": "Lowest matched IoU", "split": "Most split"},
    "rate": {"misses": "Most regions missed", "alarms": "Most false alarms"},
}
_ONLY = {
    "fit": {"missed": "Class missed", "found": "Class found"},
    "rate": {"misses": "With misses", "alarms": "With false alarms"},
}


def pick_classifier(rates: pd.DataFrame) -> tuple[str, str, pd.DataFrame]:
    """Draw the choice of eigenregions and a classifier among `rates`; also return their rows."""
    names = rates["classifier"].unique()
    classifier = select("Classifier", "classifier", names, default=GAUSSIAN, width=140)
    rates = rates[rates["classifier"] == classifier]
    eigenregions = select(
        "Eigenregions",
        "eigenregions",
        rates["eigenregions"].unique(),
        default="specific",
        show=lambda kind: EIGENREGIONS.get(kind, kind),
        help="Those on which regions are projected, as features beside colour and texture.",
        width=150,
    )
    return eigenregions, classifier, rates[rates["eigenregions"] == eigenregions]


def pick_photos(run: Run, measure: str) -> tuple[Narrowing, str]:
    """Draw the filters and the order of the photos behind a fit or a balanced accuracy."""
    orders = {"worst": "Worst first", "best": "Best first", **_ORDERS[measure], "name": "By name"}
    kinds = {"all": "All photos", **_ONLY[measure]}
    parts = {}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        order = select("Order", "order", orders, show=orders.__getitem__, width=190)
        only = select("Show", "only", kinds, show=kinds.__getitem__, width=160)
        for by, sizes in read_run(run, part_sizes).items():
            if len(sizes) > 1:
                label = PARTS[by].capitalize()
                parts[by] = select(label, by, ["", *sizes], show=lambda n: n or "Any", width=150)
        search = text("Name contains", "search", width=160)
    return Narrowing(**parts, search=search.strip(), only=only), order
