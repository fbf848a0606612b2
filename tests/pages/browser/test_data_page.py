import shutil
import zipfile

import pytest

from eigenregions.engine.scenes.scene import write_scenes
from eigenregions.engine.workflows.data.importing import import_paths
from tests.engine.workflows.data.helpers import query


@pytest.fixture
def scenes(tmp_path):
    return write_scenes(tmp_path / "my scenes", 4)


def upload(visitor, paths):
    visitor.page.locator("input[type=file]").first.set_input_files(paths)
    visitor.page.get_by_role("heading", name="Preview").wait_for()
    visitor.settle()


def finish_import(visitor):
    visitor.page.locator('[class*="st-key-action-start-import"] button').click()
    visitor.page.get_by_role("button", name="Dismiss").wait_for()
    visitor.settle()


def test_upload_a_zip_rename_a_class_export_and_remove(serve, visit, workspace, scenes, tmp_path):
    (scenes / "images" / "scene-003.jpg").write_bytes(b"no photo")
    visitor = visit(f"{serve(workspace.folder).url}/data")
    upload(visitor, shutil.make_archive(tmp_path / "trip", "zip", scenes))
    assert "scene-003.jpg: damaged" in visitor.text()
    assert visitor.main.locator("img").count() == 3
    assert query(workspace, "FROM photos") == []

    grid = visitor.main.get_by_test_id("stDataFrame").last
    grid.scroll_into_view_if_needed()
    box = grid.bounding_box()
    visitor.page.mouse.dblclick(box["x"] + box["width"] - 60, box["y"] + 50, delay=80)
    visitor.page.locator(".gdg-input").fill("Heaven")
    visitor.page.keyboard.press("Enter")
    visitor.main.get_by_test_id("stMarkdownContainer").get_by_text("heaven").wait_for()
    visitor.settle()
    finish_import(visitor)
    assert "Error: trip/images/scene-003.jpg: damaged" in visitor.text()
    rows = query(workspace, "SELECT DISTINCT dataset, class FROM results.masks ORDER BY class")
    assert rows == [("trip", "heaven"), ("trip", "skin"), ("trip", "vegetation")]
    assert not list(workspace.folder.rglob("*.zip"))

    visitor.click("Export", "radio")
    with visitor.page.expect_download() as download:
        visitor.page.get_by_role("button", name="Download 3 masks").click()
    assert "trip/masks/scene-002.png" in zipfile.ZipFile(download.value.path()).namelist()

    visitor.click("Browse", "radio")
    visitor.confirm("Remove")
    assert not list(workspace.pictures.folder.glob("*/*"))


def test_upload_a_folder_then_attach_maps_by_path(serve, visit, workspace, scenes):
    visitor = visit(f"{serve(workspace.folder).url}/data")
    visitor.click("Upload a folder", "radio")
    upload(visitor, scenes)
    visitor.main.get_by_text("mask images, 4 photos").wait_for()
    visitor.click("More options")
    visitor.page.get_by_role("textbox", name="Keep videos").fill("^[a-z]+")
    visitor.page.keyboard.press("Enter")
    visitor.settle()
    visitor.click("More options")
    finish_import(visitor)
    assert query(workspace, "SELECT DISTINCT sequence FROM dataset_photos") == [("scene",)]

    visitor.click("Path on the server", "radio")
    visitor.click("A segmenter's maps", "radio")
    for label, text in ("A folder, file or archive", str(scenes / "masks")), ("Name", "my-net"):
        visitor.page.get_by_role("textbox", name=label, exact=True).fill(text)
        visitor.page.keyboard.press("Enter")
        visitor.settle()
    visitor.click("Dismiss")
    finish_import(visitor)
    rows = query(workspace, "SELECT dataset, kind, count(*) FROM current_masks GROUP BY ALL")
    assert sorted(rows) == [("my scenes", "imported", 4), ("my-net", "segmenter", 4)]


def test_remove_one_photo_and_rename_the_rest(serve, visit, workspace, scenes):
    import_paths(workspace, [scenes])
    visitor = visit(f"{serve(workspace.folder).url}/data")
    visitor.click("Remove photos")
    visitor.page.get_by_role("combobox", name="Photos on this page").click()
    visitor.click("images/scene-002.jpg", "option")
    visitor.page.get_by_text("Photos on this page").click()
    visitor.click("Erase them")
    visitor.wait_for("3 photos")
    assert not query(workspace, "FROM results.masks WHERE photo = 'scene-002'")
    visitor.click("Rename")
    visitor.page.get_by_role("textbox", name="New name").fill("rest")
    visitor.click("Save the name")
    assert query(workspace, "SELECT DISTINCT dataset FROM results.masks") == [("rest",)]


def test_a_viewer_only_browses(serve, visit, workspace, scenes):
    import_paths(workspace, [scenes])
    server = serve(workspace.folder, "--share")
    visitor = visit(server.links["viewer"]).open(f"{server.url}/data?view=import")
    assert visitor.main.locator("img").count() == 4
    for word in "Remove", "Rename", "Upload", str(scenes):
        assert word not in visitor.text()


def test_an_ambiguity_is_asked_as_a_question(serve, visit, workspace, scenes, tmp_path):
    shutil.copytree(scenes / "masks", scenes / "masks_v2")
    (scenes / "masks_v2" / "scene-003.png").unlink()
    visitor = visit(f"{serve(workspace.folder).url}/data")
    archive = shutil.make_archive(tmp_path / "trip", "zip", scenes)
    visitor.page.locator("input[type=file]").first.set_input_files(archive)
    visitor.page.get_by_text("Which is to be read?").wait_for()
    visitor.settle()
    assert not visitor.page.locator(".st-key-start-import").count()
    visitor.click("Read masks_v2/*.png")
    visitor.page.get_by_role("heading", name="Preview").wait_for()
    finish_import(visitor)
    assert query(workspace, "SELECT count(*) FROM current_masks") == [(3,)]
