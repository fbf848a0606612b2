"""``eigenregions links``."""

from dataclasses import asdict
from typing import Annotated

import typer

from engine.commands.console import FormatOption, RowFormat, open_workspace, print_rows, say
from engine.errors import InputError

links = typer.Typer(
    no_args_is_help=True, help="Make, list and revoke the dashboard's secret links."
)


@links.command()
def create(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="Whom it is for, to know it in the list.")] = "",
    owner: Annotated[
        bool, typer.Option("--owner", help="Let it recompute, label, delete and read server paths.")
    ] = False,
    address: Annotated[
        str, typer.Option(help="The dashboard's address, as the visitor reaches it.")
    ] = "http://localhost:8501",
) -> None:
    """Print a new link, which only reads unless it is --owner. It cannot be shown again."""
    from db.links import Links, Role, link_address

    secret = Links(open_workspace(context)).create(Role.OWNER if owner else Role.VIEWER, name)
    print(link_address(address, secret))


@links.command("list")
def list_(context: typer.Context, row_format: FormatOption = RowFormat.TABLE) -> None:
    """List the links that work."""
    from db.links import Links

    rows = [asdict(link) for link in Links(open_workspace(context)).all()]
    print_rows(["link_id", "role", "name", "created"], rows, row_format)


@links.command()
def revoke(
    context: typer.Context,
    link_ids: Annotated[list[str] | None, typer.Argument(metavar="[LINK_ID]...")] = None,
    every: Annotated[bool, typer.Option("--all", help="Revoke every link.")] = False,
) -> None:
    """Make links stop working, at once, in browsers that have them open too."""
    from db.links import Links

    if bool(link_ids) == every:
        raise InputError("Give either the ids that `eigenregions links list` shows, or --all.")
    known = Links(open_workspace(context))
    for link_id in link_ids or [link.link_id for link in known.all()]:
        known.revoke(link_id)
        say(f"Revoked {link_id}.")
