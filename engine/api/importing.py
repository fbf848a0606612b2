"""Importing into a `Workspace`, and what it reports."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ...db.workspace import Workspace as Storage
from ..errors import InputError
from ..formats.choices import Choices
from ..masks.legend import class_name
from ..runtime.progress import Progress
from ..text import counted, printable
from ..workflows.data.import_batches import Imported
from .arguments import as_integer, as_names, as_path, as_text, as_text_mapping

if TYPE_CHECKING:
    from ..formats.report import Plan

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


@dataclass(frozen=True, eq=False)
class ImportPlan:
    """What an import would do, from ``dry_run=True``.

    Attributes
    ----------
    parts : DataFrame
        A row for each part of each data set's plan: dataset, part, count, value, reason, and the
        option that overrides it. As a keyword, an option has ``_`` for ``-``.
    files : DataFrame
        A row for each file: dataset, file, role, annotation, split and reason.
    questions : list of str
        What has to be decided before the files can be imported.
    problems, notes : list of str
        As in `ImportResult`, as far as they show without decoding the files.
    """

    parts: pd.DataFrame
    files: pd.DataFrame
    questions: list[str]
    problems: list[str]
    notes: list[str]

    def __repr__(self) -> str:
        photos, asked = int((self.files["role"] == "photo").sum()), len(self.questions)
        return f"<ImportPlan: {counted(photos, 'photo')}, {counted(asked, 'question')}>"

    def _repr_html_(self) -> str:
        from .display import card_html

        shown = self.parts[self.parts["part"] != "question"]
        return card_html(
            "Plan: nothing is stored yet",
            *(f"To decide: {question}" for question in self.questions),
            shown.astype({"count": object}).fillna({"count": ""}),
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
    dry_run: bool,
    choices: Mapping[str, Any],
    jobs: int | None,
    progress: Progress,
) -> ImportResult | ImportPlan:
    """Check the arguments of `Workspace.import_photos`, and import."""
    from ..workflows.data.import_options import ImportOptions
    from ..workflows.data.import_plan import plan_import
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
        choices=_choices(choices),
    )
    checked = [as_path(path, "Each of paths") for path in given]
    if dry_run:
        return _plan(plan_import(checked, options))
    return _result(import_paths(storage, checked, options, jobs=jobs, progress=progress))


def import_label_maps(
    storage: Storage,
    path: object,
    name: object,
    *,
    datasets: object,
    classes: object,
    rename: object,
    dry_run: bool,
    choices: Mapping[str, Any],
    jobs: int | None,
    progress: Progress,
) -> ImportResult | ImportPlan:
    """Check the arguments of `Workspace.import_maps`, and import."""
    from ..workflows.data.import_maps import import_maps
    from ..workflows.data.import_options import ImportOptions
    from ..workflows.data.import_plan import plan_maps
    from ..workflows.study.plan import choose_datasets

    if names := as_names(datasets, "datasets"):
        with storage.read() as cursor:
            choose_datasets(cursor, names)
    if dry_run:
        options = ImportOptions(classes_file=_legend_path(classes), choices=_choices(choices))
        return _plan(plan_maps(storage, [as_path(path, "path")], options, names))
    report = import_maps(
        storage, as_path(path, "path"), as_text(name, "name"), datasets=names,
        classes_file=_legend_path(classes), renames=_renames(rename), choices=_choices(choices),
        jobs=jobs, progress=progress,
    )  # fmt: skip
    return _result([report])


def _choices(given: Mapping[str, Any]) -> Choices:
    names = [field.name for field in fields(Choices)]
    if unknown := sorted(given.keys() - names):
        raise InputError(f"{unknown[0]} is not an argument. The plan's are: {', '.join(names)}.")
    return Choices(**given)


def _plan(plan: "Plan") -> ImportPlan:
    from ..formats.report import COLUMNS, FILE_COLUMNS

    return ImportPlan(
        pd.DataFrame(plan.rows, columns=COLUMNS).astype({"count": "Int64"}),
        pd.DataFrame(plan.files, columns=FILE_COLUMNS),
        list(map(str, plan.questions)),
        plan.problems,
        plan.notes,
    )


def _legend_path(classes: object) -> Path | None:
    return None if classes is None else as_path(classes, "classes")


def _renames(rename: object) -> dict[str, str]:
    pairs = as_text_mapping(rename, "rename").items()
    renames = {class_name(old): class_name(new) for old, new in pairs}
    if "" in (*renames, *renames.values()):
        raise InputError("rename has an empty name.")
    return renames


def _result(reports: Sequence[Imported]) -> ImportResult:
    from ..formats.dataset import one_per_cause

    problems = [problem for report in reports for problem in report.problems]
    rows = [vars(report) for report in reports if report.photos]
    if not rows:
        raise InputError(
            "\n".join(["Nothing was imported.", *one_per_cause(problems)[:_MOST_SHOWN]])
        )
    if problems:
        warnings.warn(
            f"The import had {counted(len(problems), 'problem')}, which its result lists. "
            f"The first: {printable(problems[0])}",
            stacklevel=4,
        )
    notes = [note for report in reports for note in report.notes]
    return ImportResult(pd.DataFrame(rows, columns=_COLUMNS), problems, notes)
