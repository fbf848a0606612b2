"""Following a figure to its photos, and on to the playground, a breakdown and a comparison."""

import re

import numpy as np
import pytest

from eigenregions.db.queries.results import view
from eigenregions.engine.photos.write import encode_png
from tests.engine.workflows.explore.studied import copy_of
from tests.pages.browser.driver import Server


@pytest.fixture(scope="module")
def explored(studied, tmp_path_factory):
    return copy_of(studied, tmp_path_factory.mktemp("explored"))


@pytest.fixture(scope="module")
def server(explored):
    with Server(explored.folder, "--share") as started:
        yield started


def enter(visit, server, role, page, **options):
    secret = server.links[role].partition("?")[2]
    return visit(f"{server.url}/{page}&{secret}", **options)


def follow(visitor, cell):
    visitor.main.locator(f'.mark-rect [aria-label^="{cell}"]').first.click(force=True)
    visitor.page.wait_for_url("**/photos?*")
    visitor.settle()


def shown_fits(visitor):
    notes = visitor.main.locator("figure.chosen figcaption").all_inner_texts()
    return [re.search(r"fit ([\d.]+)", note)[1] for note in notes]


def test_a_viewer_follows_a_cell_to_its_photos_and_plays_without_writing(explored, server, visit):
    with explored.read() as cursor:
        rows = view(cursor, "photo_scores", 1).query("`class` == 'sky' and segmenter == 'kmeans'")
    worst_first = [f"{fit:.2f}" for fit in sorted(rows["fit"])]
    written = [path.stat().st_mtime_ns for path in (explored.database.path, explored.cache.path)]
    visitor = enter(visit, server, "viewer", "distances?run=1")
    follow(visitor, "class: sky; segmenter: kmeans")
    assert "from the human masks to kmeans is" in visitor.text()
    visitor.select("Number", "Fit")
    assert f"has a fit of {rows['fit'].mean():.2f}" in visitor.text()
    assert shown_fits(visitor) == worst_first[:8]
    assert visitor.main.locator(".panels img").count() == 8 * 5
    visitor.click("Page 2")
    assert shown_fits(visitor) == worst_first[8:16]
    visitor.select("Order", "Best first")
    assert shown_fits(visitor) == worst_first[::-1][:8]

    visitor.main.get_by_role("link", name=re.compile(r"Play$")).first.click()
    visitor.page.wait_for_url("**/playground?*")
    visitor.settle()
    assert f"with a fit of {worst_first[-1]} for sky" in visitor.text()
    regions = visitor.main.get_by_alt_text("Regions", exact=True)
    drawn = regions.get_attribute("src")
    visitor.main.get_by_role("slider").first.press("Home")
    visitor.page.wait_for_url("**kmeans.k=3*")
    visitor.settle()
    assert "kmeans:k=3 cuts" in visitor.text()
    assert regions.get_attribute("src") != drawn
    assert not re.search("Your own photo|Add to a run", visitor.text())

    assert "Run on" not in visitor.open(f"{server.url}/breakdown?run=1&by=tag").text()
    assert "only reads" in visitor.open(f"{server.url}/runs?like=1").text()
    assert "Start the run" not in visitor.open(f"{server.url}/runs?show=new").text()
    assert written == [p.stat().st_mtime_ns for p in (explored.database.path, explored.cache.path)]


def test_the_owner_drops_a_photo_and_takes_its_setting_to_a_run(server, visit):
    visitor = enter(visit, server, "owner", "playground?segmenter=kmeans:k=30")
    halves = np.zeros((60, 80, 3), np.uint8)
    halves[30:] = 255
    visitor.click("Your own photo")
    upload = {"name": "halves.png", "mimeType": "image/png", "buffer": encode_png(halves)}
    visitor.page.locator("input[type=file]").set_input_files(upload)
    visitor.main.get_by_text("into 2 regions. It has no mask").wait_for()
    visitor.page.keyboard.press("Escape")
    assert "Share view" not in visitor.text()
    visitor.click("Add to a run", "link")
    assert "with 6 segmenters" in visitor.text()
    assert visitor.query["segmenters"] == "kmeans:k=30"


def test_a_part_of_a_breakdown_leads_to_its_photos(explored, server, visit):
    with explored.read() as cursor:
        alone = view(cursor, "scores", 3).set_index(["class", "segmenter"]).loc["sky", "grid"]
    visitor = enter(visit, server, "owner", "breakdown?run=1")
    assert "south: run 3" in visitor.text()
    follow(visitor, "dataset: south; segmenter: grid")
    assert visitor.query.items() >= {"dataset": "south", "segmenter": "grid"}.items()
    answer = f"On {alone['photos']} photos of sky, grid has a fit of {alone['fit']:.2f}"
    assert answer in visitor.text()


def test_the_pages_fit_a_phone(server, visit):
    visitor = visit(server.links["owner"], viewport={"width": 390, "height": 800})
    for url in ("photos", "breakdown", "playground", "compare", "runs?like=2"):
        visitor.open(f"{server.url}/{url}")
        assert visitor.main.evaluate("main => main.scrollWidth <= main.clientWidth"), url
