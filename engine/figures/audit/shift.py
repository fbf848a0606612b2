"""How two sets of masks differ, in sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from ...audit.shift import ClassShift
from ...text import counted
from ..markdown import bold, listed, plain

SHIFTED, NO_EVIDENCE = "shifted", "no evidence"
MAPS_MEANING = (
    "The mean coverage where the class appears, on each side. In the difference and in the pooled "
    "eigenregion that moved most, blue is what the second side has more of, and orange less."
)
TABLE_MEANING = (
    "The p-value is corrected over all classes, so at most 5% of comparisons raise any false "
    "alarm. Moved is how far the eigenregion under Component moved, in standard deviations."
)
_MOST_NAMED = 6


@dataclass(frozen=True, eq=False)
class Shift:
    """A comparison of two sides: their names and photos, a row for each class, and its maps."""

    sides: tuple[str, str]
    photos: tuple[int, int]
    table: pd.DataFrame
    classes: Mapping[str, ClassShift]
    notes: Sequence[str]


def shift_answer(shift: Shift) -> str:
    """Say which classes have shifted, or why that cannot be told."""
    table = shift.table
    first, second = (
        f"{bold(name)} ({counted(photos, 'photo')})"
        for name, photos in zip(shift.sides, shift.photos, strict=True)
    )
    if table["p_value"].isna().all():
        reason = table["reason"].max()
        if not reason.startswith("too few"):
            return f"{first} and {second} have no class that was looked for in both."
        return f"A shift from {first} to {second} **cannot be tested**, with {plain(reason)}."
    shifted = table[table["verdict"] == SHIFTED]
    said = [f"{bold(name)} in {how}" for name, how in shifted[["class", "changed"]].to_numpy()]
    if len(said) > _MOST_NAMED:
        said[_MOST_NAMED:] = [f"{len(said) - _MOST_NAMED} more"]
    answer = f"There is **no evidence** of a shift from {first} to {second}."
    if said:
        answer = f"From {first} to {second}, these have shifted: {'; '.join(said)}."
    if len(untested := table["class"][table["p_value"].isna()]):
        named = listed(map(plain, untested)) if len(untested) <= _MOST_NAMED else len(untested)
        answer += f" Classes that could not be tested: {named}."
    return answer
