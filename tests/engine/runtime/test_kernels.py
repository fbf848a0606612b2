import importlib
import sys
import tempfile

import numba
import numpy as np
import pytest

from eigenregions.engine.runtime import version
from eigenregions.engine.runtime.kernels import kernel


@kernel
def inverse(value):
    return 1 / value


@kernel
def sum_of_inverses(values):
    total = 0.0
    for value in values:
        total += inverse(value)
    return total


def test_one_signature_serves_strided_and_read_only_arrays():
    values = np.array([1.0, 2.0, 4.0, 8.0])
    assert sum_of_inverses(values) == 1.875
    assert sum_of_inverses(values[::2]) == 1.25
    assert sum_of_inverses(np.frombuffer(values.tobytes())) == 1.875
    assert len(sum_of_inverses._dispatcher.signatures) == 1


def test_infinity_and_nan_keep_their_meaning():
    assert sum_of_inverses(np.array([0.0, 1.0])) == np.inf
    assert np.isnan(sum_of_inverses(np.array([np.nan, 1.0])))


CALLER = """
from eigenregions.engine.runtime.kernels import kernel
from . import called
from .called import OFFSET, scaled

@kernel
def answer(value):
    return scaled(value) + OFFSET + called.TABLE[0]
"""
CALLED = """
import numpy as np
from eigenregions.engine.runtime.kernels import kernel

OFFSET, TABLE, UNUSED = 10, np.array([100]), 0

@kernel
def scaled(value):
    return 2 * value
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Load a package afresh, after an edit. Return its answer, and whether that was compiled."""
    (package := tmp_path / "released").mkdir()
    (package / "caller.py").write_text(CALLER)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")

    def answer(old="", new=""):
        (package / "called.py").write_text(CALLED.replace(old, new))
        importlib.invalidate_caches()
        loaded = importlib.import_module("released.caller").answer
        result = loaded(1), not loaded._dispatcher.stats.cache_hits
        for name in "released", "released.caller", "released.called":
            del sys.modules[name]
        return result

    return answer


def test_a_kernel_is_compiled_again_only_for_a_change_that_reaches_it(start, monkeypatch):
    assert start() == (112, True)
    assert start("]), 0", "]), 1  # a change to something else") == (112, False)
    assert start("2 * value", "3 * value") == (113, True)
    assert start("= 10,", "= 20,") == (122, True)
    assert start("[100]", "[200]") == (212, True)
    monkeypatch.setattr(version, "__version__", "99.0")
    assert start() == (112, True)


def test_kernels_are_cached_with_no_writable_package_or_home(start, tmp_path, monkeypatch):
    (blocked := tmp_path / "released" / "__pycache__").touch()
    for name in "HOME", "XDG_CACHE_HOME":
        monkeypatch.setenv(name, str(blocked))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert [start(), start()] == [(112, True), (112, False)]
    assert list(tmp_path.glob("eigenregions-cache-*/*/caller.*.nbi"))
    assert numba.config.CACHE_DIR == ""
