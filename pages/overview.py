"""Overview: for each class, the best segmenter, how localised it is, and whether it has enough."""

import streamlit as st

from ..engine.figures.measures import DISTANCE_MEANING, FIT_MEANING
from ..engine.figures.study import bases, paper, segmenters, summary, verdicts
from ..engine.figures.study.results import Results
from .parts.cache import cached
from .parts.navigation import link
from .parts.server.access import is_owner
from .parts.study.shared import CLICK, follow, open_study
from .parts.widgets.controls import paged
from .parts.widgets.display import chart, table
from .parts.widgets.header import header
from .parts.widgets.text import listed, plain

CARDS = 6
THIN_NOTICES = 3


def show() -> None:
    """Draw the page."""
    page = header("What did the study find?")
    run, results = open_study(page)
    page.answer(cached(summary.summary_answer, results))
    page.controls.caption(
        f"{run.photos:,} photos from {listed(map(plain, run.datasets))}, {run.created:%d %b %Y}."
    )
    _thin_classes(run.run_id, results)
    _class_cards(run.run_id, results)
    meaning = (
        f"{FIT_MEANING} A tie is a gap whose paired 95% interval includes 0; the "
        f"intervals hold for all pairs of segmenters at once. {CLICK}"
    )
    title = "Fit of each segmenter"
    picked = chart(title, segmenters.fit_heatmap, results, caption=meaning)
    follow(run, picked, "fit")
    table(
        "Summary",
        cached(summary.summary_table, results),
        columns={"best": st.column_config.Column(width=180)},
        caption=f"Closest is by the paper's distance. {DISTANCE_MEANING}",
    )


def _thin_classes(run_id: int, results: Results) -> None:
    """Name the classes that are too thin, and offer the run again at a size that suits them."""
    rows = results.classes.sort_values("thickness")[["class", "thickness", "suggested_size"]]
    for name, thickness, size in rows[:THIN_NOTICES].to_numpy():
        if notice := verdicts.thin_notice(name, thickness, size):
            st.warning(notice)
            if isinstance(size, str) and is_owner():
                link("runs", f"Run again at {size}", {"like": run_id, "size_wh": size})


def _class_cards(run_id: int, results: Results) -> None:
    cards = st.grid(3, min_column_width=280, key="cards")
    for name in paged("cards", results.class_names, CARDS):
        card = cached(summary.class_card, results, name)
        with cards.container(border=True, height="stretch", gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.subheader(plain(name), anchor=False)
                if card.picture:
                    st.image(card.picture, width=88, alt=f"Where {name} lies, on average")
            for url, (verdict, detail) in card.findings.items():
                link(url, verdict, {"run": run_id, "class": name})
                st.caption(detail)
    st.caption(
        f"Each small picture is the mean of a class's masks. {bases.POSITION_MEANING} "
        f"{paper.CITATION}"
    )
