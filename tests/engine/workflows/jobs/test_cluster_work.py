"""Work on a cluster of other processes, which may open none of the coordinator's files."""

import os
import shutil
import sys

import pytest
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal

import eigenregions as er
from eigenregions.engine.workflows.jobs.cluster import cluster
from tests.engine.workflows.audit.planted import write_planted
from tests.pretrained import need_dinov2

_OPTIONS = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}


def _isolate(elsewhere, forbidden):
    def refuse(event, arguments):
        if event in ("open", "sqlite3.connect") and forbidden in str(arguments[0]):
            raise AssertionError(f"a worker opened {arguments[0]}")

    os.chdir(elsewhere)
    sys.addaudithook(refuse)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with (
        LocalCluster(n_workers=2, **_OPTIONS) as local,
        Client(local, set_as_default=False) as client,
    ):
        client.run(_isolate, tmp_path_factory.mktemp("worker"), str(tmp_path_factory.getbasetemp()))
        yield local, client


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    need_dinov2()
    folder = tmp_path_factory.mktemp("coordinator")
    planted = write_planted(folder / "planted", 24)
    er.Workspace(folder / "here").import_photos(planted)
    shutil.copytree(folder / "here", folder / "far")
    return folder


@pytest.fixture
def both(running, folder):
    """Return what `work(workspace, scheduler)` gives on threads, and on the cluster."""

    def results(work):
        local, before = running[0], running[0].scheduler.n_tasks
        far = work(er.Workspace(folder / "far"), local.scheduler_address)
        assert local.scheduler.n_tasks > before
        return work(er.Workspace(folder / "here"), None), far

    return results


@pytest.fixture
def both_commands(both, cli):
    def run(words, workspace, scheduler):
        words = [str(word).format(workspace.folder) for word in words]
        far = ["--scheduler", scheduler] if scheduler else []
        return cli("--workspace", workspace.folder, *words, "--format=json", *far).stdout

    return lambda *words: both(lambda *arguments: run(words, *arguments))


def test_an_audit_and_a_shift(both):
    here, far = both(lambda workspace, address: workspace.audit(scheduler=address))
    assert len(here.masks) == 24
    assert_frame_equal(here.masks, far.masks, check_exact=True)
    assert_frame_equal(here.leaks, far.leaks, check_exact=True)
    here, far = both(lambda workspace, at: workspace.shift("train", "val", scheduler=at).table)
    assert_frame_equal(here, far, check_exact=True)


def test_training_and_classifying(both, both_commands, folder):
    options = {"classes": "sky", "patches": 48}
    here, far = both(lambda workspace, at: workspace.train(**options, scheduler=at).report)
    assert_frame_equal(here, far, check_exact=True)
    photos = folder / "planted/images/val"
    here, far = both_commands("classify", photos, "--maps={}/out/maps", "--labels={}/out/labels")
    assert here == far
    here, far = (
        [path.read_bytes() for path in sorted((folder / name / "out").rglob("*.png"))]
        for name in ("here", "far")
    )
    assert len(here) == 8
    assert here == far


@pytest.mark.parametrize(
    "command",
    [
        "tune --segmenter=dino --class=sky --trials=2",
        "evaluate planted dino kmeans --tag=val",
        "assess --photos=1",
        "train --class=sky --features=classic",
    ],
)
def test_a_command_prints_the_same(both_commands, command):
    here, far = both_commands(*command.split())
    assert len(here) > 100
    assert here == far


def test_a_run_with_pretrained_features(both):
    def scores(workspace, address):
        run = workspace.run(classes="sky", segmenters="dino", analyses="scores", scheduler=address)
        return run.table("scores").drop(columns="ms_per_photo")

    assert_frame_equal(*both(scores), check_exact=True)


def _set(module, name, value):
    before = getattr(sys.modules[module], name)
    setattr(sys.modules[module], name, value)
    return before


def test_a_worker_of_another_release_is_refused(running):
    local, client = running
    with cluster(local.scheduler_address) as workers:
        client.run(_set, cluster.__module__, "__version__", "0.9")
        try:
            with pytest.raises(er.InputError, match=r"has Eigenregions 0\.9"):
                list(workers.map(abs, [1]))
        finally:
            client.run(_set, cluster.__module__, "__version__", er.__version__)


def test_a_worker_without_the_package_is_refused(running):
    local, client = running
    name = cluster.__module__
    client.run(exec, f"import sys; sys.modules[{name!r}] = None")
    try:
        with (
            pytest.raises(er.InputError, match="Install Eigenregions"),
            cluster(local.scheduler_address),
        ):
            pass
    finally:
        client.run(exec, f"import sys; del sys.modules[{name!r}]")


def test_a_worker_without_the_weights_says_so(folder, tmp_path, cli):
    lacking = {"EIGENREGIONS_WEIGHTS": str(tmp_path / "nothing")}
    with LocalCluster(n_workers=1, env=lacking, **_OPTIONS) as local:
        words = "evaluate", folder / "planted", "dino", "--scheduler", local.scheduler_address
        done = cli(*words, check=False)
    assert done.returncode == 1
    assert "On the Dask worker" in done.stderr
    assert "set EIGENREGIONS_WEIGHTS" in done.stderr
