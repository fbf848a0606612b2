"""A segmenter's short name is stored once, and can change."""

from dataclasses import replace

import pytest

from eigenregions.db.queries.results import view
from eigenregions.engine.api.workspace import Workspace
from eigenregions.engine.errors import InputError
from eigenregions.engine.figures.study.rates import default_segmenter
from eigenregions.engine.figures.study.segmenters import scores_table
from eigenregions.engine.workflows.explore.findings import load_results
from eigenregions.engine.workflows.study.naming import name_segmenters, tuned_name
from eigenregions.engine.workflows.study.settings import Settings
from tests.engine.workflows.explore.studied import copy_of


def test_a_name_reaches_pages_and_python_but_not_the_stored_results(studied, tmp_path):
    workspace = copy_of(studied[0], tmp_path)
    run = Workspace(workspace.folder).open_run(2)
    with workspace.write() as cursor:
        before = load_results(cursor, 2)
        name_segmenters(cursor, 2, {"kmeans:k=2": " two  colours "})
        after = load_results(cursor, 2)
        assert "kmeans:k=2" in set(view(cursor, "scores", 2)["segmenter"])
    assert after.segmenters == ["kmeans", "two colours", "meanshift"]
    assert after.version != before.version
    assert "two colours" in set(run.table("distances")["reference"])

    with workspace.write() as cursor:
        for names in ({"meanshift": "two colours"}, {"kmeans": "human"}, {"slic": "mine"}):
            with pytest.raises(InputError, match=r"distinct name|has no 'slic'"):
                name_segmenters(cursor, 2, names)
        name_segmenters(cursor, 2, {"kmeans:k=2": ""})
        assert load_results(cursor, 2).segmenters == before.segmenters


def test_the_papers_numbers_go_with_the_segmenter_and_not_its_name(studied, tmp_path):
    names = {"kmeans": "*usual*", "kmeans:k=2": "edgeflow"}
    with copy_of(studied[0], tmp_path).write() as cursor:
        name_segmenters(cursor, 2, names)
        results = load_results(cursor, 2)
    table = scores_table(results, with_paper=True).dropna(subset="paper_distance")
    sky = table[table["class"] == "sky"].set_index("segmenter")["paper_distance"]
    assert sky.to_dict() == {"*usual*": 24.3, "meanshift": 36.12}
    assert default_segmenter(replace(results, scores=results.scores[::-1])) == "*usual*"


def test_a_second_winner_for_a_class_gets_another_name():
    first = Settings(segmenters=("kmeans:k=3",), labels={"kmeans:k=3": "kmeans for sky"})
    assert tuned_name("kmeans:k=5", "skin", first) == "kmeans for skin"
    assert tuned_name("kmeans:k=5", "sky", first) == "kmeans for sky 2"
