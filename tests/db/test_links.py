import json
import socket

from eigenregions.db.links import Links, Role


def test_links_are_made_listed_and_revoked(cli, workspace):
    viewer = cli("links", "create", "Ada", "--address", "https://photos.example/").stdout.strip()
    owner = cli("links", "create", "--owner").stdout.strip()
    assert viewer.startswith("https://photos.example/?key=")
    secrets = [link.partition("key=")[2] for link in (viewer, owner)]
    links = Links(workspace)
    assert list(map(links.role, secrets)) == [Role.VIEWER, Role.OWNER]

    listing = cli("links", "list", "--format", "json").stdout
    stored = [(path.name + path.read_text()) for path in workspace.folder.glob("links/*")]
    assert len(stored) == 2
    assert not any(secret in text for secret in secrets for text in [listing, *stored])

    cli("links", "revoke", next(row["link_id"] for row in json.loads(listing) if row["name"]))
    assert list(map(links.role, secrets)) == [None, Role.OWNER]
    cli("links", "revoke", "--all")
    assert links.all() == []


def test_revoking_needs_a_link_that_exists(cli):
    assert "no link '*'" in cli("links", "revoke", "*", check=False).stderr
    assert "--all" in cli("links", "revoke", check=False).stderr


def test_serve_names_a_port_that_is_taken(cli, workspace):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = cli("serve", "--share", "--host", "127.0.0.1", "--port", port, check=False)
    assert done.returncode == 1
    assert "another --host or --port" in done.stderr
    assert Links(workspace).all() == []


def test_the_owner_link_of_a_server_ends_with_it_or_when_the_next_starts(workspace):
    links = Links(workspace)
    made_by_hand = links.create(Role.OWNER, "Ada")
    with links.for_one_server() as killed, links.for_one_server() as printed:
        assert links.role(killed[Role.OWNER]) is None
        assert links.role(printed[Role.OWNER]) is Role.OWNER
    assert links.role(printed[Role.OWNER]) is None
    assert links.role(killed[Role.VIEWER]) is links.role(printed[Role.VIEWER]) is Role.VIEWER
    assert links.role(made_by_hand) is Role.OWNER
