"""Who sees and does what, through a real server on loopback."""

import re
import shutil
import sys
from urllib.parse import urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

from eigenregions.db.links import Links, Role, link_address
from eigenregions.db.queries.corrections import SIMULATED, replace_errors
from eigenregions.db.workspace import Workspace
from eigenregions.engine.correct.error import UNCORRECTED
from eigenregions.engine.scenes.scene import write_scenes
from eigenregions.pages.parts.navigation import PAGES
from tests.pages.browser.driver import ROOT, Server

URLS = [entry.url for entry in PAGES]
TITLES = [entry.title for entry in PAGES]
WRITES = re.compile(
    r"\b(save|delete|remove|revoke|start|resume|cancel|import|train|rename|make a|add)\b", re.I
)
HOSTILE = "![a](/leak) <img src=/leak> **b** :red[c] $d$ :smile: www.localhost `e` [f](/leak)"


@pytest.fixture(scope="module")
def sharing(demo_folder, tmp_path_factory):
    folder = shutil.copytree(demo_folder, tmp_path_factory.mktemp("sharing") / "workspace")
    with Server(folder, "--share") as server:
        yield server


def enter(visit, server, role, address):
    return visit(link_address(f"{server.url}/{address}", server.links[role].partition("key=")[2]))


def save_view(visitor, title, note):
    visitor.click("Share view")
    visitor.page.get_by_role("textbox", name="Title").fill(title)
    visitor.page.get_by_role("textbox", name="Note").fill(note)
    visitor.click("Save view")
    return visitor.page.locator("pre code").last.inner_text()


def test_a_visitor_without_a_link_sees_nothing_on_any_page(sharing, visit):
    visitor = visit(sharing.url)
    for path in ["", *URLS, "?key=wrong", "?key="]:
        visitor.open(f"{sharing.url}/{path}")
        assert visitor.status == 403
        assert visitor.page.locator("h1").all_inner_texts() == ["A link is needed"]
    opens = """address => new Promise(answer => {
        const socket = new WebSocket(address);
        socket.onopen = () => answer(true);
        socket.onerror = () => answer(false);
    })"""
    stream = f"ws://127.0.0.1:{sharing.port}/_stcore/stream"
    assert not visitor.page.evaluate(opens, stream)
    assert visitor.open(sharing.links["viewer"]).page.evaluate(opens, stream)


def test_pictures_downloads_and_uploads_need_a_link_too(sharing, visit):
    viewer = enter(visit, sharing, "viewer", "eigenregions")
    picture = viewer.main.locator('img[src*="/media/"]').first.get_attribute("src")
    viewer.click("Download")
    with viewer.page.expect_download() as started:
        viewer.page.get_by_role("button", name="SVG").click()
    for address in (picture, started.value.url, f"{sharing.url}/_stcore/host-config"):
        assert viewer.context.request.get(address).status == 200
        assert sharing.request(urlsplit(address).path).status == 403
    assert (
        "A link is needed"
        in viewer.context.request.put(f"{sharing.url}/_stcore/upload_file/session/file").text()
    )


def test_a_viewer_is_offered_no_way_to_write_on_any_page(sharing, visit):
    def offers(visitor):
        buttons = visitor.main.locator("button").all_inner_texts()
        uploads = visitor.main.locator('input[type="file"]').count()
        return [text for text in buttons if WRITES.search(text)] + ["upload"] * uploads

    viewer, owner = visit(sharing.links["viewer"]), visit(sharing.links["owner"])
    for form in ("runs?show=new", "data?view=import", "share"):
        assert offers(owner.open(f"{sharing.url}/{form}")), form
        assert offers(viewer.open(f"{sharing.url}/{form}")) == []
    assert {title: found for title in TITLES if (found := offers(viewer.go(title)))} == {}
    viewer.go("Distances").click("Share view")
    assert viewer.page.get_by_role("button", name="Save view").count() == 0


def test_a_double_click_revokes_one_link_after_asking_and_its_tab_says_so(sharing, visit):
    links = Links(Workspace(sharing.folder))
    secrets = [links.create(Role.VIEWER, "brief") for _ in range(3)]
    first = next(link for link in links.all() if link.name == "brief")
    (secret,) = (secret for secret in secrets if links.find(secret) == first)
    viewer = visit(f"{sharing.url}/distances?key={secret}")
    assert "fit" in viewer.text()

    owner = enter(visit, sharing, "owner", "share")
    yours = owner.main.locator('[class*="st-key-link-"]').filter(has_text="Your link")
    assert "Owner printed by serve" in yours.inner_text()
    before = links.all()
    owner.main.locator(f".st-key-link-{first.link_id}").get_by_role("button").dblclick()
    owner.settle()
    assert links.all() == before
    owner.page.get_by_role("button", name="Yes, revoke").dblclick(delay=150)
    owner.settle()
    assert links.all() == [link for link in before if link != first]
    expect(viewer.page.locator("h1")).to_have_text("Your link was revoked")


def test_one_link_shows_a_newcomer_the_saved_view_with_its_title_and_note(sharing, visit):
    owner = enter(visit, sharing, "owner", "photos?class=skin&order=best&page=2")
    save_view(owner, "Second best", "Mind the hands.")
    owner.click("Make a viewer link to it")
    newcomer = visit(owner.page.locator("pre code").last.inner_text())
    assert all(text in newcomer.text() for text in ("Second best", "Mind the hands.", "\n9. "))

    newcomer.select("Order", "By name")
    assert newcomer.query["page"] == "1"
    newcomer.go("Share").click("Second best", "link")
    assert all(text in newcomer.text() for text in ("Second best", "\n9. "))


