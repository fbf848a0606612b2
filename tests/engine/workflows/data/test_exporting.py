import json
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

from eigenregions.db.workspace import Workspace
from eigenregions.engine.errors import InputError
from eigenregions.engine.scenes.scene import scene
from eigenregions.engine.workflows.data.backup import back_up, restore_backup
from eigenregions.engine.workflows.data.export_masks import export_masks
from eigenregions.engine.workflows.data.importing import import_paths
from tests.engine.workflows.data.helpers import (
    count,
    put_mask,
    query,
    stored_files,
    stripes,
    verdicts,
)

CLASSES = [
    "sky",
    "vegetation",
    "skin",
    "person",
    "tie",
    "tree",
    "water",
    "=cost",
    "ciel, gris",
    "12",
]


@pytest.fixture
def labelled(workspace, scenes):
    import_paths(workspace, [scenes], tags=["mine"])
    tangled = stripes(
        "person", "person+tie", "unknown", "other", "tree", "=cost", "ciel, gris", "12",
        looked_for=["tie", "water", "sky"], may_contain={"tree": ("sky",)},
    )  # fmt: skip
    put_mask(workspace, "zoe", "scene-000", tangled)
    put_mask(workspace, "zoe", "scene-001", stripes("other", looked_for=["skin"]))
    put_mask(workspace, "ann/..", "scene-002", stripes("other", "sky", looked_for=["sky"]))
    put_mask(workspace, "zoe", "scene-002", stripes("sky", "other", looked_for=["sky"]))
    return workspace


@pytest.mark.parametrize("coco", [False, True])
@pytest.mark.parametrize("name", ["out", "out.zip"])
def test_importing_an_export_gives_the_same_labels(labelled, tmp_path, coco, name):
    assert export_masks(labelled, tmp_path / name, coco=coco) == 10
    again = Workspace(tmp_path / "again")
    assert not [p for report in import_paths(again, [tmp_path / name]) for p in report.problems]
    before, after = verdicts(labelled, CLASSES), verdicts(again, CLASSES)
    assert [key for key in before if before[key] != after[key]] == []
    assert count(again, "tags") == 6


def test_pycocotools_reads_the_export(cli, workspace, scenes, tmp_path):
    import_paths(workspace, [scenes])
    cli("export", "masks", "--out", tmp_path / "out", "--format", "coco")
    coco = COCO(tmp_path / "out" / "scenes" / "annotations" / "instances_default.json")
    [sky] = coco.loadAnns(coco.getAnnIds(imgIds=1, catIds=coco.getCatIds(["sky"])))
    expected = np.asarray(Image.open(scenes / "masks" / "scene-000.png")) == 1
    np.testing.assert_array_equal(coco.annToMask(sky), expected)
    assert (tmp_path / "out" / "scenes" / "images" / coco.imgs[1]["file_name"]).is_file()


@pytest.mark.parametrize("coco", [False, True])
def test_large_turned_photos_with_one_stem_survive_an_export(workspace, tmp_path, coco):
    for number, part in enumerate("ab"):
        for kind in "images", "masks":
            (tmp_path / "phone" / kind / part).mkdir(parents=True)
        exif = Image.Exif()
        exif[274] = 6
        photo = Image.fromarray(scene(number)[0]).resize((1200, 900))
        photo.save(tmp_path / "phone" / "images" / part / "img.jpg", exif=exif)
        values = np.zeros((1200, 900), np.uint8)
        values[: 300 + 300 * number] = 1
        Image.fromarray(values).save(tmp_path / "phone" / "masks" / part / "img.png")
    (tmp_path / "phone" / "classes.csv").write_text("value,class\n0,other\n1,sky\n")
    import_paths(workspace, [tmp_path / "phone"])
    export_masks(workspace, tmp_path / "out", coco=coco)
    again = Workspace(tmp_path / "again")
    import_paths(again, [tmp_path / "out"])
    assert query(again, "SELECT photo, share FROM results.masks") == [("img", 0.25), ("img-2", 0.5)]
    assert count(again, "photos WHERE height > width") == 2


def test_an_export_never_overwrites(labelled, scenes):
    with pytest.raises(InputError, match="already holds"):
        export_masks(labelled, scenes)


def test_a_backup_restores_and_never_over_data(cli, labelled, tmp_path):
    file, new = tmp_path / "backup.zip", tmp_path / "new"
    (labelled.folder / "models").mkdir()
    (labelled.folder / "models" / "1.npz").write_bytes(b"arrays")
    cli("backup", file)
    assert json.loads(cli("--workspace", new, "datasets", "list", "--format", "json").stdout) == []
    cli("--workspace", new, "restore", file)
    assert verdicts(Workspace(new), CLASSES) == verdicts(labelled, CLASSES)
    assert (new / "models" / "1.npz").read_bytes() == b"arrays"
    assert stored_files(Workspace(new)) == stored_files(labelled)
    put_mask(Workspace(new), "eve", "scene-003", stripes("sky"))
    assert "already holds data" in cli("--workspace", new, "restore", file, check=False).stderr
    assert count(Workspace(new), "(SELECT DISTINCT mask_id FROM masks)") == 11


def test_a_backup_has_commits_that_are_in_the_journal_and_keeps_the_lock(
    workspace, scenes, tmp_path
):
    with workspace.read(), ThreadPoolExecutor(1) as other:  # a page keeps the file open
        other.submit(import_paths, workspace, [scenes]).result()
        other.submit(back_up, workspace, tmp_path / "backup.zip").result()
        assert workspace.database.path.with_suffix(".duckdb.wal").stat().st_size
        opening = [sys.executable, "-c", "import duckdb, sys; duckdb.connect(sys.argv[1])"]
        opened = subprocess.run([*opening, workspace.database.path], capture_output=True)
        assert b"Could not set lock" in opened.stderr
    restored = Workspace(tmp_path / "restored")
    restore_backup(tmp_path / "backup.zip", restored)
    assert count(restored, "results.masks") == 18


def test_what_is_not_a_sound_backup_is_refused(labelled, scenes, tmp_path):
    with pytest.raises(InputError, match="one of the inputs"):
        back_up(labelled, scenes / "classes.csv", overwrite=True)
    file, new = tmp_path / "backup.zip", Workspace(tmp_path / "new")
    back_up(labelled, file)
    sound = file.read_bytes()
    middle = len(sound) // 2
    for damaged in sound[:middle], sound[:middle] + b"x" * 99 + sound[middle + 99 :]:
        file.write_bytes(damaged)
        with pytest.raises(InputError, match=r"cut short|damaged"):
            restore_backup(file, new)
    file.write_bytes(sound)
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("../outside", "")
    with pytest.raises(InputError, match="no part of a backup"):
        restore_backup(file, new)
    assert not stored_files(new)


def test_two_coco_files_in_one_folder_are_two_data_sets(workspace, scenes, tmp_path):
    import_paths(workspace, [scenes])
    export_masks(workspace, tmp_path / "out", coco=True)
    first = tmp_path / "out" / "scenes" / "annotations" / "instances_default.json"
    document = json.loads(first.read_text())
    del document["annotations"][0]
    first.with_name("second.json").write_text(json.dumps(document))
    again = Workspace(tmp_path / "again")
    for file in first, first.with_name("second.json"):
        import_paths(again, [file])
    assert count(again, "current_masks") == 12
