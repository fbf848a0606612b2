"""Giving a mask's classes the user's names, as when tree and grass become vegetation."""

from collections.abc import Iterable, Mapping

from ..masks.legend import ALWAYS_MAY_CONTAIN, OTHER_NAME, UNKNOWN_NAME, Legend, Names, class_name
from ..masks.mask import Mask

Containment = Mapping[str, Names]


def renamed_legend(
    legend: Legend, renaming: Mapping[str, str], may_contain: Containment | None = None
) -> Legend:
    """Rename the classes of a legend, and add what its classes, by either name, may contain."""
    new = {class_name(old): class_name(name) for old, name in renaming.items()}

    def renamed(names: Iterable[str]) -> Names:
        result = {new.get(name, name) for name in names}
        return tuple(sorted(result - {OTHER_NAME} or result))

    contains: dict[str, Names] = {}
    built_in = {outer: inner for outer, inner in ALWAYS_MAY_CONTAIN.items() if outer in new}
    for declared in built_in, legend.may_contain, may_contain or {}:
        for old, inner in declared.items():
            outer = new.get(old, old)
            contains[outer] = tuple(sorted({*contains.get(outer, ()), *renamed(inner)}))
    return Legend({value: renamed(names) for value, names in legend.names.items()}, contains)


def rename(mask: Mask, renaming: Mapping[str, str], may_contain: Containment | None = None) -> Mask:
    """Return `mask` with its classes renamed. Its values stay as they are."""
    new = {class_name(old): class_name(name) for old, name in renaming.items()}
    no_classes = {OTHER_NAME, UNKNOWN_NAME}  # given a name, either becomes a class like any other
    looked_for = {new.get(name, name) for name in mask.looked_for | no_classes} - no_classes
    return Mask(mask.values, renamed_legend(mask.legend, new, may_contain), frozenset(looked_for))
