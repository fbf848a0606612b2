"""The Evaluate page on any address, without a browser."""

import shutil
from functools import partial

import pytest
from streamlit.testing.v1 import AppTest

import eigenregions as er
from eigenregions.db.queries.results import view
from eigenregions.db.queries.runs import finished_run
from eigenregions.db.workspace import Workspace
from eigenregions.engine.workflows.data.import_maps import import_maps
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.explore.breakdown import predictions_by
from eigenregions.engine.workflows.jobs.job import Job
from eigenregions.engine.workflows.study.execute import execute_run
from eigenregions.engine.workflows.study.plan import queue_run
from eigenregions.engine.workflows.study.settings import Settings
from tests.engine.workflows.evaluate.streets import evaluated, write_streets


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    files = write_streets(tmp_path_factory.mktemp("evaluate"))
    workspace = Workspace(files / "workspace")
    shutil.copytree(files / "poor", files / "part")
    for number in range(0, 24, 2):  # all of the split val
        (files / f"part/p{number}.png").unlink()
    evaluated(workspace, files / "streets", files / "good", files / "part")
    evaluated(workspace, files / "streets", "grid", "grid:rows=2")
    import_paths(workspace, [files / "streets"])
    for name in ("good", "poor"):
        import_maps(workspace, files / name, name, classes_file=files / "streets/classes.csv")
    run_id = queue_run(
        workspace,
        Settings.checked(classes=["car"], segmenters=["good", "poor"], analyses=["scores"]),
    )
    execute_run(workspace, run_id)
    return workspace.folder


@pytest.fixture
def opened(folder, monkeypatch, linger):
    linger(Workspace(folder))
    monkeypatch.setenv("EIGENREGIONS_WORKSPACE", str(folder))
    for name in ("page_link", "switch_page", "Page"):
        monkeypatch.setattr(f"streamlit.{name}", lambda *arguments, **options: None)

    def open_page(query, page="evaluate"):
        script = f"from eigenregions.pages import {page}; {page}.show()"
        app = AppTest.from_string(script, default_timeout=120)
        app.query_params.update(pair.split("=") for pair in query.split())
        assert not app.run().exception
        return app

    return open_page


def said(app):
    return " ".join(part.value for kind in (app.markdown, app.warning) for part in kind)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("evaluation=1", "**good** is best"),
        ("evaluation=1 tag=val measure=recall sort=differ", "on 12 photos"),
        ("evaluation=1 view=confusion segmenter=part", "take **car** for **road**"),
        ("evaluation=1 view=confusion segmenter=part tag=val", "has no map for these photos"),
        ("evaluation=1 view=where class=car segmenter=part baseline=good", "misses **car** most"),
        ("evaluation=1 view=where tag=val segmenter=part baseline=good", "has no map"),
        ("evaluation=1 view=tags class=car", "best score in every part"),
        ("evaluation=1 view=photos segmenter=part class=car", "**0.000**, from 12 photos"),
        ("evaluation=1 view=photos segmenter=part class=car measure=precision", "Precision on"),
        ("evaluation=1 view=photos segmenter=part measure=confusion class=car full=1", "100.0%"),
        ("evaluation=1 view=photos measure=invented component=2 baseline=part", "Eigenregion 2"),
        ("evaluation=1 view=photos tag=val segmenter=part measure=missed", "no such pattern"),
        ("evaluation=2", "covering"),
        ("evaluation=2 view=tags measure=vi", "best VI"),
        ("evaluation=2 view=photos measure=vi baseline=grid:rows%3D2", "VI, for"),
        ("evaluation=9 view=nowhere class=? page=99", "Evaluation 9 does not exist"),
        ("run=1 class=car", "**good** predicts **car** best"),
        ("run=1 view=photos segmenter=poor", "IoU of **poor**, **0.000**"),
        ("run=7", "That run has no imported maps"),
    ],
)
def test_an_address_leads_with_its_answer(opened, query, words):
    assert words in said(opened(query))


def test_compare_judges_maps_as_predictions_first(opened):
    text = said(opened("run=1 against=1 before=good after=poor", "compare"))
    assert "the IoU goes from" in text
    assert "to 0.000 for **poor**: **worse**" in text


def test_a_breakdown_judges_maps_as_predictions_first(opened):
    assert "the best IoU goes from" in said(opened("run=1 by=tag", "breakdown"))
    workspace = Workspace()
    with workspace.read() as cursor:
        run, by_photo = finished_run(cursor, 1), view(cursor, "photo_predictions", 1)
    parts = predictions_by(workspace, run, "tag").set_index(["tag", "segmenter"])
    is_val = by_photo["photo"].str.contains("[02468]$") & (by_photo["segmenter"] == "good")
    iou = by_photo["iou"][is_val].mean()
    assert parts["iou"]["val", "good"] == pytest.approx(iou)
    assert parts["verdict"]["val"].to_dict() == {"good": "best", "poor": "behind"}
    assert f"**{iou:.3f}**" in said(opened("run=1 view=photos segmenter=good tag=val"))


def test_a_report_takes_comparisons_and_evaluations_in_every_way(
    opened, cli, monkeypatch, tmp_path
):
    def has_all(html):
        titles = "What changed from poor in run 1?", "Evaluation 1: ", "IoU on car, by tag"
        return all(title in html for title in titles)

    workspace, out = er.Workspace(), tmp_path / "a.html"
    chosen = "--compare", "1:poor", "--evaluation", "1"
    cli("--workspace", workspace.folder, "report", "--out", out, *chosen)
    assert has_all(out.read_text("utf-8"))
    write = partial(workspace.open_run(1).write_report, tmp_path / "b.html")
    path = write(compare=(1, "poor"), evaluations=1)
    assert has_all(path.read_text("utf-8"))
    with pytest.raises(er.InputError, match="no evaluation 9"):
        write(evaluations=[9])

    downloads = []
    monkeypatch.setattr(
        "streamlit.download_button", lambda _, make, *a, **k: downloads.append(make)
    )
    app = opened("run=1", "share")
    next(box for box in app.multiselect if box.label == "Evaluations").select("2").run()
    assert downloads[-1].keywords["evaluations"] == [2]


def test_only_the_owner_starts_work_or_sees_paths(opened, monkeypatch):
    started = []
    monkeypatch.setattr(Job, "start", lambda job, title, arguments: started.append(arguments))
    app = opened("evaluation=1")
    app.text_area[0].set_value(" /maps/a \n\n--help")
    next(button for button in app.button if button.label == "Evaluate").click().run()
    assert started == [["evaluate", "--", "streets", "/maps/a", "--help"]]

    monkeypatch.setattr("eigenregions.pages.parts.server.access._role", lambda: "viewer")
    app = opened("evaluation=1")
    assert not app.button
    assert not app.text_area
    next(toggle for toggle in app.toggle if "12 rows" in toggle.label).set_value(True).run()
    assert list(app.dataframe[-1].value) == ["segmenter", "photo", "kind"]
