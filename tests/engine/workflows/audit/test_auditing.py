import json
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import eigenregions as er
from eigenregions.db.queries import audits, groups
from eigenregions.db.queries.differences import changes_since
from eigenregions.db.workspace import Workspace
from eigenregions.engine.errors import InputError
from eigenregions.engine.workflows.audit.auditing import run_audit
from eigenregions.engine.workflows.data.datasets import remove_dataset
from eigenregions.engine.workflows.explore.report import report
from eigenregions.engine.workflows.jobs.job import CancelledError
from eigenregions.engine.workflows.study.plan import pinned_sources, queue_run
from eigenregions.engine.workflows.study.settings import Settings
from tests.engine.workflows.audit.planted import FLIPPED, MIRRORED, ORIGINAL, audited_workspace
from tests.engine.workflows.evaluate.streets import evaluated as evaluate_stored


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return audited_workspace(tmp_path_factory.mktemp("audit")).folder.parent


@pytest.fixture
def files(built, tmp_path):
    return shutil.copytree(built / "planted", tmp_path / "planted")


@pytest.fixture
def storage(built, tmp_path, linger):
    return linger(Workspace(shutil.copytree(built / "workspace", tmp_path / "workspace")))


@pytest.fixture
def library(storage):
    return er.Workspace(storage.folder)


@pytest.fixture
def audit(storage):
    return er.Audit(storage, [1])


def test_the_planted_faults_are_found_and_nothing_else(audit):
    masks = audit.masks
    assert len(masks) == 30
    assert masks["score"].is_monotonic_decreasing
    suspects = masks[masks["suspect"]][["photo", "reason"]]
    assert suspects.to_numpy().tolist() == [[FLIPPED, "fits better upside down"]]
    [leak] = audit.leaks.to_dict("records")
    assert {leak["photo"], leak["other_photo"]} == {ORIGINAL, MIRRORED}
    assert (leak["kind"], leak["grouped"]) == ("mirror image", False)


def test_a_mask_that_is_left_out_reaches_no_later_work(audit, library, storage):
    def pinned(run_id):
        return set(pinned_sources(storage, run_id)[0]["photo"])

    def tuned_on():
        return library.tune("grid", "sky", trials=2).summary["training_photos"]

    def evaluated():
        return set(evaluate_stored(storage, "planted", "grid")[1].photos["photo"])

    settings = Settings.checked(classes=["sky"], segmenters=["grid"])
    before, tuned = queue_run(storage, settings), tuned_on()
    audit.leave_out(FLIPPED)
    assert pinned(before) - pinned(queue_run(storage, settings)) == {FLIPPED}
    assert tuned_on() == tuned - 1
    assert evaluated() == pinned(before) - {FLIPPED}
    with storage.read() as cursor:
        assert changes_since(cursor, before).summary() == "1 photo left out"
    audit.undo(FLIPPED)
    audit.mark_fine(FLIPPED)
    assert pinned(queue_run(storage, settings)) == pinned(before) == evaluated()


def test_training_does_not_see_a_mask_that_is_left_out(audit, library, monkeypatch):
    def count(workspace, photos, *others):
        raise LookupError(len(photos.datasets))

    monkeypatch.setattr("eigenregions.engine.workflows.apply.training.fit_stored", count)
    audit.leave_out([FLIPPED, "planted/images/train/p04.png"])
    with pytest.raises(LookupError, match=r"^18$"):
        library.train(classes=["sky"])


def test_a_choice_outlives_the_next_audit_but_not_a_mended_mask(audit, library, files):
    audit.leave_out(FLIPPED)
    assert library.audit().masks["choice"][0] == "left out"
    path = files / f"masks/train/{FLIPPED}.png"
    Image.fromarray(np.asarray(Image.open(path))[::-1]).save(path)
    library.import_photos(files, name="planted")
    assert audit.notes == ["planted: 1 mask came or changed since."]
    masks = library.audit().masks
    assert (len(masks), masks["suspect"].any(), masks["choice"].count()) == (30, False, 0)


