"""The ``eigenregions`` command: its table of commands and its one way of failing.

Command modules import the heavy libraries inside their functions, so that ``--help`` is quick.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated

import typer

from db.errors import WorkspaceError, with_advice
from engine.commands.console import complain, detached_job
from engine.errors import InputError

# Plain help takes half the time of Rich's.
app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

COMMANDS = [
    "demo", "import_", "download", "run", "results", "compare", "segment", "tune", "pick", "train",
    "classify", "correct", "assess", "report", "export", "serve", "links", "backup", "restore",
    "datasets", "runs",
]  # fmt: skip
for _name in COMMANDS:
    _command = getattr(import_module(f"engine.commands.{_name}"), _name)
    if isinstance(_command, typer.Typer):
        app.add_typer(_command, name=_name)
    else:
        app.command(_name.rstrip("_"))(_command)


@app.callback()
def choose_workspace(
    context: typer.Context,
    workspace: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Where photos and results are kept. Default: $EIGENREGIONS_WORKSPACE, "
            "else your user data folder.",
        ),
    ] = None,
) -> None:
    """Study where a class sits in the frame, rank segmenters, and correct colour by content."""
    context.obj = workspace


def main() -> None:
    """Run the command that was asked for, and report bad input without a traceback."""
    if isinstance(sys.stdout, TextIOWrapper):  # on Windows, `> FILE` would use a code page
        sys.stdout.reconfigure(encoding="utf-8")
    # Twice, so that the job has its message in the log before it shows as ended.
    with _messages_for_faults(), detached_job(), _messages_for_faults():
        app(prog_name="eigenregions")


@contextmanager
def _messages_for_faults() -> Iterator[None]:
    try:
        yield
    except (InputError, WorkspaceError, OSError) as error:
        complain(with_advice(error) if isinstance(error, OSError) else str(error))
        sys.exit(1)
