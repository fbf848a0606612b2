"""``eigenregions serve`` and ``links``: the dashboard, and who gets in."""

import os
import pkgutil
import signal
import socket
import sys
from contextlib import ExitStack
from dataclasses import asdict
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from .console import FormatOption, RowFormat, open_workspace, print_rows, say

APP = Path(__file__).parents[2] / "app.py"
_EVERY_INTERFACE = ("0.0.0.0", "::")
links = typer.Typer(
    no_args_is_help=True, help="Make, list and revoke the dashboard's secret links."
)


def serve(
    context: typer.Context,
    host: Annotated[
        str | None,
        typer.Option(help="The address to listen on. Default: 127.0.0.1, or with --share, all."),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, help="Default: the first free one from 8501."),
    ] = None,
    share: Annotated[
        bool, typer.Option("--share", help="Let in those who have a secret link, and nobody else.")
    ] = False,
    browser: Annotated[bool, typer.Option(help="Open a browser, unless links are needed.")] = True,
) -> None:
    """Open the dashboard. Beyond this machine, nobody gets in without a secret link."""
    from streamlit.web.cli import main as streamlit

    from ...db.links import SHARE_VARIABLE, Links, is_loopback, link_address
    from ...db.workspace import WORKSPACE_VARIABLE

    workspace = open_workspace(context)
    with workspace.read():  # a workspace that cannot be used is refused here, not on each page
        pass
    host = host or (_EVERY_INTERFACE[0] if share else "127.0.0.1")
    port = _free_port(host, [port] if port else list(range(8501, 8601)))
    name = socket.gethostname() if host in _EVERY_INTERFACE else host
    address = f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"
    os.environ[WORKSPACE_VARIABLE] = str(workspace.folder)
    options = [f"--server.address={host}", f"--server.port={port}", "--logger.hideWelcomeMessage=1"]
    shared = share or not is_loopback(host) or bool(os.environ.get(SHARE_VARIABLE))
    if shared or not browser:
        options.append("--server.headless=true")
    _hide_package_folder()
    with ExitStack() as while_serving:
        if shared:
            os.environ[SHARE_VARIABLE] = "1"
            secrets = while_serving.enter_context(Links(workspace).for_one_server())
            for role, secret in secrets.items():
                print(f"{role.title()} link: {link_address(address, secret)}", flush=True)
            say(
                "Keep the owner link to yourself: it works until this server stops. The viewer "
                "link works until `eigenregions links revoke`."
            )
        else:
            print(f"Dashboard: {address}", flush=True)
        say("Press Ctrl+C to stop.")
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that the owner link is revoked
        streamlit(["run", str(APP), *options], prog_name="streamlit")


def _hide_package_folder() -> None:
    """Let the package's folder, which Streamlit puts first on ``sys.path``, offer only app.py.

    Otherwise our ``db``, ``engine`` and ``pages`` would shadow a plug-in's modules of those names.
    """
    finder = pkgutil.get_importer(str(APP.parent))

    class AppFinder:
        def find_spec(self, name: str, target: object = None) -> ModuleSpec | None:
            wanted = name == APP.stem or "." in name  # the package's own imports come here too
            return finder.find_spec(name) if finder and wanted else None

    sys.path_importer_cache[str(APP.parent)] = AppFinder()


def _free_port(host: str, ports: list[int]) -> int:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in ports:
        try:
            socket.create_server((host, port), family=family).close()
        except OSError as error:
            cause = error.strerror
        else:
            return port
    raise InputError(f"Cannot listen on {host}: {cause}. Choose another --host or --port.")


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
    from ...db.links import Links, Role, link_address

    secret = Links(open_workspace(context)).create(Role.OWNER if owner else Role.VIEWER, name)
    print(link_address(address, secret))


@links.command("list")
def list_(context: typer.Context, row_format: FormatOption = RowFormat.TABLE) -> None:
    """List the links that work."""
    from ...db.links import Links

    rows = [asdict(link) for link in Links(open_workspace(context)).all()]
    print_rows(["link_id", "role", "name", "created"], rows, row_format)


@links.command()
def revoke(
    context: typer.Context,
    link_ids: Annotated[list[str] | None, typer.Argument(metavar="[LINK_ID]...")] = None,
    every: Annotated[bool, typer.Option("--all", help="Revoke every link.")] = False,
) -> None:
    """Make links stop working, at once, in browsers that have them open too."""
    from ...db.links import Links

    if bool(link_ids) == every:
        raise InputError("Give either the ids that `eigenregions links list` shows, or --all.")
    known = Links(open_workspace(context))
    for link_id in link_ids or [link.link_id for link in known.all()]:
        known.revoke(link_id)
        say(f"Revoked {link_id}.")
