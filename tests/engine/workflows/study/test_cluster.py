import os
import signal

import pytest
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal

from eigenregions.engine.errors import InputError
from eigenregions.engine.workflows.jobs.cluster import cluster


@pytest.mark.kill
def test_a_cluster_that_loses_a_worker_gives_the_local_results(imported, study):
    settings = {"classes": ["sky"], "grid_wh": (4, 3), "folds": 20}
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as local,
        Client(local, set_as_default=False) as client,
    ):
        victims = list(client.run(os.getpid).values())[:1]

        def kill_a_worker(stage, done, total):
            if done and victims:
                os.kill(victims.pop(), signal.SIGKILL)

        options = {"scheduler": local.scheduler_address, "progress": kill_a_worker}
        far = study(imported, options=options, **settings)
        assert not victims
        assert local.scheduler.n_tasks >= 20
    imported.cache.path.unlink()
    for name, rows in study(imported, **settings).items():
        assert_frame_equal(rows, far[name], check_exact=True)


def test_a_bad_address_is_named():
    with (
        pytest.raises(InputError, match="Cannot use the Dask scheduler"),
        cluster("what://is:this"),
    ):
        pass
