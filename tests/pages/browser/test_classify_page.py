import zipfile

from PIL import Image

from eigenregions.engine.models.maps.files import builtin_model
from eigenregions.engine.scenes.scene import scene, write_scenes
from eigenregions.engine.workflows.data.importing import import_paths


def test_drop_photos_and_download_maps(serve, visit, workspace, tmp_path):
    pixels = scene(1)[0]
    Image.fromarray(pixels).save(tmp_path / "*park*.png")
    (tmp_path / "![x](y).jpg").write_bytes(b"no photo")
    visitor = visit(f"{serve(workspace.folder).url}/classify")
    files = [tmp_path / "*park*.png", tmp_path / "![x](y).jpg"]
    visitor.page.locator("input[type=file]").set_input_files(files)
    visitor.page.get_by_text("Colour regions").wait_for()
    visitor.settle()
    assert "![x](y).jpg: damaged" in visitor.text()
    assert "of *park*.png." in visitor.text()
    assert f"sky: score {builtin_model().predict(pixels).scores()['sky']:.2f}" in visitor.text()
    with visitor.page.expect_download() as started:
        visitor.page.get_by_role("button", name="Download the maps").click()
    with zipfile.ZipFile(started.value.path()) as zipped:
        assert zipped.namelist() == ["sky.png", "vegetation.png", "skin.png"]
    with visitor.page.expect_download() as started:
        visitor.page.get_by_role("button", name="Download all maps").click()
    with zipfile.ZipFile(started.value.path()) as zipped:
        assert zipped.namelist()[:2] == ["labels/classes.csv", "labels/_park_.png"]


def test_dropped_photos_are_still_there_after_a_link_and_back(serve, visit, workspace, tmp_path):
    Image.fromarray(scene(1)[0]).save(tmp_path / "park.png")
    visitor = visit(f"{serve(workspace.folder).url}/classify")
    visitor.page.locator("input[type=file]").set_input_files(tmp_path / "park.png")
    visitor.wait_for("Download the maps")
    assert "park.png" not in visitor.go("Correct").text()
    visitor.page.go_back()
    visitor.wait_for("Download the maps")
    assert "of park.png" in visitor.text()
    visitor.click("Clear")
    assert "park.png" not in visitor.text()


def test_the_owner_trains_a_model(serve, visit, workspace, tmp_path):
    import_paths(workspace, [write_scenes(tmp_path / "scenes", 16)])
    visitor = visit(f"{serve(workspace.folder).url}/classify")
    assert "Using the built-in model" in visitor.text()
    visitor.page.get_by_role("button", name="Train", exact=True).click()
    visitor.wait_for("This model on the test split")
    assert "Using your model" in visitor.text()
