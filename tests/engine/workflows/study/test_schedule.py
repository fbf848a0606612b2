import os
import subprocess
import sys
import threading

import pandas as pd
import pytest

from eigenregions.db.queries.results import view
from eigenregions.db.queries.runs import get_run
from eigenregions.engine.runtime import processes
from eigenregions.engine.workflows.jobs.job import CancelledError
from eigenregions.engine.workflows.study.execute import execute_run
from eigenregions.engine.workflows.study.plan import queue_run
from eigenregions.engine.workflows.study.settings import Settings
from eigenregions.engine.workflows.study.stages import detectors

SETTINGS = Settings.checked(classes=["sky"], segmenters=["kmeans"], folds=3, analyses=["all"])
VIEWS = ["scores", "distances", "subsets", "rates", "error_rates", "detectors"]
BLAS_THREADS = """
import sys
from threadpoolctl import threadpool_info
from eigenregions.engine.commands.main import app
from eigenregions.engine.workflows.study import execute

def report(study, analyses):
    for analysis in analyses:
        analysis.stage()
    sys.exit(str({found["num_threads"] for found in threadpool_info()}))

execute.run_analyses, execute.Study.measure, execute.Study.measured = report, lambda _: None, None
app(["--workspace", sys.argv[1], "run"])
"""


@pytest.fixture(autouse=True)
def few_photos_get_a_process(monkeypatch):
    monkeypatch.setattr(processes, "PHOTOS_PER_PROCESS", 1)


def test_a_run_on_two_processes_equals_one_on_a_single_thread(imported, monkeypatch):
    sent, started, send = [], threading.Event(), processes._Process.__call__

    def counted(process, task):
        sent.append(send(process, task))
        started.set()
        return sent[-1]

    def progress(stage, done, total):
        assert threading.current_thread() is threading.main_thread()
        latest[stage] = done, total
        if stage == "Segmenting photos":
            assert started.wait(120)

    monkeypatch.setattr(processes._Process, "__call__", counted)
    latest, run_ids = {}, [queue_run(imported, SETTINGS, afresh=True) for _ in range(2)]
    execute_run(imported, run_ids[0], jobs=2, progress=progress)
    imported.cache.path.unlink()
    execute_run(imported, run_ids[1], jobs=1)

    assert len(sent) > 3
    assert {"Training networks", "Deriving examples", "Drawing subsets"} <= set(latest)
    assert all(done == total for done, total in latest.values())
    with imported.read() as cursor:
        for name in VIEWS:
            two, one = (view(cursor, name, run_id) for run_id in run_ids)
            columns = one.columns.difference(["run_id", "ms_per_photo"])
            assert len(one)
            pd.testing.assert_frame_equal(two[columns], one[columns], check_exact=True)


@pytest.mark.parametrize("stage", ["Ranking segmenters", "Describing regions finely"])
def test_cancelling_ends_the_analyses_that_run_beside(imported, stage):
    def progress(reported, done, total):
        if reported == stage:
            raise CancelledError("Cancelled.")

    run_id, before = queue_run(imported, SETTINGS), set(threading.enumerate())
    with pytest.raises(CancelledError):
        execute_run(imported, run_id, jobs=2, progress=progress)
    assert not [new for new in set(threading.enumerate()) - before if "Executor" in new.name]
    with imported.read() as cursor:
        assert get_run(cursor, run_id).status == "cancelled"


def test_an_analysis_that_fails_beside_the_others_fails_the_run(imported, monkeypatch):
    monkeypatch.setattr(detectors, "train_detectors", lambda study: 1 / 0)
    run_id = queue_run(imported, SETTINGS)
    with pytest.raises(ZeroDivisionError):
        execute_run(imported, run_id, jobs=2)
    with imported.read() as cursor:
        assert get_run(cursor, run_id).status == "failed"


def test_a_blas_that_only_the_analyses_load_has_one_thread_too(imported):
    command = [sys.executable, "-c", BLAS_THREADS, imported.folder]
    variables = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    ended = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
    assert ended.stderr.splitlines()[-1] == "{1}"
