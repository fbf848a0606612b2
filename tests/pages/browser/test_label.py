import io
import json
import zipfile

import pytest
from PIL import Image
from playwright.sync_api import expect

from eigenregions.engine.masks.legend import YES
from eigenregions.engine.workflows.data.datasets import rename_dataset
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.label.labelling import Labeller
from tests.pages.browser.driver import Server
from tests.pages.browser.test_data_page import finish_import, upload


def write_landscapes(folder, count):
    """Blue over green, with the horizon at another height in each."""
    folder.mkdir()
    for number in range(count):
        picture = Image.new("RGB", (200, 100), (40, 120, 30))
        picture.paste((110, 160 + 9 * number, 240), (0, 0, 200, 30 + 10 * number))
        picture.save(folder / f"{number}.png")
    return folder


def point(visitor, y):
    canvas = visitor.page.locator(".labeller canvas")
    box = canvas.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + y * box["height"]


def saved(visitor):
    expect(visitor.page.locator(".saved")).to_have_text("Saved")
    visitor.settle()


@pytest.fixture
def labelling(workspace, tmp_path, serve, visit):
    import_paths(workspace, [write_landscapes(tmp_path / "holiday", 1)])
    server = serve(workspace.folder)
    return lambda query: visit(f"{server.url}/label?{query}")


def shares(workspace, name=""):
    mask = Labeller(workspace, name).open(1)[2]
    return mask.shares(), sorted(mask.looked_for)


def test_clicks_drags_keys_and_undo_are_stored_at_once(workspace, labelling):
    visitor = labelling("suggest=0&classes=sky&classes=<b>lawn</b>&fineness=1")
    mouse, keys = visitor.page.mouse, visitor.page.keyboard
    assert "<b>lawn</b>" in visitor.page.locator(".classes").inner_text()
    mouse.click(*point(visitor, 0.1))
    keys.press("2")
    mouse.click(*point(visitor, 0.9))
    mouse.click(*point(visitor, 0.9))  # takes it away again
    saved(visitor)
    assert shares(workspace) == ({"sky": pytest.approx(0.3, abs=0.03)}, [])

    mouse.move(*point(visitor, 0.95))
    mouse.down()
    mouse.move(*point(visitor, 0.05))
    mouse.up()
    saved(visitor)
    assert shares(workspace) == ({"<b>lawn</b>": 1}, [])
    keys.press("z")
    keys.press("x")
    saved(visitor)
    expected = {"sky": pytest.approx(0.3, abs=0.03), "<b>lawn</b>": 0}
    assert shares(workspace) == (expected, ["<b>lawn</b>"])


def test_a_suggestion_counts_only_once_confirmed(workspace, tmp_path, labelling):
    masks = tmp_path / "holiday" / "masks"
    masks.mkdir()
    Image.new("L", (200, 100), 1).save(masks / "0.png")
    (tmp_path / "holiday" / "classes.csv").write_text("value,class\n1,sky\n")
    import_paths(workspace, [tmp_path / "holiday"])
    visitor = labelling("order=all&classes=sky&fineness=1")
    visitor.page.mouse.click(*point(visitor, 0.9))  # takes the ground out of the suggestion
    saved(visitor)
    assert shares(workspace) == ({}, [])
    visitor.page.keyboard.press("c")
    expect(visitor.main).to_contain_text("No photo is left")
    assert shares(workspace) == ({"sky": pytest.approx(0.3, abs=0.03)}, ["sky"])


def test_regions_are_reviewed_one_by_one(workspace, labelling):
    visitor = labelling("mode=review&classes=sky")
    is_sky = visitor.page.locator('[class*="st-key-action-is-sky"] button')
    is_sky.click()
    visitor.settle()
    assert shares(workspace) == ({"sky": pytest.approx(0.7, abs=0.03)}, [])
    visitor.click("Undo")
    assert shares(workspace) == ({}, [])
    visitor.click("None of these")
    is_sky.click()
    visitor.settle()
    truth = Labeller(workspace, "").open(1)[2].truth("sky")
    assert (truth[:28] == YES).all()
    assert not truth[32:].any()


