"""kill -9 at seeded moments.

``python -m tests.engine.workflows.jobs.kills 50`` runs more of them than CI.
"""

import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb

from eigenregions.db.queries.results import view_records
from eigenregions.db.queries.runs import all_runs
from eigenregions.db.workspace import Workspace
from eigenregions.engine.masks.legend import YES
from eigenregions.engine.scenes.scene import write_scenes
from eigenregions.engine.workflows.label.labelling import Labeller
from eigenregions.engine.workflows.study.status import run_status

ROOT = Path(__file__).parents[4]
KINDS = ("import", "run", "labelling", "migration")
RUN = ["run", "--class=sky", "--segmenter=kmeans", "--segmenter=meanshift", "--grid=4x3"]
LABEL = """
import sys, numpy as np
from pathlib import Path
from db.workspace import Workspace
from eigenregions.engine.masks.edits import Edit
from eigenregions.engine.workflows.label.labelling import Labeller
for row in range(12):
    edit = Edit([(("sky",), np.indices((240, 320))[0] == row)])
    Labeller(Workspace(Path(sys.argv[1])), "").apply(1, [edit])
    print(row + 1, flush=True)
"""
MIGRATE = """
import sys
from pathlib import Path
from db import schema
from db.workspace import Workspace
schema.MIGRATIONS = Path(sys.argv[2])
with Workspace(Path(sys.argv[1])).read():
    pass
"""
LATER_MIGRATION = """
CREATE TABLE later AS SELECT md5(range::VARCHAR) AS filler FROM range(400000);
UPDATE mask_shares SET share = share / 2;
"""


def command_line(folder, *arguments):
    return [sys.executable, ROOT / "eigenregions.py", "--workspace", folder, *arguments]


def finish(command):
    """Run a command to its end, and return how long it took."""
    started = time.monotonic()
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return time.monotonic() - started


def kill(command, seconds):
    """Kill a command after `seconds`, and return what it had printed."""
    process = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    time.sleep(seconds)
    process.kill()
    return process.communicate()[0].split()


def table(folder, name):
    with Workspace(folder).read() as cursor:
        rows = view_records(cursor, name)
    ignored = ("run_id", "photo_id", "ms_per_photo")
    return [{key: value for key, value in row.items() if key not in ignored} for row in rows]


class Trials:
    """Each trial kills one kind of work at a share of the time that it takes, and checks."""

    def __init__(self, folder):
        self.folder, self.count = folder, 0
        self.scenes = write_scenes(folder / "scenes", 60)
        self.imported, self.studied = folder / "imported", folder / "studied"
        self.seconds = {"import": finish(command_line(self.imported, "import", self.scenes))}
        shutil.copytree(self.imported, self.studied)
        self.seconds["run"] = finish(command_line(self.studied, *RUN))
        self.migrations = shutil.copytree(ROOT / "db/migrations", folder / "migrations")
        (self.migrations / "900_later.sql").write_text(LATER_MIGRATION)
        self.seconds["labelling"] = finish(self.label(self.copy()))
        self.seconds["migration"] = finish(self.migrate(self.copy()))

    def label(self, folder):
        return [sys.executable, "-c", LABEL, folder]

    def migrate(self, folder):
        return [sys.executable, "-c", MIGRATE, folder, self.migrations]

    def copy(self):
        self.count += 1
        return shutil.copytree(self.imported, self.folder / str(self.count))

    def check(self, kind, seed):
        moment = random.Random(f"{kind} {seed}").uniform(0.25, 1) * self.seconds[kind]
        getattr(self, f"kill_{kind}")(self.copy(), moment)

    def kill_import(self, folder, moment):
        folder, expected = folder.with_suffix(".new"), table(self.imported, "masks")
        kill(command_line(folder, "import", self.scenes), moment)
        assert all(row in expected for row in table(folder, "masks"))
        finish(command_line(folder, "import", self.scenes))
        assert table(folder, "masks") == expected

    def kill_run(self, folder, moment):
        kill(command_line(folder, *RUN), moment)
        workspace = Workspace(folder)
        with workspace.read() as cursor:
            found = all_runs(cursor)
        status = run_status(workspace, found[0]) if found else None
        if status != "done":
            assert status in (None, "interrupted")
            assert table(folder, "scores") == table(folder, "photo_scores") == []
            finish(command_line(folder, *(["runs", "resume", "1"] if found else RUN)))
        for name in ("scores", "distances", "rates"):
            assert table(folder, name) == table(self.studied, name)

    def kill_labelling(self, folder, moment):
        acknowledged = len(kill(self.label(folder), moment))
        rows = (Labeller(Workspace(folder), "").open(1)[2].truth("sky") == YES).mean(axis=1)
        assert set(rows) <= {0, 1}
        assert rows[:acknowledged].all()
        assert rows.sum() <= acknowledged + 1

    def kill_migration(self, folder, moment):
        def state():
            with duckdb.connect(folder / "workspace.duckdb") as connection:
                query = "SELECT max(version), (SELECT max(share) FROM mask_shares) FROM migrations"
                return connection.execute(query).fetchall()[0]

        before = state()
        kill(self.migrate(folder), moment)
        assert state() in (before, (900, before[1] / 2))
        finish(self.migrate(folder))
        assert state() == (900, before[1] / 2)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        trials = Trials(Path(scratch))
        for number in range(int(sys.argv[1])):
            trials.check(KINDS[number % len(KINDS)], number)
            print(
                f"Kill {number + 1}, during {KINDS[number % len(KINDS)]}: all is well.", flush=True
            )
