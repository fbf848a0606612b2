"""``eigenregions serve``."""

import os
import socket
from pathlib import Path
from typing import Annotated

import typer

from engine.commands.console import open_workspace, say
from engine.errors import InputError

APP = Path(__file__).parents[2] / "app.py"
_EVERY_INTERFACE = ("0.0.0.0", "::")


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

    from db.links import SHARE_VARIABLE, Links, Role, is_loopback, link_address
    from db.workspace import WORKSPACE_VARIABLE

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
    if shared:
        os.environ[SHARE_VARIABLE] = "1"
        for role in Role:
            secret = Links(workspace).create(role, "printed by serve")
            print(f"{role.title()} link: {link_address(address, secret)}", flush=True)
        say("Keep the owner link to yourself. Links work until `eigenregions links revoke`.")
    else:
        print(f"Dashboard: {address}", flush=True)
    if shared or not browser:
        options.append("--server.headless=true")
    say("Press Ctrl+C to stop.")
    streamlit(["run", str(APP), *options], prog_name="streamlit")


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