def test_grouping_keeps_a_leak_out_of_training_and_can_be_undone(audit, storage):
    def training():
        with storage.read() as cursor:
            return len(groups.training_photo_ids(cursor)), len(groups.joins(cursor))

    assert (audit.group_leaks(), audit.group_leaks()) == (2, 0)
    assert (training(), audit.leaks["grouped"].all()) == ((19, 1), True)
    assert audit.ungroup_leaks() == 2
    assert (training(), audit.leaks["grouped"].any()) == ((20, 0), False)


def test_one_file_in_two_splits_is_a_leak(audit, library, files):
    for part in "images", "masks":
        shutil.copy(files / part / "train/p00.png", files / part / "val/again.png")
    library.import_photos(files, name="planted")
    [leak] = audit.leaks.query("kind == 'same file'").to_dict("records")
    assert (leak["photo"], leak["other_photo"]) == ("p00", "again")


def test_an_audit_that_is_cut_off_leaves_the_last_one(audit, storage):
    def cancel(stage, done, total):
        if stage.startswith("Checking"):
            raise CancelledError("Cancelled.")

    before = audit.masks
    with pytest.raises(CancelledError):
        run_audit(storage, progress=cancel)
    pd.testing.assert_frame_equal(audit.masks, before)


def test_what_comes_during_an_audit_is_reported_as_unchecked(audit, library, storage, files):
    def import_once(stage, done, total):
        if stage.startswith("Checking") and not (files / "images/val/late.png").exists():
            for part in "images", "masks":
                Image.open(files / part / "train/p00.png").rotate(180).save(
                    files / part / "val/late.png"
                )
            library.import_photos(files, name="planted")

    run_audit(storage, progress=import_once)
    assert audit.notes == [
        "planted: 1 mask came or changed since.",
        "planted: audit again to check 1 new photo for leaks.",
    ]


def test_a_mirror_image_is_not_independent_in_a_shift(library, files, tmp_path):
    few = tmp_path / "few"
    shutil.copytree(files, few, ignore=shutil.ignore_patterns("p0[0-46-9]*", "p1*", "p2[0-8]*"))
    library.import_photos(few)
    assert set(library.shift("planted", "few").table["groups_b"]) == {1}


@pytest.mark.parametrize(
    ("count", "paint", "words"),
    [
        (10, lambda values, random: values, "Too few masks: it has 10"),
        (30, lambda values, random: values * 0 + 1, "one class"),
        (30, lambda values, random: values * 0 + random.integers(1, 4), "cannot predict"),
    ],
)
def test_masks_that_cannot_be_judged_get_a_message(library, files, count, paint, words):
    random = np.random.default_rng(0)
    for number, path in enumerate(sorted(files.glob("masks/*/*.png"))):
        Image.fromarray(paint(np.asarray(Image.open(path)), random).astype(np.uint8)).save(path)
        if number >= count:
            path.unlink()
    library.import_photos(files, name="odd")
    audit = library.audit("odd")
    assert audit.masks.empty
    assert words in " ".join(audit.notes)


def test_removing_a_data_set_erases_its_audit(audit, storage):
    remove_dataset(storage, "planted")
    with storage.read() as cursor:
        assert audits.audits(cursor) == {}
        for table in "audit_masks", "audit_pairs":
            assert cursor.execute(f"FROM {table}").fetchall() == []


def test_the_report_names_photos_only_if_asked(storage):
    html = report(storage, None, audited=True).decode()
    assert "fits better upside down" in html
    assert "Shift from train (A) to val (B)" in html
    assert f"<td>{FLIPPED}<" not in html
    assert f"<td>{FLIPPED}<" in report(storage, None, audited=True, with_photos=True).decode()


def test_the_commands(cli, storage, audit):
    rows = json.loads(cli("audit", "--format=json").stdout)
    assert list(rows[0])[:4] == ["dataset", "photo", "score", "reason"]
    assert (len(rows), rows[0]["photo"]) == (30, FLIPPED)
    cli("audit", "--leave-out", FLIPPED)
    assert audit.masks["choice"][0] == "left out"
    for others in ["--undo", FLIPPED], ["--group"]:
        assert cli("audit", "--fine", FLIPPED, *others, check=False).returncode
    assert audit.masks["choice"][0] == "left out"
    lines = cli("shift", "train", "val", "--format=csv").stdout.splitlines()
    assert lines[0].startswith("class,p_value,verdict,")
    with pytest.raises(InputError, match="No photo called 'p99'"):
        audit.leave_out("p99")
