"""Buttons that write act once, however they are clicked."""

import pytest

from eigenregions.db.queries.results import picked_photos, view_records
from eigenregions.db.queries.runs import all_runs
from eigenregions.engine.workflows.data.datasets import rename_dataset
from eigenregions.engine.workflows.jobs.job import Job
from eigenregions.engine.workflows.study.plan import queue_run
from eigenregions.engine.workflows.study.settings import Settings, settings_of
from tests.engine.workflows.explore.studied import copy_of

# Unlike a double click, which the browser drops, these all reach the server.
CLICK_THRICE = """async button => {
    for (const pause of [0, 10, 40]) {
        await new Promise(resolve => setTimeout(resolve, pause));
        button.click();
    }
}"""


@pytest.fixture
def copied(studied, tmp_path):
    workspace = copy_of(studied, tmp_path)
    yield workspace
    for folder in workspace.folder.glob("jobs/*"):
        Job(folder).cancel()


def hammer(visitor, name):
    visitor.main.get_by_role("button", name=name).last.evaluate(CLICK_THRICE)
    visitor.settle()
    assert visitor.page.get_by_test_id("stAlertContentError").all_inner_texts() == []


def runs_of(workspace):
    with workspace.read() as cursor:
        return all_runs(cursor)


def test_start_and_resume_each_start_one_run(copied, serve, visit):
    stopped = queue_run(copied, Settings.checked(segmenters=["grid"], classes=["sky"]))
    with Job.named(copied.folder, "other").working("Another job"):  # so that the runs only wait
        visitor = visit(f"{serve(copied.folder).url}/runs")
        hammer(visitor, "Resume")
        assert "4 runs: 3 done, 1 under way" in visitor.text()
        visitor.click("New run", "radio")
        hammer(visitor, "Start the run")
        assert [run.run_id for run in runs_of(copied)] == [stopped + 1, stopped, 3, 2, 1]
        for run_id in (stopped + 1, stopped):
            Job.named(copied.folder, f"run-{run_id}").cancel()
        visitor.wait_for("2 stopped early")


def test_pick_stores_one_set_of_photos_and_can_pick_another(copied, serve, visit):
    visitor = visit(f"{serve(copied.folder).url}/representative?run=1&class=sky")
    for size in (5, 7):
        box = visitor.main.get_by_role("spinbutton", name="Photos to pick")
        box.fill(str(size))
        box.press("Enter")
        visitor.settle()
        hammer(visitor, "Pick")
        assert visitor.query["size"] == str(size)
        with copied.read() as cursor:
            assert len(picked_photos(cursor, 1, "sky", size)) == size


def test_tune_searches_once_and_its_winner_joins_one_run_after_a_rename(copied, serve, visit):
    visitor = visit(f"{serve(copied.folder).url}/tune")
    visitor.select("Segmenter", "kmeans")
    box = visitor.main.get_by_role("spinbutton", name="Trials")
    box.fill("3")
    box.press("Enter")
    visitor.settle()
    hammer(visitor, "Start")
    visitor.wait_for("Add the winner to a run")
    with copied.read() as cursor:
        (tuning,) = view_records(cursor, "tunings")

    rename_dataset(copied, "north", "uplands")
    with Job.named(copied.folder, "other").working("Another job"):
        hammer(visitor, "Add the winner to a run")
        added, *_, first = runs_of(copied)
        Job.named(copied.folder, f"run-{added.run_id}").cancel()
    assert (added.run_id, added.datasets) == (4, ["south", "uplands"])
    assert set(settings_of(added).segmenters) == {*settings_of(first).segmenters, tuning["winner"]}
