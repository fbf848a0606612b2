from eigenregions.db.workspace import Workspace
from eigenregions.engine.workflows.data.importing import import_paths
from tests.engine.workflows.audit.planted import FLIPPED, write_planted
from tests.pretrained import need_dinov2


def test_from_starting_an_audit_to_each_choice_and_its_undoing(serve, visit, tmp_path):
    need_dinov2()
    workspace = Workspace(tmp_path / "workspace")
    import_paths(workspace, [write_planted(tmp_path / "planted")])
    server = serve(workspace.folder)
    visitor = visit(f"{server.url}/audit")
    page = visitor.page

    def press(name, then):
        visitor.main.get_by_role("button", name=name).first.click()
        page.get_by_text(then).first.wait_for(timeout=120_000)
        visitor.settle()

    press("Start the audit", "fits better upside down")
    press("Leave out", "1 marked as left out")
    press("Undo", "of the 30 masks is suspect.")
    press("Fine", "1 marked as fine")
    for _ in range(2):  # the second time, Label has a queue that has moved on
        visitor.main.get_by_role("link", name="Label").first.click()
        visitor.wait_for(f": {FLIPPED}, from planted")
        page.locator('[data-action="next"]').click()
        visitor.wait_for("Photo 2 of")
        visitor.go("Audit")

    visitor.open(f"{server.url}/audit?view=leaks")
    press("Group all", "All are grouped")
    press("Ungroup all", "1 is not grouped yet")

    visitor.open(f"{server.url}/audit?view=shift")
    assert "train (20 photos)" in visitor.text()
