"""What a feature extractor declares about itself. Model files and cache keys follow from it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Extractor:
    """A named, versioned way to turn a photo into numbers.

    Attributes
    ----------
    function
        Computes the features. Its docstring gives its arguments, and the shape of its result.
    version
        Goes up whenever the same input would give other features. Cached ones are then dropped,
        and models that were trained on the old ones are refused.
    """

    name: str
    summary: str
    function: Callable[..., Any]
    version: int = 1

    def __str__(self) -> str:
        return f"{self.name} v{self.version}"
