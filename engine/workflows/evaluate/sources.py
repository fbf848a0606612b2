"""From what a user names to a truth and its models."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from ....db.queries import catalogue
from ....db.workspace import Workspace
from ...errors import InputError
from ...formats.dataset import some
from ...segmenters.table import SEGMENTERS, SegmenterSpec
from ...text import printable
from .from_files import folder_models, folder_truth
from .from_workspace import stored_model, stored_truth
from .inputs import GroundTruth, Model
from .reading import Reading

_IMPORT_OPTIONS = re.compile(
    r"--(?:read-as|photos|masks|exclude|pair-by|matrix|unannotated|split)\b"
)


def find_truth(text: str, reading: Reading, workspace: Workspace | None = None) -> GroundTruth:
    """Return the data set of that name, else the masks at that path."""
    known = _datasets(workspace)
    if workspace and text in known and known[text].kind != "segmenter":
        return stored_truth(workspace, known[text], reading.classes)
    if not text or not (path := Path(text).expanduser()).exists():
        names = [name for name, dataset in known.items() if dataset.kind != "segmenter"]
        listing = f" The data sets are: {some(names, 10)}." if names else ""
        raise InputError(f"{text}: no such folder{' or data set' if workspace else ''}.{listing}")
    with _import_options_explained():
        return folder_truth(path, reading)


def find_models(
    texts: Sequence[str], truth: GroundTruth, reading: Reading, workspace: Workspace | None = None
) -> list[Model]:
    """Return what each text stands for: an imported segmenter, a built-in one, or a folder.

    Where a segmenter and a folder share a name, ``NAME:`` is the one and ``./NAME`` the other.
    """
    known, models = _datasets(workspace), []
    built_in = list(filter(is_built_in, texts))
    imported = {f"{name}:": dataset for name, dataset in known.items()} | dict(known)
    names = folder_names([text for text in texts if text not in imported and text not in built_in])
    for text in texts:
        path = Path(text).expanduser()
        if text not in names and path.is_dir():
            raise InputError(
                f"{text} is both a segmenter and a folder here. Write ./{text} for the "
                f"folder, or {text}: for the segmenter."
            )
        if workspace and text in imported:
            models.append(stored_model(workspace, imported[text], truth, reading.classes))
        elif text in built_in:
            spec = SegmenterSpec.parse(text)
            models.append(Model(str(spec), built_in=spec))
        elif text and path.is_dir():
            with _import_options_explained():
                models += folder_models(path, printable(names[text]), truth, reading)
        else:
            choices = [*(n for n, d in known.items() if d.kind == "segmenter"), *SEGMENTERS]
            raise InputError(f"{text}: no such folder, nor a segmenter ({some(choices, 12)}).")
    return models


def is_built_in(text: object) -> bool:
    """Say whether `text` names a built-in segmenter, which finds regions and no classes."""
    return isinstance(text, str) and text.partition(":")[0].strip().lower() in SEGMENTERS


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


@contextmanager
def _import_options_explained() -> Iterator[None]:
    """The readers' messages offer options of ``import``, of which ``evaluate`` has only some."""
    try:
        yield
    except InputError as error:
        message = str(error).replace("give --read-as regions", "give --regions")
        if options := dict.fromkeys(_IMPORT_OPTIONS.findall(message)):
            message += f" Only `import` takes {', '.join(options)}: import it, and give its name."
        if message == str(error):
            raise
        raise InputError(message) from error


def _datasets(workspace: Workspace | None) -> Mapping[str, catalogue.DatasetRecord]:
    if workspace is None:
        return {}
    with workspace.read() as cursor:
        return catalogue.datasets(cursor)
