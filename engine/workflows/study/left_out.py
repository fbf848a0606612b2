"""What a run left out, in the words that pages, commands and the library share."""

import json
from collections.abc import Sequence

from ....db.queries.runs import Run
from ...errors import InputError
from .stages.table import ANALYSES


def left_out(run: Run) -> list[str]:
    """Return the analyses that a run lacks. One whose settings name none has them all."""
    chosen = json.loads(run.settings).get("analyses") or ANALYSES
    return [name for name in ANALYSES if name not in chosen]


def left_out_of_view(run: Run, view: str) -> list[str]:
    """Return the analyses that would fill a view, if the run has none of them."""
    names = [name for name, analysis in ANALYSES.items() if view in analysis.views]
    return names if set(names) <= set(left_out(run)) else []


def left_out_text(run: Run, names: Sequence[str]) -> str:
    """Say in a sentence that a run left out the analyses `names`."""
    return f"Run {run.run_id} left out {titles_text(names)}."


def left_out_advice(run: Run, names: Sequence[str]) -> str:
    """Say so, and how to add them."""
    command = f"eigenregions runs add {run.run_id} {' '.join(names)}"
    return f"{left_out_text(run, names)} Use `{command}`, or `Workspace.add_analyses` in Python."


def titles_text(names: Sequence[str]) -> str:
    """List some analyses, at least one, by their titles."""
    *others, last = (ANALYSES[name].title for name in names)
    return f"{', '.join(others)} and {last}" if others else last


def require_view(run: Run, view: str) -> None:
    """Raise `InputError` if the run left out what fills a view."""
    if names := left_out_of_view(run, view):
        raise InputError(left_out_advice(run, names))
