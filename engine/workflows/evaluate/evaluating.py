"""Scoring models on every photo of a truth, in parallel, with only a few masks in memory."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ....db.files import Pictures
from ...errors import InputError
from ...formats.dataset import some
from ...runtime.progress import Progress, silent
from ...runtime.workers import chunks
from ...stats.evaluation import Evaluation, Kind
from ...text import printable
from ..jobs.cluster import open_workers
from .cases import Case, Problem, Scored, score_cases
from .collecting import Collector
from .diagnosis import legend_warning
from .groups import photo_groups
from .inputs import EXTRA, MISSING, GroundTruth, GroupBy, Model, Unread, read_case

_STAGE = "Scoring photos"
_LOCAL_BATCH, _CLUSTER_BATCH = 8, 4


def evaluate(
    truth: GroundTruth,
    models: Sequence[Model],
    *,
    regions: bool = False,
    tags: Sequence[str] = (),
    pictures: Pictures | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Score each model on each photo of `truth` that it has a map for.

    Parameters
    ----------
    regions
        Score the regions alone, even where both sides name classes.
    tags
        Only the photos that have all of these.
    pictures
        Where to keep each photo's masks and maps. Their keys are the photos' column ``picture``.
    jobs, scheduler
        Files are read on `jobs` threads. Scoring goes to the Dask `scheduler` if there is one.
    """
    kind, positions = _kind(truth, models, regions), _positions(truth, tags)
    problems = [*truth.problems, *_unmatched(truth, models, positions)]
    if not any(model.built_in for model in models):
        positions = [at for at in positions if any(at in model.readers for model in models)]
    collected = Collector([model.name for model in models])
    keys: dict[int, str] = {}
    sketches: dict[int, bytes] = {}
    progress(_STAGE, 0, len(positions))
    for done, scored in enumerate(
        _scored(truth, models, kind, positions, pictures, jobs, scheduler), 1
    ):
        collected.add(scored)
        problems += scored.problems
        keys[scored.position], sketches[scored.position] = scored.picture, scored.sketch
        if done % 16 == 0 or done == len(positions):
            progress(_STAGE, done, len(positions))

    rows, errors, confusion = collected.class_tables() if kind == "classes" else collected.regions()
    if rows.empty:
        problems.sort(key=lambda problem: problem.kind in (MISSING, EXTRA))
        causes = [problem.message for problem in problems[:3]] or ["The masks label no pixel."]
        raise InputError("\n".join(["Nothing could be scored.", *causes]))
    photos = pd.DataFrame(
        [(printable(photo.name), list(map(printable, photo.tags))) for photo in truth.photos],
        columns=["photo", "tags"],
    ).rename_axis("position")
    photos = photos.loc[np.unique(rows["position"])]
    photos["photo_group"] = photo_groups(truth, list(photos.index), sketches)
    photos["picture"] = photos.index.map(keys)
    texts = [[text and printable(text) for text in problem] for problem in problems]
    table = pd.DataFrame(texts, columns=list(Problem._fields), dtype="str")
    evaluation = Evaluation(
        kind, printable(truth.name), collected.names, photos, rows, errors, confusion, table
    )
    return replace(evaluation, notes=(*_warnings(evaluation, truth, models), *collected.notes()))


def _kind(truth: GroundTruth, models: Sequence[Model], regions: bool) -> Kind:
    if twice := [name for name, count in Counter(m.name for m in models).items() if count > 1]:
        raise InputError(f"{twice[0]} is given twice.")
    if any(model.built_in for model in models) and not all(p.pixels for p in truth.photos):
        raise InputError(f"A built-in segmenter needs the photos, and {truth.name} has only masks.")
    unnamed = [model.name for model in models if not model.has_classes]
    if regions or not truth.has_classes or len(unnamed) == len(models):
        return "regions"
    if unnamed:
        raise InputError(
            f"Only some of these name classes: not {some(unnamed)}. Evaluate the two kinds apart, "
            "or compare the regions of all, with --regions."
        )
    return "classes"


