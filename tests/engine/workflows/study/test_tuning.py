import json

import numpy as np
import pytest

from eigenregions.db.queries import runs
from eigenregions.db.queries.groups import held_out_photo_ids
from eigenregions.db.queries.results import view
from eigenregions.engine.errors import InputError
from eigenregions.engine.segmenters.search import search_parameters, winner
from eigenregions.engine.segmenters.table import SEGMENTERS, SegmenterSpec
from eigenregions.engine.workflows.study import tuning
from eigenregions.engine.workflows.study.functions import queue_function_run
from eigenregions.engine.workflows.study.settings import Settings

SETTINGS = Settings(classes=("sky",), segmenters=("felzenszwalb",))


def rows(workspace, name):
    with workspace.read() as cursor:
        return view(cursor, name)


def test_the_search_finds_a_known_peak():
    def score(spec):
        values = spec.values
        return -(np.log(values["k"] / 400) ** 2) - (values["sigma"] - 0.3) ** 2

    scores = search_parameters(SegmenterSpec("felzenszwalb"), score, trials=60, seed=0)
    assert len(scores) == 60
    assert winner(scores).values["k"] == pytest.approx(400, rel=0.2)
    assert winner(scores).values["sigma"] == pytest.approx(0.3, abs=0.15)


@pytest.mark.parametrize("name", SEGMENTERS)
def test_every_segmenter_can_be_searched_even_without_scores(name):
    scores = search_parameters(SegmenterSpec(name), lambda spec: np.nan, trials=8, seed=0)
    assert len(scores) == 8
    assert winner(scores) == SegmenterSpec(name)


def test_the_search_never_sees_the_test_share(imported, monkeypatch):
    seen, real = [], tuning._try

    def watched(workers, settings, examples, spec):
        seen.append({example.photo_id for example in examples})
        return real(workers, settings, examples, spec)

    monkeypatch.setattr(tuning, "_try", watched)
    tuning.tune_segmenter(imported, SETTINGS, trials=12)
    with imported.read() as cursor:
        held_out = set(held_out_photo_ids(cursor))
    assert [photos <= held_out for photos in seen] == [False] * 12 + [True] * 2
    assert not held_out & set.union(*seen[:12])


def test_the_winner_joins_a_run_that_had_a_function(imported):
    tuning_id = tuning.tune_segmenter(imported, SETTINGS, trials=2)
    settings = SETTINGS.model_copy(update={"segmenters": ("mine", "grid")})
    queue_function_run(imported, settings, {"mine": lambda image: image[..., 2] > 180})
    run_id = tuning.queue_winner(imported, tuning_id)
    with imported.read() as cursor:
        segmenters = json.loads(runs.get_run(cursor, run_id).settings)["segmenters"]
    assert segmenters == ["grid", rows(imported, "tunings")["winner"].item()]


def test_trials_are_scored_as_a_run_scores_them(imported, study):
    tuning.tune_segmenter(imported, SETTINGS, trials=12)
    (found,) = rows(imported, "tunings").to_dict("records")
    trials = rows(imported, "trials").set_index("segmenter")
    assert found["winner"] == trials["fit"].idxmax() != "felzenszwalb"
    study(imported, classes=["sky"], segmenters=["grid"], grid_wh=(4, 3))
    run_id = tuning.queue_winner(imported, found["tuning_id"])
    with imported.read() as cursor:
        assert json.loads(runs.get_run(cursor, run_id).settings)["grid_wh"] == [4, 3]
    scores = study(imported, run_id=run_id)["scores"].set_index("segmenter")
    assert list(scores.index) == ["human", "grid", found["winner"]]
    weights = [found["training_photos"], found["test_photos"]]
    both = np.average([trials["fit"].max(), found["winner_test_fit"]], weights=weights)
    assert scores["fit"][found["winner"]] == pytest.approx(both)


def test_tuning_by_distance_from_the_command_line(imported, cli):
    options = ["--segmenter=kmeans", "--class=Sky", "--by=distance", "--trials=6", "--format=json"]
    (printed,) = json.loads(cli("tune", *options).stdout)
    trials = rows(imported, "trials").set_index("segmenter")
    assert printed["winner"] == trials["distance"].idxmin()


def test_too_few_photos_are_named(imported):
    with pytest.raises(InputError, match="Too few photos of 'sky'"):
        tuning.tune_segmenter(imported, SETTINGS.model_copy(update={"min_share": 0.99}))
