import zipfile

import numpy as np
import pytest
from PIL import Image

from eigenregions.engine.correct.table import METHODS
from eigenregions.engine.photos.colour import cast
from eigenregions.engine.scenes.scene import scene, write_scenes
from eigenregions.engine.workflows.apply.assessing import assess_pairs
from eigenregions.engine.workflows.data.importing import import_paths

RIGHT = scene(1)[0]
WRONG = cast(RIGHT, (1.4, 1, 0.55))


@pytest.fixture
def files(tmp_path):
    Image.fromarray(WRONG).save(tmp_path / "lamp.png")
    Image.fromarray(RIGHT[..., 1]).save(tmp_path / "grey.jpg")
    (tmp_path / "![x](y).jpg").write_bytes(b"no photo")
    return [tmp_path / name for name in ("lamp.png", "grey.jpg", "![x](y).jpg")]


def download(visitor, label):
    with visitor.page.expect_download() as started:
        visitor.page.get_by_role("button", name=label).click()
    return started.value


def test_drop_compare_choose_and_download(serve, visit, workspace, files):
    visitor = visit(f"{serve(workspace.folder).url}/correct?strength=50")
    visitor.page.locator("input[type=file]").set_input_files(files)
    visitor.page.get_by_role("button", name="Download all 2").wait_for()
    visitor.settle()
    assert "![x](y).jpg: damaged" in visitor.text()

    visitor.page.get_by_label("Divide before from after").fill("20")
    assert "20%" in visitor.page.get_by_alt_text("After", exact=True).evaluate(
        "after => getComputedStyle(after).clipPath"
    )

    visitor.page.get_by_role("button", name="grey-world", exact=True).click()
    advice = METHODS["grey-world"].advise(WRONG)
    visitor.page.get_by_text(advice.at_strength(0.5)).wait_for()
    visitor.settle()
    single = download(visitor, "Download this photo")
    assert single.suggested_filename == "lamp.png"
    assert np.array_equal(Image.open(single.path()), advice.correction.scaled(0.5).apply(WRONG))
    with zipfile.ZipFile(download(visitor, "Download all 2").path()) as zipped:
        assert zipped.read("corrected/lamp.png") == single.path().read_bytes()
        assert zipped.read("corrected/grey.jpg") == files[1].read_bytes()


def test_a_batch_is_a_gallery_in_which_a_photo_can_be_kept(serve, visit, workspace, tmp_path):
    grey = np.dstack([RIGHT[..., 1]] * 3)
    warmths = {"none.png": 0, "slight.png": 0.1, "strong.png": 0.5}
    for name, warmth in warmths.items():
        Image.fromarray(cast(grey, (1 + warmth, 1, 1 - warmth))).save(tmp_path / name)
    visitor = visit(f"{serve(workspace.folder).url}/correct?method=grey-world")
    visitor.page.locator("input[type=file]").set_input_files([tmp_path / name for name in warmths])
    visitor.page.get_by_text("corrects 2 and leaves 1 alone").wait_for()
    visitor.settle()
    shown = visitor.text().partition("most changed first")[2]
    assert shown.index("strong.png") < shown.index("slight.png") < shown.index("none.png")

    visitor.page.get_by_text("Keep as it was").first.click()
    visitor.page.get_by_text("corrects 1 and leaves 1 alone").wait_for()
    visitor.settle()
    with zipfile.ZipFile(download(visitor, "Download all 3").path()) as zipped:
        assert zipped.read("corrected/strong.png") == (tmp_path / "strong.png").read_bytes()
        assert zipped.read("corrected/slight.png") != (tmp_path / "slight.png").read_bytes()
        assert b'strong.png,corrected/strong.png,False,"Kept' in zipped.read("report.csv")

    visitor.page.get_by_role("button", name="max-rgb", exact=True).click()
    visitor.page.get_by_text("max-rgb corrects 1 and leaves 1 alone. You keep 1").wait_for()
    visitor.settle()
    Image.fromarray(cast(grey, (1.9, 1, 0.3))).save(tmp_path / "worst.png")
    visitor.page.locator("input[type=file]").set_input_files(tmp_path / "worst.png")
    visitor.page.get_by_text("corrects 2 and leaves 1 alone. You keep 1").wait_for()
    visitor.settle()
    assert "strong.png: Kept as it was" in visitor.text()


def test_without_weights_only_content_is_missing(
    serve, visit, workspace, files, tmp_path, monkeypatch
):
    monkeypatch.setenv("EIGENREGIONS_WEIGHTS", str(tmp_path / "nothing"))
    server = serve(workspace.folder, "--no-browser")  # an option makes it a new process
    visitor = visit(f"{server.url}/correct")
    visitor.page.locator("input[type=file]").set_input_files(files[0])
    visitor.page.get_by_role("button", name="Download this photo").wait_for()
    visitor.settle()
    visitor.page.get_by_role("button", name="content", exact=True).click()
    visitor.page.get_by_text("set EIGENREGIONS_WEIGHTS to that folder").wait_for()


def test_what_cannot_be_kept_is_named(serve, visit, workspace, tmp_path):
    Image.fromarray(WRONG).convert("CMYK").save(tmp_path / "print.jpg")
    visitor = visit(f"{serve(workspace.folder).url}/correct?method=grey-world")
    visitor.page.locator("input[type=file]").set_input_files(tmp_path / "print.jpg")
    visitor.page.get_by_role("button", name="Download this photo").wait_for()
    visitor.settle()
    assert "It is turned from CMYK into sRGB." in visitor.text()


def test_measure_on_simulated_casts_and_on_pairs(serve, visit, workspace, files, tmp_path):
    import_paths(workspace, [write_scenes(tmp_path / "scenes", 3)])
    visitor = visit(f"{serve(workspace.folder).url}/corrections")
    visitor.page.get_by_role("button", name="Measure", exact=True).click()
    visitor.page.get_by_text("On 3 photos").wait_for()
    visitor.settle()

    visitor.page.get_by_text("Measure the methods").click()
    visitor.click("On your pairs", "tab")
    Image.fromarray(RIGHT).save(tmp_path / "lamp.bmp")
    for side, paths in enumerate([files[:2], tmp_path / "lamp.bmp"]):
        visitor.page.locator("input[type=file]").nth(side).set_input_files(paths)
        visitor.settle()
    visitor.click("Measure the pairs")
    visitor.page.get_by_text("On 1 photo,").wait_for()
    visitor.page.get_by_text("grey.jpg: no right photos").wait_for()


def test_a_measurement_of_the_first_release_says_that_auto_has_changed(
    serve, visit, workspace, files
):
    pair = {"lamp.png": files[0].read_bytes}
    assess_pairs(workspace, pair, pair, warn=print)
    with workspace.write() as cursor:
        cursor.execute("UPDATE assessments SET created = NULL")
    visitor = visit(f"{serve(workspace.folder).url}/corrections")
    visitor.page.get_by_text("Release 1.0.0 measured this").wait_for()
    visitor.page.get_by_text("no method does better than no correction").wait_for()
