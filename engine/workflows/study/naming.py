"""Short names for a run's segmenters. Results are stored by spec, so a name can change."""

from collections.abc import Mapping
from itertools import count

import pandas as pd

from ....db.connection import Cursor
from ....db.queries.runs import get_run, set_settings
from ...errors import InputError
from ...names import BEST, HUMAN
from .settings import Settings, settings_of

MAX_NAME_LENGTH = 60
_SEGMENTER_COLUMNS = ("segmenter", "reference")


def name_segmenters(cursor: Cursor, run_id: int, names: Mapping[str, str]) -> None:
    """Give some of a run's segmenters, by spec, short `names`. An empty one takes a name away."""
    settings = settings_of(get_run(cursor, run_id))
    if unknown := [spec for spec in names if spec not in settings.segmenters]:
        known = ", ".join(settings.segmenters)
        raise InputError(f"Run {run_id} has no {unknown[0]!r}. It has: {known}.")
    given = {spec: " ".join(name.split()) for spec, name in names.items()}
    if any(len(given[spec]) > MAX_NAME_LENGTH for spec in given):
        raise InputError(f"A short name has at most {MAX_NAME_LENGTH} characters.")
    labels = settings.labels | given
    labels = checked_labels({(spec, labels.get(spec) or spec) for spec in settings.segmenters})
    set_settings(cursor, run_id, settings.model_copy(update={"labels": labels}).model_dump_json())


def checked_labels(named: set[tuple[str, str]]) -> dict[str, str]:
    """Return a run's ``labels`` from (spec, name) pairs, unless a spec or a name comes twice."""
    specs, shown = [spec for spec, _ in named], [HUMAN, BEST, *(name for _, name in named)]
    if len(set(specs)) < len(specs) or len(set(shown)) < len(shown):
        raise InputError(
            f"Give each segmenter once, under a distinct name that is not {HUMAN} or {BEST}."
        )
    return {spec: name for spec, name in sorted(named) if spec != name}


def tuned_name(spec: str, class_name: str, beside: Settings) -> str:
    """Return a short name for a tuning's winner that no segmenter of `beside` has."""
    name = f"{spec.partition(':')[0]} for {class_name}"[: MAX_NAME_LENGTH - 3]
    taken = set(map(beside.label, beside.segmenters))
    choices = (name if number == 1 else f"{name} {number}" for number in count(1))
    return next(choice for choice in choices if choice not in taken)


def labelled(table: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """Return a table of a run's results, with short names in its columns of segmenters."""
    columns = [name for name in _SEGMENTER_COLUMNS if name in table and settings.labels]
    return table.assign(**{name: table[name].replace(settings.labels) for name in columns})
