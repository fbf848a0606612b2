"""``eigenregions export`` and ``report``: masks and results as files."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from ..text import counted
from .console import RunOption, open_run, open_workspace, progress_bars, say
from .results import named_side

export = typer.Typer(
    help="Write masks, or a run's tables, figures or manifest, to files.", no_args_is_help=True
)


class MaskFormat(StrEnum):
    """How masks are written."""

    IMAGES = "images"
    COCO = "coco"


class TableFormat(StrEnum):
    """How tables are written."""

    CSV = "csv"
    PARQUET = "parquet"
    TEX = "tex"


class FigureFormat(StrEnum):
    """How figures are written."""

    SVG = "svg"
    PNG = "png"
    PDF = "pdf"


_Folder = Annotated[Path, typer.Option(metavar="DIR", file_okay=False, help="Where to write.")]
OverwriteOption = Annotated[
    bool, typer.Option("--overwrite", help="Also replace files that this command did not write.")
]


@export.command()
def masks(
    context: typer.Context,
    out: Annotated[Path, typer.Option(help="A new folder, or a .zip file.")],
    datasets: Annotated[
        list[str] | None,
        typer.Option("--dataset", help="A data set to export. Default: all that are imported."),
    ] = None,
    mask_format: Annotated[
        MaskFormat, typer.Option("--format", help="Mask images with a legend, or COCO.")
    ] = MaskFormat.IMAGES,
) -> None:
    """Write masks and labels with their photos, in a folder for each data set and labeller."""
    from ..workflows.data.export_masks import export_masks

    coco = mask_format is MaskFormat.COCO
    with progress_bars() as progress:
        count = export_masks(
            open_workspace(context), out, datasets or (), coco=coco, progress=progress
        )
    say(f"Wrote {counted(count, 'mask')} to {out}.")


@export.command()
def tables(
    context: typer.Context,
    out: _Folder,
    run_id: RunOption = None,
    formats: Annotated[
        list[TableFormat] | None, typer.Option("--format", help="Repeatable. Default: csv.")
    ] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Write each of a run's tables."""
    from ..workflows.explore.report import export_tables
    from ..workflows.study.left_out import left_out, left_out_advice

    workspace, run = open_run(context, run_id)
    paths = export_tables(workspace, run, out, formats or [TableFormat.CSV], overwrite=overwrite)
    if names := left_out(run):
        say(left_out_advice(run, names))
    say(f"Wrote {len(paths)} files to {out}.")


@export.command()
def figures(
    context: typer.Context,
    out: _Folder,
    run_id: RunOption = None,
    formats: Annotated[
        list[FigureFormat] | None, typer.Option("--format", help="Repeatable. Default: svg.")
    ] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Write each of a run's figures."""
    from ..workflows.explore.report import export_figures

    workspace, run = open_run(context, run_id)
    paths = export_figures(workspace, run, out, formats or [FigureFormat.SVG], overwrite=overwrite)
    say(f"Wrote {len(paths)} files to {out}.")


@export.command()
def manifest(
    context: typer.Context,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Default: stdout.")
    ] = None,
    run_id: RunOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Write what `run --manifest` needs to repeat a run: its settings, photos and folds."""
    from ..workflows.data.output_guard import export_outputs
    from ..workflows.study.manifest import run_manifest

    workspace, run = open_run(context, run_id)
    text = run_manifest(workspace, run)
    if out:
        export_outputs(workspace, overwrite=overwrite).write(out, text.encode())
        say(f"Wrote {out}.")
    else:
        print(text)


def report(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="FILE.html", dir_okay=False, help="Where to write.")],
    run_id: RunOption = None,
    photos: Annotated[
        bool,
        typer.Option("--photos", help="Include a few small photos, with their names."),
    ] = False,
    baselines: Annotated[
        list[str] | None,
        typer.Option(
            "--compare",
            metavar="RUN[:SEGMENTER]",
            help="Add what changed from this run. Repeatable.",
        ),
    ] = None,
    evaluations: Annotated[
        list[int] | None,
        typer.Option(
            "--evaluation",
            metavar="ID",
            help="Add an evaluation; without --run, alone. Repeatable.",
        ),
    ] = None,
    audit: Annotated[
        bool | None,
        typer.Option("--audit/--no-audit", help="Add the audits. Default: if there are any."),
    ] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Write a run's findings, evaluations or audits as one HTML file that opens offline."""
    from ...db.queries.audits import audits
    from ...db.queries.evaluations import all_evaluations
    from ...db.queries.runs import all_runs
    from ..workflows.data.output_guard import export_outputs
    from ..workflows.explore.report import report as make_report

    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out}: a report is HTML, so give a name that ends in .html.")
    workspace, run, numbers = open_workspace(context), None, evaluations or []
    with workspace.read() as cursor:
        if audit and not audits(cursor):
            raise InputError("There is no audit. Make one with `eigenregions audit`.")
        audit = bool(audits(cursor)) if audit is None else audit
        finished = any(run.status == "done" for run in all_runs(cursor))
        if not finished:
            numbers = numbers or list(all_evaluations(cursor))[:1]
    if run_id is not None or baselines or ((photos or not numbers) and (finished or not audit)):
        run = open_run(context, run_id)[1]
    sides = [named_side(workspace, name) for name in baselines or ()]
    outputs = export_outputs(workspace, overwrite=overwrite)
    outputs.check(out)
    html = make_report(
        workspace, run, with_photos=photos, baselines=sides, evaluations=numbers, audited=audit
    )
    outputs.write(out, html)
    parts = [f"run {run.run_id}"] if run else []
    parts += [f"evaluation {number}" for number in numbers]
    parts += ["the audit"] if audit else []
    say(f"Wrote the report of {' and '.join(parts)} to {out}.")
