"""The manual's commands run, its links lead somewhere, and its reference is whole."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from typer.main import get_command

from eigenregions import segment
from eigenregions.db.queries.results import view_columns, view_names
from eigenregions.engine.commands.main import app
from eigenregions.engine.scenes.scene import scene, write_scenes

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PHOTOS = 16
PLAIN_COMMAND = re.compile(r"""^(eigenregions [\w ./:=,"'-]+(?:#.*)?)$""", re.M)
"""A line that needs nothing of the shell but its quotes."""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """The folders that the manual supposes its reader has."""
    folder = tmp_path_factory.mktemp("manual")
    write_scenes(folder / "photos", PHOTOS)
    (folder / "holiday").mkdir()
    for number in range(3):
        Image.fromarray(scene(number, seed=1)[0]).save(folder / f"holiday/{number}.jpg")
    return folder


def run_in_bash(script):
    command = f'eigenregions() {{ "{sys.executable}" "{ROOT / "eigenregions.py"}" "$@"; }}\n'
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-euxo", "pipefail", "-c", command + script],
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stderr[-3000:]


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "sh")], ids=lambda p: p.name)
def test_commands_run(page, folders, cli, workspace, linger, tmp_path, monkeypatch):
    linger(workspace)
    monkeypatch.chdir(shutil.copytree(folders, tmp_path / "reader"))
    for part in PLAIN_COMMAND.split("".join(blocks(page, "sh"))):
        if PLAIN_COMMAND.fullmatch(part):
            words = shlex.split(part, comments=True)[1:]
            cli(*words, *[f"--scenes={PHOTOS}"] * (words == ["demo"]))
        elif part.strip():
            run_in_bash(part)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_reference_has_every_command_and_view(workspace):
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    with workspace.read() as cursor:
        names = [*get_command(app).commands, *view_names(cursor)]
    assert [name for name in names if not re.search(rf"`{name}\b", reference)] == []


def test_the_reference_gives_each_views_columns(workspace):
    page = ROOT / "docs/reference.md"
    rows = re.findall(r"^\| `(\w+)` \| [^|]+ \| (\w+, .+) \|$", page.read_text("utf-8"), re.M)
    assert len(rows) > 10
    with workspace.read() as cursor:
        for name, columns in rows:
            listed = re.sub(r" \(.*?\)", "", columns).split(", ")
            assert listed == [column for column in view_columns(cursor, name) if column != "run_id"]
        for query in blocks(page, "sql"):
            assert cursor.execute(query).fetchall() == []


def test_the_example_segmenter_works():
    (example,) = blocks(ROOT / "docs/segmenters.md", "python")
    exec(example, defined := {})
    assert segment(scene(0)[0], defined["BANDS"], count=2).max() == 1


def test_the_readmes_python_works():
    (example,) = blocks(ROOT / "README.md", "python")
    exec(example, defined := {})
    assert defined["sky"].components_.shape[0] == 5
