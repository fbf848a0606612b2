"""The pages on odd addresses, without a browser."""

import pytest
from streamlit.testing.v1 import AppTest

from eigenregions.db.queries.runs import all_runs
from eigenregions.engine.workflows.data.datasets import remove_dataset
from eigenregions.engine.workflows.jobs.job import Job
from eigenregions.engine.workflows.study.settings import Settings, settings_of
from tests.engine.workflows.explore.studied import copy_of, finish


@pytest.fixture
def copied(studied, tmp_path, monkeypatch):
    workspace = copy_of(studied, tmp_path)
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
        "folds": 3, "seed": 2**31, "thorough": True,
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


def test_one_click_starts_a_parts_own_run(copied):
    press(opened("breakdown", run="1", by="tag"), "Run on dawn")
    assert newest_settings(copied).tags == ("dawn",)


@pytest.mark.parametrize("removed", [(), ("north", "south")])
@pytest.mark.parametrize(
    ("url", "address", "expected"),
    [
        ("photos", {"segmenter": "human"}, "**human** has a fit of **1.00**"),
        ("photos", {"segmenter": "best", "classifier": "gaussian"}, "the classifier has a rate"),
        ("photos", {"order": "x;", "page": "999", "class": "general"}, "photos of **sky**"),
        ("photos", {"search": "nothing"}, "No photo passes"),
        ("breakdown", {"by": "tag", "measure": "rate"}, "the best rate goes from"),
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
