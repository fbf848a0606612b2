"""The secret links that let people into a shared dashboard.

Each link is a small file named by the SHA-256 of its secret, which is itself kept nowhere. They
are not in the database because every request is checked, and must not wait for its lock.
"""

import hashlib
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from ipaddress import ip_address
from pathlib import Path

from .errors import WorkspaceError
from .files import delete_file, write_file
from .workspace import Workspace

SHARE_VARIABLE = "EIGENREGIONS_SHARE"
"""When this environment variable is set, even someone at the server's keyboard needs a link."""

SECRET_KEY = "key"
"""The part of a link's query string that carries its secret."""

_ID_LENGTH = 8
_PRINTED = "printed by serve"


class Role(StrEnum):
    """What a visitor may do."""

    VIEWER = "viewer"
    OWNER = "owner"


@dataclass(frozen=True)
class Link:
    """What is known about a link, which is not enough to use it."""

    link_id: str
    role: Role
    name: str
    created: str


class Links:
    """The links of one workspace."""

    def __init__(self, workspace: Workspace) -> None:
        self._folder = workspace.folder / "links"

    def create(self, role: Role, name: str) -> str:
        """Make a link and return its secret, which cannot be had again."""
        secret = secrets.token_urlsafe(32)
        created = datetime.now().isoformat(" ", "seconds")
        write_file(self._path(secret), json.dumps([role, name, created]).encode())
        return secret

    def find(self, secret: str) -> Link | None:
        """Return the link that has `secret`: None if that is wrong or revoked."""
        return _read(self._path(secret))

    def role(self, secret: str) -> Role | None:
        """Return what `secret` allows: None if it is wrong or revoked."""
        link = self.find(secret)
        return link.role if link else None

    def all(self) -> list[Link]:
        """Return the links that work, oldest first."""
        links = filter(None, map(_read, self._paths()))
        return sorted(links, key=lambda link: (link.created, link.link_id))

    def revoke(self, link_id: str) -> None:
        """Make a link stop working, in browsers that have it open too."""
        paths = [path for path in self._paths() if path.name[:_ID_LENGTH] == link_id.lower()]
        if not paths:
            raise WorkspaceError(f"There is no link {link_id!r}. See `eigenregions links list`.")
        for path in paths:
            delete_file(path)

    @contextmanager
    def for_one_server(self) -> Iterator[dict[Role, str]]:
        """Yield new secrets for a starting server to print, by role.

        The viewer's lasts until it is revoked, since it is given to others. The owner's ends with
        the block or, if the server was killed, when the next one starts.
        """
        for link in self.all():
            if (link.role, link.name) == (Role.OWNER, _PRINTED):
                self.revoke(link.link_id)
        printed = {role: self.create(role, _PRINTED) for role in Role}
        try:
            yield printed
        finally:
            delete_file(self._path(printed[Role.OWNER]))

    def _path(self, secret: str) -> Path:
        return self._folder / f"{hashlib.sha256(secret.encode()).hexdigest()}.json"

    def _paths(self) -> list[Path]:
        return list(self._folder.glob("[0-9a-f]*.json"))


def is_loopback(host: str | None) -> bool:
    """Tell whether a name or an address can only mean this machine."""
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def link_address(address: str, secret: str) -> str:
    """Return the link that opens `address` with `secret`."""
    return f"{address}{'&' if '?' in address else '?'}{SECRET_KEY}={secret}"


def _read(path: Path) -> Link | None:
    try:
        role, name, created = json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    return Link(path.name[:_ID_LENGTH], Role(role), name, created)
