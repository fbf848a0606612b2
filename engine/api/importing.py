"""Importing into a `Workspace`, and what it reports."""

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ...db.workspace import Workspace as Storage
from ..errors import InputError
from ..masks.legend import class_name
from ..runtime.progress import Progress
from ..text import counted, printable
from ..workflows.data.import_batches import Imported
from .arguments import as_integer, as_names, as_path, as_text, as_text_mapping

_COLUMNS = ["name", "format", "photos", "masks", "new_photos", "new_masks"]
_MOST_SHOWN = 20


@dataclass(frozen=True, eq=False)
class ImportResult:
    """What `Workspace.import_photos` or `Workspace.import_maps` did.

    Attributes
    ----------
    datasets : DataFrame
        A row for each data set: name, format, photos, masks, new_photos and new_masks.
    problems : list of str
        Each file that was skipped, and why.
    notes : list of str
        What else is worth knowing about how the files were read.
    """

    datasets: pd.DataFrame
    problems: list[str]
    notes: list[str]

    def __repr__(self) -> str:
        photos, problems = int(self.datasets["photos"].sum()), len(self.problems)
        return f"<ImportResult: {counted(photos, 'photo')}, {counted(problems, 'problem')}>"

    def _repr_html_(self) -> str:
        from .display import card_html

        more = len(self.problems) - _MOST_SHOWN
        return card_html(
            "Imported",
            self.datasets,
            *(f"Note: {note}" for note in self.notes),
            *(f"Skipped: {problem}" for problem in self.problems[:_MOST_SHOWN]),
            f"{more:,} more are in .problems." if more > 0 else "",
        )


def import_photos(
    storage: Storage,
    paths: object,
    *,
    name: object,
    classes: object,
    rename: object,
    tags: object,
    group_by: object,
    white_level: object,
    replace: bool,
    jobs: int | None,
    progress: Progress,
) -> ImportResult:
    """Check the arguments of `Workspace.import_photos`, and import."""
    from ..workflows.data.import_options import ImportOptions
    from ..workflows.data.importing import import_paths

    single = isinstance(paths, str | os.PathLike)
    given = list(paths) if isinstance(paths, Iterable) and not single else [paths]
    options = ImportOptions(
        name=None if name is None else as_text(name, "name"),
        classes_file=_legend_path(classes),
        renames=_renames(rename),
        tags=as_names(tags, "tags"),
        group_by=None if group_by is None else as_text(group_by, "group_by"),
        white_level=None if white_level is None else as_integer(white_level, "white_level"),
        replace=replace,
    )
    checked = [as_path(path, "Each of paths") for path in given]
    return _result(import_paths(storage, checked, options, jobs=jobs, progress=progress))


def import_label_maps(
    storage: Storage,
    path: object,
    name: object,
    *,
    datasets: object,
    classes: object,
    rename: object,
    jobs: int | None,
    progress: Progress,
) -> ImportResult:
    """Check the arguments of `Workspace.import_maps`, and import."""
    from ..workflows.data.import_maps import import_maps
    from ..workflows.study.plan import choose_datasets

    if names := as_names(datasets, "datasets"):
        with storage.read() as cursor:
            choose_datasets(cursor, names)
    report = import_maps(
        storage, as_path(path, "path"), as_text(name, "name"), datasets=names,
        classes_file=_legend_path(classes), renames=_renames(rename), jobs=jobs, progress=progress,
    )  # fmt: skip
    return _result([report])


def _legend_path(classes: object) -> Path | None:
    return None if classes is None else as_path(classes, "classes")


def _renames(rename: object) -> dict[str, str]:
    pairs = as_text_mapping(rename, "rename").items()
    renames = {class_name(old): class_name(new) for old, new in pairs}
    if "" in (*renames, *renames.values()):
        raise InputError("rename has an empty name.")
    return renames


def _result(reports: Sequence[Imported]) -> ImportResult:
    problems = [problem for report in reports for problem in report.problems]
    rows = [vars(report) for report in reports if report.photos]
    if not rows:
        raise InputError("\n".join(["Nothing was imported.", *problems[:_MOST_SHOWN]]))
    if problems:
        warnings.warn(
            f"The import had {counted(len(problems), 'problem')}, which its result lists. "
            f"The first: {printable(problems[0])}",
            stacklevel=4,
        )
    notes = [note for report in reports for note in report.notes]
    return ImportResult(pd.DataFrame(rows, columns=_COLUMNS), problems, notes)
