"""The built wheel holds the whole product, and works from outside the checkout."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from eigenregions.engine.scenes.scene import write_scenes
from tests.pages.browser.driver import Server

ROOT = Path(__file__).parents[1]
SHIPPED = [
    "__init__.py",
    "__init__.pyi",
    "__main__.py",
    "app.py",
    "eigenregions.py",
    "py.typed",
    ".streamlit",
    "db",
    "engine",
    "pages",
]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    for name in [*SHIPPED, "pyproject.toml", "requirements.txt", "README.md", "LICENSE"]:
        if (ROOT / name).is_dir():
            shutil.copytree(
                ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        else:
            shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    copy = shutil.copytree(source, tmp_path_factory.mktemp("build") / "source")
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", copy], check=True)
    return next((copy / "dist").glob("*.whl"))


def test_the_wheel_has_every_file_under_one_name(source, wheel):
    files = (path.relative_to(source) for path in source.rglob("*") if path.is_file())
    expected = {f"eigenregions/{path.as_posix()}" for path in files if path.parts[0] in SHIPPED}
    assert {
        name for name in zipfile.ZipFile(wheel).namelist() if "dist-info" not in name
    } == expected


def test_the_installed_wheel_works(wheel, tmp_path):
    """The environment borrows this one's dependencies, but not its editable install."""
    venv.create(tmp_path / "env")
    python = tmp_path / "env/bin/python"
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", wheel]
    subprocess.run(install, check=True)
    (packages,) = (tmp_path / "env/lib").glob("*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    program = tmp_path / "env/bin/eigenregions"

    def run(*arguments):
        done = subprocess.run([program, *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    write_scenes(tmp_path / "photos", 12)
    run("import", "photos")
    run("run", "--segmenter=kmeans", "--class=sky")
    assert json.loads(run("results", "scores", "--format=json"))[1]["fit"] > 0.4
    assert len(json.loads(run("classify", "photos/images", "--format=json"))) == 12
    run("correct", "photos/images", "--out=corrected")
    assert len(list((tmp_path / "corrected").iterdir())) == 12

    class Installed(Server):
        def command(self, options):
            return [program, *super().command(options)[2:]]

    with Installed(tmp_path / "workspace") as server:
        assert server.request("/").status == 200
