"""Everything that reads a run, on one that left analyses out."""

import pytest

import eigenregions as er
from eigenregions.db.queries.analyses import is_fresh
from eigenregions.engine.workflows.data.datasets import remove_dataset
from eigenregions.engine.workflows.jobs.job import Job
from eigenregions.engine.workflows.study.stages.table import ANALYSES
from tests.engine.workflows.explore.studied import finish
from tests.pages.test_addresses import copied, newest_settings, opened, press, said  # noqa: F401


@pytest.fixture
def bare(copied):  # noqa: F811
    """A workspace whose run 4, the latest, has only what every run has."""
    finish(copied, classes=["sky"], segmenters=["kmeans", "grid"], analyses=["scores"])
    return copied


def offers(app):
    return [button.label for button in app.button if button.label.startswith("Add ")]


def test_each_page_names_what_it_lacks_and_offers_it(bare):
    for url, address, name in [
        ("subsets", {}, "subsets"),
        ("classification", {}, "classifiers"),
        ("errors", {}, "errors"),
        ("features", {}, "errors"),
        ("detectors", {}, "detectors"),
        ("breakdown", {"measure": "rate"}, "classifiers"),
        ("photos", {"measure": "pixel_iou"}, "classifiers"),
        ("compare", {"measure": "rate", "class": "sky"}, "classifiers"),
    ]:
        app, title = opened(url, **address), ANALYSES[name].title
        assert f"Run 4 left out {title}." in said(app)
        assert offers(app) == [f"Add {title}"]
    captions = " ".join(caption.value for caption in opened("overview").caption)
    assert "did not ask whether they are enough" in captions


def test_the_button_adds_to_the_same_run_and_the_page_fills(bare, cli, monkeypatch):
    monkeypatch.setattr(Job, "start", lambda job, title, arguments, **options: cli(*arguments))
    press(app := opened("classification"), "Add the Gaussian")
    assert "class-specific eigenregions move" in said(app)
    assert offers(app) == ["Add the network classifier"]
    assert "has classifiers already" in cli("runs", "add", 4, "classifiers").stderr
    assert er.Workspace(bare.folder).open_run().id == 4


def test_a_run_whose_photos_are_gone_says_so_and_offers_nothing(bare):
    remove_dataset(bare, "south")
    assert "have been removed" in said(app := opened("subsets"))
    assert offers(app) == []


def test_commands_say_how_to_add_it(bare, cli, tmp_path):
    for arguments, fails in [
        (["results", "rates"], False),
        (["results", "rates", "--by=dataset"], True),
        (["compare", "1", "4", "--measure=rate"], True),
    ]:
        done = cli(*arguments, check=False)
        assert "`eigenregions runs add 4 classifiers`" in done.stderr
        assert bool(done.returncode) == fails
    assert "left out the subset curves" in cli("export", "tables", "--out", tmp_path / "t").stderr
    cli("report", "--out", tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "Run 4 left out the subset curves, the Gaussian" in report
    assert "Are there enough photos?" not in report
    assert "help to classify" not in report


def test_the_library_refuses_its_tables_and_charts_until_it_is_added(bare):
    workspace = er.Workspace(bare.folder)
    run = workspace.open_run()
    assert not {"subsets", "rates", "error_curves", "cascade"} & set(run.table_names())
    for read in run.table, run.figure:
        with pytest.raises(er.InputError, match="Run 4 left out the subset curves"):
            read("subsets")
    with pytest.raises(er.InputError, match="Cannot use the Dask scheduler"):
        workspace.add_analyses(run, "subsets", scheduler="what://is:this")
    assert workspace.add_analyses(run, "subsets").settings["analyses"][-1] == "subsets"
    assert len(run.table("subsets"))


def test_like_keeps_chosen_analyses_and_lets_default_ones_follow_the_classes(bare, cli):
    assert "Taken from run 4" in cli("run", "--like=4").stderr
    assert "Taken from" not in cli("run", "--like=4", "--afresh").stderr
    assert newest_settings(bare).analyses == ("scores", "eigenregions", "predictions")
    with bare.write() as cursor:  # as release 1.0.0 stored them
        cursor.execute(
            """UPDATE runs SET settings = json_merge_patch(settings, '{"analyses": null}')"""
        )
    app = opened("runs", like="4")
    app.checkbox[0].check()
    press(app, "Start the run")
    with bare.read() as cursor:
        assert [is_fresh(cursor, run_id) for run_id in (5, 6, 7)] == [False, True, True]
    assert newest_settings(bare).analyses == tuple(ANALYSES)
    app = opened("runs", like="4")
    app.multiselect(key="address-classes").set_value(["skin"]).run()
    assert "It leaves out the blue-sky and cast detectors" in said(app)
