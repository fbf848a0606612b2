"""``python -m benchmarks.cluster``: where the coordinator of a run becomes the limit.

The real photos are studied on a loopback cluster, from an empty cache. The coordinator's processor
time, against that of the workers, says how many worker cores it could keep busy.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from distributed import Client, LocalCluster

from benchmarks.harness import DATA
from eigenregions.db.workspace import Workspace
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.study.execute import execute_run
from eigenregions.engine.workflows.study.plan import queue_run
from eigenregions.engine.workflows.study.settings import Settings


def main() -> None:
    """Print a run's processor seconds on the coordinator and on the workers."""
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        TemporaryDirectory() as scratch,
        LocalCluster(n_workers=2, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        workspace = Workspace(Path(scratch))
        import_paths(workspace, [DATA / "photos"])
        address = cluster.scheduler_address
        warm_up = queue_run(workspace, Settings(datasets=("portraits",)))
        execute_run(workspace, warm_up, scheduler=address)
        workspace.cache.path.unlink()

        def clocks() -> list[float]:
            return [time.process_time(), sum(client.run(time.process_time).values())]

        def progress(stage: str, done: int, total: int) -> None:
            if stage == "Segmenting photos" and done == total:
                marks.append(clocks())

        run_id, marks = queue_run(workspace, Settings()), [clocks()]
        execute_run(workspace, run_id, scheduler=address, progress=progress)
        spent = np.diff([*marks, clocks()], axis=0)
    print("| Stage | Coordinator and scheduler, s | Workers, s |\n|---|--:|--:|")
    for stage, (ours, theirs) in zip(["Segmenting", "The analyses"], spent, strict=True):
        print(f"| {stage} | {ours:.2f} | {theirs:.2f} |")


if __name__ == "__main__":
    main()
