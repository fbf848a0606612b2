import shlex
from types import SimpleNamespace

import pytest

from eigenregions.engine import text as text_module
from eigenregions.engine.text import counted, duration, portable_name, shell_command


@pytest.mark.parametrize(
    ("number", "text"), [(0, "0 photos"), (1, "1 photo"), (2, "2 photos"), (1200, "1,200 photos")]
)
def test_only_one_is_singular(number, text):
    assert counted(number, "photo") == text


@pytest.mark.parametrize(("seconds", "text"), [(0.2, "0 s"), (89, "89 s"), (170, "3 min")])
def test_long_times_are_in_minutes(seconds, text):
    assert duration(seconds) == text


@pytest.mark.parametrize(
    ("name", "portable"),
    [
        ('a?*"<>|:.jpg', "a_______.jpg"),
        ("end.", "end_"),
        ("NUL", "NUL_"),
        ("con.tar.gz", "con_.tar.gz"),
        ("com1 .png", "com1_ .png"),
        ("console.jpg", "console.jpg"),
        ("天.jpg", "天.jpg"),
    ],
)
def test_names_that_windows_refuses_are_changed(name, portable):
    assert portable_name(name) == portable


def test_a_command_is_quoted_for_the_shell_of_the_system(monkeypatch):
    arguments = ["--workspace", r"C:\Users\O'Neil", "$x; y"]
    monkeypatch.setattr(text_module, "sys", SimpleNamespace(platform="darwin"))
    assert shlex.split(shell_command(arguments)) == arguments
    monkeypatch.setattr(text_module, "sys", SimpleNamespace(platform="win32"))
    assert shell_command(arguments) == r"--workspace 'C:\Users\O''Neil' '$x; y'"
