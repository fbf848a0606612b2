"""Legends: what the values of a mask mean."""

import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

YES, NO, UNKNOWN = 1, 0, -1

OTHER_NAME = "other"
UNKNOWN_NAME = "unknown"
NOT = "not "
"""A name such as ``not sky`` rules one class out, and says nothing of any other."""
DEFAULT_CLASSES = ("sky", "vegetation", "skin")

Names = tuple[str, ...]
"""The classes of one value of a mask."""

_ALIASES = {
    "background": OTHER_NAME,
    "_background_": OTHER_NAME,
    "__background__": OTHER_NAME,
    "__ignore__": UNKNOWN_NAME,
    "_ignore_": UNKNOWN_NAME,
    "ignore": UNKNOWN_NAME,
    "ignored": UNKNOWN_NAME,
    "unlabeled": UNKNOWN_NAME,
    "unlabelled": UNKNOWN_NAME,
    "void": UNKNOWN_NAME,
}
ALWAYS_MAY_CONTAIN = {"person": ("skin",)}


def class_name(text: str) -> str:
    """Return the one spelling of a class: lower case, single spaces, aliases resolved."""
    name = " ".join(unicodedata.normalize("NFC", text).lower().split())
    return _ALIASES.get(name, name)


def is_class(name: str) -> bool:
    """Say whether `name` is a class, and not ``other``, ``unknown`` or ``not ...``."""
    return name not in {OTHER_NAME, UNKNOWN_NAME} and not name.startswith(NOT)


@dataclass(frozen=True)
class Legend:
    """The classes that each value of a mask stands for.

    Attributes
    ----------
    names
        Value -> its classes, spelled by `class_name`. Several values may share a class. A value
        has several classes where annotations overlap, as a tie does a person.
    may_contain
        Class -> the classes that may lie unmarked inside it, besides skin inside a person.
    """

    names: Mapping[int, Names]
    may_contain: Mapping[str, Names] = field(default_factory=dict)

    @property
    def classes(self) -> frozenset[str]:
        """Every class that has a value, without ``other``, ``unknown`` and ``not ...``."""
        named = frozenset(name for names in self.names.values() for name in names)
        return frozenset(filter(is_class, named))

    def verdict(self, value: int, name: str, looked_for: Collection[str]) -> int:
        """Say whether pixels of `value` are the class `name`: ``YES``, ``NO`` or ``UNKNOWN``."""
        names = self.names[value]
        if name in names:
            return YES
        if NOT + name in names:
            return NO
        if UNKNOWN_NAME in names or any(self._may_contain(outer, name) for outer in names):
            return UNKNOWN
        if name not in looked_for and not any(map(is_class, names)):
            return UNKNOWN
        return NO

    def _may_contain(self, outer: str, inner: str) -> bool:
        return inner in (*ALWAYS_MAY_CONTAIN.get(outer, ()), *self.may_contain.get(outer, ()))
