"""Pages can be read, and their numbers followed, with many classes and long names."""

import re
from xml.etree import ElementTree

import pytest

from eigenregions.db.queries.results import view
from eigenregions.db.queries.runs import all_runs
from eigenregions.db.workspace import Workspace
from eigenregions.engine.workflows.jobs.job import Job
from eigenregions.engine.workflows.study.settings import settings_of
from tests.engine.workflows.explore.studied import copy_of
from tests.pages.browser.crowded import CLASSES, study_crowded

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "color_scheme": "dark"}
LAPTOP = {"viewport": {"width": 1280, "height": 800}}
VIEWS = [
    "overview", "eigenregions", "reconstruction", "distances", "subsets", "classification",
    "errors", "features", "photos", "breakdown", "compare",
]  # fmt: skip


@pytest.fixture(scope="module")
def crowded(build_once):
    return Workspace(build_once("pages-crowded", study_crowded))


@pytest.fixture
def look(crowded, serve, visit):
    url = serve(crowded.folder).url
    return lambda page, **options: visit(f"{url}/{page}", **options)


def stored(workspace, name, run=1, **keys):
    with workspace.read() as cursor:
        rows = view(cursor, name, run)
    return rows.set_index(list(keys)).sort_index().loc[[tuple(keys.values())]].iloc[0]


def cell(visitor, *parts):
    labels = "".join(f'[aria-label*="{part};"]' for part in parts)
    return visitor.main.locator(f".mark-rect {labels}").first


def arrive(visitor, page):
    visitor.page.wait_for_url(f"**/{page}?*")
    visitor.settle()


@pytest.mark.parametrize("screen", [PHONE, LAPTOP], ids=["phone", "laptop"])
def test_no_text_is_tiny_overprinted_or_cut_off(look, screen):
    visitor = look("runs", **screen)
    base = visitor.page.url.partition("/runs")[0]
    faults = {page: visitor.open(f"{base}/{page}?run=1").illegible() for page in VIEWS}
    assert {page: found for page, found in faults.items() if found} == {}


def test_the_check_sees_each_kind_of_fault(look):
    visitor = look("subsets?run=1")
    visitor.main.locator("svg.marks .role-axis-label").first.evaluate("""labels => {
        const [first, second] = labels.children;
        second.setAttribute('transform', first.getAttribute('transform'));
        second.style.fontSize = '7px';
        labels.append(first.cloneNode(true));
        labels.lastChild.setAttribute('transform', 'translate(-400, 0)');
    }""")
    faults = " ".join(visitor.illegible())
    assert all(kind in faults for kind in ("7.0 px", "is over", "is cut off"))


def test_every_class_and_segmenter_has_its_own_colour(look):
    legends = look("reconstruction?run=1").main.locator(".role-legend").all()
    for legend, count in zip(legends, (12, 9), strict=True):
        symbols = legend.locator(".role-legend-symbol path").all()
        assert len({symbol.get_attribute("fill") for symbol in symbols}) == count


def test_a_pixel_iou_leads_to_the_photos_of_that_number(crowded, look):
    keys = {"class": "sky", "segmenter": "kmeans", "classifier": "network"}
    visitor = look("classification?run=1&measure=pixel_iou")
    cell(visitor, "class: sky", "row: Our network").click(force=True)
    arrive(visitor, "photos")
    assert f"a pixel IoU of {stored(crowded, 'rates', **keys)['pixel_iou']:.3f}" in visitor.text()
    shown = re.findall(r"pixel IoU ([\d.]+) ·", visitor.text())
    assert len(shown) > 1
    assert shown == sorted(shown)


def test_a_distance_leads_to_that_distance_and_general_ones_nowhere(crowded, look):
    keys = {"class": "sky", "reference": "grid", "segmenter": "kmeans"}
    visitor = look("distances?run=1")
    cell(visitor, "segmenter: kmeans", "reference: grid").click(force=True)
    arrive(visitor, "photos")
    degrees = stored(crowded, "distances", **keys)["distance"]
    assert f"from grid to kmeans is {degrees:.1f}°" in visitor.text()

    visitor = look("eigenregions?run=1&class=general")
    cell(visitor, "segmenter: kmeans", "reference: grid").click(force=True)
    visitor.settle()
    assert "/eigenregions?" in visitor.page.url


