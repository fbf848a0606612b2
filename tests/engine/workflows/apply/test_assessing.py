import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from skimage.color import deltaE_ciede2000, rgb2lab

from eigenregions.db.queries import corrections
from eigenregions.db.queries.results import view
from eigenregions.engine.correct.error import CASTS
from eigenregions.engine.correct.table import METHODS
from eigenregions.engine.errors import InputError
from eigenregions.engine.photos.colour import cast
from eigenregions.engine.scenes.scene import scene, write_scenes
from eigenregions.engine.workflows.apply.assessing import assess_simulated
from eigenregions.engine.workflows.data.importing import import_paths
from tests.pretrained import need_dinov2


def results(workspace):
    with workspace.read() as cursor:
        return view(cursor, "corrections").set_index(["class", "cast_name", "method"])


def test_the_view_averages_by_photo_worked_by_hand(workspace):
    columns = ["number", "classes", "cast_name", "error"]
    rows = [
        (1, ["sky"], "warm", 1),
        (1, ["sky"], "green", 3),
        (2, [], "warm", 5),
        (2, [], "green", 7),
    ]
    errors = pd.DataFrame(rows, columns=columns).assign(photo="a", generated=False, method="auto")
    with workspace.write() as cursor:
        corrections.replace_errors(cursor, "simulated", errors.assign(error=99))
        corrections.replace_errors(cursor, "simulated", errors)
        worst = corrections.worst_photos(cursor, "simulated", "all", "sky", "auto", 9)
    assert worst["error"].tolist() == [3, 1]
    table = results(workspace)
    overall, sky = table.loc["all photos", "all", "auto"], table.loc["sky", "all", "auto"]
    assert overall[["photos", "error"]].tolist() == [2, 4]
    assert overall[["low", "high"]].isna().all()
    assert table.loc["all photos", "warm", "auto"]["error"] == 3
    assert (sky["photos"], sky["error"]) == (1, 2)
    assert sky[["low", "high"]].isna().all()


def test_simulated_casts_are_measured_by_the_classes_of_the_masks(workspace, tmp_path):
    need_dinov2()
    folder = write_scenes(tmp_path / "scenes", 4)
    classes = folder / "classes.csv"
    classes.write_text(classes.read_text().replace("vegetation", "lawn"))
    import_paths(workspace, [folder])
    assert assess_simulated(workspace, ["scenes"], 3) == []
    table = results(workspace)
    assert len(table.loc["all photos"]) == (len(CASTS) + 1) * (len(METHODS) + 1)
    assert set(table.loc["all photos", "photos"]) == {3}
    assert table.loc["lawn", "untouched", "uncorrected"]["error"] == 0
    assert table.loc["lawn", "warm", "uncorrected"]["error"] > 4


def test_an_empty_workspace_says_what_to_do(workspace):
    with pytest.raises(InputError, match="Import some"):
        assess_simulated(workspace, [], 10)


def test_pairs_are_matched_by_name_and_the_rest_are_listed(cli, tmp_path, offline):
    right = scene(1)[0]
    wrong = cast(right, (0.7, 1, 1.3))
    files = {
        "wrong/A.png": wrong,
        "right/a.bmp": right,
        "wrong/alone.png": wrong,
        "wrong/cut.png": wrong[:100],
        "right/cut.png": right,
    }
    for name, pixels in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.fromarray(pixels).save(tmp_path / name)
    folders = "--wrong", tmp_path / "wrong", "--right", tmp_path / "right"
    done = cli("assess", *folders, "--format=json", check=False)
    assert done.returncode == 1
    assert "alone.png: no right photos" in done.stderr
    assert "cut.png: the wrong and the right photo differ in shape" in done.stderr
    rows = json.loads(done.stdout)
    errors = {row["method"]: row["error"] for row in rows if row["class"] == "all photos"}
    assert set(errors) == {*METHODS, "uncorrected"} - {"content"}
    assert "content is left out" in done.stderr
    expected = np.mean(deltaE_ciede2000(rgb2lab(wrong), rgb2lab(right)))
    assert errors["uncorrected"] == pytest.approx(expected, rel=0.03)
    assert len(json.loads(cli("results", "corrections", "--format=json").stdout)) == len(rows)
