"""kill -9 at seeded moments.

``python -m tests.engine.workflows.jobs.kills 50`` runs more of them than CI.
"""

import random
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
from PIL import Image

from eigenregions.db.queries.results import view_records
from eigenregions.db.queries.runs import all_runs
from eigenregions.db.workspace import Workspace
from eigenregions.engine.masks.legend import YES
from eigenregions.engine.scenes.scene import write_scenes
from eigenregions.engine.workflows.label.labelling import Labeller
from eigenregions.engine.workflows.study.status import run_status

ROOT = Path(__file__).parents[4]
RELEASED = ROOT / "tests/releases/v1_0_0/workspace.tar.xz"
KINDS = (
    "import", "run", "addition", "evaluation", "audit", "training", "labelling", "migration",
    "upgrade",
)  # fmt: skip
RUN = ["run", "--class=sky", "--segmenter=kmeans", "--segmenter=meanshift", "--grid=4x3"]
TRAIN = ["train", "--class=sky", "--features=classic"]
COMMANDS = {
    "addition": ["runs", "add", "1", "subsets", "network"],
    "evaluation": ["evaluate", "scenes", "kmeans", "grid"],
    "audit": ["audit"],
    "training": [*TRAIN, "--seed=1"],
}
EARLIER = {"addition": [*RUN, "--analysis=scores"], "audit": ["audit"], "training": TRAIN}
"""The commands whose results a kill must leave whole."""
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
    ignored = ("run_id", "photo_id", "ms_per_photo", "evaluation_id", "created", "seconds")
    return [{key: value for key, value in row.items() if key not in ignored} for row in rows]


def tables(folder, names):
    return [table(folder, name) for name in names]


def model(folder):
    with np.load(folder / "models/trained.npz") as arrays:
        return {name: array.tobytes() for name, array in arrays.items()}


def migrations(folder):
    with duckdb.connect(folder / "workspace.duckdb") as connection:
        return connection.execute("FROM migrations ORDER BY version").fetchall()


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
        self.before = dict.fromkeys(KINDS, self.imported)
        self.after = {}

    def command(self, kind, folder):
        scripts = {
            "labelling": [LABEL, folder],
            "migration": [MIGRATE, folder, self.migrations],
            "upgrade": [MIGRATE, folder, ROOT / "db/migrations"],
        }
        if kind in scripts:
            return [sys.executable, "-c", *scripts[kind]]
        return command_line(folder, *COMMANDS[kind])

    def copy(self, folder=None):
        self.count += 1
        return shutil.copytree(folder or self.imported, self.folder / str(self.count))

    def rehearse(self, kind):
        """Make the workspace that the work starts on, and the one that it leaves if not killed."""
        before = self.before[kind] = self.copy()
        if kind in EARLIER:
            finish(command_line(before, *EARLIER[kind]))
        if kind == "audit":
            damaged = shutil.copytree(self.scenes, self.folder / "damaged")
            path = min((damaged / "masks").iterdir())
            Image.open(path).transpose(Image.Transpose.FLIP_TOP_BOTTOM).save(path)
            finish(command_line(before, "import", damaged, "--name=scenes"))
        if kind == "upgrade":
            self.before[kind] = self.folder / "released"
            shutil.unpack_archive(RELEASED, self.before[kind], filter="data")
        self.after[kind] = self.copy(self.before[kind])
        self.seconds[kind] = finish(self.command(kind, self.after[kind]))

    def check(self, kind, seed):
        if kind not in self.seconds:
            self.rehearse(kind)
        moment = random.Random(f"{kind} {seed}").uniform(0.25, 1) * self.seconds[kind]
        getattr(self, f"kill_{kind}")(self.copy(self.before[kind]), moment)

    def all_or_nothing(self, kind, folder, moment, state):
        """Kill the work, find `state` as it was before or after, and let the work finish."""
        before, after = state(folder), state(self.after[kind])
        assert before != after
        kill(self.command(kind, folder), moment)
        if (found := state(folder)) != after:
            assert found == before
            finish(self.command(kind, folder))
        assert state(folder) == after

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

    def kill_addition(self, folder, moment):
        state = partial(tables, names=["runs", "scores", "subsets", "rates"])
        self.all_or_nothing("addition", folder, moment, state)
        assert table(folder, "rates") == table(self.studied, "rates")

    def kill_evaluation(self, folder, moment):
        state = partial(tables, names=["evaluations", "evaluation_region_scores"])
        self.all_or_nothing("evaluation", folder, moment, state)

    def kill_audit(self, folder, moment):
        self.all_or_nothing("audit", folder, moment, partial(table, name="suspects"))

    def kill_training(self, folder, moment):
        self.all_or_nothing("training", folder, moment, model)

    def kill_upgrade(self, folder, moment):
        self.all_or_nothing("upgrade", folder, moment, migrations)
        names = ["masks", "runs", "scores", "rates", "tunings"]
        assert tables(folder, names) == tables(self.after["upgrade"], names)

    def kill_labelling(self, folder, moment):
        acknowledged = len(kill(self.command("labelling", folder), moment))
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
        kill(self.command("migration", folder), moment)
        assert state() in (before, (900, before[1] / 2))
        finish(self.command("migration", folder))
        assert state() == (900, before[1] / 2)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        trials = Trials(Path(scratch))
        for number in range(int(sys.argv[1])):
            trials.check(KINDS[number % len(KINDS)], number)
            print(
                f"Kill {number + 1}, during {KINDS[number % len(KINDS)]}: all is well.", flush=True
            )
