import os
import shutil
import subprocess
from itertools import count
from types import SimpleNamespace

import duckdb
import pytest

from eigenregions.engine.scenes.scene import write_scenes
from tests.engine.workflows.jobs.kills import KINDS, RUN, Trials, command_line, table
from tests.pretrained import need_dinov2

resource = pytest.importorskip("resource", reason="these faults are made by POSIX means")

SHORT_RUN = [*RUN, "--analysis=classifiers"]


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    return Trials(tmp_path_factory.mktemp("kills"))


@pytest.mark.kill
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", KINDS)
def test_a_kill_loses_nothing_and_shows_no_half_result(trials, kind, seed):
    if kind == "audit":
        need_dinov2()
    trials.check(kind, seed)


@pytest.fixture(scope="module")
def stored(tmp_path_factory, cli):
    """Scenes, a workspace that has imported them, another with a run, and copies of the first."""
    folder, numbers = tmp_path_factory.mktemp("faults"), count()
    scenes = write_scenes(folder / "scenes", 30)
    imported, studied = folder / "imported", folder / "studied"
    cli("--workspace", imported, "import", scenes)
    cli("--workspace", shutil.copytree(imported, studied), *SHORT_RUN)

    def copy():
        return shutil.copytree(imported, folder / str(next(numbers)))

    return SimpleNamespace(scenes=scenes, imported=imported, studied=studied, copy=copy)


@pytest.mark.parametrize("most_bytes", [20_000, 200_000])
def test_a_full_disk_is_named_and_the_work_goes_on_afterwards(stored, cli, most_bytes):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))

    folder = stored.copy()
    command = command_line(folder, *SHORT_RUN)
    failed = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit)
    assert failed.returncode == 1
    assert "Traceback" not in failed.stderr
    assert "disk" in failed.stderr.splitlines()[-1]
    assert table(folder, "masks") == table(stored.imported, "masks")
    cli("--workspace", folder, *SHORT_RUN)
    assert table(folder, "scores")[-3:] == table(stored.studied, "scores")


def test_two_commands_at_once_both_finish(stored):
    folder = stored.copy()
    commands = [*2 * [[*SHORT_RUN, "--dataset=scenes"]], ["import", stored.scenes, "--name=again"]]
    processes = [subprocess.Popen(command_line(folder, *words)) for words in commands]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert table(folder, "scores") == 2 * table(stored.studied, "scores")


def test_another_duckdb_client_is_named(stored, cli_process):
    folder = stored.copy()
    with duckdb.connect(folder / "workspace.duckdb", read_only=True):
        refused = cli_process("--workspace", folder, "results", "masks", check=False)
    assert "Close that program" in refused.stderr
    assert table(folder, "masks") == table(stored.imported, "masks")


@pytest.mark.parametrize("kept", [100, 20_000])
def test_a_damaged_database_is_named_and_left_as_it_is(stored, cli, kept):
    path = stored.copy() / "workspace.duckdb"
    damaged = path.read_bytes()[:kept].ljust(path.stat().st_size, b"x")
    path.write_bytes(damaged)
    assert "restore" in cli("--workspace", path.parent, "results", "masks", check=False).stderr
    assert path.read_bytes() == damaged


def test_a_damaged_cache_says_that_it_can_go(stored, cli):
    folder = stored.copy()
    (folder / "cache.sqlite").write_bytes(b"x" * 9000)
    assert "delete that file" in cli("--workspace", folder, *SHORT_RUN, check=False).stderr
    (folder / "cache.sqlite").unlink()
    cli("--workspace", folder, "runs", "resume", "1")
    assert table(folder, "scores") == table(stored.studied, "scores")


def test_a_read_only_workspace_says_what_to_do(stored):
    command = command_line(folder := stored.copy(), "results", "masks")
    for path in [folder, *folder.iterdir()]:
        path.chmod(0o500)
    if setpriv := shutil.which("setpriv") if os.geteuid() == 0 else None:
        command = [setpriv, "--bounding-set=-dac_override", *command]  # root may write anywhere
    refused = subprocess.run(command, capture_output=True, text=True)
    assert refused.returncode == 1
    assert refused.stderr.strip().endswith("copy it to a folder of your own.")
