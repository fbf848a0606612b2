"""From what a user names to a truth and its models."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ....db.queries import catalogue
from ....db.workspace import Workspace
from ...errors import InputError
from ...formats.dataset import some
from ...segmenters.table import SEGMENTERS, SegmenterSpec
from ..data.grouping import sequence_of, sequence_pattern
from .from_files import folder_models, folder_truth
from .from_workspace import stored_model, stored_truth
from .inputs import GroundTruth, Model
from .reading import Reading


def find_truth(text: str, reading: Reading, workspace: Workspace | None = None) -> GroundTruth:
    """Return the data set of that name, else the masks at that path."""
    known = _datasets(workspace)
    if workspace and text in known and known[text].kind != "segmenter":
        return stored_truth(workspace, known[text], reading.classes)
    if not text or not (path := Path(text).expanduser()).exists():
        names = [name for name, dataset in known.items() if dataset.kind != "segmenter"]
        listing = f" The data sets are: {some(names, 10)}." if names else ""
        raise InputError(f"{text}: no such folder{' or data set' if workspace else ''}.{listing}")
    return folder_truth(path, reading)


def find_models(
    texts: Sequence[str], truth: GroundTruth, reading: Reading, workspace: Workspace | None = None
) -> list[Model]:
    """Return what each text stands for: an imported segmenter, a built-in one, or a folder.

    An imported segmenter's name wins over a folder of that name, which ``./NAME`` stands for.
    """
    known, models = _datasets(workspace), []
    built_in = [t for t in texts if t.partition(":")[0].strip().lower() in SEGMENTERS]
    names = folder_names([text for text in texts if text not in known and text not in built_in])
    for text in texts:
        path = Path(text).expanduser()
        if text in built_in and path.is_dir():
            raise InputError(
                f"{text} is both a built-in segmenter and a folder here. Write ./{text} for the "
                f"folder, or {text}: for the segmenter."
            )
        if workspace and text in known:
            models.append(stored_model(workspace, known[text], truth, reading.classes))
        elif text in built_in:
            spec = SegmenterSpec.parse(text)
            models.append(Model(str(spec), built_in=spec))
        elif text and path.is_dir():
            models += folder_models(path, names[text], truth, reading)
        else:
            choices = [*(n for n, d in known.items() if d.kind == "segmenter"), *SEGMENTERS]
            raise InputError(f"{text}: no such folder, nor a segmenter ({some(choices, 12)}).")
    return models


def folder_names(texts: Sequence[str]) -> dict[str, str]:
    """Call each folder by its name, with as many of its parents as tell it from the others."""
    parts = {text: Path(os.path.abspath(Path(text).expanduser())).parts for text in texts}  # noqa: PTH100
    depths = dict.fromkeys(texts, 1)
    while True:
        names = {text: "/".join(parts[text][-depths[text] :]) for text in texts}
        counts = Counter(names.values())
        alike = [t for t in depths if counts[names[t]] > 1 and depths[t] < len(parts[t]) - 1]
        if not alike:
            return names
        depths |= {text: depths[text] + 1 for text in alike}


def grouped_by(truth: GroundTruth, pattern: str) -> GroundTruth:
    """Also put in one group the photos in whose names the regular expression finds the same."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    compiled = sequence_pattern(pattern)
    sequences = [sequence_of(photo.name, compiled) for photo in truth.photos]
    if not any(sequences):
        raise InputError(f"--group-by {pattern!r} fits no photo, such as {truth.photos[0].name}.")
    # Each photo links its group to its sequence, and linked groups become one.
    starts = [f"group {photo.group}" for photo in truth.photos]
    ends = [f"sequence {name}" if name else s for name, s in zip(sequences, starts, strict=True)]
    nodes, links = np.unique([starts, ends], return_inverse=True)
    graph = coo_array((np.ones(len(starts)), tuple(links)), shape=(len(nodes),) * 2)
    groups = map(str, connected_components(graph, directed=False)[1][links[0]])
    photos = [replace(p, group=group) for p, group in zip(truth.photos, groups, strict=True)]
    return replace(truth, photos=photos)


def _datasets(workspace: Workspace | None) -> Mapping[str, catalogue.DatasetRecord]:
    if workspace is None:
        return {}
    with workspace.read() as cursor:
        return catalogue.datasets(cursor)
