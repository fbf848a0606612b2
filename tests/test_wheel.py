"""The built wheel holds the whole product, and works from outside the checkout."""

import json
import pickle
import re
import shutil
import subprocess
import sys
import venv
import zipfile
from functools import partial
from pathlib import Path

import jedi
import pytest

from eigenregions.engine.scenes.scene import write_scenes
from eigenregions.pages.parts.navigation import PAGES
from tests.engine.workflows.audit.planted import FLIPPED, write_planted
from tests.pages.browser.driver import Server, assert_is_page
from tests.pretrained import need_dinov2
from tests.releases.stored import assert_whole, read_views, unpack

pytestmark = pytest.mark.wheel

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
    licences = ["LICENSE", "LICENSE-WEIGHTS"]
    for name in [*SHIPPED, "pyproject.toml", "requirements.txt", "README.md", *licences]:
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


def test_the_wheel_says_that_the_weights_are_not_mit(wheel):
    with zipfile.ZipFile(wheel) as archive:
        files = {name.partition(".dist-info/")[2]: name for name in archive.namelist()}
        assert b"MIT AND LicenseRef-" in archive.read(files["METADATA"])
        assert b"non-commercial" in archive.read(files["licenses/LICENSE-WEIGHTS"])


def environment(folder, *packages):
    """Make an environment that borrows this one's dependencies, but not its editable install."""
    venv.create(folder)
    (site,) = folder.glob("lib/*/site-packages")
    borrowed = [path for path in sys.path if Path(path).name == "site-packages"]
    (site / "borrowed.pth").write_text("\n".join(borrowed))
    if packages:
        install = [folder / "bin/python", "-m", "pip", "install", "--no-deps", "--no-index"]
        subprocess.run([*install, "--no-build-isolation", "-I", *packages], check=True)
    return folder / "bin"


