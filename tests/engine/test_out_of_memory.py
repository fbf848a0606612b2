import numpy as np
import pytest

from eigenregions.db.workspace import Workspace
from eigenregions.engine.errors import InputError
from eigenregions.engine.formats.rasters import files
from eigenregions.engine.models import model_file


def exhaust(*_):
    np.empty(2**60, np.uint8)


def test_a_command_says_so_without_a_traceback(cli, monkeypatch):
    monkeypatch.setattr(Workspace, "read", exhaust)
    done = cli("results", "masks", check=False)
    assert done.returncode == 1
    assert "ran out of memory. Nothing is damaged" in done.stderr


def test_a_model_is_not_called_foreign(tmp_path, monkeypatch):
    monkeypatch.setattr(model_file, "_unpack", exhaust)
    with pytest.raises(InputError, match="not enough memory"):
        model_file.read_model_file(tmp_path / "model.npz", {})


def test_a_mask_is_not_called_unreadable(tmp_path, monkeypatch):
    np.save(tmp_path / "mask.npy", np.zeros((2, 2)))
    monkeypatch.setattr(files, "_npy", exhaust)
    with pytest.raises(InputError, match="not enough memory"):
        files.read_rasters(tmp_path / "mask.npy")
