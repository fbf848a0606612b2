"""The 2003 paper's part of a report."""

from collections.abc import Callable, Iterator

import pandas as pd

from ..report import Item, Section
from . import curves, detectors, errors, features

ERRORS = "Where does the classifier go wrong?"
FEATURES = "Which features survive the search?"
DETECTORS = "Blue sky, or a bluish cast?"

View = Callable[[str], pd.DataFrame]
"""Gives a run's rows of the view ``results.NAME``, without ``run_id``."""


def recognition_sections(view: View) -> Iterator[Section]:
    """Yield the sections that a run has results for."""
    rates = view("error_rates")
    if len(rates):
        yield _errors(view, rates)
    if len(surviving := view("features")):
        answers = [
            features.features_answer(surviving, rates, name) for name in surviving["class"].unique()
        ]
        items = [
            Item("Surviving features", features.survival(surviving), features.SEARCH),
            Item(
                "Balanced accuracy by number of features",
                features.by_count(view("feature_counts"), list(rates["class"])),
                features.COUNTS,
            ),
        ]
        yield Section(FEATURES, answers, items)
    if len(found := view("detectors")):
        yield _detectors(view, found)


def _errors(view: View, rates: pd.DataFrame) -> Section:
    names, points = list(rates["class"].unique()), view("error_curves")
    answers = [
        say(rates, name) for say in (errors.regions_answer, errors.photos_answer) for name in names
    ]
    items = []
    if len(searched := errors.searched(points)):
        items += [
            Item(
                "Error curves of regions",
                curves.class_curves(searched, errors.run_marks(rates), names),
                curves.CURVES,
            ),
            Item("Confusion matrix", errors.confusion_matrix(view("confusion")), errors.CONFUSION),
            Item(
                "Learning curves",
                errors.learning_curves(view("learning_curves"), names),
                errors.LEARNING,
            ),
        ]
    for name in names:
        if len(rows := errors.of_class(points, "photo", name)):
            figure = curves.method_curves(rows, errors.of_class(rates, "photo", name))
            items.append(Item(f"Error curves of photos: {name}", figure, errors.PHOTOS))
    return Section(ERRORS, answers, items)


def _detectors(view: View, found: pd.DataFrame) -> Section:
    answers, items = [], []
    points, examples = view("error_curves"), view("detector_examples")
    for name in found["detector"].unique():
        for labels in detectors.of_detector(found, name)["labels"].unique():
            rates = detectors.of_detector(found, name, labels)
            answers.append(f"{detectors.detector_answer(rates)} {detectors.LABELS[name, labels]}")
            if len(rows := detectors.of_detector(points, name, labels)):
                figure = curves.method_curves(rows, rates)
                items.append(
                    Item(f"Error curves: {name}, {labels}", figure, detectors.METHODS[name])
                )
        if len(rows := detectors.of_detector(examples, name)):
            items.append(
                Item(f"Flagged as {name}", detectors.flagged_by_kind(rows), detectors.KINDS)
            )
    if len(stages := view("cascade")):
        items.append(Item("The cascade", detectors.cascade_diagram(stages), detectors.CASCADE))
    return Section(DETECTORS, answers, items)
