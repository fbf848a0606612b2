import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from eigenregions.engine.errors import InputError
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