def test_a_saved_view_of_correction_errors_keeps_its_cell_and_its_numbers(workspace, serve, visit):
    def measure(error):
        rows = pd.DataFrame({"method": ["auto", "grey-world", UNCORRECTED], "error": [error, 8, 9]})
        rows = rows.assign(photo="a", number=1, generated=False, cast_name="warm")
        with workspace.write() as cursor:
            replace_errors(cursor, SIMULATED, rows.assign(classes=[["sky"]] * 3))

    measure(1.25)
    visitor = visit(f"{serve(workspace.folder).url}/corrections")
    cell = '.mark-rect [aria-label*="method: grey-world"][aria-label*="Class: sky"]'
    visitor.main.locator(cell).first.click(force=True)
    visitor.wait_for("Where grey-world errs most: sky")
    address = save_view(visitor, "Before the change", "")
    measure(7.5)
    text = visitor.open(address).text()
    assert all(said in text for said in ("Before the change", "1.25", "grey-world errs most: sky"))
    assert "7.50" in visitor.go("Runs").go("Correction errors").text()


def test_a_view_is_saved_only_where_it_can_be_frozen(demo_server, visit):
    visitor, offers = visit(demo_server.url), {}
    for title in ("Distances", "Compare", "Data", "Playground", "Runs", "Tune", "Classify"):
        if visitor.go(title).page.get_by_role("button", name="Share view").count():
            visitor.click("Share view")
            offers[title] = visitor.page.get_by_role("button", name="Save view").count()
            visitor.page.keyboard.press("Escape")
            visitor.settle()
    assert offers == {
        "Distances": 1,
        "Compare": 1,
        "Data": 0,
        "Playground": 0,
        "Runs": 0,
        "Tune": 0,
    }


def test_a_saved_link_outlives_later_runs_and_holds_no_secret(sharing, visit, cli):
    secret = sharing.links["owner"].partition("key=")[2]
    owner = visit(f"{sharing.url}/distances?class=skin&key={secret}")
    answer = owner.main.locator(".st-key-answer").inner_text()
    address = save_view(owner, "Skin first", "See the grid.")
    assert secret not in address + owner.page.url + owner.page.content()
    assert visit(address).status == 403

    cli("--workspace", sharing.folder, "run", "--segmenter", "grid", "--class", "sky")
    viewer = visit(sharing.links["viewer"]).open(address)
    assert all(text in viewer.text() for text in ("Skin first", "See the grid.", answer))
    viewer.click("sky", "radio")
    assert "Skin first" not in viewer.text()
    viewer.open(f"{sharing.url}/share").click("Skin first", "link")
    assert answer in viewer.text()

    refused = cli("--workspace", sharing.folder, "runs", "delete", "1", check=False)
    assert refused.returncode
    assert "Skin first" in refused.stderr


def test_the_report_opens_offline(sharing, visit, tmp_path):
    viewer = enter(visit, sharing, "viewer", "share?run=1")
    with viewer.page.expect_download() as started:
        viewer.page.get_by_role("button", name="Download report").click()
    started.value.save_as(tmp_path / "report.html")
    asked = []
    viewer.context.set_offline(True)
    reader = viewer.context.new_page()
    reader.on("request", lambda request: asked.append(request.url))
    reader.goto((tmp_path / "report.html").as_uri())
    expect(reader.locator("svg text", has_text="kmeans").first).to_be_visible()
    assert [address for address in asked if not address.startswith(("file:", "data:"))] == []


class UvicornServer(Server):
    def command(self, options):
        run = ["app:app", "--app-dir", ROOT, "--host=127.0.0.1", f"--port={self.port}"]
        return [sys.executable, "-m", "uvicorn", *run]


def test_streamlit_run_serves_the_local_owner_and_no_proxy(workspace, serve, visit):
    server = serve(workspace.folder)
    assert "streamlit" in server.process.args
    assert "Make a link" in visit(f"{server.url}/share").text()
    assert server.request("/share", {"X-Forwarded-For": "127.0.0.1"}).status == 403
    assert server.request("/share", {"Host": "photos.example"}).status == 403


def test_another_server_needs_a_link(workspace, visit):
    with UvicornServer(workspace.folder) as server:
        assert visit(f"{server.url}/share").status == 403
        secret = Links(workspace).create(Role.OWNER, "")
        assert "Make a link" in visit(f"{server.url}/share?key={secret}").text()


def test_hostile_names_stay_text(workspace, tmp_path, cli, serve, visit):
    folder = write_scenes(tmp_path / "scenes", 24)
    classes = folder / "classes.csv"
    classes.write_text(classes.read_text().replace("sky", HOSTILE))
    for path in list(folder.glob("*/*")):
        path.rename(path.with_stem(f"![a](leak) **b** {path.stem}"))
    cli("import", folder, "--name", HOSTILE)
    cli(
        "run", "--name", HOSTILE, "--class", HOSTILE, "--segmenter", "kmeans", "--segmenter", "grid"
    )
    server = serve(workspace.folder)
    Links(workspace).create(Role.VIEWER, HOSTILE)

    visitor = visit(server.url)
    visitor.open(save_view(visitor, HOSTILE, HOSTILE))
    assert visitor.main.get_by_test_id("stAlert").inner_text().count("**b**") == 2
    live = '[src*="leak"], a[href$="leak"], a[href*="//www."], .katex, strong:text-is("b")'
    found, shown = {}, []
    for title in TITLES:
        if marks := visitor.go(title).main.locator(live).all():
            found[title] = marks[0].evaluate("mark => mark.parentElement.outerHTML")
        if HOSTILE in visitor.text().replace("\N{WORD JOINER}", ""):
            shown.append(title)
    assert found == {}
    assert {*TITLES[:6], "Share"} <= set(shown)