def _positions(truth: GroundTruth, tags: Sequence[str]) -> list[int]:
    positions = [at for at, photo in enumerate(truth.photos) if set(tags) <= set(photo.tags)]
    if not positions:
        known = sorted({tag for photo in truth.photos for tag in photo.tags})
        raise InputError(
            f"No photo of {truth.name} has {'the tags ' + some(tags) if tags else 'a mask'}. "
            f"Its tags are: {some(known, 20) or 'none'}."
        )
    return positions


def _unmatched(
    truth: GroundTruth, models: Sequence[Model], positions: list[int]
) -> Iterator[Problem]:
    for model in models:
        lacking = [truth.photos[at] for at in positions if at not in model.readers]
        if not model.built_in and len(lacking) == len(positions):
            causes = [problem.message for problem in model.problems[:1]]
            raise InputError(
                "\n".join(
                    [
                        f"{model.name} has no map for any photo of {truth.name}. Maps are named "
                        f"like their photos, such as {lacking[0].name}.png.",
                        *causes,
                    ]
                )
            )
        yield from model.problems
        for photo in [] if model.built_in else lacking:
            yield Problem(model.name, photo.name, MISSING, f"{photo.path}: has no map")


def _scored(
    truth: GroundTruth,
    models: Sequence[Model],
    kind: Kind,
    positions: Sequence[int],
    pictures: Pictures | None,
    jobs: int | None,
    scheduler: str | None,
) -> Iterator[Scored]:
    built_in = [model.built_in for model in models if model.built_in]
    score = partial(score_cases, kind, built_in, pictures is not None)
    unread = [
        Unread(
            at,
            truth.photos[at],
            {m.name: m.readers.get(at) for m in models if m.built_in or at in m.readers},
        )
        for at in positions
    ]
    read = partial(_read, truth.group_by)
    with open_workers(jobs, scheduler) as (local, far):
        if scheduler:
            cases = local.map(read, chunks(unread, _CLUSTER_BATCH))
            batches = local.map(partial(_kept, pictures), far.map(score, cases))
        else:
            size = max(1, min(_LOCAL_BATCH, len(unread) // (8 * local.count)))
            batches = local.map(
                partial(_read_and_score, read, score, pictures), chunks(unread, size)
            )
        for batch in batches:
            yield from batch


def _read(group_by: GroupBy, batch: Sequence[Unread]) -> list[Case]:
    return [read_case(unread, group_by) for unread in batch]


def _kept(pictures: Pictures | None, batch: list[Scored]) -> list[Scored]:
    for scored in batch:
        if pictures and scored.packed:
            scored.picture, scored.packed = pictures.put(scored.packed), b""
    return batch


def _read_and_score(
    read: Callable[[list[Unread]], list[Case]],
    score: Callable[[list[Case]], list[Scored]],
    pictures: Pictures | None,
    batch: Sequence[Unread],
) -> list[Scored]:
    """Take the photos one by one, so that only one's masks are in memory."""
    return [_kept(pictures, score(read([unread])))[0] for unread in batch]


def _warnings(evaluation: Evaluation, truth: GroundTruth, models: Sequence[Model]) -> Iterator[str]:
    if evaluation.kind == "classes":
        cells = evaluation.pooled_confusion()
        for model in models:
            legend = {**truth.legend.values, **model.legend}
            if warning := legend_warning(
                model.name, cells[cells["segmenter"] == model.name], legend
            ):
                yield warning
    groups = evaluation.photos["photo_group"]
    if truth.group_by == "masks" and groups.duplicated().any():
        yield (
            "Many masks hardly differ from the next, like frames of a video, so the "
            f"{len(groups):,} count as {groups.nunique():,} in intervals. Give the groups to "
            "decide this yourself."
        )
    yield from truth.notes
