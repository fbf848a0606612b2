"""``eigenregions download``."""

from typing import Annotated

import typer

from engine.commands.console import JobsOption, open_workspace, progress_bars, say
from engine.commands.import_ import tell


def download(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="NAME", help="stanford or clothing.")],
    url: Annotated[
        str | None, typer.Option(help="A mirror of the archive. Its content is checked the same.")
    ] = None,
    jobs: JobsOption = None,
) -> None:
    """Fetch a public data set with masks, check its content, and import it."""
    from dataclasses import replace

    from engine.formats.downloads import fetch, public_set
    from engine.workflows.importing import import_paths
    from engine.workflows.scratch import scratch_folder

    public = public_set(name)
    say(f"{public.title}: {public.summary}\nCredit: {public.credit}\nTerms: {public.terms}")
    workspace = open_workspace(context)
    with scratch_folder(workspace) as scratch, progress_bars() as progress:
        root = fetch(replace(public, url=url or public.url), scratch, progress)
        reports = import_paths(workspace, [root], name=name.lower(), jobs=jobs, progress=progress)
    tell(reports)
