"""Taking an analysis from an earlier run that gave it the very same input."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import pandas as pd

from ....db.connection import Cursor
from ....db.queries.analyses import run_with_key, stored_rows
from ....db.queries.masks import MaskRecord
from ...features.table import EXTRACTORS
from ...models.detectors.described import RECIPE
from ...runtime.version import __version__
from ..photo_sources import PhotoSource
from .plan import algorithm_versions, library_versions
from .settings import Settings
from .stages.table import Analysis
from .study import Tables

# These reach an analysis only through the photos and segmenters that its key holds, or not at all.
_INDIRECT = {"datasets", "tags", "orientation", "segmenters", "labels", "analyses"}


def analysis_keys(
    analyses: Iterable[Analysis],
    settings: Settings,
    photos: pd.DataFrame,
    sources: Sequence[PhotoSource],
    milliseconds: Mapping[str, float],
) -> dict[str, str]:
    """Return, by name, a hash of all that each analysis reads.

    `photos` and `sources` are those of `pinned_sources`, and `milliseconds` is as in `execute_run`.
    """

    @cache
    def revision(record: MaskRecord) -> str:
        return record.revision

    pinned = photos[["photo_id", "digest", "picture", "photo_group", "fold"]].to_numpy().tolist()
    masks = [{name: revision(mask) for name, mask in source.masks.items()} for source in sources]
    code = [__version__, library_versions(), [*map(str, EXTRACTORS.values())], RECIPE]
    shared = _hash([pinned, masks, code])
    imported = {name for source in sources for name in source.maps}
    maps = {name: _hash([revision(source.maps[name]) for source in sources]) for name in imported}
    keys = {}
    for analysis in analyses:
        segmenters = analysis.segmenters(settings)
        narrowed = settings.model_copy(update={"segmenters": segmenters})
        read = [
            settings.model_dump(exclude={*_INDIRECT, *analysis.ignores}),
            [(name, maps.get(name), milliseconds.get(name)) for name in segmenters],
            algorithm_versions(narrowed, imported),
            [[tag in tags for tags in photos["tags"]] for tag in analysis.tags],
        ]
        keys[analysis.name] = _hash([analysis.version, shared, read])
    return keys


def earlier_rows(cursor: Cursor, analysis: Analysis, key: str) -> tuple[int, Tables] | None:
    """Return a finished run that has `key` and a copy of its rows, which outlives that run."""
    if (run_id := run_with_key(cursor, analysis.name, key)) is None:
        return None
    return run_id, {
        table: stored_rows(cursor, run_id, table, condition)
        for table, condition in analysis.rows.items()
    }


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
