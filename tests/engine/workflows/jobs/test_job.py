import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from eigenregions.engine.errors import InputError
from eigenregions.engine.workflows.jobs import job as job_module
from eigenregions.engine.workflows.jobs.job import CancelledError, Job


def wait_for(job, *statuses):
    for _ in range(1200):
        if (state := job.state()) and state.status in statuses:
            return state
        time.sleep(0.05)
    raise AssertionError(job.state())


def test_a_second_job_waits_for_the_first(workspace):
    first, second = (Job.named(workspace.folder, name) for name in "ab")
    with first.working("The first"):
        second.start("The second", ["results", "masks", "--format=json"])
        wait_for(second, "queued")
        with pytest.raises(InputError, match="already under way"):
            second.start("Again", ["results", "masks"])
        assert (second.folder / "output").read_text() == ""
    wait_for(second, "done")
    assert (second.folder / "output").read_text() == "[]\n"


def test_a_failed_command_leaves_its_message(workspace):
    job = Job.named(workspace.folder, "a")
    job.start("Results", ["results", "scores"])
    wait_for(job, "failed")
    assert "No run has finished" in job.log()


def test_a_waiting_job_can_be_cancelled(workspace):
    first, second = (Job.named(workspace.folder, name) for name in "ab")

    def work():
        with second.working("The second"):
            pytest.fail("It did not wait.")

    with first.working("The first"), ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(work)
        wait_for(second, "queued")
        second.cancel()
        with pytest.raises(CancelledError):
            waiting.result(60)
    assert (first.state().status, second.state().status) == ("done", "cancelled")


@pytest.fixture
def launches(monkeypatch):
    """The options of each process that a job would have started."""
    found = []
    monkeypatch.setattr(subprocess, "Popen", lambda command, **options: found.append(options))
    return found


def test_of_many_starts_at_once_one_is_made(workspace, launches):
    job = Job.named(workspace.folder, "a")
    with ThreadPoolExecutor(8) as pool:
        starts = [pool.submit(job.start, "The job", ["results"]) for _ in range(8)]
    assert sum(isinstance(start.exception(), InputError) for start in starts) == 7
    assert len(launches) == 1
    job.forget()
    assert job.state().active


@pytest.mark.skipif(not Path("/proc/self/autogroup").exists(), reason="no scheduling by session")
def test_on_linux_a_jobs_whole_session_yields():
    code = f"""
import os, {job_module.__name__} as job
job._lower_priority()
print(os.nice(0) >= 10, open("/proc/self/autogroup").read().split()[-1])
"""
    command = [sys.executable, "-P", "-c", code]
    done = subprocess.run(command, capture_output=True, text=True, start_new_session=True)
    assert done.stdout.split() == ["True", "10"], done.stderr


def test_on_windows_a_job_gets_a_console_of_its_own(workspace, launches, monkeypatch):
    flags = {
        "CREATE_NEW_PROCESS_GROUP": 0x200,
        "CREATE_NO_WINDOW": 0x8000000,
        "BELOW_NORMAL_PRIORITY_CLASS": 0x4000,
    }
    for name, flag in flags.items():
        monkeypatch.setattr(subprocess, name, flag, raising=False)
    monkeypatch.setattr(job_module, "sys", SimpleNamespace(platform="win32"))
    Job.named(workspace.folder, "a").start("The job", ["results"])
    (options,) = launches
    assert options["creationflags"] == 0x8004200
    assert "start_new_session" not in options


@pytest.mark.parametrize("method", ["replace", "read_bytes"])
def test_a_state_file_that_windows_holds_for_a_moment_is_waited_for(workspace, monkeypatch, method):
    real, calls = getattr(Path, method), []

    def busy_two_times_in_three(*arguments):
        calls.append(arguments)
        if len(calls) % 3:
            raise PermissionError(13, "Access is denied")
        return real(*arguments)

    monkeypatch.setattr(Path, method, busy_two_times_in_three)
    job = Job.named(workspace.folder, "a")
    with job.working("The job"):
        job.report("Counting", 1, 2)
        assert job.state().done == 1
    assert job.state().status == "done"


def test_what_the_finder_leaves_among_the_jobs_is_no_job(workspace):
    job = Job.named(workspace.folder, "a")
    job.folder.mkdir(parents=True)
    job.folder.with_name(".DS_Store").touch()
    with job.working("The job"):
        assert job.state().status == "running"


def test_of_jobs_queued_in_one_tick_of_the_clock_one_waits(workspace, launches, monkeypatch):
    coarse = SimpleNamespace(time=lambda: 1e9, sleep=time.sleep)
    monkeypatch.setattr(job_module, "time", coarse)
    first, second = (Job.named(workspace.folder, name) for name in "ab")

    def cancel(stage, *_):
        assert stage == "Waiting for The first"
        second.cancel()

    with first.working("The first"), pytest.raises(CancelledError):
        second.working("The second", cancel).__enter__()


def test_a_log_keeps_its_letters_under_a_windows_code_page(workspace, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    job = Job.named(workspace.folder, "a")
    job.start("Restore", ["restore", "é天.zip"])
    wait_for(job, "failed")
    assert "é天.zip" in job.log()
