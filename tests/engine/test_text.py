import pytest

from eigenregions.engine.text import counted, duration


@pytest.mark.parametrize(
    ("number", "text"), [(0, "0 photos"), (1, "1 photo"), (2, "2 photos"), (1200, "1,200 photos")]
)
def test_only_one_is_singular(number, text):
    assert counted(number, "photo") == text


@pytest.mark.parametrize(("seconds", "text"), [(0.2, "0 s"), (89, "89 s"), (170, "3 min")])
def test_long_times_are_in_minutes(seconds, text):
    assert duration(seconds) == text
