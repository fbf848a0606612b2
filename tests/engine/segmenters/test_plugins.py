"""Segmenters that installed packages register."""

import pickle
import sys

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

import eigenregions as er
from eigenregions.engine.segmenters.search import search_parameters
from eigenregions.engine.segmenters.table import BUILT_IN, SEGMENTERS, SegmenterSpec

IMAGE = np.arange(0, 240, 10, dtype=np.uint8).reshape(4, 6)
BANDS = """
import eigenregions as er

def bands(image, *, count):
    return image[..., 0].astype(int) * count // 256 - 5

BANDS = er.Segmenter("bands", "Bands.", bands, (er.Parameter("count", int, 4, (1, 99), (2, 9)),))
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Install a package of one module, whose ``BANDS`` is an entry point."""
    packages = []

    def reload():
        vars(SEGMENTERS).pop("plugins", None)
        for package in packages:
            sys.modules.pop(package, None)

    def add(source=BANDS, name="bands", package="my_bands"):
        (info := tmp_path / f"{package}-1.0.dist-info").mkdir(exist_ok=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
        entry = f"[eigenregions.segmenters]\n{name} = {package}:BANDS\n"
        (info / "entry_points.txt").write_text(entry)
        (tmp_path / f"{package}.py").write_text(source)
        monkeypatch.syspath_prepend(tmp_path)
        packages.append(package)
        reload()

    yield add
    reload()


def test_a_plugin_segments_and_is_tuned(install):
    install()
    assert np.array_equal(er.segment(IMAGE, "Bands:count=2"), IMAGE >= 128)
    assert er.list_segmenters().loc["bands", "defaults"] == {"count": 4}
    scores = search_parameters(
        SegmenterSpec("bands"), lambda s: s.values["count"], trials=4, seed=0
    )
    assert len(scores) == 4


def test_a_plugin_gets_a_form(install):
    install()
    form = "from eigenregions.pages.parts.widgets.parameters import typed_spec; typed_spec()"
    page = AppTest.from_string(form, default_timeout=60).run()
    page.selectbox[0].select("bands").run()
    assert [(box.label, box.value) for box in page.number_input] == [("count", 4)]


def test_a_run_sees_an_edit_and_outlives_the_plugin(install, tmp_path):
    from eigenregions.db.queries.photo_figures import ResultKey
    from eigenregions.engine.workflows.explore.evidence import open_evidence

    workspace = er.Workspace()
    workspace.import_photos(er.write_scenes(tmp_path / "scenes", 4))
    counts = []
    for source in BANDS, BANDS.replace("* count", "* 0"):
        install(source)
        run = workspace.run(classes="sky", segmenters="bands", folds=2, analyses="scores")
        counts.append(run.table("scores").set_index("segmenter")["all_regions_per_photo"]["bands"])
    assert counts[0] > counts[1] == 1
    install("raise ImportError")
    photo_ids = run.table("photo_scores")["photo_id"][:1].tolist()
    (photo,) = open_evidence(run._storage, run._record, ResultKey("sky", "bands"), photo_ids)
    assert [panel.pixels is None for panel in photo.panels()] == [False, False, True]


def test_a_worker_that_loads_an_edited_plugin_refuses_to_mix_the_two(install):
    from eigenregions.engine.workflows.photo_sources import PhotoSource
    from eigenregions.engine.workflows.photo_work import PhotoWork

    install()
    spec = str(SegmenterSpec.parse("bands"))
    photo = PhotoWork(PhotoSource(1, "picture"), (6, 4), {}, {}, {})
    photo.working = np.dstack([IMAGE] * 3)
    sent = pickle.dumps(photo)
    assert pickle.loads(sent).segmentation(spec).regions.max() == 3
    install(BANDS.replace("* count", "* 0"))
    with pytest.raises(er.InputError, match="another version of the plug-in 'bands'"):
        pickle.loads(sent).segmentation(spec)


def test_built_in_segmenters_load_no_plugin(install):
    install()
    er.segment(IMAGE, "grid")
    assert "my_bands" not in sys.modules


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import not_installed", "ModuleNotFoundError"),
        ("raise SystemExit(3)", "SystemExit"),
        ("def (", "SyntaxError"),
        ("BANDS = len", "not an eigenregions.Segmenter"),
        (BANDS.replace('"bands"', '"other"'), "must agree"),
        (BANDS.replace("(2, 9)", "(2, 900)"), "outside valid"),
        (BANDS.replace("(2, 9)", "(2, 2)"), "low under high"),
        (BANDS.replace("int, 4", "int, 400"), "count cannot be"),
    ],
)
def test_a_broken_plugin_is_named_and_the_rest_work(install, caplog, source, cause):
    install(source)
    assert list(SEGMENTERS) == list(BUILT_IN)
    assert cause in caplog.text
    with pytest.raises(er.InputError, match=f"'bands' of my_bands cannot be used.*{cause}"):
        er.segment(IMAGE, "bands")


def test_no_plugin_wins_a_clash_of_names(install, caplog):
    install(BANDS.replace('"bands"', '"grid"'), "grid", "my_grid")
    install()
    install(package="their_bands")
    assert dict(SEGMENTERS) == BUILT_IN
    assert "built-in" in caplog.text
    with pytest.raises(er.InputError, match="more than one package"):
        er.segment(IMAGE, "bands")


@pytest.mark.parametrize(
    ("result", "cause"), [("image #", "returned the shape"), ("1 / 0 #", "failed: ZeroDivision")]
)
def test_a_plugin_that_fails_on_an_image_is_named(install, result, cause):
    install(BANDS.replace("return ", f"return {result}"))
    with pytest.raises(er.InputError, match=f"'bands'.*{cause}"):
        er.segment(IMAGE, "bands")


@pytest.mark.parametrize("name", ["my_bands", "my_bands:BANDS", "my_bands.BANDS"])
def test_a_name_is_never_imported(tmp_path, monkeypatch, name):
    (tmp_path / "my_bands.py").write_text(BANDS)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(er.InputError, match="no segmenter"):
        SegmenterSpec.parse(name)
    assert "my_bands" not in sys.modules
