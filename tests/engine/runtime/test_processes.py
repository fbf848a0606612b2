import os
import subprocess
import sys
import time
from functools import partial
from operator import call

import pytest

import eigenregions as er
from eigenregions.engine.runtime.processes import PHOTOS_PER_PROCESS, processes
from eigenregions.engine.runtime.workers import threads

SCRIPT = """
import os, sys
from operator import call
from eigenregions.engine.runtime.processes import processes
from eigenregions.engine.runtime.workers import threads

print("started", flush=True)
with threads(2) as local, processes(local, 1000, "os") as workers, workers.elsewhere():
    print(*workers.map(call, [os.getpid]), flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def workers():
    with threads(2) as local, processes(local, PHOTOS_PER_PROCESS, "math") as workers:
        yield workers


def test_few_photos_or_one_job_start_no_process():
    for jobs, photos in (4, PHOTOS_PER_PROCESS - 1), (1, 10**6):
        with threads(jobs) as local, processes(local, photos, "math") as workers:
            assert workers is local


def test_both_processes_work_and_results_keep_their_order(workers):
    with workers.elsewhere():
        (other,) = set(workers.map(call, [os.getpid] * 5))
    assert other != os.getpid()
    assert list(workers.map(pow, range(200), [2] * 200)) == [n * n for n in range(200)]
    workers.executor.submit(time.sleep, 1)
    time.sleep(0.1)
    assert workers.executor.submit(os.getpid).result() == os.getpid()


def test_what_a_task_prints_or_raises_does_not_harm_the_next(workers):
    with workers.elsewhere():
        assert list(workers.map(partial(print, flush=True), ["noise"])) == [None]
        with pytest.raises(er.InputError, match="no segmenter 'nope'"):
            list(workers.map(er.segment, [er.make_scenes(1)[0][0]], ["nope"]))
        assert list(workers.map(abs, [-1])) == [1]


def test_a_task_has_no_input_to_wait_for_and_what_it_prints_is_not_lost(capfd):
    with threads(2) as local, processes(local, 1000, "math") as workers, workers.elsewhere():
        assert list(workers.map(os.read, [0], [1])) == [b""]
        list(workers.map(print, ["noise"]))
    assert capfd.readouterr().err.splitlines() == ["noise"]


def test_a_process_that_dies_is_an_error_and_not_a_wait(workers):
    with workers.elsewhere(), pytest.raises(ChildProcessError, match="ended with status 3"):
        list(workers.map(os._exit, [3]))


def test_a_process_that_cannot_start_leaves_the_work_to_this_one():
    with threads(2) as local, processes(local, 1000, "no_such_module") as workers:
        assert set(workers.map(call, [os.getpid] * 5)) == {os.getpid()}


def test_a_script_runs_once_and_its_workers_end_when_it_is_killed(tmp_path):
    script, folder = tmp_path / "script.py", tmp_path / "photos"
    script.write_text(SCRIPT)
    folder.mkdir()
    (folder / "runpy.py").write_text("raise SystemExit('a file of the working folder was run')")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([sys.executable, script], cwd=folder, text=True, **pipes) as parent:
        assert parent.stdout.readline() == "started\n"
        assert int(parent.stdout.readline()) != parent.pid
        parent.kill()
        assert parent.stdout.read() == ""  # it ends only once the worker has closed it too
