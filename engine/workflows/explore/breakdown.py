"""A run's scores and balanced accuracies on each data set, tag or orientation by itself.

Nothing is computed from pictures again: each photo's part in a score was stored. So the
classifiers are the run's own, trained on all parts and tested on held-out photos of one.
"""

from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np
import pandas as pd

from ....db.queries.photo_figures import By, ResultKey, part_sizes, photo_figures, photo_parts
from ....db.queries.results import keep_breakdown, view_records
from ....db.queries.rows import plain_records
from ....db.queries.runs import Run, finished_run
from ....db.workspace import Workspace
from ...arrays import Floats, Ints
from ...stats.ranking import rank, rank_by_fit
from ...stats.rates import COUNTS, evaluate_classifiers
from ...stats.tallies import Tallies
from ..study.left_out import left_out_of_view, require_view
from ..study.settings import Settings, settings_of

KEPT_FROM_PHOTOS = 3000
_MOST_KEPT_PARTS = 50
_RANKING = ["low", "high", "verdict", "gap", "gap_low", "gap_high"]
_SCORES = ["fit", *_RANKING, "matched_iou", "missed"]
_KEYS = ["class", "segmenter", "eigenregions", "classifier"]


def scores_by(
    workspace: Workspace,
    run: Run,
    by: By,
    classes: Sequence[str] = (),
    parts: Collection[str] = (),
) -> pd.DataFrame:
    """Rank the segmenters within each part, as the run ranks them on the whole.

    `classes` and `parts` narrow the work; by default it takes all. A part that has no photo of a
    class has no row for it.
    """
    settings, rows = settings_of(run), []
    for name in classes or settings.classes:
        cells = [ResultKey(name, segmenter) for segmenter in settings.segmenters]
        for part, values, groups in _split(workspace, run, cells, by, parts):
            fits, ious, missed, _ = np.moveaxis(values, -1, 0)
            ranked = rank_by_fit(fits, settings.segmenters, groups, missed.mean(axis=0))
            ranked = ranked.assign(matched_iou=ious.mean(axis=0), missed=missed.mean(axis=0))
            keys = {by: part, "class": name, "photos": len(groups)}
            rows += [keys | row for row in ranked.to_dict("records")]
    return pd.DataFrame(rows, columns=[by, "class", "segmenter", *_SCORES, "photos", "reason"])


def predictions_by(
    workspace: Workspace,
    run: Run,
    by: By,
    classes: Sequence[str] = (),
    parts: Collection[str] = (),
) -> pd.DataFrame:
    """Rank the maps that name a class by their mean IoU per photo, within each part."""
    with workspace.read() as cursor:
        named = [row for row in view_records(cursor, "predictions", run.run_id) if row["photos"]]
    rows = []
    for name in classes or settings_of(run).classes:
        segmenters = [row["segmenter"] for row in named if row["class"] == name]
        cells = [ResultKey(name, segmenter) for segmenter in segmenters]
        for part, values, groups in _split(workspace, run, cells, by, parts) if cells else ():
            scored = ~np.isnan(values[..., -1]).any(axis=1)
            ranking = rank(Tallies.mean(values[scored, :, -1]), groups[scored])
            ranked = pd.DataFrame(ranking._asdict()).assign(segmenter=segmenters, iou=ranking.value)
            keys = {by: part, "class": name, "photos": int(scored.sum())}
            rows += [keys | row for row in ranked.to_dict("records")]
    return pd.DataFrame(
        rows, columns=[by, "class", "segmenter", "iou", *_RANKING, "photos", "reason"]
    )


def rates_by(
    workspace: Workspace,
    run: Run,
    by: By,
    cells: Sequence[ResultKey] = (),
    parts: Collection[str] = (),
) -> pd.DataFrame:
    """Return the balanced accuracies of `cells`, by default all the run's, within each part."""
    require_view(run, "rates")
    cells = cells or _rated_cells(workspace, run)
    rows = []
    for name in dict.fromkeys(cell.class_name for cell in cells):
        class_cells = [cell for cell in cells if cell.class_name == name]
        for part, values, groups in _split(workspace, run, class_cells, by, parts):
            counts = values[..., : len(COUNTS)].astype(np.int64)
            evaluated = evaluate_classifiers(counts, groups).to_dict("records")
            for cell, row in zip(class_cells, evaluated, strict=True):
                keys = (part, name, cell.segmenter, cell.eigenregions, cell.classifier)
                rows.append(dict(zip([by, *_KEYS], keys, strict=True), photos=len(groups)) | row)
    columns = [by, *_KEYS, "rate", "low", "high", *COUNTS, "photos", "reason"]
    return pd.DataFrame(rows, columns=columns)


BREAKDOWNS: dict[str, Callable[[Workspace, Run, By], pd.DataFrame]] = {
    "scores": scores_by,
    "predictions": predictions_by,
    "rates": rates_by,
}
"""The tables that can be broken down."""


def keep_breakdowns(workspace: Workspace, run_id: int) -> None:
    """Store the breakdowns of a finished run that is large, where each takes seconds to compute."""
    with workspace.read() as cursor:
        run = finished_run(cursor, run_id)
        sizes = part_sizes(cursor, run_id) if run.photos >= KEPT_FROM_PHOTOS else {}
    names = [name for name in BREAKDOWNS if not left_out_of_view(run, name)]
    for by in (by for by, parts in sizes.items() if len(parts) <= _MOST_KEPT_PARTS):
        tables = {name: BREAKDOWNS[name](workspace, run, by) for name in names}
        with workspace.write() as cursor:
            for name, table in tables.items():
                if len(table):
                    keep_breakdown(cursor, run_id, name, by, plain_records(table))


def narrowed_settings(run: Run, by: By, part: str, present: Collection[str]) -> Settings:
    """Return a run's settings, narrowed to one of its parts and the classes `present` there."""
    settings = settings_of(run)
    classes = {
        "classes": [name for name in settings.classes if name in present],
        "colours": {name: rule for name, rule in settings.colours.items() if name in present},
    }
    changes: dict[By, dict[str, object]] = {
        "dataset": {"datasets": [part]},
        "tag": {"tags": [*settings.tags, part]},
        "orientation": {"orientation": part},
    }
    return Settings.checked(**dict(settings) | classes | changes[by])


def _rated_cells(workspace: Workspace, run: Run) -> list[ResultKey]:
    with workspace.read() as cursor:
        rows = view_records(cursor, "rates", run.run_id)
    return [ResultKey(*(row[key] for key in _KEYS)) for row in rows if row["rate"] is not None]


def _split(
    workspace: Workspace, run: Run, cells: Sequence[ResultKey], by: By, parts: Collection[str]
) -> Iterator[tuple[str, Floats, Ints]]:
    """Yield each part's name, its values of shape (photos, cells, columns), and their groups."""
    with workspace.read() as cursor:
        photos = photo_parts(cursor, run.run_id, by)
        tables = [photo_figures(cursor, run.run_id, cell) for cell in cells]
    ids = pd.Index(np.unique(np.concatenate([table.index for table in tables])))
    values = np.stack([table.reindex(ids, fill_value=0).to_numpy() for table in tables], axis=1)
    for part, members in photos[photos["photo_id"].isin(ids)].groupby("part"):
        if not parts or part in parts:
            rows = ids.get_indexer(pd.Index(members["photo_id"]))
            yield str(part), values[rows], members["photo_group"].to_numpy()
