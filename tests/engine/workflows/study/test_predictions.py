import json
import shutil

import numpy as np
import pytest
from PIL import Image

from eigenregions.db.queries.results import view
from eigenregions.engine.stats.overlap import score_prediction
from eigenregions.engine.workflows.study.stages.table import STAGES


def square(left, size=400):
    truth = np.zeros((size, size), np.int8)
    truth[100:200, left : left + 100] = 1
    return truth


def test_areas_and_boundaries_worked_by_hand():
    near, far = (score_prediction(square(100 + shift), square(100)) for shift in (4, 50))
    assert (near.hit, near.missed, near.false, near.boundary_f) == (9600, 400, 400, 1)
    # The tolerance is 4.2 pixels. Top and bottom match for 54 each, and one side for 4 at each end.
    assert far.boundary_f == pytest.approx((2 * 54 + 2 * 4) / 396)


def test_unknown_pixels_make_no_error_and_no_boundary():
    truth = square(100)
    truth[:, 150:] = -1
    score = score_prediction(square(100), truth)
    assert (score.hit, score.missed, score.false, score.boundary_f) == (5000, 0, 0, 1)
    assert score_prediction(np.zeros_like(truth), truth).boundary_f == 0


def test_imported_maps_are_ranked_on_shared_photos(imported, scenes, tmp_path, cli, study):
    exact, bare, eager = (tmp_path / name for name in ("exact", "bare", "eager"))
    shutil.copytree(scenes / "masks", exact)
    shutil.copytree(scenes / "masks", bare)
    eager.mkdir()
    for path in sorted(exact.iterdir())[:30]:
        Image.new("L", (64, 48), 1).save(eager / path.name)
    (tmp_path / "skin.csv").write_text("value,class\n0,other\n1,skin\n")
    cli("import", exact, "--as-segmenter=exact", "--classes", scenes / "classes.csv")
    cli("import", eager, "--as-segmenter=eager", "--classes", tmp_path / "skin.csv")
    cli("import", bare, "--as-segmenter=bare")
    options = {"stages": [STAGES["scores"], STAGES["predictions"]]}
    names = ["grid", "exact", "eager", "bare"]
    scores = study(imported, classes=["skin"], segmenters=names, options=options)["scores"]
    with imported.read() as cursor:
        predictions = view(cursor, "predictions").set_index("segmenter")
        shares = view(cursor, "photo_predictions").query("segmenter == 'exact'")["share"]
    assert len(shares) == 30
    assert scores["photos"].nunique() == 1
    assert scores["fit"].tolist()[2::2] == pytest.approx([1, 1], abs=0.02)
    assert list(predictions.index) == ["eager", "exact"]
    columns = ["iou", "pooled_iou", "boundary_f", "false_alarms", "verdict"]
    assert predictions.loc["exact", columns].tolist() == [1, 1, 1, 0, "best"]
    assert predictions.loc["eager", "pooled_iou"] == pytest.approx(shares.mean())
    assert predictions.loc["eager", "false_alarms"] == 1
    assert predictions.loc["eager", "photos_without"] == (shares == 0).sum() > 0


def test_three_real_networks(shared, tmp_path, cli):
    root = shared / "formats/sky_networks"
    (tmp_path / "white.csv").write_text("value,class\n0-127,other\n128-255,sky\n")
    (tmp_path / "black.csv").write_text("value,class\n0-127,sky\n128-255,other\n")
    shutil.copytree(root / "images", tmp_path / "ade/images")
    shutil.copytree(root / "sky", tmp_path / "ade/masks")
    cli("import", tmp_path / "ade", "--classes", tmp_path / "white.csv")
    expected = {"fcn": 0.964, "u2net": 0.960, "unet": 0.689}
    for name in expected:
        folder = root / "predictions" / name
        cli("import", folder, "--as-segmenter", name, "--classes", tmp_path / "black.csv")
    cli("run", *(f"--segmenter={name}" for name in expected))
    rows = json.loads(cli("results", "predictions", "--format=json").stdout)
    assert {r["segmenter"]: r["pooled_iou"] for r in rows} == pytest.approx(expected, abs=0.005)
