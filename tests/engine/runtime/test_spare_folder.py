import os
import tempfile

import pytest

from eigenregions.engine.runtime.spare_folder import spare_folder


@pytest.fixture(autouse=True)
def _own_temporary_files(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def test_it_is_private_and_the_same_each_time():
    assert spare_folder() == spare_folder()
    assert spare_folder().stat().st_mode & 0o777 == 0o700


def test_one_that_others_may_write_to_is_not_used():
    (folder := spare_folder()).chmod(0o777)
    assert spare_folder() != folder


def test_nor_is_a_link(tmp_path):
    folder = spare_folder()
    folder.symlink_to(folder.rename(tmp_path / "elsewhere"))
    assert spare_folder() != folder


def test_nor_is_that_of_another_user(monkeypatch):
    monkeypatch.setattr(os, "getuid", lambda: 2**31)
    assert spare_folder() != spare_folder() == spare_folder()  # made, then seen to be foreign
