"""The analyses of a run, in order. Options, forms, reuse and messages follow from this table.

It imports no stage, so that pages and ``--help`` can read it at no cost.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from ....errors import InputError
from ....names import BLUISH_CAST, GAUSSIAN, PURE_BLUE_SKY, usual_segmenter

if TYPE_CHECKING:
    from ..settings import Settings
    from ..study import Study, Tables

ALL = "all"
"""Stands for every analysis, where they are chosen by name."""


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """One part of a run's results, and all that it depends on.

    Every analysis depends on the run's photos, their folds and groups, and their masks.

    Attributes
    ----------
    name, title
        What options call it, and what sentences call it.
    function
        ``module:function`` in this folder. It takes the `Study`, and returns rows by table.
    version
        Goes up whenever the same input would give other rows.
    rows
        The tables that it fills, each with the SQL condition that its rows there meet.
    views
        The views of the schema ``results`` that it fills, unless it is required.
    ignores
        The settings that cannot change its rows. It depends on any other, and so on a new one.
    segmenters
        Gives those of a run's segmenters whose regions or label maps it reads.
    tags
        The tags of photos that it reads.
    delegates
        Whether most of its work can go to other processes, as per-photo work can.
    required
        Whether every run has it.
    needs
        The analyses that a run must have beside it.
    suits
        Says whether a run has it by default, from its settings and the tags of its photos.
    """

    name: str
    title: str
    function: str
    version: int = 1
    rows: Mapping[str, str]
    views: tuple[str, ...] = ()
    ignores: tuple[str, ...] = ()
    segmenters: Callable[[Settings], tuple[str, ...]] = lambda settings: settings.segmenters
    tags: tuple[str, ...] = ()
    delegates: bool = False
    required: bool = False
    needs: tuple[str, ...] = ()
    suits: Callable[[Settings, Collection[str]], bool] = lambda settings, tags: True

    def stage(self) -> Callable[[Study], Tables]:
        """Import its `function`, whose `Study` must have measured at least its `segmenters`."""
        stage: Callable[[Study], Tables] = resolve_name(f"{__package__}.{self.function}")
        return stage


def _whole(*tables: str) -> dict[str, str]:
    return dict.fromkeys(tables, "true")


def _usual(settings: Settings) -> tuple[str, ...]:
    return (usual_segmenter(settings.segmenters),)


_OF_CLASSIFIERS = ("purity", "threshold", "thorough")
_RATES, _ERRORS = ("rates", "photo_rates"), ("error_rates", "error_curves")
_DETECTOR_TAGS = (PURE_BLUE_SKY, BLUISH_CAST)

_ANALYSES = (
    Analysis(
        name="scores",
        title="the fit of each segmenter",
        function="scores:score_segmenters",
        rows=_whole("class_summaries", "scores", "photo_scores", "photo_coverages"),
        ignores=_OF_CLASSIFIERS,
        required=True,
    ),
    Analysis(
        name="eigenregions",
        title="the eigenregions and their distances",
        function="bases:compare_bases",
        rows=_whole("bases", "eigenregions", "distances"),
        ignores=_OF_CLASSIFIERS,
        delegates=True,
        required=True,
    ),
    Analysis(
        name="predictions",
        title="the IoU of imported maps",
        function="predictions:score_predictions",
        rows=_whole("predictions", "photo_predictions"),
        ignores=("matching", *_OF_CLASSIFIERS),
        delegates=True,
        required=True,
    ),
    Analysis(
        name="subsets",
        title="the subset curves",
        function="bases:draw_subsets",
        rows=_whole("subsets"),
        views=("subsets",),
        # A human region lies wholly in or out of a class, so every rule matches the same ones.
        ignores=("matching", *_OF_CLASSIFIERS),
        segmenters=lambda settings: (),
        delegates=True,
    ),
    Analysis(
        name="classifiers",
        title="the Gaussian classifiers",
        function="table2:classify_regions",
        rows=dict.fromkeys(_RATES, f"classifier = '{GAUSSIAN}'"),
        views=("rates",),
        ignores=("thorough",),
    ),
    Analysis(
        name="network",
        title="the network classifier",
        function="network:classify_with_network",
        rows=dict.fromkeys(_RATES, f"classifier <> '{GAUSSIAN}'"),
        ignores=("matching",),
        segmenters=lambda settings: settings.segmenters if settings.thorough else _usual(settings),
        delegates=True,
        needs=("classifiers",),
    ),
    Analysis(
        name="errors",
        title="the error curves with their feature search",
        function="recognition:recognise",
        rows=dict.fromkeys(_ERRORS, "level <> 'detector'")
        | _whole("confusion", "learning_curves", "mistakes")
        | _whole("surviving_features", "feature_counts"),
        views=(
            "error_rates", "error_curves", "confusion", "learning_curves", "mistakes", "features",
            "feature_counts",
        ),
        ignores=("matching",),
        segmenters=_usual,
    ),
    Analysis(
        name="detectors",
        title="the blue-sky and cast detectors",
        function="detectors:train_detectors",
        rows=dict.fromkeys(_ERRORS, "level = 'detector'")
        | _whole("detector_examples", "cascade_stages"),
        views=("detectors", "error_curves", "detector_examples", "cascade"),
        ignores=("matching", "min_share", "purity", "threshold"),
        segmenters=lambda settings: (),
        tags=_DETECTOR_TAGS,
        delegates=True,
        suits=lambda settings, tags: "sky" in settings.classes or bool({*tags} & {*_DETECTOR_TAGS}),
    ),
)  # fmt: skip

ANALYSES = {analysis.name: analysis for analysis in _ANALYSES}
OPTIONAL = tuple(name for name, analysis in ANALYSES.items() if not analysis.required)


def completed(names: Iterable[str]) -> tuple[str, ...]:
    """Return the analyses named, those that they need and the required ones, in a run's order."""
    chosen = {name.strip().lower() for name in names}
    if unknown := sorted(chosen - {ALL, *ANALYSES}):
        raise InputError(
            f"There is no analysis {unknown[0]!r}. Choose from: {', '.join(ANALYSES)}, or {ALL}."
        )
    if ALL in chosen:
        return tuple(ANALYSES)
    chosen |= {needed for name in chosen for needed in ANALYSES[name].needs}
    return tuple(name for name in ANALYSES if name in chosen or name not in OPTIONAL)
