from typer.main import get_command

import eigenregions as er
from benchmarks.commands import CALLS, COMMANDS
from eigenregions.engine.commands.main import app


def test_every_command_is_timed():
    names = [
        f"{name} {inner}".strip()
        for name, command in get_command(app).commands.items()
        for inner in getattr(command, "commands", [""])
    ]
    untimed = {name for name in names if not any(f" {name} " in f" {c} " for c in COMMANDS)}
    assert untimed == {"download", "serve", "runs cancel", "runs resume"}


def test_every_function_and_method_is_timed():
    owners = er, er.Workspace, er.Run, er.Audit, er.Shift, er.Evaluation, er.Eigenregions
    names = {
        name
        for owner in owners
        for name in (er.__all__ if owner is er else vars(owner))
        if name[0].islower() and callable(getattr(owner, name))
    }
    untimed = {name for name in names if f".{name}(" not in "\n".join(CALLS)}
    assert untimed == {"resume_run"}
