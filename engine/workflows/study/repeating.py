"""Going back to an earlier run, after data sets have been renamed or removed."""

import json
from collections.abc import Mapping

from ....db.connection import Cursor
from ....db.queries import runs
from ...errors import InputError
from .plan import algorithm_versions, default_analyses
from .settings import Settings, settings_of


def settings_now(cursor: Cursor, run_id: int) -> Settings:
    """Return a run's settings with today's names for its data sets and imported segmenters.

    One that was removed keeps its name, so a new run needs another data set of that name.
    Analyses that were the default stay the default, so they follow a change of classes or tags.
    """
    settings = settings_of(runs.get_run(cursor, run_id))
    if settings.analyses == default_analyses(settings, runs.pinned_tags(cursor, run_id)):
        settings = settings.model_copy(update={"analyses": ()})
    return renamed(settings, runs.names_now(cursor, "run", run_id))


def renamed(settings: Settings, names: Mapping[str, str]) -> Settings:
    """Return `settings` with each data set or imported segmenter in `names` under its new name."""
    changes = {
        "datasets": tuple(sorted({names.get(name, name) for name in settings.datasets})),
        "segmenters": tuple(names.get(name, name) for name in settings.segmenters),
        "labels": {names.get(name, name): label for name, label in settings.labels.items()},
    }
    return settings.model_copy(update=changes)


def why_not_resumable(cursor: Cursor, run_id: int) -> str | None:
    """Say in a sentence why an unfinished run can never finish, or return None if it can."""
    return _obstacle(cursor, run_id, "cannot go on")


def why_not_extendable(cursor: Cursor, run_id: int) -> str | None:
    """Say in a sentence why no analysis can be added to a run, or return None if one can."""
    return _obstacle(cursor, run_id, "cannot be added to")


def _obstacle(cursor: Cursor, run_id: int, cannot: str) -> str | None:
    run = runs.get_run(cursor, run_id)
    if runs.has_erased_photos(cursor, run_id) or runs.has_erased_masks(cursor, run_id):
        return f"Run {run_id} {cannot}, as some of its photos or masks have been removed."
    try:
        versions = algorithm_versions(settings_of(run), runs.mapped_segmenters(cursor, run_id))
    except InputError as error:  # its segmenter came from a package that is gone
        return f"Run {run_id} {cannot}. {error}"
    if json.loads(run.versions)["algorithms"] != versions:
        return f"Run {run_id} {cannot}, as it was queued for other versions of its algorithms."
    return None
