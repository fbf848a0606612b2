"""Every page in the table, and the study's pages in use."""

import io
import json
import re
import time
from xml.etree import ElementTree

import pandas as pd
import pytest
from playwright.sync_api import expect

from eigenregions.pages.parts.navigation import PAGES
from tests.pages.browser.driver import PATIENCE_SECONDS, Server, assert_is_page

URLS = [entry.url for entry in PAGES]


def test_a_deep_link_to_a_server_that_has_just_started_opens(visit, demo_folder):
    with Server(demo_folder) as server:
        assert_is_page(visit(f"{server.url}/errors"), "errors")


@pytest.mark.browser
def test_a_server_fills_its_cache_before_anyone_comes(demo_folder):
    with Server(demo_folder) as server:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while b"st_cache_data" not in server.request("/_stcore/metrics").body:
            assert time.monotonic() < deadline, server.log()
            time.sleep(0.2)
        assert "Traceback" not in server.log()


def test_the_label_page_estimates_the_photos_needed_while_it_is_open(demo_server, visit):
    visitor = visit(f"{demo_server.url}/label?classes=sky")
    verdicts = "enough|more are needed"
    expect(visitor.main.get_by_test_id("stProgress")).to_contain_text(re.compile(verdicts))


def test_every_page_opens_on_the_demo_and_says_so(demo_server, visit):
    visitor = visit(demo_server.url)
    for entry in PAGES:
        assert_is_page(visitor.go(entry.title), entry.url)
        assert "run" not in visitor.query or "generated scenes" in visitor.text(), entry.url


def test_every_page_opens_on_an_empty_workspace(serve, workspace, visit):
    visitor = visit(serve(workspace.folder).url)
    for entry in PAGES:
        assert_is_page(visitor.go(entry.title), entry.url)


def test_an_address_restores_the_view_in_a_fresh_browser(demo_server, visit):
    first = visit(f"{demo_server.url}/classification")
    first.select("Regions of", "meanshift")
    first.click("skin", "radio")
    first.main.get_by_text("Paper's numbers").click()
    first.settle()
    assert first.query == {
        "run": "1", "segmenter": "meanshift", "measure": "rate",
        "class": "skin", "paper": "1",
    }  # fmt: skip
    second = visit(first.page.url)
    assert second.text() == first.text()
    assert "paper: 0.93" in second.text()
    assert "other photos" in second.text()

    second.click("Distances", "link")
    assert second.query["class"] == "skin"


def test_back_returns_to_a_page_as_it_was_left(demo_server, visit):
    visitor = visit(f"{demo_server.url}/distances")
    visitor.click("Fréchet", "radio")
    left = visitor.page.url
    visitor.click("Classification", "link")
    visitor.page.go_back()
    visitor.settle()
    assert_is_page(visitor, "distances")
    assert visitor.page.url == left


def test_a_wrong_address_gives_way_and_a_missing_run_is_named(demo_server, visit):
    visitor = visit(f"{demo_server.url}/subsets?run=77&class=moon&fit_tolerance=nan")
    assert "Run 77 has been deleted" in visitor.text()
    assert visitor.query.items() >= {"run": "1", "class": "sky", "fit_tolerance": "0.02"}.items()


@pytest.mark.parametrize(
    ("url", "cell", "expected"),
    [
        ("distances", "class: skin; segmenter: grid", {"segmenter": "grid"}),
        ("classification", "class: skin; row: General", {"eigenregions": "general"}),
    ],
)
def test_a_cell_leads_to_its_photos(demo_server, visit, url, cell, expected):
    visitor = visit(f"{demo_server.url}/{url}")
    visitor.main.locator(f'.mark-rect [aria-label^="{cell}"]').first.click(force=True)
    visitor.page.wait_for_url("**/photos?*")
    visitor.settle()
    assert visitor.query.items() >= {"run": "1", "class": "skin", **expected}.items()


def test_downloads_hold_what_the_page_shows(demo_server, demo_folder, visit, cli):
    visitor = visit(f"{demo_server.url}/distances")

    def download(place, kind):
        visitor.main.get_by_role("button", name="Download").nth(place).click()
        content = visitor.download(kind).path().read_bytes()
        visitor.page.keyboard.press("Escape")
        visitor.page.get_by_role("button", name=kind).wait_for(state="hidden")
        return content

    assert "felzenszwalb" in ElementTree.fromstring(download(0, "SVG")).itertext()
    table = pd.read_csv(io.BytesIO(download(-1, "CSV")))
    stored = cli("--workspace", demo_folder, "results", "scores", "--format", "json").stdout
    fits = [row["fit"] for row in json.loads(stored) if row["segmenter"] != "human"]
    assert list(table["fit"]) == pytest.approx(fits)


def test_the_study_fits_a_phone(demo_server, visit):
    visitor = visit(demo_server.url, viewport={"width": 390, "height": 800}, color_scheme="dark")
    for url in URLS[:6]:
        visitor.open(f"{demo_server.url}/{url}")
        assert visitor.main.evaluate("main => main.scrollWidth <= main.clientWidth"), url
