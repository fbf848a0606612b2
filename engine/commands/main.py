"""The ``eigenregions`` command: its table of commands and its one way of failing.

Command modules import the heavy libraries inside their functions, so that ``--help`` is quick.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated

import typer

from ...db.errors import OUT_OF_MEMORY, WorkspaceError, with_advice
from ..errors import InputError
from ..runtime.process import tune_process
from ..runtime.progress import JOB_VARIABLE
from . import (
    audit,
    classify,
    correct,
    evaluate,
    export,
    importing,
    results,
    runs,
    segment,
    sharing,
    workspace,
)
from .console import complain, detached_job

# Plain help takes half the time of Rich's.
app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

COMMANDS: list[Callable[..., None]] = [
    importing.demo,
    importing.import_,
    importing.download,
    evaluate.evaluate,
    audit.audit,
    audit.shift,
    runs.run,
    results.results,
    results.compare,
    segment.segment,
    segment.tune,
    results.pick,
    classify.train,
    classify.classify,
    correct.correct,
    correct.assess,
    export.report,
    sharing.serve,
    workspace.backup,
    workspace.restore,
]
GROUPS = {
    "export": export.export,
    "links": sharing.links,
    "datasets": workspace.datasets,
    "runs": runs.runs,
    "evaluations": evaluate.evaluations,
}
for _command in COMMANDS:
    app.command(_command.__name__.rstrip("_"))(_command)
for _name, _group in GROUPS.items():
    app.add_typer(_group, name=_name)


@app.callback()
def choose_workspace(
    context: typer.Context,
    folder: Annotated[
        Path | None,
        typer.Option(
            "--workspace",
            metavar="DIR",
            help="Where photos and results are kept. Default: $EIGENREGIONS_WORKSPACE, "
            "else your user data folder.",
        ),
    ] = None,
) -> None:
    """Evaluate segmenters and models, audit masks, learn your classes, and correct colour."""
    context.obj = folder


def main() -> None:
    """Run the command that was asked for, and report bad input without a traceback."""
    tune_process()
    if isinstance(sys.stdout, TextIOWrapper):  # on Windows, `> FILE` would use a code page
        sys.stdout.reconfigure(encoding="utf-8")
    # Twice, so that the job has its message in the log before it shows as ended.
    with _messages_for_faults(), detached_job(), _messages_for_faults():
        # Typer expands *, ~ and %NAME% on Windows, as a shell would. A page's text stays as it is.
        app(prog_name="eigenregions", windows_expand_args=JOB_VARIABLE not in os.environ)


@contextmanager
def _messages_for_faults() -> Iterator[None]:
    try:
        yield
    except (InputError, WorkspaceError, OSError) as error:
        complain(with_advice(error) if isinstance(error, OSError) else str(error))
        sys.exit(1)
    except MemoryError:
        complain(f"The command {OUT_OF_MEMORY}")
        sys.exit(1)
