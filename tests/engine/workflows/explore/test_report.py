"""Reports and exports of real runs, on generated scenes."""

import re
import shutil
from unittest.mock import patch
from xml.etree import ElementTree

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from eigenregions.db.queries.differences import Changes, changes_since
from eigenregions.db.queries.results import extreme_photos, view
from eigenregions.db.queries.runs import finished_run
from eigenregions.db.workspace import Workspace
from eigenregions.engine.figures.charts import Figure
from eigenregions.engine.scenes.scene import write_scenes
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.explore.report import (
    SECTIONS,
    export_figures,
    export_tables,
    report,
)
from eigenregions.engine.workflows.study.execute import execute_run
from eigenregions.engine.workflows.study.plan import queue_run
from eigenregions.engine.workflows.study.settings import Settings
from eigenregions.pages.parts.navigation import PAGES


def studied(folder, photos, **settings):
    workspace = Workspace(folder / "workspace")
    scenes = write_scenes(folder / "garden", photos)
    for path in list(scenes.glob("*/*")):
        path.rename(path.with_stem(f"private-{path.stem}"))
    import_paths(workspace, [scenes])
    execute_run(workspace, queue_run(workspace, Settings.checked(**settings)))
    with workspace.read() as cursor:
        return workspace, finished_run(cursor)


def open_study_pages():
    apps = []
    for entry in PAGES[:6]:
        script = f"from eigenregions.pages import {entry.url} as page; page.show()"
        app = AppTest.from_string(script, default_timeout=120)
        app.query_params.update({"paper": "1", "class": "skin"})
        with patch("streamlit.page_link"):  # there is no menu here
            apps.append(app.run())
        assert not app.exception, entry.url
    return apps


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    return studied(folder, 30, segmenters=["kmeans", "grid"], classes=["sky"], folds=3)


def test_a_report_names_settings_and_data_but_no_photo_unless_asked(study, cli, tmp_path):
    workspace, run = study
    out = tmp_path / "new" / "report.html"
    cli("--workspace", workspace.folder, "report", "--out", out)
    html = out.read_text(encoding="utf-8")
    assert all(text in html for text in ("garden", "majority", "grid_wh", "<svg"))
    assert not re.search(r'<script|(src|href)="(?!data:|#)', html)
    assert not any(text in html for text in ("image/jpeg", "private-", str(workspace.folder)))
    with_photos = report(workspace, run, with_photos=True).decode()
    assert "image/jpeg" in with_photos
    assert "private-" in with_photos


def test_a_report_needs_a_run_and_overwrites_only_html(cli, tmp_path):
    assert "No run" in cli("report", "--out", tmp_path / "a.html", check=False).stderr
    assert ".html" in cli("report", "--out", tmp_path / "photo.jpg", check=False).stderr


def test_every_figure_is_valid_vega_lite(study):
    items = [item for make in SECTIONS for section in make(*study) for item in section.items]
    figures = [item.content for item in items if isinstance(item.content, Figure)]
    assert len(figures) > 10
    for figure in figures:
        figure.to_dict(validate=True)


def test_exports(study, tmp_path):
    workspace, run = study
    export_tables(workspace, run, tmp_path, ["parquet"])
    with workspace.read() as cursor:
        scores = view(cursor, "scores", run.run_id)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "scores.parquet"), scores)
    first, *_ = export_figures(workspace, run, tmp_path, ["svg"])
    picture = ElementTree.parse(first).getroot()
    assert int(picture.get("width")) > 330
    texts = set(picture.itertext())
    assert {f"{fit:.2f}" for fit in scores["fit"][scores["segmenter"] != "human"]} <= texts


def test_the_ends_of_an_eigenregion_are_the_extreme_masks(study):
    workspace, run = study
    with workspace.read() as cursor:
        ends = extreme_photos(cursor, run.run_id, "sky", [1.0] * 48, 2)
        shares = view(cursor, "masks").query("`class` == 'sky' and share >= 0.01")
    shown = ends.merge(shares, on="photo_id")["share"]
    ordered = sorted(shares["share"])
    assert list(shown) == pytest.approx([ordered[-1], ordered[-2], *ordered[:2]], abs=0.01)


@pytest.mark.parametrize("photos", [1, 3])
def test_a_tiny_run_has_a_report_and_pages(tmp_path, photos):
    workspace, run = studied(tmp_path, photos, segmenters=["grid"], grid_wh=(2, 4))
    html = report(workspace, run, with_photos=True).decode()
    assert "too few to say how many more" in html
    assert not re.search(r"\bnan\b", re.sub("<[^>]+>", " ", html), re.IGNORECASE)
    open_study_pages()


def test_the_pages_outlive_the_photos(tmp_path, cli):
    workspace, run = studied(tmp_path, 12, segmenters=["grid"], classes=["sky", "skin"], folds=2)
    open_study_pages()
    cli("datasets", "remove", "garden", "--yes")
    for app in open_study_pages():
        assert any("12 photos removed" in caption.value for caption in app.caption)
        assert not any(image.caption for row in app.get("imgs") for image in row.proto.imgs)
    assert "image/jpeg" not in report(workspace, run, with_photos=True).decode()


def test_only_the_runs_own_data_sets_move_on(tmp_path):
    workspace, run = studied(tmp_path, 2, segmenters=["grid"], analyses=["scores"])
    import_paths(workspace, [write_scenes(tmp_path / "other", 1, seed=5)])
    with workspace.read() as cursor:
        assert changes_since(cursor, run.run_id).summary() == ""
    garden = tmp_path / "garden"
    shutil.copytree(write_scenes(tmp_path / "more", 3, seed=9), garden, dirs_exist_ok=True)
    shutil.copy(*sorted(garden.glob("masks/private-*")))
    import_paths(workspace, [garden])
    with workspace.read() as cursor:
        assert changes_since(cursor, run.run_id) == Changes(added=3, remasked=1, removed=0)
