import csv
import json
import shutil

import numpy as np
import pytest
from PIL import Image

from eigenregions.db.queries.results import view
from eigenregions.engine.figures.markdown import as_text
from eigenregions.engine.figures.study.summary import summary_answer
from eigenregions.engine.workflows.data.import_maps import import_maps
from eigenregions.engine.workflows.explore.findings import load_results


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
    names = ["grid", "exact", "eager", "bare"]
    scores = study(imported, classes=["skin"], segmenters=names, analyses=["scores"])["scores"]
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


def test_neither_abstaining_nor_swapping_classes_pays(imported, scenes, tmp_path, study):
    legend = tmp_path / "legend.csv"
    legend.write_text("value,class\n0,other\n1,sky\n255,unknown\n")
    sky = next(int(row[0]) for row in csv.reader((scenes / "classes.csv").open()) if "sky" in row)
    for path in (scenes / "masks").iterdir():
        is_sky = np.asarray(Image.open(path)) == sky
        place = np.cumsum(is_sky).reshape(is_sky.shape) / max(is_sky.sum(), 1)
        maps = {
            "good": is_sky & (place <= 0.9),
            "lazy": np.where(is_sky & (place > 0.1), 255, is_sky),
            "swapped": ~is_sky,
        }
        for name, values in maps.items():
            (tmp_path / name).mkdir(exist_ok=True)
            Image.fromarray(values.astype(np.uint8)).save(tmp_path / name / path.name)
    for name in maps:
        import_maps(imported, tmp_path / name, name, classes_file=legend)
    study(imported, classes=["sky"], segmenters=list(maps), analyses=["scores"])
    with imported.read() as cursor:
        results = load_results(cursor, 1)
    predictions, scores = (t.set_index("segmenter") for t in (results.predictions, results.scores))
    for column in ("iou", "pooled_iou"):
        assert predictions[column].tolist() == pytest.approx([0.9, 0.1, 0], abs=0.005)
    assert predictions["verdict"].tolist() == ["best", "behind", "behind"]
    assert scores["verdict"][list(maps)].tolist() == ["best", "behind", "behind"]
    assert scores["fit"]["swapped"] < 0.01
    assert as_text(summary_answer(results)).startswith("good predicts sky best, with an IoU of 0.9")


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
    cli("run", "--analysis=predictions", *(f"--segmenter={name}" for name in expected))
    rows = json.loads(cli("results", "predictions", "--format=json").stdout)
    assert {r["segmenter"]: r["pooled_iou"] for r in rows} == pytest.approx(expected, abs=0.005)
