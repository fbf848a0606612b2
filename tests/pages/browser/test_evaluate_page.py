from urllib.parse import parse_qsl, urlsplit

from tests.engine.workflows.evaluate.streets import write_streets


def test_from_the_form_to_the_photos_behind_each_kind_of_number(serve, visit, tmp_path):
    files = write_streets(tmp_path / "files")
    server = serve(tmp_path / "workspace")
    visitor = visit(f"{server.url}/predictions")
    page = visitor.page
    page.get_by_role("combobox", name="Truth").fill(str(files / "streets"))
    page.keyboard.press("Enter")
    page.get_by_label("Folders of predicted maps").fill(f"{files / 'good'}\n{files / 'poor'}")
    visitor.main.get_by_role("button", name="Evaluate").click()
    page.get_by_text("good is best").wait_for()

    def follow(view, mark):
        visitor.open(f"{server.url}/evaluate?evaluation=1&{view}")
        target = page.locator(mark).last
        target.scroll_into_view_if_needed()
        number = target.text_content()
        target.click(force=True)
        page.locator(".panels").first.wait_for()
        visitor.settle()
        assert number in page.locator(".st-key-answer").inner_text()
        return dict(parse_qsl(urlsplit(page.url).query))

    numbers = ".role-mark.mark-text text"
    assert follow("measure=recall", f"{numbers}:text-matches('^0\\\\.')")["measure"] == "recall"
    assert follow("view=tags", f"{numbers}:text-matches('^0\\\\.')")["tag"] == "val"
    address = follow("view=confusion&segmenter=poor", f"{numbers}:text-is('100.0')")
    assert (address["class"], address["predicted"]) == ("car", "road")
    assert follow("view=where", f"{numbers}:text-matches('^[0-9]+%')")["component"] == "3"

    visitor.open(f"{server.url}/evaluate?evaluation=1")
    visitor.click("Delete")
    visitor.click("Yes, delete")
    page.get_by_text("Nothing has been evaluated yet").wait_for()
