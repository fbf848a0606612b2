"""`evaluate`: scoring models' maps against masks, with no workspace."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import replace
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from ...db.queries.evaluations import all_evaluations
from ...db.workspace import Workspace as Storage
from ..errors import InputError
from ..formats.choices import Choices
from ..formats.dataset import label
from ..formats.legends.class_files import Classes
from ..formats.legends.published import read_class_file
from ..formats.rasters.files import Raster, raster_of, read_raster
from ..runtime.progress import Progress
from ..workflows.evaluate import evaluating
from ..workflows.evaluate.from_arrays import array_model, array_truth
from ..workflows.evaluate.groups import grouped_by
from ..workflows.evaluate.inputs import GroundTruth, Model
from ..workflows.evaluate.reading import Reading
from ..workflows.evaluate.sources import find_models, find_truth, is_built_in
from .arguments import (
    PathLike,
    as_array,
    as_integer,
    as_jobs,
    as_names,
    as_path,
    as_scheduler,
    as_text,
    shown,
)
from .evaluation import Evaluation

Maps = Any
"""A folder; or a sequence, or a dict by photo's name, of 2-D arrays or of paths of files."""


def evaluate(
    truths: Maps,
    predictions: Mapping[str, Maps] | Maps,
    *,
    classes: Mapping[int, str] | Sequence[str] | PathLike | None = None,
    tags: Sequence[str | Iterable[str]] | None = None,
    groups: Sequence[object] | str | None = None,
    regions: bool = False,
    stretch: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Evaluation:
    """Score models' maps against masks, at the masks' size, and say which model is best.

    Only the truth decides which pixels are scored. Whatever cannot be scored as it was given is
    listed in the result's ``problems``, and warned of.

    Parameters
    ----------
    truths : folder, or sequence or dict of masks
        A data set in any format that can be imported, or a folder of masks alone. Or each photo's
        mask, as whole numbers of shape (height, width) or as a file's path; a dict's keys name the
        photos. A sequence is read one item at a time, so it may be lazy. Without classes, an item
        may be a list, with a segmentation by each annotator.
    predictions : dict
        Each model's name -> its maps, in one of the same forms, with None for a missing map. Or a
        segmenter such as ``"slic"``, where `truths` is a folder with photos. One model's maps, or
        a list of folders, may stand in for the dict.
    classes : dict, sequence of str, or path, optional
        The legend: value -> class. Pixels called ``unknown`` or ``void`` in the truth are not
        scored. Folders may bring their own. Arrays without one are scored as regions.
    tags : sequence, optional
        Each mask's tag or tags, for `Evaluation.breakdown`. A folder's splits are tags already.
    groups : sequence or str, optional
        Each mask's video, patient or site, which counts as one observation in the intervals. Or a
        regular expression that finds it in the photo's name. By default near-copies are grouped;
        where there are no photos, runs of masks that hardly change are.
    regions : bool
        Compare the regions alone, whatever their classes.
    stretch : bool
        Maps of another shape than their masks cover the whole frame. Those of the same shape at
        another scale are always resized.
    jobs : int, optional
        Threads. By default one per core.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers then do the scoring.

    Returns
    -------
    result : Evaluation

    Examples
    --------
    >>> truth = np.array([[0, 0, 1, 1], [0, 0, 1, 255]])
    >>> guess = np.array([[0, 1, 1, 1], [0, 0, 1, 0]])
    >>> result = er.evaluate([truth], {"a": [guess]}, classes={0: "sky", 1: "road", 255: "void"})
    >>> result.scores[["class", "pooled_iou", "recall"]].to_numpy().tolist()
    [['mean', 0.75, 0.875], ['road', 0.75, 1.0], ['sky', 0.75, 0.75]]
    """
    reading = _reading(classes, regions or _all_built_in(predictions), stretch)
    truth, models = _inputs(truths, predictions, reading, tags, groups, None)
    scheduler = as_scheduler(scheduler)
    tables = evaluating.evaluate(
        truth, models, regions=reading.regions, jobs=as_jobs(jobs), scheduler=scheduler
    )
    return _warned(Evaluation(tables), stacklevel=3)


def evaluate_in(
    storage: Storage,
    truths: Maps,
    predictions: Maps,
    jobs: int | None,
    progress: Progress,
    *,
    name: str = "",
    only_tags: str | Iterable[str] | None = None,
    classes: object = None,
    tags: object = None,
    groups: object = None,
    regions: bool = False,
    stretch: bool = False,
    scheduler: str | None = None,
) -> Evaluation:
    """Do the work of `Workspace.evaluate`."""
    from ..workflows.evaluate.stored import evaluate_and_store

    reading = _reading(classes, regions or _all_built_in(predictions), stretch)
    truth, models = _inputs(truths, predictions, reading, tags, groups, storage)
    evaluation_id, tables = evaluate_and_store(
        storage, truth, models, as_text(name, "name"), regions=reading.regions,
        tags=as_names(only_tags, "only_tags"), jobs=jobs, progress=progress,
        scheduler=as_scheduler(scheduler),
    )  # fmt: skip
    return _warned(Evaluation(tables, evaluation_id, storage.folder), stacklevel=4)


def open_stored(storage: Storage, evaluation_id: object) -> Evaluation:
    """Do the work of `Workspace.open_evaluation`."""
    from ..workflows.evaluate.stored import load_evaluation

    number = stored_id(storage, evaluation_id)
    return Evaluation(load_evaluation(storage, number), number, storage.folder)


def stored_id(storage: Storage, given: object) -> int:
    """Return the id of an evaluation in `storage`, given it, its id, or None for the latest."""
    if isinstance(given, Evaluation):
        if given._folder != storage.folder:
            raise InputError("That evaluation is not stored here. `Workspace.evaluate` stores one.")
        given = given.id
    with storage.read() as cursor:
        known = list(all_evaluations(cursor))
    number = max(known, default=1) if given is None else as_integer(given, "An evaluation's id")
    if number not in known:
        raise InputError(f"There is no evaluation {number}. `Workspace.evaluate` makes one.")
    return number


def _reading(classes: object, regions: bool, stretch: bool) -> Reading:
    return Reading(_legend(classes), Choices(stretch=bool(stretch) or None), bool(regions))


def _all_built_in(predictions: Maps) -> bool:
    given = list(predictions.values()) if isinstance(predictions, Mapping) else predictions
    return all(map(is_built_in, given if isinstance(given, list | tuple) else [given]))


def _inputs(
    truths: Maps,
    predictions: Maps,
    reading: Reading,
    tags: object,
    groups: object,
    storage: Storage | None,
) -> tuple[GroundTruth, list[Model]]:
    if _is_path(truths):
        truth = find_truth(_name_or_path(truths), reading, storage)
    else:
        keys = _keys(truths, "truths")
        readers = {str(key): partial(_annotators, truths, key, reading) for key in keys}
        truth = array_truth(readers, reading)
    truth = _annotated(truth, tags, groups, in_order=not _is_path(truths))
    listed = None if _is_path(truths) else truths
    return truth, list(_models(predictions, truth, reading, listed, storage))


def _warned(result: Evaluation, stacklevel: int) -> Evaluation:
    if result.notes:
        listing = " The result's `problems` lists them." if len(result.problems) else ""
        warnings.warn(" ".join(result.notes) + listing, stacklevel=stacklevel)
    return result


def _name_or_path(given: PathLike) -> str:
    """A str may name a data set or a segmenter. A `Path` never does."""
    return given if isinstance(given, str) else str(as_path(given, "A folder").absolute())


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _legend(classes: object) -> Classes:
    if classes is None or _is_path(classes):
        return Classes() if classes is None else read_class_file(as_path(classes, "classes"))
    names = (
        classes if isinstance(classes, Mapping) else dict(enumerate(as_names(classes, "classes")))
    )
    if not names or not all(
        isinstance(value, Integral) and isinstance(name, str) and name.strip()
        for value, name in names.items()
    ):
        raise InputError("classes must give a name to each value, as {0: 'sky', 255: 'void'} does.")
    return Classes({int(value): (label(name),) for value, name in names.items()})


def _keys(maps: Any, name: str) -> list[Any]:
    if getattr(maps, "ndim", 3) < 3 and str(getattr(maps, "dtype", "")) != "object":
        raise InputError(f"{name} must hold a map for each photo. Put a single one in a list.")
    if not (hasattr(maps, "__len__") and hasattr(maps, "__getitem__")) or not len(maps):
        raise InputError(f"{name} must be a folder, or a list or dict of maps, not {shown(maps)}.")
    return list(maps.keys() if hasattr(maps, "keys") else range(len(maps)))


def _raster(item: Any, name: str) -> Raster:
    if _is_path(item):
        return read_raster(as_path(item, name))
    array = as_array(item, name)
    return raster_of(array[0] if array.ndim == 3 and len(array) == 1 else array, name)


def _annotators(truths: Any, key: Any, reading: Reading) -> list[Raster]:
    item = truths[key]
    stacked = getattr(item, "ndim", 0) == 3 and item.shape[2] != 3
    listed = (
        isinstance(item, list | tuple) and item and (_is_path(item[0]) or np.ndim(item[0]) == 2)
    )
    several = not reading.classes.names and (stacked or listed)
    return [_raster(each, f"truths[{key!r}]") for each in (item if several else [item])]


def _annotated(truth: GroundTruth, tags: Any, groups: Any, in_order: bool) -> GroundTruth:
    photos = list(truth.photos)
    for name, given in ("tags", tags), ("groups", None if isinstance(groups, str) else groups):
        if given is None:
            continue
        is_list = isinstance(given, Sized) and not isinstance(given, str | Mapping)
        if not (in_order and is_list and len(given) == len(photos)):
            raise InputError(f"{name} needs an item for each mask in a list or dict of masks.")
        photos = [
            replace(photo, tags=as_names(item, name))
            if name == "tags"
            else replace(photo, group=str(item))
            for photo, item in zip(photos, given, strict=True)
        ]
    truth = replace(truth, photos=photos)
    if isinstance(groups, str):
        return grouped_by(truth, groups)
    return truth if groups is None else replace(truth, group_by=None)


def _models(
    predictions: Any, truth: GroundTruth, reading: Reading, truths: Any, storage: Storage | None
) -> Iterable[Model]:
    if not isinstance(predictions, Mapping):
        given = [predictions] if _is_path(predictions) else predictions
        folders = isinstance(given, list | tuple) and given and all(map(_is_path, given))
        if folders and not Path(given[0]).is_file():
            yield from find_models(list(map(_name_or_path, given)), truth, reading, storage)
            return
        predictions = {"prediction": predictions}
    if not predictions:
        raise InputError("predictions is empty.")
    positions = {photo.name: at for at, photo in enumerate(truth.photos)}
    for name, maps in predictions.items():
        called = f"predictions[{name!r}]"
        if _is_path(maps):
            found = find_models([_name_or_path(maps)], truth, reading, storage)
            parts = [""] if len(found) == 1 else [f" {m.name.rpartition(' ')[2]}" for m in found]
            yield from (replace(m, name=f"{name}{p}") for m, p in zip(found, parts, strict=True))
            continue
        keys = _keys(maps, called)
        if hasattr(maps, "keys"):
            if len(positions) < len(truth.photos):
                raise InputError(f"Several photos have one name, so {called} must be a folder.")
            places = [positions.get(str(key)) for key in keys]
        elif truths is not None and len(keys) == len(truth.photos):
            places = keys
        else:
            raise InputError(
                f"{called} has {len(keys):,} maps for {len(truth.photos):,} masks. Put None where "
                "one is missing."
                if truths is not None
                else f"truths is a folder, so {called} must be one too, or a dict by photo's name."
            )
        readers = {
            place: partial(_prediction, maps, key, called)
            for place, key in zip(places, keys, strict=True)
            if place is not None
            and not (isinstance(maps, list | tuple | dict) and maps[key] is None)
        }
        extra = [str(key) for place, key in zip(places, keys, strict=True) if place is None]
        yield array_model(str(name), readers, extra, truth, reading)


def _prediction(maps: Any, key: Any, called: str) -> Raster:
    return _raster(maps[key], f"{called}[{key!r}]")
