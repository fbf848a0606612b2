import re
import shutil
from functools import partial

import cv2
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from streamlit.testing.v1 import AppTest

from eigenregions.db.queries.results import mistakes_by_fold, view
from eigenregions.db.queries.runs import get_run
from eigenregions.db.workspace import Workspace
from eigenregions.engine.figures.charts import figure_file, to_spec
from eigenregions.engine.figures.recognition.errors import choose_threshold
from eigenregions.engine.figures.recognition.sections import recognition_sections
from eigenregions.engine.photos.colour import bluish_gains, cast
from eigenregions.engine.scenes.scene import scene, write_scenes
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.explore.evidence import mistake_panels
from eigenregions.engine.workflows.study.execute import execute_run
from eigenregions.engine.workflows.study.plan import queue_run
from eigenregions.engine.workflows.study.settings import Settings
from eigenregions.engine.workflows.study.stages import detectors, recognition

VIEWS = [
    "error_rates", "error_curves", "confusion", "learning_curves", "mistakes", "features",
    "feature_counts", "detectors", "detector_examples", "cascade",
]  # fmt: skip


def rows(workspace, run_id, name):
    with workspace.read() as cursor:
        return view(cursor, name, run_id).drop(columns="run_id")


def study(workspace, jobs=2, **settings):
    """Do the two stages, and return a reader of their views."""
    usual = {"segmenters": ["kmeans"], "folds": 3, "analyses": ["errors", "detectors"]}
    run_id = queue_run(workspace, Settings.checked(**usual | settings), afresh=True)
    execute_run(workspace, run_id, jobs=jobs)
    return partial(rows, workspace, run_id)


def write_blobs(folder, classes, *, seed=0, flat=False):
    """Write a photo of random blobs for each of `classes`, whose mask is all that class."""
    random = np.random.default_rng(seed)
    for part in "images", "masks":
        (folder / part).mkdir(parents=True)
    (folder / "classes.csv").write_text("value,class\n0,tails\n1,heads\n")
    for number, value in enumerate(classes):
        blobs = random.integers(256, size=(1, 1, 3) if flat else (4, 5, 3), dtype=np.uint8)
        Image.fromarray(cv2.resize(blobs, (64, 48))).save(folder / f"images/{number}.png")
        Image.new("L", (64, 48), int(value)).save(folder / f"masks/{number}.png")
    return folder


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studied")
    workspace = Workspace(folder / "workspace")
    import_paths(workspace, [write_scenes(folder / "scenes", 45)])
    return workspace, study(workspace)


@pytest.fixture
def copied(studied, workspace):
    shutil.copytree(studied[0].folder, workspace.folder, dirs_exist_ok=True)
    return workspace


def test_plain_scenes_are_recognised_and_the_tables_agree(studied):
    workspace, read = studied
    sky = (
        read("error_rates").set_index(["level", "class", "method"]).loc["region", "sky", "searched"]
    )
    assert sky["low"] <= sky["rate"] <= sky["high"]
    assert sky["rate"] > 0.8
    assert read("confusion").groupby("class")["regions"].sum()["sky"] == sky["positives"]
    with workspace.read() as cursor:
        mark = choose_threshold(mistakes_by_fold(cursor, 1, "sky"), "sky", 0.5, 1, 1).marks.iloc[0]
    assert mark["false_positive_rate"] == pytest.approx(sky["false_alarms"])
    assert mark["false_negative_rate"] == pytest.approx(1 - sky["found"])

    found = read("detectors").set_index(["detector", "method"])
    assert set(found["labels"]) == {"derived"}
    assert found.loc[(slice(None), "stronger"), "rate"].min() > 0.85
    stages, cascade = read("cascade"), found.loc["bluish cast", "cascade"]
    assert stages["bluish_passed"].iloc[-1] / 45 == pytest.approx(cascade["found"])
    assert stages["others_in"].tolist() == [45, *stages["others_passed"][:-1]]


def test_results_are_the_same_for_any_jobs_and_from_the_cache(studied, copied):
    again = study(copied, jobs=1)
    for name in VIEWS:
        pd.testing.assert_frame_equal(again(name), studied[1](name))


def test_every_figure_draws(studied):
    sections = list(recognition_sections(studied[1]))
    assert len(sections) == 3
    for item in (item for section in sections for item in section.items):
        item.content.to_dict(validate=True)
        assert b"NaN" not in figure_file(to_spec(item.content), "svg"), item.title


@pytest.fixture
def said(monkeypatch):
    """Open a page on the test's workspace, and return its text."""
    for name in "page_link", "Page":
        monkeypatch.setattr(f"streamlit.{name}", lambda *arguments, **options: None)

    def open_page(url, **address):
        script = f"from eigenregions.pages import {url}; {url}.show()"
        app = AppTest.from_string(script, default_timeout=120)
        app.query_params.update(address)
        assert not app.run().exception
        return " ".join(part.value for part in (*app.markdown, *app.subheader))

    return open_page


