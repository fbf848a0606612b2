"""Keeping an evaluation in the workspace, with copies of the masks and maps that it scored."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from ....db.queries import evaluations
from ....db.workspace import Workspace
from ...stats.evaluation import Evaluation, Kind, slices
from ...stats.overlap import ERROR_GRID_WH
from ...text import printable
from ..data.datasets import MAX_NAME_LENGTH, adding_pictures, checked_name
from .evaluating import evaluate
from .inputs import GroundTruth, Model


def evaluate_and_store(
    workspace: Workspace,
    truth: GroundTruth,
    models: Sequence[Model],
    name: str = "",
    **options: Any,
) -> tuple[int, Evaluation]:
    """Evaluate, with the `options` of `evaluate`, and store the result whole. Return its id too."""
    usual = f"{', '.join(model.name for model in models)} on {truth.name}"
    name = checked_name(name or printable(usual)[:MAX_NAME_LENGTH], "imported")
    with adding_pictures(workspace):
        evaluation = evaluate(truth, models, pictures=workspace.pictures, **options)
        places = [
            {"position": position} | _place(truth, models, position)
            for position in evaluation.photos.index
        ]
        parts = _parts(evaluation, pd.DataFrame(places))
        len(evaluation.scores)  # worked out before the workspace is locked
        fields = {
            "name": name, "kind": evaluation.kind, "truth": evaluation.truth,
            "segmenters": list(evaluation.segmenters), "photos": len(places),
            "generated": truth.generated, "notes": list(evaluation.notes),
        }  # fmt: skip
        with workspace.write() as cursor:
            return evaluations.add_evaluation(cursor, fields, parts), evaluation


def load_evaluation(workspace: Workspace, evaluation_id: int | None) -> Evaluation:
    """Return a stored evaluation: by default, the latest."""
    with workspace.read() as cursor:
        record = evaluations.get_evaluation(cursor, evaluation_id)
        photos, rows, confusion, problems = (
            evaluations.evaluation_part(cursor, record.evaluation_id, part)
            for part in ("photos", record.kind, "confusion", "problems")
        )
    stored = b"".join(rows.pop("errors")) if "errors" in rows else b""
    errors = np.frombuffer(stored, np.float16).reshape(len(rows), -1, np.prod(ERROR_GRID_WH))
    rows, confusion = (
        table.astype(dict.fromkeys(table.filter(["segmenter", "class", "predicted"]), "category"))
        for table in (rows, confusion)
    )
    photos = photos.set_index("position")[["photo", "tags", "photo_group"]].sort_index()
    return Evaluation(
        cast(Kind, record.kind),
        record.truth,
        tuple(record.segmenters),
        photos.assign(tags=photos["tags"].map(list)),
        rows,
        errors,
        confusion,
        problems.astype("str"),
        tuple(record.notes),
    )


def file_state(path: Path) -> str | None:
    """Return what tells a file from a later one of its name, or None if it is gone."""
    try:
        status = path.stat()
    except OSError:
        return None
    return f"{status.st_size} {status.st_mtime_ns}"


def _parts(evaluation: Evaluation, places: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "photos", evaluation.photos.reset_index().merge(places)
    yield "problems", evaluation.problems
    if evaluation.kind == "regions":
        yield from [("regions", evaluation.rows), ("region_scores", evaluation.scores)]
        return
    yield "scores", evaluation.scores
    for rows in slices(evaluation.rows):
        yield "classes", rows.assign(errors=[evaluation.errors[at].tobytes() for at in rows.index])
    for cells in slices(evaluation.confusion):
        yield "confusion", cells


def _place(truth: GroundTruth, models: Sequence[Model], position: int) -> dict[str, object]:
    photo = truth.photos[position]
    maps = [model.mask_ids[position] for model in models if position in model.mask_ids]
    file = photo.file if photo.file and str(photo.file).isprintable() else None
    return {
        "photo_id": photo.photo_id,
        "file": file and str(file.absolute()),
        "file_state": file and file_state(file),
        "mask_ids": [*photo.mask_ids, *maps],
    }
