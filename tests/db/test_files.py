import os

import pytest

from eigenregions.db.files import delete_file, write_file
from eigenregions.db.links import Links, Role
from eigenregions.db.workspace import Workspace
from eigenregions.engine.scenes.scene import write_scenes
from eigenregions.engine.workflows.data.backup import back_up, restore_backup
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.data.uploads import hand_over, stage
from eigenregions.engine.workflows.jobs.job import Job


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


def test_a_backup_is_restored_while_a_virus_scanner_reads_it(workspace, tmp_path, request):
    import_paths(workspace, [write_scenes(tmp_path / "scenes", 1, 0)])
    write_file(workspace.folder / "models" / "sky.npz", b"model")
    back_up(workspace, tmp_path / "backup.zip")
    request.getfixturevalue("busy")
    restore_backup(tmp_path / "backup.zip", Workspace(tmp_path / "new"))
    assert (tmp_path / "new/models/sky.npz").read_bytes() == b"model"


def test_and_so_is_an_upload_handed_over(workspace, request):
    staged = stage(workspace, [("a.jpg", b"photo")])
    request.getfixturevalue("busy")
    moved = hand_over(staged, Job.named(workspace.folder, "import"))
    assert (moved / "upload/a.jpg").read_bytes() == b"photo"
