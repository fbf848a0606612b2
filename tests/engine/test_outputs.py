import os
import subprocess
import sys

import pytest

from eigenregions.engine import outputs as module
from eigenregions.engine.errors import InputError
from eigenregions.engine.outputs import Outputs


@pytest.fixture(params=["unnamed", "named"])
def either_way(request, monkeypatch):
    if request.param == "named":
        monkeypatch.setattr(module.sys, "platform", "darwin")


def test_a_users_file_is_replaced_only_when_asked(tmp_path, either_way):
    path = Outputs().write(tmp_path / "new" / "a.csv", b"mine")
    with pytest.raises(InputError, match="--overwrite"):
        Outputs().write(path, b"other")
    assert path.read_bytes() == b"mine"
    assert Outputs(overwrite=True).write(path, b"other").read_bytes() == b"other"
    assert list(path.parent.iterdir()) == [path]


def test_a_recorded_output_is_replaced_until_the_user_edits_it(tmp_path):
    path, record = tmp_path / "a.csv", tmp_path / "record"
    for content in b"first", b"second":
        assert Outputs(record=record).write(path, content).read_bytes() == content
    with pytest.raises(InputError, match="--overwrite"):
        Outputs(record=record, keep_earlier=True).check(path)
    path.write_bytes(b"second, edited")
    with pytest.raises(InputError, match="--overwrite"):
        Outputs(record=record).check(path)


@pytest.mark.parametrize("target", ["in/deep/a", "in/../in/deep/a", "link/deep/a", "soft", "hard"])
def test_an_input_is_never_replaced(tmp_path, target):
    source = Outputs().write(tmp_path / "in" / "deep" / "a", b"input")
    (tmp_path / "link").symlink_to(tmp_path / "in")
    (tmp_path / "soft").symlink_to(source)
    os.link(source, tmp_path / "hard")
    for named in [source] if target == "hard" else [source, tmp_path / "in"]:
        with pytest.raises(InputError, match="one of the inputs"):
            Outputs(overwrite=True, inputs=[named]).write(tmp_path / target, b"output")
    assert source.read_bytes() == b"input"


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path, either_way):
    path = Outputs().write(tmp_path / "a", b"old")
    with pytest.raises(KeyboardInterrupt), Outputs(overwrite=True).open(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_a_file_that_is_being_written_is_not_swept_away(tmp_path, either_way):
    with Outputs().open(tmp_path / "a") as file:
        Outputs().write(tmp_path / "b", b"b")
        file.write(b"a")
    assert sorted(each.read_bytes() for each in tmp_path.iterdir()) == [b"a", b"b"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs files with no name")
@pytest.mark.parametrize(("platform", "left"), [("linux", 0), ("darwin", 1)])
def test_no_part_stays_after_a_kill(tmp_path, platform, left):
    program = f"""
import os, pathlib, sys
from eigenregions.engine.outputs import Outputs
sys.platform = {platform!r}
with Outputs().open(pathlib.Path(sys.argv[1])) as file:
    file.write(bytes(100_000))
    os.kill(os.getpid(), 9)
"""
    killed = subprocess.run([sys.executable, "-c", program, tmp_path / "a"], check=False)
    assert (killed.returncode, len(list(tmp_path.iterdir()))) == (-9, left)
    path = Outputs().write(tmp_path / "b", b"b")
    assert list(tmp_path.iterdir()) == [path]
