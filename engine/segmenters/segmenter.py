"""What a segmenter declares about itself. Forms, options, checks and tuning follow from it."""

from collections.abc import Callable
from dataclasses import dataclass

from ..arrays import Regions
from ..errors import InputError


@dataclass(frozen=True)
class Parameter:
    """A number that steers a segmenter. Lengths and areas are in working pixels."""

    name: str
    type: type[int] | type[float]
    default: float
    valid: tuple[float, float]
    """The least and the greatest value allowed."""
    search: tuple[float, float]
    """The part of `valid` that is worth tuning over."""
    help: str

    def __str__(self) -> str:
        kind = "a whole number" if self.type is int else "a number"
        low, high = self.valid
        return f"{self.name} ({kind} from {low:g} to {high:g}, default {self.default:g})"

    def check(self, value: str | float) -> float:
        """Return `value` as this parameter's type, or raise `InputError`."""
        try:
            number = float(value)
        except (ValueError, OverflowError):
            number = float("nan")
        low, high = self.valid
        if not low <= number <= high or number != self.type(number):
            raise InputError(f"{self.name} cannot be '{value}'")
        return self.type(number)


@dataclass(frozen=True)
class Segmenter:
    """An algorithm that cuts a working image into regions."""

    name: str
    summary: str
    function: Callable[..., Regions]
    """Called with the working image and every parameter by name."""
    parameters: tuple[Parameter, ...]
    version: int = 1
    """Goes up whenever the same input would give other regions, so that cached ones are dropped."""
