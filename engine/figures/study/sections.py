"""The study's sections of the report: the six pages, for every class."""

from collections.abc import Callable, Iterator

import pandas as pd

from ...names import GENERAL, HUMAN
from ..charts import Figure
from ..measures import DISTANCE_MEANING, FIT_MEANING, RATES
from ..report import Item, Section
from . import bases, paper, rates, segmenters, subsets, summary
from .results import Results, rows_of


def study_sections(results: Results, gains: pd.DataFrame) -> Iterator[Section]:
    """Yield the sections. `gains` is what `rates.rates_answer` takes, for the usual segmenter."""
    names = results.class_names
    with_bases = [name for name in names if results.basis(name, HUMAN)]
    ranked = [name for name in names if segmenters.leaders(results, name)]
    drawn = [name for name in ranked if len(rows_of(results.subsets, name))]
    general = [GENERAL] if bases.basis_owners(results, GENERAL) else []
    usual = rates.default_segmenter(results)
    with_paper = bool(paper.DISTANCES.keys() & set(names))
    note = paper.NOTE if with_paper else ""

    def each(title: str, draw: Callable[[Results, str], Figure], classes: list[str]) -> list[Item]:
        return [Item(f"{title}: {name}", draw(results, name)) for name in classes]

    def with_best(results: Results, name: str) -> Figure:
        return subsets.subset_curve(results, name, segmenters.leaders(results, name)[0])

    yield Section(
        "What did the study find?",
        [summary.summary_answer(results), paper.CITATION],
        [Item("Summary", summary.summary_table(results), bases.POSITION_MEANING)],
    )
    yield Section(
        "Which segmenter finds a class best?",
        [
            f"{segmenters.best_answer(results, name)} {segmenters.paper_remark(results, name)}"
            for name in names
        ],
        [
            Item("Fit", segmenters.fit_heatmap(results), FIT_MEANING),
            Item(
                "Distance to the human masks",
                segmenters.distance_heatmap(results, with_paper=with_paper),
                f"{DISTANCE_MEANING} {note}",
            ),
            *each("Fit with 95% intervals", segmenters.fit_intervals, ranked),
            *each("Fit against time", segmenters.fit_against_time, ranked),
            *each("Distance between segmenters", segmenters.pairs_heatmap, with_bases + general),
            Item("All scores", segmenters.scores_table(results), segmenters.SCORES_MEANING),
        ],
    )
    yield Section(
        "Where in the frame does a class lie?",
        [bases.MEANING, *(bases.eigenregions_answer(results, name) for name in names + general)],
        each("Eigenregions", bases.eigenregion_grid, with_bases + general),
    )
    yield Section(
        "How much of a mask do a few eigenregions rebuild?",
        [bases.reconstruction_answer(results, name) for name in names],
        [
            Item("Reconstruction of the human masks", bases.class_curves(results, with_paper)),
            *each("Reconstruction by segmenter", bases.segmenter_curves, with_bases),
        ],
    )
    curves = [
        Item(f"{title}: {name}", draw(results, name), meaning if name == drawn[0] else "")
        for name in drawn
        for title, draw, meaning in (
            ("A subset against the whole", with_best, subsets.CURVE_MEANING),
            ("Two separate samples", subsets.disjoint_curve, subsets.DISJOINT_MEANING),
        )
    ]
    if "subsets" not in results.left_out:
        answers = [subsets.subsets_answer(results, name) for name in names]
        yield Section("Are there enough photos?", answers, curves)
    if "classifiers" in results.left_out:
        return
    table = rates.table_2(results, usual)
    on_regions = rates.rates_heatmap(results, usual, with_paper=with_paper)
    yield Section(
        "Do eigenregions help to classify regions?",
        [rates.rates_answer(results, usual, gains), rates.best_remark(results)],
        [
            Item("Balanced accuracy on regions", on_regions, note),
            Item("Balanced accuracy on pixels", rates.rates_heatmap(results, usual, "pixel_rate")),
            Item(
                "Classifiers",
                table[["class", "row", *RATES, "low", "high"]],
                rates.MEANING,
            ),
        ],
    )
