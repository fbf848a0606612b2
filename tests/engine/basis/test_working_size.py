import numpy as np
import pytest
from PIL import Image

from eigenregions.db.queries.results import view
from eigenregions.engine.basis.working_size import fit_grid, suited_size, thickness
from eigenregions.engine.errors import InputError
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.study.execute import execute_run
from eigenregions.engine.workflows.study.plan import queue_run
from eigenregions.engine.workflows.study.settings import Settings, parse_size


def test_a_strip_is_as_thick_as_it_is_wide():
    inside = np.zeros((240, 640), bool)
    assert np.isnan(thickness(inside, (64, 48)))
    inside[:, 100:104] = True
    assert thickness(inside, (64, 48)) == pytest.approx(0.4)
    assert thickness(inside.T, (48, 64)) == pytest.approx(0.4)


def test_the_suited_size_makes_a_class_two_pixels_thick_within_the_limit():
    sizes = [suited_size(thick, (64, 48), (8, 6), 480) for thick in (np.nan, 1, 0.5, 0.01)]
    assert sizes == [None, None, (256, 192), (480, 360)]
    assert suited_size(0.5, (480, 360), (8, 6), 480) is None


def test_any_size_gets_a_grid():
    assert fit_grid((128, 96)) == ((128, 96), (8, 6))
    assert fit_grid((100, 75)) == ((100, 75), (10, 5))
    for side in range(8, 513):
        settings = Settings.checked(size_wh=(side, side))
        assert np.abs(np.array(settings.size_wh) - side).max() <= 2
    for bad in {"size_wh": (7, 600)}, {"size_wh": (100, 75), "grid_wh": (8, 6)}:
        with pytest.raises(InputError, match="size"):
            Settings.checked(**bad)


def test_a_class_that_vanishes_is_offered_a_size_at_which_it_is_found(workspace, tmp_path):
    for part in "images", "masks":
        (tmp_path / "wires" / part).mkdir(parents=True)
    (tmp_path / "wires/classes.csv").write_text("value,class\n0,wall\n1,wire\n")
    for number in range(4):
        mask = np.zeros((192, 256), np.uint8)
        mask[:, 41 + 40 * number :: 100] = mask[:, 42 + 40 * number :: 100] = 1
        Image.fromarray(mask).save(tmp_path / f"wires/masks/{number}.png")
        Image.fromarray(200 - 190 * mask).save(tmp_path / f"wires/images/{number}.png")
    import_paths(workspace, [tmp_path / "wires"])

    def run(**more):
        settings = Settings.checked(
            classes=["wire", "wall"], segmenters=["kmeans"], analyses=["scores"], **more
        )
        run_id = queue_run(workspace, settings)
        execute_run(workspace, run_id)
        with workspace.read() as cursor:
            return view(cursor, "classes", run_id), view(cursor, "scores", run_id)

    classes, _ = run()
    assert classes["suggested_size"].fillna("").tolist() == ["256x192", ""]
    classes, scores = run(size_wh=parse_size(classes["suggested_size"][0]))
    assert classes["suggested_size"].isna().all()
    assert (scores["missed"].dropna() == 0).all()
