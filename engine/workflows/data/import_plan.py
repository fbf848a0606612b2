"""The plan of an import, for a dry run or a preview. Nothing is stored."""

from collections.abc import Sequence
from pathlib import Path

from ....db.workspace import Workspace
from ...errors import InputError
from ...formats.choices import AmbiguityError
from ...formats.dataset import some
from ...formats.report import Plan
from .import_maps import FORMAT, Matches, matched_maps
from .import_options import ImportOptions
from .import_sources import Planned, planned_paths, unpacked


def plan_import(paths: Sequence[Path], options: ImportOptions) -> Plan:
    """Return what importing `paths` would do. No workspace is needed."""
    with planned_paths(None, paths, options) as (planned, problems):
        if planned:
            return plan_of(planned, problems, options)
    # Where all that is missing is a legend, the rest of the plan is still worth seeing.
    with planned_paths(None, paths, options, unnamed=True) as (planned, _):
        return plan_of(planned, problems, options)


def plan_of(planned: Sequence[Planned], problems: Sequence[str], options: ImportOptions) -> Plan:
    """Return the plan of paths that have been looked through."""
    plan = Plan()
    for each in planned:
        for dataset in each.datasets:
            plan.add(dataset, format_given=bool(options.choices.read_as))
    plan.add_problems("", problems)
    return plan


def plan_maps(
    workspace: Workspace, paths: Sequence[Path], options: ImportOptions, datasets: Sequence[str]
) -> Plan:
    """Return what importing the label maps in `paths`, for the photos of `datasets`, would do."""
    plan = Plan()
    for path in paths:
        with unpacked(None, path) as folder:
            add_maps(plan, workspace, path.stem, folder, options, datasets)
    return plan


def add_maps(
    plan: Plan,
    workspace: Workspace,
    name: str,
    folder: Path,
    options: ImportOptions,
    datasets: Sequence[str],
) -> Matches:
    """Match the label maps in `folder` to stored photos, and add how to `plan`."""
    try:
        found = matched_maps(workspace, folder, options.classes_file, datasets, options.choices)
    except AmbiguityError as question:
        plan.add_question(name, question)
    except InputError as error:
        plan.add_problems(name, [str(error)])
    else:
        photos = [match.path for match in found.matches]
        plan.add_row(name, "format", FORMAT, "given")
        plan.add_row(name, "masks", f"of {some(photos, 2)}" if photos else "", count=len(photos))
        plan.add_decisions(name, found.decisions)
        plan.add_problems(name, found.skipped)
        blank = dict.fromkeys(("annotation", "split", "reason"))
        plan.files += [{"dataset": name, "file": p, "role": "photo", **blank} for p in photos]
        return found
    return Matches([], [], [])
