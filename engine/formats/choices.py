"""What a user can decide about how files are read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Choices:
    """Overrides for the parts of a plan. What is left out is decided from the files."""
