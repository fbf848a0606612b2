"""The Runs page: starting, queueing, cancelling and resuming, through restarts and kills."""

import json
import os
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from eigenregions.db.queries.catalogue import photo_records
from eigenregions.db.queries.results import view
from eigenregions.db.queries.runs import all_runs
from eigenregions.db.queries.saved_views import save_view, saved_views
from eigenregions.engine.scenes.scene import write_scenes
from eigenregions.engine.workflows.data.importing import import_paths
from tests.engine.workflows.explore.studied import finish
from tests.pages.browser.driver import Server

NEW_RUN = "runs?show=new&segmenters=grid&classes=sky&folds=2"


@pytest.fixture
def scenes(workspace, tmp_path):
    import_paths(workspace, [write_scenes(tmp_path / "scenes", 8)])
    yield workspace
    for pid in job_processes(workspace):
        os.kill(pid, signal.SIGKILL)


def job_processes(workspace):
    """The detached processes that the dashboard started on this test's workspace."""
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            arguments = path.read_bytes().split(b"\0")
        except OSError:
            continue
        if f"--workspace={workspace.folder}".encode() in arguments:
            yield int(path.parent.name)


@contextmanager
def held_mid_run(workspace, start):
    """Hold the job that `start` starts in the middle of reading a photo, by way of a pipe."""
    with workspace.read() as cursor:
        photo, *_ = photo_records(cursor).values()
    path = workspace.pictures.path(photo.picture)
    kept = path.rename(path.with_suffix(".kept"))
    os.mkfifo(path)
    start()
    pipe = os.open(path, os.O_WRONLY)  # returns once the job has opened the other end
    kept.replace(path)
    try:
        yield
        if any(job_processes(workspace)):
            os.write(pipe, path.read_bytes())
    finally:
        os.close(pipe)


def start(visitor, address):
    visitor.open(address).page.get_by_role("button", name="Start the run").click()
    visitor.page.wait_for_url("**/runs?show=list*")


def card(visitor, run_id, showing):
    found = visitor.main.locator(f".st-key-run-{run_id}")
    expect(found).to_contain_text(showing)
    visitor.settle()
    return found


def fits(workspace, run_id):
    with workspace.read() as cursor:
        return list(view(cursor, "photo_scores", run_id)["fit"])


def test_runs_queue_outlive_the_server_and_are_cancelled_and_resumed(request, scenes, serve, visit):
    server = Server(scenes.folder)
    request.addfinalizer(server.stop)
    visitor, address = visit(f"{server.url}/runs"), f"{server.url}/{NEW_RUN}"
    assert "This run will cut 8 photos of scenes with 5 segmenters" in visitor.text()
    with held_mid_run(scenes, lambda: start(visitor, address)):
        start(visitor, address)
        card(visitor, 2, "Waiting for Run 1")
        server.stop()
        visitor.page.goto(f"{serve(scenes.folder).url}/runs")
        card(visitor, 1, "Under way").get_by_role("button", name="Cancel").click()
        while not (scenes.folder / "jobs/run-1/cancel").exists():
            visitor.page.wait_for_timeout(50)
    card(visitor, 2, "Done")
    card(visitor, 1, "Cancelled").get_by_role("button", name="Resume").click()
    card(visitor, 1, "Done")
    assert fits(scenes, 1) == fits(scenes, 2) != []


def test_a_killed_run_shows_as_interrupted_and_resumes(scenes, serve, visit):
    address = f"{serve(scenes.folder).url}/{NEW_RUN}"
    visitor = visit(address)
    with held_mid_run(scenes, lambda: start(visitor, address)):
        card(visitor, 1, "Under way")
        (pid,) = job_processes(scenes)
        os.kill(pid, signal.SIGKILL)
        resume = card(visitor, 1, "Interrupted").get_by_role("button", name="Resume")
    resume.click()
    card(visitor, 1, "Done")
    again = finish(scenes, segmenters=["grid"], classes=["sky"], folds=2)
    assert fits(scenes, 1) == fits(scenes, again.run_id) != []


def test_a_left_out_analysis_is_added_from_its_page_by_the_owner_alone(scenes, serve, visit):
    finish(scenes, segmenters=["grid"], classes=["sky"], folds=2, analyses=["scores"])
    scenes.cache.path.unlink()
    server = serve(scenes.folder, "--share")
    viewer, owner = (visit(server.links[role]) for role in ("viewer", "owner"))
    for visitor in viewer, owner:
        visitor.open(f"{server.url}/subsets").wait_for("Run 1 left out the subset curves.")
    assert viewer.main.get_by_role("button", name="Add the").count() == 0
    add = owner.main.get_by_role("button", name="Add the subset curves")
    with held_mid_run(scenes, add.dblclick):
        owner.wait_for("Adding the subset curves to run 1")
        (pid,) = job_processes(scenes)
        os.kill(pid, signal.SIGKILL)
        owner.wait_for("was interrupted")
    add.click()
    owner.wait_for("To know fit within")
    assert "left out" not in viewer.open(f"{server.url}/subsets").text()


def test_a_run_is_named_repeated_from_its_manifest_and_deleted(scenes, serve, visit):
    finish(scenes, segmenters=["grid"], classes=["sky"], folds=2)
    with scenes.write() as cursor:
        save_view(cursor, "For the review", "", "photos", "run=1", [1])
    visitor = visit(f"{serve(scenes.folder).url}/runs")
    visitor.click("More")
    visitor.page.get_by_role("textbox", name="Name").fill("**First**")
    visitor.page.get_by_role("textbox", name="Note").fill("![](x) before tuning")
    visitor.click("Save")
    card(visitor, 1, "1 · **First**")
    card(visitor, 1, "![](x) before tuning")

    visitor.click("More")
    visitor.click("Start from these settings")
    assert "with 1 segmenter, and study sky in" in visitor.text()
    visitor.click("All runs", "radio")
    visitor.click("More")
    with visitor.page.expect_download() as started:
        visitor.page.get_by_role("button", name="Download the manifest").click()
    manifest = started.value.path().read_bytes()
    assert len(json.loads(manifest)["photos"]) == 8
    visitor.click("Delete run 1")
    expect(visitor.page.get_by_text("For the review")).to_be_visible()
    expected = fits(scenes, 1)
    visitor.click("Yes, delete run 1")
    with scenes.read() as cursor:
        assert not all_runs(cursor)
        assert not saved_views(cursor)

    visitor.click("From a manifest", "radio")
    upload = {"name": "theirs.json", "mimeType": "application/json", "buffer": manifest}
    visitor.main.locator("input[type=file]").set_input_files(upload)
    visitor.click("Repeat this run")
    card(visitor, 2, "Done")
    assert fits(scenes, 2) == expected