def output(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    """The programs of an environment with the wheel and the manual's plug-in."""
    plugin = tmp_path_factory.mktemp("plugin")
    manual = (ROOT / "docs/segmenters.md").read_text("utf-8")
    for name, language in ("my_bands.py", "python"), ("pyproject.toml", "toml"):
        (plugin / name).write_text(re.search(f"```{language}\n(.*?)```", manual, re.S)[1])
    return environment(tmp_path_factory.mktemp("environment"), wheel, plugin)


@pytest.fixture
def project(tmp_path):
    """A user's folder, whose modules have the names of ours."""
    for name in "db.py", "engine.py", "pages.py":
        (tmp_path / name).write_text("raise SystemExit('a file of the user was imported')")
    return tmp_path


def rows_of(run, *arguments):
    return json.loads(run(*arguments, "--format=json"))


def test_the_installed_commands_work_with_a_plugin(installed, project):
    run = partial(output, project, installed / "eigenregions")
    write_scenes(project / "photos", 12)
    run("import", "photos")
    run("run", "--segmenter=kmeans", "--segmenter=bands:count=6", "--class=sky", "--folds=2")
    scores = rows_of(run, "results", "scores")
    assert [row["segmenter"] for row in scores] == ["human", "kmeans", "bands:count=6"]
    assert scores[1]["fit"] > 0.4
    assert len(rows_of(run, "classify", "photos/images")) == 12
    run("correct", "photos/images", "--out=corrected")
    assert len(list((project / "corrected").iterdir())) == 12


def test_the_installed_demo_finds_the_sky(installed, project):
    run = partial(output, project, installed / "eigenregions")
    assert run("demo", "--scenes=12") == "1\n"
    fits = {
        row["segmenter"]: row["fit"]
        for row in rows_of(run, "results", "scores")
        if row["class"] == "sky"
    }
    assert fits["human"] > fits["meanshift"] > 0.4


def test_the_installed_commands_evaluate_audit_train_and_classify(installed, project):
    need_dinov2()
    run = partial(output, project, installed / "eigenregions")
    write_planted(project / "planted")
    run("import", "planted")
    assert rows_of(run, "audit")[0]["photo"] == FLIPPED
    run("train", "--class=sky")
    write_scenes(project / "new", 4, seed=1)
    run("classify", "new/images", "--labels=labels")
    scores = rows_of(run, "evaluate", "new", "labels")
    ious = {row["class"]: row["pooled_iou"] for row in scores}
    assert ious["sky"] > 0.9
    assert ious["skin"] == 0  # which the built-in model would find


def test_the_installed_library_opens_the_workspace_of_1_0_0_whole(installed, project):
    folder = unpack(project / "old").folder
    released = read_views(folder)
    (project / "script.py").write_text("""
import pickle, sys
import eigenregions as er

workspace = er.Workspace("old")
with open("views.pickle", "wb") as file:
    pickle.dump({name: workspace.sql(f"FROM results.{name}") for name in sys.argv[1:]}, file)
workspace.open_run(1).write_report("report.html")
""")
    output(project, installed / "python", "script.py", *released)
    assert_whole(released, pickle.loads((project / "views.pickle").read_bytes()))
    assert "shifted" in (project / "report.html").read_text("utf-8")


def test_the_installed_dashboard_draws_every_page_and_shadows_no_module(installed, tmp_path, visit):
    """A thread looks for our folders' names from inside the server, once it has loaded app.py."""
    script = f"""
import importlib.util, pathlib, sys, threading, time
from eigenregions.engine.commands.main import main

def look():
    while not hasattr(sys.modules.get("app"), "app"):
        time.sleep(0.01)
    found = [name for name in ("db", "engine", "pages", "app") if importlib.util.find_spec(name)]
    pathlib.Path({str(tmp_path / "found")!r}).write_text(" ".join(found))

threading.Thread(target=look, daemon=True).start()
main()
"""

    class Installed(Server):
        def command(self, options):
            return [installed / "python", "-P", "-c", script, *super().command(options)[2:]]

    with Installed(unpack(tmp_path / "workspace").folder) as server:
        visitor = visit(server.url)
        assert "kmeans" in visitor.text()
        for entry in PAGES:
            assert_is_page(visitor.go(entry.title), entry.url)
    assert (tmp_path / "found").read_text() == "app"


def test_the_notebook_runs_against_the_wheel(installed, project):
    notebook = json.loads((ROOT / "examples/tour.ipynb").read_text("utf-8"))
    assert not any(cell.get("outputs") for cell in notebook["cells"])
    last = {"cell_type": "code", "id": "where", "metadata": {}, "source": "print(er.__file__)"}
    notebook["cells"].append(last | {"outputs": [], "execution_count": None})
    (project / "tour.ipynb").write_text(json.dumps(notebook))
    script = """
import nbclient, nbformat
notebook = nbformat.read("tour.ipynb", 4)
nbformat.write(nbclient.execute(notebook, timeout=900), "tour.ipynb")
"""
    output(project, installed / "python", "-c", script)
    cells = json.loads((project / "tour.ipynb").read_text("utf-8"))["cells"]
    outputs = [shown for cell in cells for shown in cell.get("outputs", ())]
    assert outputs[-1]["text"][0].startswith(str(installed.parent))
    assert [shown for shown in outputs if shown.get("name") == "stderr"] == []
    assert sum("text/html" in shown.get("data", ()) for shown in outputs) >= 8


def test_dask_workers_use_the_wheel_and_its_plugin(installed, project):
    (project / "script.py").write_text("""
import eigenregions as er
from distributed import LocalCluster

if __name__ == "__main__":
    workspace = er.Workspace("ws")
    workspace.import_photos(er.write_scenes("scenes", 4))
    options = {"n_workers": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster:
        run = workspace.run(
            classes="sky", folds=2, scheduler=cluster.scheduler_address,
            segmenters={"bands": "bands", "mine": lambda image: er.segment(image, "bands")},
        )
        print(cluster.scheduler.n_tasks, *run.table("scores")["fit"][1:])
""")
    tasks, on_workers, here = output(project, installed / "python", "script.py").split()
    assert int(tasks) > 0
    assert on_workers == here


@pytest.mark.parametrize("editable", [True, False], ids=["editable", "bare"])
def test_a_checkout_of_any_name_is_the_package(source, project, editable):
    checkout = shutil.copytree(source, project / "my clone-2")
    programs = environment(project / "env", *(["--editable", checkout] if editable else []))
    script = """
import sys
before = list(sys.path)
import eigenregions as er
print(er.Workspace.__module__, er.__file__, sys.path == before, sep="\\n")
print(*{"db", "engine", "pages"} & set(sys.modules))
"""
    folder = project if editable else checkout
    assert output(folder, programs / "python", "-c", script).splitlines() == [
        "eigenregions.engine.api.workspace",
        str(checkout / "__init__.py"),
        "True",
        "",
    ]
    assert "segment" in output(folder, programs / "python", "-m", "eigenregions", "--help")


def definitions(text, path, folder, **options):
    script = jedi.Script(text, path=path, project=jedi.Project(folder, sys_path=[str(folder)]))
    return [found.module_path.relative_to(folder).as_posix() for found in script.goto(**options)]


def test_an_editor_finds_definitions_in_a_fresh_clone(source):
    find = partial(definitions, folder=source, follow_imports=True)
    assert find("from ...db.cache import Cache", source / "engine/api/new.py") == ["db/cache.py"]
    assert find("from ..db.cache import Cache", source / "pages/new.py") == ["db/cache.py"]
    for name, file in {"segment": "segmenting", "Workspace().run().table": "runs"}.items():
        found = find(f"import eigenregions as er\ner.{name}", source / "script.py")
        assert found == [f"engine/api/{file}.py"]


def test_the_editors_copy_of_the_public_names_is_whole():
    stub, copy = (
        {
            line.strip()
            for line in (ROOT / name).read_text("utf-8").splitlines()
            if " as " in line and " import " in line
        }
        for name in ("__init__.pyi", "eigenregions.py")
    )
    assert {line for line in stub if "__version__" not in line} == copy != set()


def test_an_editor_follows_the_installed_names_and_their_types(installed, tmp_path):
    (site,) = installed.parent.glob("lib/*/site-packages")
    find = partial(definitions, path=tmp_path / "script.py", folder=site, follow_imports=True)
    for name, file in {"segment": "segmenting", "Workspace().run().table": "runs"}.items():
        found = find(f"import eigenregions as er\ner.{name}")
        assert found == [f"eigenregions/engine/api/{file}.py"]
