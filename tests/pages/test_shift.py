from eigenregions.engine.workflows.data.datasets import rename_dataset
from eigenregions.pages.parts.audit import shift
from eigenregions.pages.parts.server import access
from tests.pages.test_addresses import copied, opened, press, said  # noqa: F401

ANSWER = "(20 photos) to **south** (12 photos)"


def test_only_the_owner_starts_a_large_comparison(copied, monkeypatch):  # noqa: F811
    def seen_by(role):
        monkeypatch.setattr(access, "_role", lambda: role)
        return opened("audit", view="shift", a="dataset:1", b="dataset:2")

    assert ANSWER in said(seen_by("viewer"))
    monkeypatch.setattr(shift, "_MOST_UNASKED_PHOTOS", 31)
    assert "The owner can start it" in said(seen_by("viewer"))
    app = seen_by("owner")
    assert "goes through 32 photos" in said(app)
    press(app, "Compare")
    assert ANSWER in said(app)
    assert ANSWER in said(seen_by("viewer"))
    rename_dataset(copied, "north", "east")
    assert "The owner can start it" in said(seen_by("viewer"))
