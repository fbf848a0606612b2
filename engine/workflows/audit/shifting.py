"""Comparing the masks of two data sets or tags."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ....db.connection import Cursor
from ....db.queries import audits, catalogue
from ....db.queries.masks import winning_masks
from ....db.queries.planning import candidate_photos, class_photo_counts
from ....db.queries.tags import tag_counts
from ....db.workspace import Workspace
from ...arrays import Floats, Ints
from ...audit.shift import ASPECTS, LEAST_GROUPS, LEAST_SHARE, ClassSample, ClassShift, find_shifts
from ...basis.coverage import GRID_WH, coverage
from ...errors import InputError
from ...figures.audit.shift import NO_EVIDENCE, SHIFTED, Shift
from ...masks.legend import YES
from ...runtime.progress import Progress, silent
from ...stats.intervals import ALPHA
from ...text import counted
from ..data.grouping import group_photos, merged_groups
from ..jobs.cluster import open_workers
from ..photo_sources import photo_sources
from ..photo_work import PhotoWork, map_photos
from ..study.plan import choose_datasets
from .sequences import undeclared_videos


@dataclass(frozen=True, eq=False)
class _Side:
    """One side's name, its data sets, and its photos' ids."""

    name: str
    dataset_ids: list[int]
    photo_ids: list[int]


def compare_sides(
    workspace: Workspace,
    first: str,
    second: str,
    datasets: Sequence[str] = (),
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Shift:
    """Test each class for a shift between two sides. Nothing is stored.

    Parameters
    ----------
    first, second
        Each is a data set's name or a tag, or ``dataset:NAME`` or ``tag:NAME``. A mask that is on
        both sides counts for the smaller one, so a tag is compared with the rest of its data set.
    datasets
        The data sets in which tags are looked for; by default the imported ones.
    """
    group_photos(workspace)
    with workspace.read() as cursor:
        sides = [_side(cursor, name, datasets) for name in (first, second)]
        dataset_ids = sorted({id_ for side in sides for id_ in side.dataset_ids})
        counts = class_photo_counts(cursor, dataset_ids)
        classes = sorted(name for name, photos in counts.items() if photos)
        masks = [winning_masks(cursor, classes, side.dataset_ids, side.photo_ids) for side in sides]
        members = [audits.audited_photos(cursor, id_) for id_ in dataset_ids]
        related = audits.related_photos(cursor)
    masks, notes = _apart([rows[rows["looked"]] for rows in masks], [side.name for side in sides])
    rows = pd.concat([side.assign(side=n) for n, side in enumerate(masks)], ignore_index=True)
    rows["present"] = rows["share"] >= LEAST_SHARE
    rows["photo"] = rows.groupby(["side", "photo_id"]).ngroup()
    photos = rows.drop_duplicates("photo").sort_values("photo")

    videos = [video for of_dataset in members for video in undeclared_videos(of_dataset)]
    group_of = {photo.photo_id: photo.group for of_dataset in members for photo in of_dataset}
    linked = [*videos, *(pair for pair in related if all(id_ in group_of for id_ in pair))]
    merged = merged_groups([[group_of[photo_id] for photo_id in ids] for ids in linked])
    names = [merged.get(group_of[id_], group_of[id_]) for id_ in photos["photo_id"]]
    groups: Ints = np.unique(names, return_inverse=True)[1]
    if found := len({merged[group_of[video[0]]] for video in videos}.intersection(names)):
        notes.append(
            f"By their names and looks, these photos hold {counted(found, 'video')}. The frames "
            "of one count as one group. To declare other groups, import with --group-by."
        )

    pictures = {photo.photo_id: photo.picture for of_dataset in members for photo in of_dataset}
    shown = _coverages(workspace, rows[rows["present"]], pictures, jobs, scheduler, progress)
    samples = {
        str(name): ClassSample(
            of_class["photo"].to_numpy(),
            of_class["present"].to_numpy(),
            np.array([shown[row] for row in of_class.index[of_class["present"]]]).reshape(
                -1, GRID_WH[0] * GRID_WH[1]
            ),
        )
        for name, of_class in rows.groupby("class")
        if of_class["share"].any()
    }
    if not samples:
        raise InputError(f"The masks of {sides[0].name} and {sides[1].name} mark no class.")
    shifts = find_shifts(list(samples.values()), photos["side"].to_numpy(bool), groups)
    titles = sides[0].name, sides[1].name
    by_class = dict(zip(samples, shifts, strict=True))
    table = pd.DataFrame([_row(name, shift, titles) for name, shift in by_class.items()])
    table = table.astype({"component": "Int64", "reason": "str"})
    table = table.sort_values(["p_value", "moved", "class"], ascending=[True, False, True])
    sizes = int((photos["side"] == 0).sum()), int((photos["side"] == 1).sum())
    return Shift(titles, sizes, table.reset_index(drop=True), by_class, notes)


def _side(cursor: Cursor, text: str, within: Sequence[str]) -> _Side:
    known = {n: d for n, d in catalogue.datasets(cursor).items() if d.kind != "segmenter"}
    tags = tag_counts(cursor)
    kind, _, name = text.partition(":")
    if kind not in ("dataset", "tag") or text in known or text in tags:
        kind, name = "", text
    readings = []
    if name in known and kind != "tag":
        ids = [known[name].dataset_id]
        readings.append(_Side(name, ids, candidate_photos(cursor, ids)["photo_id"].tolist()))
    if name in tags and kind != "dataset":
        ids = [dataset.dataset_id for dataset in choose_datasets(cursor, within)]
        photo_ids = candidate_photos(cursor, ids, [name])["photo_id"].tolist()
        readings.append(_Side(name, ids, photo_ids))
    if not readings:
        raise InputError(
            f"There is no {kind or 'data set or tag'} called {name!r}. Data sets: "
            f"{', '.join(known) or 'none'}. Tags: {', '.join(list(tags)[:30]) or 'none'}."
        )
    if readings[0].photo_ids != readings[-1].photo_ids:
        raise InputError(f"{name!r} is a data set and a tag. Write dataset:{name} or tag:{name}.")
    return readings[0]


def _apart(masks: list[pd.DataFrame], names: Sequence[str]) -> tuple[list[pd.DataFrame], list[str]]:
    """Take the masks that both sides have out of the larger side, and say so."""
    for name, rows in zip(names, masks, strict=True):
        if rows.empty:
            raise InputError(f"{name} has no mask in which a class was looked for.")
    photos = [rows.groupby("photo_id")["mask_id"].agg(frozenset) for rows in masks]
    shared = [photo_id for photo_id, _ in set(photos[0].items()) & set(photos[1].items())]
    if not shared:
        return masks, []
    larger = int(len(photos[1]) >= len(photos[0]))
    if len(shared) == len(photos[larger]):
        raise InputError(f"{names[0]} and {names[1]} are the same masks.")
    masks[larger] = masks[larger][~masks[larger]["photo_id"].isin(shared)]
    return masks, [f"{names[1 - larger]} alone counts the {counted(len(shared), 'photo')} in both."]


def _coverages(
    workspace: Workspace,
    rows: pd.DataFrame,
    pictures: dict[int, str],
    jobs: int | None,
    scheduler: str | None,
    progress: Progress,
) -> dict[int, Floats]:
    """Return the coverage of each row's class in its mask, by the row's label."""
    wanted = list(zip(rows["photo_id"], rows.index.astype(str), rows["mask_id"], strict=True))
    with workspace.read() as cursor:
        sources = photo_sources(cursor, {id_: pictures[id_] for id_, _, _ in wanted}, wanted)
    class_of = rows["class"].to_dict()
    classes = [[class_of[int(label)] for label in source.masks] for source in sources]
    with open_workers(jobs, scheduler) as (_, workers):
        results = map_photos(
            workspace,
            workers,
            _photo_coverages,
            sources,
            classes,
            batch_size=64,
            progress=progress,
            stage="Reading masks",
        )
        return {label: cells for result in results for label, cells in result.items()}


def _photo_coverages(photo: PhotoWork, classes: Sequence[str]) -> dict[int, Floats]:
    return {
        int(label): coverage(photo.working_mask(record).truth(name) == YES)
        for (label, record), name in zip(photo.source.masks.items(), classes, strict=True)
    }


def _row(name: str, shift: ClassShift, sides: Sequence[str]) -> dict[str, object]:
    tested = shift.p_values[~np.isnan(shift.p_values)]
    p_value, reason = tested.min() if len(tested) else np.nan, None
    if not shift.groups.all():
        reason = f"it was not looked for in {sides[int(shift.groups.argmin())]}"
    elif not len(tested):
        reason = (
            f"too few independent groups: {shift.groups[0]} in {sides[0]} and {shift.groups[1]} in "
            f"{sides[1]}, and the test needs {LEAST_GROUPS} in each"
        )
    changed = [aspect for aspect, p in zip(ASPECTS, shift.p_values, strict=True) if p <= ALPHA]
    return {
        "class": name,
        "p_value": p_value,
        "verdict": SHIFTED if changed else NO_EVIDENCE,
        "changed": ", ".join(changed),
        **dict(zip(("frequency_a", "frequency_b"), shift.frequency, strict=True)),
        **dict(zip(("size_a", "size_b"), shift.size, strict=True)),
        "component": shift.component,
        "moved": shift.moved,
        **dict(zip(("groups_a", "groups_b"), shift.groups, strict=True)),
        "reason": reason,
    }
