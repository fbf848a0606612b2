import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import duckdb
import pytest
from filelock import FileLock

from eigenregions.db import schema
from eigenregions.db.connection import Database
from eigenregions.db.errors import WorkspaceError
from eigenregions.db.files import PictureBatch
from eigenregions.db.queries.rows import registered, value
from eigenregions.db.workspace import Workspace

ADD_TAGS = """
from db.workspace import Workspace
for number in range(15):
    with Workspace().write() as cursor:
        cursor.execute("INSERT INTO tags VALUES (?, 'a'), (?, 'b')", [number, number])
"""


def count_tags(workspace):
    with workspace.read() as cursor:
        return value(cursor, "SELECT count(*) FROM tags")


@pytest.mark.parametrize("linger", [0, 0.05])
def test_processes_and_threads_take_turns_and_see_whole_commits(workspace, pytestconfig, linger):
    workspace.database.linger_seconds = linger
    command = [sys.executable, "-c", ADD_TAGS]
    writers = [subprocess.Popen(command, cwd=pytestconfig.rootpath) for _ in range(2)]

    def watch(_):
        seen = [count_tags(workspace)]
        while any(writer.poll() is None for writer in writers):
            seen.append(count_tags(workspace))
        return seen

    with ThreadPoolExecutor(4) as pool:
        for seen in pool.map(watch, range(4)):
            assert seen == sorted(seen)
            assert not any(count % 2 for count in seen)
    assert count_tags(workspace) == 60


def test_a_failed_write_leaves_nothing(workspace):
    with pytest.raises(ZeroDivisionError), workspace.write() as cursor:
        cursor.execute("INSERT INTO tags VALUES (1, 'a')")
        raise ZeroDivisionError
    assert count_tags(workspace) == 0


def test_turns_cannot_be_nested(workspace):
    with workspace.read(), pytest.raises(RuntimeError, match="nested"):
        count_tags(workspace)


def test_a_workspace_that_is_deleted_starts_again_in_the_same_process(workspace):
    assert count_tags(workspace) == 0
    shutil.rmtree(workspace.folder)
    assert count_tags(Workspace(workspace.folder)) == 0


def test_a_newer_workspace_is_refused_untouched(workspace, cli_process):
    with workspace.write() as cursor:
        cursor.execute("INSERT INTO migrations VALUES (999)")
    before = workspace.database.path.read_bytes()
    assert "Upgrade Eigenregions" in cli_process("results", "masks", check=False).stderr
    assert workspace.database.path.read_bytes() == before


def test_a_migration_keeps_the_data_and_is_all_or_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(schema, "MIGRATIONS", tmp_path)
    (tmp_path / "001_a.sql").write_text("CREATE TABLE notes AS SELECT 7 AS n")
    path = tmp_path / "old.duckdb"
    with duckdb.connect(path) as connection:
        schema.migrate(connection)
    (tmp_path / "002_b.sql").write_text("UPDATE notes SET n = n + 1")
    (tmp_path / "003_c.sql").write_text("FROM nowhere")
    with duckdb.connect(path) as connection, pytest.raises(duckdb.CatalogException):
        schema.migrate(connection)
    (tmp_path / "003_c.sql").write_text("UPDATE notes SET n = n * 10")
    with duckdb.connect(path) as connection:
        schema.migrate(connection)
        schema.migrate(connection)
        assert value(connection, "FROM notes") == 80


def test_the_option_wins_over_the_variable(tmp_path):
    assert Workspace().folder == tmp_path / "workspace"
    assert Workspace(tmp_path / "chosen").folder == tmp_path / "chosen"


def test_each_picture_of_a_batch_is_on_disk_before_it_has_its_name(workspace, monkeypatch):
    flushed, rename = set(), os.replace

    def rename_if_flushed(old, new):
        assert Path(old).stat().st_ino in flushed
        rename(old, new)

    monkeypatch.setattr(os, "fsync", lambda file: flushed.add(os.fstat(file).st_ino))
    monkeypatch.setattr(os, "replace", rename_if_flushed)
    batch = PictureBatch()
    keys = [batch.put(data) for data in (b"a", b"b", b"a")]
    workspace.pictures.put_batch(batch)
    assert list(map(workspace.pictures.get, keys)) == [b"a", b"b", b"a"]
    assert len(workspace.pictures.files()) == len(flushed) == 2


