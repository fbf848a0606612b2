"""Names stay apart, as labels and as colours."""

from itertools import combinations
from xml.etree import ElementTree

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenregions.engine.figures.charts import figure_file, to_spec
from eigenregions.engine.figures.colours import class_colours, colour_difference, segmenter_colours
from eigenregions.engine.figures.labels import distinct_lines, wrapped
from eigenregions.engine.figures.measures import Measure
from eigenregions.engine.figures.study.marks import heatmap


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("sky", ["sky"]),
        ("traffic sign or signal", ["traffic sign or", "signal"]),
        ("grid:columns=3,rows=2", ["grid:columns=3,", "rows=2"]),
        ("a" * 20 + "b" * 20, ["a" * 15 + "\N{HORIZONTAL ELLIPSIS}", "b" * 16]),
    ],
)
def test_a_name_breaks_at_punctuation_and_loses_only_its_middle(name, lines):
    assert wrapped(name, 16) == lines


def test_settings_that_differ_early_keep_their_start():
    names = [f"felzenszwalb:k={k},sigma=0.35,min_size=5" for k in (1200, 1250)]
    assert distinct_lines(names, 16)[1] == [
        "felzenszwalb:",
        "k=1250,sigma=0.\N{HORIZONTAL ELLIPSIS}",
    ]


@given(st.lists(st.text("ab_", max_size=6), unique=True, max_size=6))
def test_names_that_differ_only_in_the_middle_stay_apart(middles):
    names = [f"{'x' * 30}{middle}{'y' * 30}" for middle in middles]
    assert len(set(map(tuple, distinct_lines(names, 16)))) == len(names)


def test_a_name_is_text_in_an_axis():
    names = ["'\"]+width+[", "constructor", "é\\n", "if"]
    cells = pd.DataFrame({"row": names, "column": names[::-1], "fit": 0.5})
    figure = heatmap(cells, "column", "row", Measure("fit", "Fit", ".2f", 0, 1), ())
    texts = list(ElementTree.fromstring(figure_file(to_spec(figure), "svg")).itertext())
    assert [texts.count(name) for name in names] == [2] * len(names)


@given(st.lists(st.text(min_size=1), unique=True, min_size=2, max_size=12))
def test_a_dozen_classes_have_clearly_different_colours(names):
    colours = class_colours(["sky", "vegetation", *names])
    assert min(colour_difference(*pair) for pair in combinations(colours.values(), 2)) > 60


def test_the_most_that_a_run_can_have_all_differ_whatever_else_is_drawn():
    names = [f"kmeans:k={k}" for k in range(2, 42)]
    colours = segmenter_colours(names)
    assert len(set(colours.values())) == len(names)
    assert segmenter_colours(["human", *names[::-1]]).items() > colours.items()
