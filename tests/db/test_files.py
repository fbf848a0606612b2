import os

import pytest

from eigenregions.db.files import delete_file, write_file
from eigenregions.db.links import Links, Role


@pytest.fixture
def busy(monkeypatch):
    """As on Windows while a file is open: replacing or deleting it fails, at first."""
    refused = set()

    def at_second_try(real):
        def attempt(*paths, **options):
            if (key := (real, str(paths[-1]))) not in refused and os.path.exists(paths[0]):  # noqa: PTH110
                refused.add(key)
                raise PermissionError(13, "Access is denied")
            return real(*paths, **options)

        return attempt

    for name in "replace", "unlink":
        monkeypatch.setattr(os, name, at_second_try(getattr(os, name)))
    return refused


def test_a_busy_file_is_replaced_and_deleted(tmp_path, busy):
    assert write_file(tmp_path / "model", b"new").read_bytes() == b"new"
    delete_file(tmp_path / "model")
    assert not any(tmp_path.iterdir())
    assert len(busy) == 2


def test_a_picture_is_stored_while_another_thread_reads_it(workspace, busy):
    assert workspace.pictures.get(workspace.pictures.put(b"picture")) == b"picture"
    assert busy


def test_the_owner_link_is_revoked_while_a_request_reads_it(workspace, busy):
    links = Links(workspace)
    with links.for_one_server() as secrets:
        assert links.role(secrets[Role.OWNER]) is Role.OWNER
    assert links.role(secrets[Role.OWNER]) is None