def test_a_batch_that_cannot_be_flushed_leaves_no_file(workspace, monkeypatch):
    monkeypatch.setattr(os, "fsync", Mock(side_effect=[None, OSError("full")]))
    with pytest.raises(OSError, match="full"):
        workspace.pictures.put_batch(PictureBatch({"a" * 64: b"a", "b" * 64: b"b"}))
    assert workspace.pictures.files() == []


def test_lingering_opens_the_file_once_and_closes_it_at_the_end(workspace, monkeypatch):
    monkeypatch.setattr("eigenregions.db.connection._LINGER_SECONDS", 60)
    monkeypatch.setattr(duckdb, "connect", connect := Mock(wraps=duckdb.connect))
    with workspace.database.lingering():
        with workspace.database.lingering():
            assert count_tags(workspace) == 0
        assert count_tags(workspace) == count_tags(workspace) == 0
    assert connect.call_count == 1
    FileLock(workspace.database.path.with_suffix(".lock")).acquire(timeout=0).lock.release()


def test_lingering_gives_way_to_another_process(workspace, monkeypatch):
    monkeypatch.setattr("eigenregions.db.connection._MOST_LINGERS", 10**6)
    with workspace.database.lingering():
        assert count_tags(workspace) == 0
        with Database(workspace.database.path).write() as cursor:  # it has locks of its own
            cursor.execute("INSERT INTO tags VALUES (1, 'a')")
        assert count_tags(workspace) == 1


def test_registered_rows_may_hold_a_rare_value(workspace):
    rows = [(None, [])] * 5000
    rows[2503] = (4095, ["sky"])
    with workspace.read() as cursor, registered(cursor, "new", ["white", "names"], rows):
        assert cursor.execute("FROM new").fetchall() == rows


def test_a_workspace_in_a_home_that_does_not_exist_asks_for_another():
    with pytest.raises(WorkspaceError, match="with --workspace"):
        Workspace(Path("~no such user/workspace"))


def test_a_missing_picture_says_what_to_do(workspace):
    key = workspace.pictures.put(b"pixels")
    assert workspace.pictures.get(key) == b"pixels"
    workspace.pictures.path(key).unlink()
    with pytest.raises(WorkspaceError, match="Import its data set again"):
        workspace.pictures.get(key)


@pytest.mark.parametrize(("name", "cause"), [("why?", "question mark"), ("caf\udce9", "not UTF-8")])
def test_a_path_that_duckdb_cannot_use_is_refused_for_its_name(tmp_path, name, cause):
    with pytest.raises(WorkspaceError, match=cause) as refusal:
        Workspace(tmp_path / name)
    assert str(refusal.value).encode()
    assert not any(tmp_path.iterdir())


def test_running_out_of_memory_is_not_taken_for_damage(workspace):
    with pytest.raises(WorkspaceError, match="Nothing is damaged"), workspace.read() as cursor:
        cursor.execute(
            "SET memory_limit = '8MB'; SELECT list(range) FROM range(9000000)"
        ).fetchall()


def test_a_lock_on_windows_is_waited_for_and_then_named(workspace, monkeypatch):
    def locked(*_, **__):
        raise duckdb.IOException('Cannot open file "w.duckdb": ...\nFile is already open in x.exe')

    waits = []
    monkeypatch.setattr(duckdb, "connect", locked)
    monkeypatch.setattr("time.sleep", waits.append)
    with pytest.raises(WorkspaceError, match="Close that program"):
        count_tags(workspace)
    assert sum(waits) >= 2


def test_a_new_workspace_has_the_storage_format_of_duckdb_1_4(workspace):
    count_tags(workspace)
    with duckdb.connect(workspace.database.path) as connection:
        query = "SELECT tags['storage_version'] FROM duckdb_databases() WHERE NOT internal"
        assert value(connection, query) == "v1.4.0+"