def test_a_review_leaves_a_finished_mask_alone(workspace, labelling):
    visitor = labelling("order=all&suggest=0&classes=sky&fineness=1")
    visitor.page.mouse.click(*point(visitor, 0.1))
    visitor.page.keyboard.press("c")
    visitor.wait_for("No photo is left")
    finished = shares(workspace)
    visitor.click("Previous")
    visitor.click("Review", "radio")
    assert "finished for sky" in visitor.text()
    visitor.page.keyboard.press("1")
    visitor.settle()
    assert shares(workspace) == finished == ({"sky": pytest.approx(0.3, abs=0.03)}, ["sky"])


def test_strokes_made_while_the_server_is_down_are_stored_once_it_is_back(
    workspace, tmp_path, visit
):
    import_paths(workspace, [write_landscapes(tmp_path / "holiday", 1)])
    with Server(workspace.folder) as server:
        visitor = visit(f"{server.url}/label?suggest=0&classes=sky&fineness=1")
    visitor.page.mouse.click(*point(visitor, 0.1))
    expect(visitor.page.locator("#unsaved")).to_contain_text("not saved yet")
    with Server(workspace.folder, port=server.port):
        saved(visitor)
        assert visitor.page.locator("#unsaved").count() == 0
    assert shares(workspace) == ({"sky": pytest.approx(0.3, abs=0.03)}, [])


def test_strokes_that_were_lost_on_the_way_outlive_a_reload_and_a_change_of_page(
    workspace, labelling
):
    visitor = labelling("suggest=0&classes=sky&fineness=1")
    visitor.page.evaluate("() => { WebSocket.prototype.send = () => {} }")
    visitor.page.mouse.click(*point(visitor, 0.1))
    visitor.page.on("dialog", lambda warning: warning.accept())
    visitor.page.reload()
    saved(visitor)
    assert shares(workspace) == ({"sky": pytest.approx(0.3, abs=0.03)}, [])

    visitor.page.evaluate("""() => {
        const send = WebSocket.prototype.send;
        WebSocket.prototype.send = () => { WebSocket.prototype.send = send };
    }""")
    visitor.page.mouse.click(*point(visitor, 0.9))
    visitor.go("Share")
    visitor.go("Label")
    saved(visitor)
    assert shares(workspace) == ({"sky": pytest.approx(1, abs=0.05)}, [])


def test_name_classes_and_work_are_there_on_the_next_visit_and_after_a_rename(workspace, labelling):
    visitor = labelling("suggest=0&classes=lawn&fineness=1&labeller=Zoë L")
    visitor.page.mouse.click(*point(visitor, 0.9))
    saved(visitor)
    rename_dataset(workspace, "labels by Zoë L", "spring")
    expected = {"labeller": "Zoë L", "classes": "lawn"}.items()
    assert visitor.go("Runs").go("Label").query.items() >= expected
    address = visitor.page.url.partition("?")[0]
    assert visitor.open(f"{address}?suggest=0&fineness=1").query.items() >= expected
    visitor.page.mouse.click(*point(visitor, 0.1))
    saved(visitor)
    assert shares(workspace, "Zoë L") == ({"lawn": pytest.approx(1, abs=0.05)}, [])


