"""``eigenregions demo``."""

from typing import Annotated

import typer

from engine.commands.console import JobsOption, open_workspace, progress_bars
from engine.commands.run import carry_out


def demo(
    context: typer.Context,
    scenes: Annotated[int, typer.Option(min=1, max=100_000, help="How many to make.")] = 200,
    detach: Annotated[
        bool, typer.Option("--detach", help="Leave the run to go on in the background.")
    ] = False,
    jobs: JobsOption = None,
) -> None:
    """Make scenes with exact masks and run the study on them. Prints the run's id."""
    from engine.workflows.demo import queue_demo
    from engine.workflows.study.status import start_run

    workspace = open_workspace(context)
    with progress_bars() as progress:
        run_id = queue_demo(workspace, scenes, jobs=jobs, progress=progress)
    if detach:
        start_run(workspace, run_id)
        print(run_id)
    else:
        carry_out(workspace, run_id, jobs)