def test_a_table_is_sorted_tabbed_into_and_downloaded_without_leaving(crowded, look):
    visitor = look("distances?run=1", **PHONE)
    grid = visitor.main.get_by_test_id("stDataFrame").last
    grid.tap(position={"x": 30, "y": 15})
    visitor.page.keyboard.press("Escape")
    grid.locator("canvas").first.focus()
    visitor.page.keyboard.press("Tab")
    visitor.settle()
    assert "/distances?" in visitor.page.url
    assert "\N{UPWARDS ARROW} Class" in grid.locator("thead").text_content()

    visitor.main.get_by_role("button", name="Download").last.tap()
    assert visitor.download("CSV").suggested_filename == "all-scores-run-1.csv"
    visitor.page.keyboard.press("Escape")
    grid.tap(position={"x": 30, "y": 50})
    visitor.settle()
    visitor.click("See the photos behind it")
    arrive(visitor, "photos")
    assert visitor.query["measure"] == "fit"


def test_a_downloaded_chart_names_its_run_and_class_and_has_a_key(look):
    visitor = look("eigenregions?run=2&class=vegetation")
    assert "Matching: any" in visitor.text()
    visitor.click("Download")
    download = visitor.download("SVG")
    assert download.suggested_filename == "mean-coverage-and-eigenregions-run-2-vegetation.svg"
    text = " ".join(ElementTree.parse(download.path()).getroot().itertext())
    for words in ("Mean coverage and", "Run: 2", "Class: vegetation", "Blue and orange"):
        assert words in text


def test_a_downloaded_comparison_names_both_runs_and_the_classifier(look):
    visitor = look("compare?run=1&against=2&class=sky&measure=rate")
    visitor.main.get_by_role("button", name="Download").nth(1).click()
    download = visitor.download("SVG")
    assert download.suggested_filename.endswith("-run-1-against-2-sky-gaussian-specific.svg")
    text = " ".join(ElementTree.parse(download.path()).getroot().itertext())
    for words in ("Baseline: 1", "Against: 2", "Class-specific"):
        assert words in text


def test_compare_leads_with_what_changed_and_shows_the_same_pairs_photos(look):
    visitor = look("compare?run=1&against=2")
    assert visitor.query["measure"] != "fit"
    assert "is the same" not in visitor.text()
    visitor.select("Number", "Matched IoU")
    visitor.select("Comparison", "kmeans:k=6")
    assert "for kmeans:k=6 in run 2" in visitor.page.locator(".st-key-answer").inner_text()
    assert "lost in matched IoU" in visitor.text()
    assert "After: kmeans:k=6" in visitor.text()
    visitor.select("Number", "Fit")
    assert re.search(r"other numbers: .*distance from \d", visitor.text())


def test_a_short_name_shows_everywhere_and_links_outlive_it(crowded, tmp_path, serve, visit):
    url = serve(copy_of(crowded, tmp_path).folder).url
    visitor = visit(f"{url}/distances?run=2")
    visitor.go("Runs").click("More")
    visitor.page.get_by_text("Short names of segmenters").click()
    visitor.page.get_by_role("textbox", name=re.compile(r"^kmeans.*4$")).fill("coarse")
    visitor.click("Save")
    for page in ("breakdown?run=2", "compare?run=1&against=2", "distances?run=2"):
        assert "coarse" in visitor.open(f"{url}/{page}").main.text_content(), page
    cell(visitor, "class: sky", "segmenter: coarse").click(force=True)
    arrive(visitor, "photos")
    assert visitor.query["segmenter"] == "kmeans:k=4"
    assert "to coarse is" in visitor.text()


def test_a_run_on_one_part_keeps_the_classes_that_it_has(crowded, tmp_path, serve, visit):
    copied = copy_of(crowded, tmp_path)
    visitor = visit(f"{serve(copied.folder).url}/breakdown?run=1&by=dataset")
    with Job.named(copied.folder, "other").working("Another job"):  # so that the run only waits
        visitor.click("Run on hills")
        arrive(visitor, "runs")
        Job.named(copied.folder, "run-3").cancel()
    with copied.read() as cursor:
        assert settings_of(all_runs(cursor)[0]).classes == tuple(CLASSES[:4])


def test_the_run_form_says_what_is_wrong_in_words(look):
    assert "Folds must be a whole number, not 'ten'." in look("runs?show=new&folds=ten").text()
