"""The pages on odd addresses, without a browser."""

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from eigenregions.db.queries.runs import all_runs
from eigenregions.engine.masks.edits import Edit
from eigenregions.engine.workflows.data.datasets import remove_dataset, rename_dataset
from eigenregions.engine.workflows.jobs.job import Job
from eigenregions.engine.workflows.label.labelling import Labeller
from eigenregions.engine.workflows.study.naming import name_segmenters
from eigenregions.engine.workflows.study.plan import queue_run
from eigenregions.engine.workflows.study.settings import Settings, settings_of
from tests.engine.workflows.explore.studied import copy_of, finish


@pytest.fixture
def copied(studied, tmp_path, monkeypatch, linger):
    workspace = linger(copy_of(studied, tmp_path))
    monkeypatch.setenv("EIGENREGIONS_WORKSPACE", str(workspace.folder))
    monkeypatch.setattr(Job, "start", lambda *arguments, **options: None)
    for name in ("page_link", "switch_page", "Page"):
        monkeypatch.setattr(f"streamlit.{name}", lambda *arguments, **options: None)
    return workspace


def opened(url, **address):
    script = f"from eigenregions.pages import {url}; {url}.show()"
    app = AppTest.from_string(script, default_timeout=120)
    app.query_params.update(address)
    assert not app.run().exception
    return app


def said(app):
    return " ".join(part.value for kind in (app.markdown, app.info, app.warning) for part in kind)


def press(app, label):
    (button,) = (button for button in app.button if button.label.startswith(label))
    assert not button.click().run().exception


def newest_settings(workspace):
    with workspace.read() as cursor:
        return settings_of(all_runs(cursor)[0])


def test_the_form_carries_every_setting_of_an_old_run(copied):
    odd = {
        "datasets": ("north",), "tags": ("dawn",), "orientation": "landscape", "classes": ("sky",),
        "colours": {"sky": "L>5"}, "min_share": 0.025, "segmenters": ("grid:rows=2",),
        "matching": "any", "size_wh": (32, 24), "grid_wh": (4, 3), "purity": 0.8,
        "labels": {"grid:rows=2": "tiles"}, "threshold": 0.3,
        "folds": 3, "seed": 2**31, "thorough": True, "analyses": ("scores",),
    }  # fmt: skip
    assert odd.keys() == Settings.model_fields.keys()
    app = opened("runs", like=str(finish(copied, **odd).run_id), add="KMeans:k=6")
    app.selectbox(key="typed-segmenter").select("felzenszwalb").run()
    app.number_input(key="typed-felzenszwalb-sigma").set_value(0.25).run()
    press(app, "Add felzenszwalb")
    press(app, "Start the run")
    added = ("grid:rows=2", "kmeans:k=6", "felzenszwalb:sigma=0.25")
    assert newest_settings(copied) == Settings(**odd | {"segmenters": added})


def test_the_form_names_what_it_leaves_out(copied):
    remove_dataset(copied, "south")
    text = said(opened("runs", like="1", add="kmeans:k=0"))
    assert "has none: **south**" in text
    assert r"has none: **kmeans\:k\=0**" in text
    assert "20 photos" in text


def test_old_runs_follow_their_data_sets_through_renames(copied):
    rename_dataset(copied, "north", "uplands")
    rename_dataset(copied, "south", "north")
    press(opened("runs", like="2"), "Start the run")
    assert newest_settings(copied).datasets == ("uplands",)
    press(opened("breakdown", run="1", by="dataset"), "Run on north")
    assert newest_settings(copied).datasets == ("uplands",)


def test_a_run_like_one_whose_data_set_is_gone_does_not_widen_to_all_photos(copied):
    remove_dataset(copied, "south")
    app = AppTest.from_string("from eigenregions.pages import runs; runs.show()")
    app.query_params.update(like="3")
    for _ in range(2):
        assert "The workspace has no **south**" in said(app.run(timeout=120))
        assert not [button for button in app.button if button.label == "Start the run"]


def label_lawns(workspace):
    for photo_id in (1, 2, 3):
        lawn = np.arange(240 * 320).reshape(240, 320) > 9000 * photo_id
        Labeller(workspace, "").apply(photo_id, [Edit([(("lawn",), lawn)], {"lawn": True})])


def test_a_new_run_studies_the_class_that_was_just_labelled(copied):
    label_lawns(copied)
    press(opened("runs", show="new"), "Start the run")
    assert newest_settings(copied).classes == ("sky", "vegetation", "skin", "lawn")


def test_labelled_photos_outlive_their_data_sets_and_a_run_on_the_others_cannot_resume(copied):
    label_lawns(copied)
    queue_run(copied, Settings.checked(segmenters=["grid"]))
    assert "Resume" in [button.label for button in opened("runs").button]
    for name in ("north", "south"):
        remove_dataset(copied, name)
    runs = opened("runs")
    assert "Resume" not in [button.label for button in runs.button]
    assert "have been removed" in said(runs)
    assert "**3 photos** of labels" in said(opened("runs", show="new"))
    assert opened("tune").selectbox[1].options == ["lawn"]
    assert "Photo 1 of 3" in said(opened("label", order="all", suggest="0"))


def test_one_click_starts_a_parts_own_run(copied):
    press(opened("breakdown", run="1", by="tag"), "Run on dawn")
    assert newest_settings(copied).tags == ("dawn",)


@pytest.mark.parametrize("removed", [(), ("north", "south")])
@pytest.mark.parametrize(
    ("url", "address", "expected"),
    [
        ("photos", {"segmenter": "human"}, "**human** has a fit of **1.00**"),
        (
            "photos",
            {"segmenter": "best", "classifier": "gaussian"},
            "the classifier has a balanced accuracy",
        ),
        ("photos", {"order": "x;", "page": "999", "class": "general"}, "photos of **sky**"),
        ("photos", {"search": "nothing"}, "No photo passes"),
        ("breakdown", {"by": "tag", "measure": "rate"}, "the best balanced accuracy goes from"),
        ("breakdown", {"by": "orientation", "measure": "missed"}, "Only one orientation"),
        ("compare", {"against": ["2", "3"], "measure": "rate"}, "comparisons"),
        ("compare", {"against": "1", "before": "grid", "after": "kmeans"}, "**better** on"),
        ("compare", {"against": "1", "before": "grid", "after": "grid"}, "nothing to compare"),
        ("compare", {"run": "2", "against": "3"}, "no photo is shared"),
        ("compare", {"against": "9"}, "Run 9 has been deleted"),
        ("runs", {}, "3 done"),
    ],
)
def test_a_page_answers_with_or_without_its_photos(copied, removed, url, address, expected):
    for name in removed:
        remove_dataset(copied, name)
    assert expected in said(opened(url, **{"run": "1"} | address))


def test_markup_in_short_names_stays_text(copied):
    with copied.write() as cursor:
        for run in all_runs(cursor):
            specs = settings_of(run).segmenters
            names = {spec: f"<i>![{place}](x)" for place, spec in enumerate(specs)}
            name_segmenters(cursor, run.run_id, names)
    pages = (
        "overview", "eigenregions", "reconstruction", "distances", "subsets", "classification",
        "errors", "features", "photos", "breakdown", "compare", "runs",
    )  # fmt: skip
    shown = {}
    for url in pages:
        app = opened(url, run="1", against="2", paper="1")
        titles = [part.value for part in (*app.caption, *app.subheader)]
        shown[url] = " ".join([said(app), *titles])
    assert [url for url in pages if "<i>" in shown[url] or "](x)" in shown[url]] == []
    assert r"\<i\>" in shown["distances"]
