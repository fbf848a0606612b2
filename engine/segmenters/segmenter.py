"""What a segmenter declares about itself. Forms, options, checks and tuning follow from it."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from ..errors import InputError

_NAME = re.compile(r"[a-z][a-z0-9_.-]{0,59}")
_PARAMETER_NAME = re.compile(r"[a-z][a-z0-9_]*")


@dataclass(frozen=True)
class Parameter:
    """A number that steers a `Segmenter`. Lengths and areas are in working pixels.

    Parameters
    ----------
    name : str
        The keyword by which the function takes it, in lower case.
    type : int or float
    default : float
    valid : (float, float)
        The least and the greatest value allowed.
    search : (float, float)
        The part of `valid` that tuning searches and that sliders span.
    help : str
        One sentence, for forms and ``segment --list``.

    Examples
    --------
    >>> print(er.Parameter("count", int, 4, valid=(1, 256), search=(2, 16), help="Bands."))
    count (a whole number from 1 to 256, default 4)
    """

    name: str
    type: type[int] | type[float]
    default: float
    valid: tuple[float, float]
    search: tuple[float, float]
    help: str = ""

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and _PARAMETER_NAME.fullmatch(self.name)):
            raise InputError(f"A parameter's name is a lower-case identifier, not {self.name!r}.")
        if self.type not in (int, float) or not isinstance(self.help, str):
            raise InputError(f"{self.name}: the type must be int or float, and the help a string.")
        if not (_is_range(self.valid, self.type) and _is_range(self.search, self.type)):
            raise InputError(
                f"{self.name}: valid and search must each be a pair (low, high) of finite "
                f"{self.type.__name__}s, with low under high."
            )
        low, high = self.valid
        if self.search[0] < low or self.search[1] > high:
            raise InputError(f"{self.name}: search {self.search} is outside valid {self.valid}.")
        if not isinstance(self.default, Real) or self.check(self.default) != self.default:
            raise InputError(f"{self.name}: the default must be a number.")

    def __str__(self) -> str:
        kind = "a whole number" if self.type is int else "a number"
        low, high = self.valid
        return f"{self.name} ({kind} from {low:g} to {high:g}, default {self.default:g})"

    def check(self, value: str | float) -> float:
        """Return `value` as this parameter's type, or raise `InputError`."""
        try:
            number = float(value)
        except (ValueError, OverflowError, TypeError):
            number = math.nan
        low, high = self.valid
        if not low <= number <= high or number != self.type(number):
            raise InputError(f"{self.name} cannot be '{value}'")
        return self.type(number)


@dataclass(frozen=True)
class Segmenter:
    """An algorithm that cuts an image into regions, with its typed parameters.

    Parameters
    ----------
    name : str
        Lower-case letters, digits, ``_``, ``.`` and ``-``, starting with a letter.
    summary : str
        One sentence, for forms and ``segment --list``.
    function : callable
        Called, from several threads at once, with an sRGB image (uint8, shape (height, width, 3))
        and every parameter by name. It returns integer labels of shape (height, width).
    parameters : tuple of Parameter
    version : int
        Raise it whenever the same input would give other regions, so that cached ones are dropped.

    Examples
    --------
    >>> def bands(image, *, count):
    ...     return (image.mean(axis=2) * count / 256).astype(int)
    >>> count = er.Parameter("count", int, 4, valid=(1, 256), search=(2, 16))
    >>> BANDS = er.Segmenter("bands", "Equal bands of brightness.", bands, (count,))
    >>> er.segment(np.array([[0, 100, 200]], np.uint8), BANDS, count=2).tolist()
    [[0, 0, 1]]
    """

    name: str
    summary: str
    function: Callable[..., Any]
    parameters: tuple[Parameter, ...] = ()
    version: int = 1

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and _NAME.fullmatch(self.name)):
            raise InputError(
                "A segmenter's name has up to 60 lower-case letters, digits, '_', '.' and '-', "
                f"and starts with a letter: not {self.name!r}."
            )
        if not (isinstance(self.summary, str) and callable(self.function)):
            raise InputError(f"{self.name}: give a name, a summary and a function, in that order.")
        if not isinstance(self.version, int):
            raise InputError(f"{self.name}: the version must be a whole number.")
        if not isinstance(self.parameters, tuple | list) or not all(
            isinstance(parameter, Parameter) for parameter in self.parameters
        ):
            raise InputError(f"{self.name}: parameters must be a tuple of Parameter.")
        if len({parameter.name for parameter in self.parameters}) < len(self.parameters):
            raise InputError(f"{self.name}: two parameters have the same name.")

    def checked_values(self, values: Mapping[str, str | float]) -> dict[str, float]:
        """Return every parameter's value: from `values`, else its default. Raises `InputError`."""
        parameters = {parameter.name: parameter for parameter in self.parameters}
        try:
            if unknown := [key for key in values if key not in parameters]:
                raise InputError(f"there is no parameter '{unknown[0]}'")
            return {key: p.check(values.get(key, p.default)) for key, p in parameters.items()}
        except InputError as error:
            valid = "; ".join(map(str, self.parameters))
            advice = f"Set key=value for: {valid}." if valid else "It takes none."
            raise InputError(f"{self.name}: {error}. {advice}") from None


class PretrainedSegmenter(Segmenter):
    """A segmenter whose function takes, after the image, the photo's default `PatchFeatures`."""


def _is_range(bounds: object, kind: type[int] | type[float]) -> bool:
    match bounds:
        case (int() | float() as low, int() | float() as high) if math.isfinite(high - low):
            return low < high and (kind(low), kind(high)) == (low, high)
    return False
