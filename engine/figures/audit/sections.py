"""An audit in a report. It shows and names photos only if it is given pictures."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ..markdown import plain
from ..report import Item, Photos, Section
from .masks import GROUPING_MEANING, SCORE_MEANING, cautions, leaks_answer, suspects_answer
from .shift import MAPS_MEANING, TABLE_MEANING, Shift, shift_answer
from .shift_charts import shift_maps

_MOST_ROWS, _MOST_MAPS = 30, 3


def audit_section(
    audit: Mapping[str, Any],
    suspects: pd.DataFrame,
    leaks: pd.DataFrame,
    shifts: Sequence[Shift],
    pictures: Photos | None,
) -> Section:
    """Return one data set's suspect masks, leaks, and shifts between its splits."""
    said = [suspects_answer(suspects)] if len(suspects) else []
    said += [*cautions([audit]), leaks_answer(leaks)]
    unnamed = ["photo", "other_photo"] if pictures is None else []
    hidden = [*unnamed, "photo_id", "other_id", "mask_id", "suspect"]
    tables = {
        "The most suspect masks": (suspects[suspects["suspect"]], SCORE_MEANING),
        "Leaks": (leaks, GROUPING_MEANING),
    }
    items = [
        Item(title, rows[:_MOST_ROWS].drop(columns=hidden, errors="ignore"), meaning)
        for title, (rows, meaning) in tables.items()
        if len(rows)
    ]
    if pictures:
        items.append(Item("Suspect masks, with the doubt marked", pictures))
    for shift in shifts:
        said += [shift_answer(shift), *map(plain, shift.notes)]
        between = "from {} (A) to {} (B)".format(*shift.sides)
        items += [
            Item(
                f"Where {name} sits, {between}", shift_maps(name, shift.classes[name]), MAPS_MEANING
            )
            for name in shift.table["class"][:_MOST_MAPS]
        ]
        rows = shift.table.drop(columns="reason").dropna(axis=1, how="all")
        items.append(Item(f"Shift {between}", rows, TABLE_MEANING))
    what = " (generated scenes)" if audit["generated"] else ""
    return Section(f"Audit of {audit['dataset']}{what}, {audit['created']:%d %B %Y}", said, items)