def test_the_pages_follow_their_controls(copied, said):
    assert "At **0.50** there are" in said("errors", threshold="nonsense")
    lenient = said("errors", threshold="0.05", negative_cost="7", **{"class": "vegetation"})
    counts = re.search(r"0.05\*\* there are (\d+) .*? (\d+) .*?\*\*(\d+)", lenient).groups()
    assert int(counts[0]) + 7 * int(counts[1]) == int(counts[2])
    assert "from global features" in said("errors", view="photos", **{"class": "skin"})
    assert "Missed, though sky" in said("errors", view="mistakes")
    assert "of the searches keep" in said("features")
    assert "Surviving features of each stage" in said("detectors", detector="bluish cast")


def test_mistakes_are_on_the_wrong_side_and_have_pictures(studied):
    workspace, mistakes = studied[0], studied[1]("mistakes")
    assert ((mistakes["log_odds"] > 0) == (mistakes["kind"] == "false positive")).all()
    own = mistakes[mistakes["class"] == "vegetation"]
    with workspace.read() as cursor:
        run = get_run(cursor, 1)
    panels = mistake_panels(workspace, run, "vegetation", "kmeans", own)
    assert [panel.title for panel in panels if panel.pixels is not None] == list(own["photo"]) != []


def test_shuffled_labels_and_tags_give_rates_near_a_half(workspace, tmp_path):
    coins = np.random.default_rng(0).integers(2, size=240)
    import_paths(workspace, [write_blobs(tmp_path / "plain", coins[:120])])
    for seed, tag in enumerate(["pure blue sky", "bluish cast"], 1):
        folder = write_blobs(tmp_path / str(seed), coins[60 + 60 * seed :][:60], seed=seed)
        import_paths(workspace, [folder], tags=[tag])
    read = study(workspace, classes=["heads"])
    tagged = read("detectors").query("labels == 'tagged'")
    rates = pd.concat([read("error_rates"), read("learning_curves"), tagged])["rate"]
    assert len(tagged) == 6
    assert rates.between(0.38, 0.62).all()
    assert rates.mean() == pytest.approx(0.5, abs=0.03)
    # The best of 65,535 subsets does look better than chance, where it was chosen.
    assert read("feature_counts")["inner_rate"].max() > 0.53


def test_tagged_pairs_are_judged_apart_and_stay_in_one_fold(copied, tmp_path):
    (tmp_path / "wrong").mkdir()
    for number in range(12):
        wrong = cast(scene(number)[0], bluish_gains(1.3))
        Image.fromarray(wrong).save(tmp_path / f"wrong/scene-{number:03}.png")
    import_paths(copied, [tmp_path / "wrong"], tags=["Bluish cast"])
    found = study(copied, classes=["sky"])("detectors").set_index(["detector", "method", "labels"])
    tagged = found.loc["bluish cast", "stronger", "tagged"]
    assert (tagged["positives"], tagged["negatives"]) == (12, 45)
    assert tagged["found"] > 0.9
    with copied.read() as cursor:
        query = "SELECT count(DISTINCT fold) FROM run_photos WHERE run_id = 2 GROUP BY photo"
        assert set(cursor.execute(query).fetchall()) == {(1,)}


def test_large_runs_are_sampled(copied, monkeypatch):
    monkeypatch.setitem(recognition.MAX_REGIONS, False, 150)
    monkeypatch.setitem(detectors.MAX_PHOTOS, False, 18)
    read = study(copied, classes=["sky"])
    assert read("error_rates")["photos"].max() < 35
    assert set(read("detectors")["photos"]) == {18}


@pytest.mark.parametrize("count", [1, 4])
def test_too_few_examples_give_reasons_and_no_figures(workspace, tmp_path, said, count):
    import_paths(workspace, [write_blobs(tmp_path / "few", [1, 0, 0, 0][:count])])
    read = study(workspace, classes=["heads"], folds=10)
    for name in "error_rates", "detectors":
        assert read(name)["rate"].isna().all()
        assert read(name)["reason"].str.startswith("Too few examples").all()
    answers = [answer for section in recognition_sections(read) for answer in section.answers]
    assert len(answers) == 4
    answers += map(said, ("errors", "features", "detectors"))
    assert all("Too few examples" in answer for answer in answers)


@pytest.mark.parametrize(
    ("flat", "segmenter"), [(True, "kmeans"), (False, "grid:columns=8,rows=8")]
)
def test_constant_features_and_one_pixel_regions_give_finite_figures(
    workspace, tmp_path, flat, segmenter
):
    import_paths(workspace, [write_blobs(tmp_path / "odd", np.arange(40) % 2, flat=flat)])
    read = study(
        workspace, classes=["heads"], segmenters=[segmenter], size_wh=(8, 8), grid_wh=(2, 2)
    )
    for name, column in (
        ("error_rates", "rate"),
        ("error_curves", "threshold"),
        ("features", "rate_alone"),
    ):
        assert len(read(name))
        assert np.isfinite(read(name)[column]).all()