def test_upload_label_run_and_export(workspace, tmp_path, serve, visit, cli):
    photos = sorted(write_landscapes(tmp_path / "holiday", 5).iterdir())
    server = serve(workspace.folder)
    visitor = visit(f"{server.url}/data")
    upload(visitor, photos)
    finish_import(visitor)

    visitor.open(f"{server.url}/label?suggest=0&classes=sky&fineness=1")
    for number in range(1, 6):
        expect(visitor.main).to_contain_text(f"Photo {number} of 5")
        saved(visitor)
        visitor.page.mouse.click(*point(visitor, 0.1))
        visitor.page.keyboard.press("c")
    visitor.click("Run the study", "link")
    visitor.click("Start the run")
    visitor.wait_for("1 run: 1 done")
    assert "sky" in visitor.open(server.url).text()
    scores = json.loads(cli("results", "scores", "--format=json").stdout)
    assert next(row["fit"] for row in scores if row["segmenter"] == "kmeans") > 0.9

    visitor.open(f"{server.url}/data").click("Export", "radio")
    archive = zipfile.ZipFile(visitor.download("Download 5 masks").path())
    names = [name for name in archive.namelist() if "masks/" in name and name.endswith(".png")]
    masks = [Image.open(io.BytesIO(archive.read(n))) for n in names]
    skies = sorted(mask.histogram()[1] / (200 * 100) for mask in masks)
    assert skies == pytest.approx([0.3, 0.4, 0.5, 0.6, 0.7], abs=0.03)


def test_a_double_click_on_confirm_finishes_one_photo(workspace, tmp_path, serve, visit):
    import_paths(workspace, [write_landscapes(tmp_path / "holiday", 3)])
    visitor = visit(f"{serve(workspace.folder).url}/label?order=all&suggest=0&classes=sky")
    confirm = visitor.page.locator(".labeller").get_by_role("button", name="Confirm")
    x, y = (box := confirm.bounding_box())["x"] + 10, box["y"] + 10
    shown = visitor.text()
    for count in (1, 2):  # the slowest double click: the next photo is there before its second half
        visitor.page.mouse.move(x, y)
        visitor.page.mouse.down(click_count=count)
        visitor.page.mouse.up(click_count=count)
        saved(visitor)
        expect(visitor.main).not_to_have_text(shown, use_inner_text=True)
    labeller = Labeller(workspace, "")
    assert sum(bool(labeller.open(photo)[2].looked_for) for photo in (1, 2, 3)) == 1


def test_confirming_before_the_mouse_is_up_keeps_the_stroke(workspace, labelling):
    visitor = labelling("suggest=0&classes=sky&fineness=1")
    visitor.page.mouse.move(*point(visitor, 0.1))
    visitor.page.mouse.down()
    visitor.page.keyboard.press("C")  # with Caps Lock
    visitor.wait_for("No photo is left")
    visitor.page.mouse.up()
    assert shares(workspace) == ({"sky": pytest.approx(0.3, abs=0.03)}, ["sky"])


def test_a_second_finger_neither_paints_nor_undoes(workspace, tmp_path, serve, visit):
    import_paths(workspace, [write_landscapes(tmp_path / "holiday", 1)])
    address = f"{serve(workspace.folder).url}/label?suggest=0&classes=sky&fineness=1"
    visitor = visit(address, has_touch=True)
    screen = visitor.context.new_cdp_session(visitor.page)
    points = [point(visitor, 0.1), point(visitor, 0.9)]
    fingers = [{"id": id_, "x": x, "y": y} for id_, (x, y) in enumerate(points)]
    for kind, down in ("touchStart", 1), ("touchStart", 2), ("touchEnd", 0):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers[:down]})
    expect(visitor.page.locator('[data-action="undo"]')).to_be_enabled()
    saved(visitor)
    assert shares(workspace) == ({"sky": pytest.approx(0.3, abs=0.03)}, [])


def test_two_tabs_on_one_photo_both_keep_their_strokes(workspace, labelling):
    tabs = [labelling("order=all&suggest=0&classes=sky&fineness=1") for _ in range(2)]
    for tab, y in zip(tabs, (0.1, 0.9), strict=True):
        tab.page.mouse.click(*point(tab, y))
        saved(tab)
    assert shares(workspace) == ({"sky": pytest.approx(1, abs=0.05)}, [])
