"""How long work reports its progress."""

from collections.abc import Callable

JOB_VARIABLE = "EIGENREGIONS_JOB"
"""Set where a page started this command as a job: the folder that takes its progress."""

Progress = Callable[[str, int, int], None]
"""Called with the stage's name, the steps done and the steps in all. It may raise to cancel."""


def silent(stage: str, done: int, total: int) -> None:
    """Report to nobody."""
