"""Run the command line as a user would, in this process or in a new one."""

import logging
import os
import subprocess
import sys
import tempfile
import warnings
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from eigenregions.engine.commands.main import main

ROOT = Path(__file__).parents[1]


def in_this_process(*arguments, check=True):
    """Call `main`, which saves the seconds that a new Python takes to import the libraries."""
    words = ["eigenregions", *map(str, arguments)]
    done = subprocess.CompletedProcess(words, 0)
    with (
        _captured("stdout", 1, done),
        _captured("stderr", 2, done),
        _warnings_on_stderr(),
        patch.object(sys, "argv", words),
        patch.dict(os.environ),
        open(os.devnull) as nothing,  # noqa: PTH123
        patch.object(sys, "stdin", nothing),
    ):
        try:
            main()
        except SystemExit as stop:
            done.returncode = stop.code or 0
    return _checked(done, check)


def in_a_new_process(*arguments, check=True):
    command = [sys.executable, str(ROOT / "eigenregions.py"), *map(str, arguments)]
    return _checked(subprocess.run(command, capture_output=True, text=True, timeout=600), check)


def _checked(done, check):
    assert "Traceback" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done


@contextmanager
def _captured(name, descriptor, done):
    """Keep in `done` what Python, C libraries and child processes write to a standard stream."""
    errors = "backslashreplace" if name == "stderr" else "strict"
    with tempfile.TemporaryFile("w+", 1, encoding="utf-8", errors=errors) as file:
        before = os.dup(descriptor)
        os.dup2(file.fileno(), descriptor)
        try:
            with patch.object(sys, name, file):
                yield
        finally:
            os.dup2(before, descriptor)
            os.close(before)
        file.seek(0)
        setattr(done, name, file.read())


@contextmanager
def _warnings_on_stderr():
    """Show warnings and log records as Python does by default, where pytest would collect them."""

    def show(message, category, filename, lineno, file=None, line=None):
        sys.stderr.write(warnings.formatwarning(message, category, filename, lineno, line))

    with warnings.catch_warnings(), patch.object(logging.root, "handlers", []):
        warnings.showwarning = show
        for hidden in DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning:
            warnings.simplefilter("ignore", hidden)
        yield
