"""An audit from start to end, and the owner's choices about the masks that it finds."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd

from ....db.connection import Cursor
from ....db.queries import audits
from ....db.queries.audits import Choice
from ....db.workspace import Workspace
from ...audit.suspects import suspect_scores
from ...errors import InputError
from ...runtime.progress import Progress, silent
from ..data.grouping import group_photos
from ..jobs.cluster import open_workers
from ..study.plan import choose_datasets
from .pairing import find_pairs
from .ranking import Ranking, rank_masks, read_masks


def run_audit(
    workspace: Workspace,
    names: Sequence[str] = (),
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> list[int]:
    """Rank the masks of some data sets, by default the imported ones, and find related photos.

    The results replace those of the last audit in one transaction, so an audit that is cut off
    leaves that one whole. The features that it had computed stay in the cache. The work on photos
    goes to the Dask `scheduler`, if there is one. Return the data sets' ids.
    """
    group_photos(workspace)
    with workspace.read() as cursor:
        datasets = choose_datasets(cursor, names)
        photos = [audits.audited_photos(cursor, dataset.dataset_id) for dataset in datasets]
    if not any(photos):
        raise InputError("There are no photos to audit.")
    rankings = []
    with open_workers(jobs, scheduler) as (_, workers):
        pairs = find_pairs(workspace, workers, photos, progress)
        for dataset, members in zip(datasets, photos, strict=True):
            masks = read_masks(workspace, members)
            rankings.append(
                Ranking(message=masks)
                if isinstance(masks, str)
                else rank_masks(workspace, workers, masks, progress, dataset.name)
            )
    tables = list(map(_mask_rows, rankings))
    related = pd.DataFrame(
        [(*pair, kind) for pair, kind in pairs.items()], columns=["photo_id", "other_id", "kind"]
    )
    with workspace.write() as cursor:
        audits.set_pairs(cursor, {p.photo_id for members in photos for p in members}, related)
        for dataset, members, ranking, rows in zip(datasets, photos, rankings, tables, strict=True):
            audits.set_audit(
                cursor,
                dataset.dataset_id,
                rows,
                photos=len(members),
                skill=ranking.skill,
                message=ranking.message,
                notes=ranking.notes,
            )
    return [dataset.dataset_id for dataset in datasets]


def choose(workspace: Workspace, mask_ids: Collection[int], choice: Choice | None) -> None:
    """Mark masks as fine, or leave them out of later work; with None, undo either."""
    with workspace.write() as cursor:
        audits.set_choice(cursor, mask_ids, choice)


def find_masks(cursor: Cursor, dataset_ids: Collection[int], photos: Iterable[str]) -> list[int]:
    """Return the id of each named photo's mask, or say which name is unknown or ambiguous."""
    mask_ids = []
    for name in photos:
        found = audits.masks_named(cursor, dataset_ids, name)
        if not found:
            raise InputError(f"No photo called {name!r} has a mask in these data sets.")
        if len(found) > 1:
            places = ", ".join(place for _, place in found[:5])
            raise InputError(f"{name!r} names several photos. Give one of: {places}.")
        mask_ids.append(found[0][0])
    return mask_ids


def _mask_rows(ranking: Ranking) -> pd.DataFrame:
    if not (findings := list(ranking.findings.values())):
        return pd.DataFrame()
    return pd.DataFrame(
        {
            "mask_id": list(ranking.findings),
            "score": suspect_scores(findings),
            "reason": [finding.reason for finding in findings],
            "place": [np.packbits(finding.place).tobytes() for finding in findings],
        }
    )
