import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image

from eigenregions.db.queries.masks import mask_records
from eigenregions.db.workspace import Workspace
from eigenregions.engine.commands.main import main
from eigenregions.engine.errors import InputError
from eigenregions.engine.runtime.processes import PHOTOS_PER_PROCESS, processes
from eigenregions.engine.workflows.data import import_batches, import_reading, importing
from eigenregions.engine.workflows.data.datasets import rename_dataset
from eigenregions.engine.workflows.data.grouping import group_photos
from eigenregions.engine.workflows.data.import_maps import import_maps
from eigenregions.engine.workflows.data.import_options import ImportOptions
from eigenregions.engine.workflows.data.import_preview import preview_photos
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.photo_sources import load_mask
from tests.engine.workflows.data.helpers import count, fill_mask, query, stored_files, verdicts

FIRST_SKY = "SELECT dataset, share FROM results.masks WHERE photo = 'scene-000' AND class = 'sky'"


def test_shares_are_those_of_the_mask_files(workspace, scenes):
    import_paths(workspace, [scenes])
    rows = query(workspace, "SELECT photo, class, share FROM results.masks")
    assert len(rows) == 18
    for photo, name, share in rows:
        values = np.asarray(Image.open(scenes / "masks" / f"{photo}.png"))
        assert share == pytest.approx(
            np.mean(values == {"sky": 1, "vegetation": 2, "skin": 3}[name])
        )


def test_another_process_stores_the_same(workspace, scenes, tmp_path, monkeypatch):
    @contextmanager
    def only_a_process(local, _, module):
        with processes(local, PHOTOS_PER_PROCESS, module) as workers, workers.elsewhere():
            yield workers

    def twice(workspace):
        renames = {"skin": "face", "typo": "x"}
        reports = import_paths(workspace, [scenes], renames=renames, jobs=2)
        with workspace.write() as cursor:  # shows whether a known photo is stored anew
            cursor.execute("UPDATE photos SET signature = signature || 'x'")
        monkeypatch.setattr(importing, "group_photos", lambda _: None)
        reports += import_paths(workspace, [scenes], renames=renames, jobs=2)
        rows = [query(workspace, f"FROM {table} ORDER BY ALL") for table in tables]
        return reports, stored_files(workspace), rows

    tables = "mask_shares", "dataset_photos", "(SELECT digest, picture, signature FROM photos)"
    expected = twice(Workspace(tmp_path / "threads"))
    monkeypatch.setattr(importing, "processes", only_a_process)
    monkeypatch.delattr(import_reading, "decode_photo")
    assert twice(workspace) == expected


def test_an_import_loads_no_slow_library(scenes):
    code = f"from {main.__module__} import main; import sys, atexit; "
    code += "atexit.register(lambda: print(*sys.modules)); main()"
    loaded = subprocess.check_output([sys.executable, "-c", code, "import", scenes], text=True)
    assert "cv2" in loaded.split()
    assert not {"numba", "pandas", "scipy", "sklearn", "altair"} & set(loaded.split())


def test_the_same_files_add_nothing_and_are_not_decoded(workspace, scenes, monkeypatch):
    import_paths(workspace, [scenes])
    rename_dataset(workspace, "scenes", "mine")
    files = stored_files(workspace)
    monkeypatch.delattr(import_reading, "decode_photo")
    [report] = import_paths(workspace, [scenes])
    assert (report.name, report.photos, report.new_photos, report.new_masks) == ("mine", 6, 0, 0)
    assert [count(workspace, table) for table in ("photos", "masks", "dataset_photos")] == [6, 6, 6]
    assert stored_files(workspace) == files


def test_a_correction_adds_a_revision_also_when_it_is_undone(workspace, scenes):
    path = scenes / "masks" / "scene-000.png"
    original = path.read_bytes()
    import_paths(workspace, [scenes])
    before = query(workspace, FIRST_SKY)
    fill_mask(path, 1)
    import_paths(workspace, [scenes])
    assert query(workspace, FIRST_SKY) == [("scenes", 1.0)]
    path.write_bytes(original)
    import_paths(workspace, [scenes])
    assert query(workspace, FIRST_SKY) == before
    assert count(workspace, "masks") == 8


def test_a_moved_folder_is_known_again(workspace, scenes, tmp_path):
    import_paths(workspace, [scenes])
    (tmp_path / "elsewhere").mkdir()
    moved = scenes.rename(tmp_path / "elsewhere" / "scenes")
    import_paths(workspace, [moved])
    fill_mask(moved / "masks" / "scene-000.png", 1)
    import_paths(workspace, [moved])
    assert query(workspace, FIRST_SKY) == [("scenes", 1.0)]


def test_one_photo_with_two_masks_keeps_the_first_and_says_so(workspace, scenes, monkeypatch):
    monkeypatch.setattr(import_batches, "COMMIT_SECONDS", 0)
    shutil.copy(scenes / "images" / "scene-000.jpg", scenes / "images" / "twin.jpg")
    fill_mask(scenes / "masks" / "twin.png", 1)
    for _ in range(2):
        [report] = import_paths(workspace, [scenes])
    [problem] = report.problems
    assert "twin.jpg" in problem and "scene-000.jpg" in problem
    assert count(workspace, "masks") == 6
    assert query(workspace, FIRST_SKY)[0][1] < 1


def test_an_interrupted_import_resumes_and_can_be_grouped(workspace, scenes, monkeypatch):
    monkeypatch.setattr(import_batches, "COMMIT_SECONDS", 0)

    def interrupt(stage, done, total):
        if done > 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_paths(workspace, [scenes], progress=interrupt)
    assert count(workspace, "photos WHERE held_out IS NULL") == 4
    group_photos(workspace)
    assert count(workspace, "photos WHERE held_out IS NULL") == 0
    [report] = import_paths(workspace, [scenes])
    assert (report.new_photos, report.new_masks, count(workspace, "masks")) == (2, 2, 6)


def test_a_lost_picture_comes_back_with_the_next_import(workspace, scenes):
    import_paths(workspace, [scenes])
    files = stored_files(workspace)
    shutil.rmtree(workspace.pictures.folder)
    import_paths(workspace, [scenes])
    assert stored_files(workspace) == files


def test_imports_at_once_store_everything_once(cli, workspace, scenes):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: cli("import", scenes), range(2)))
    tables = "datasets", "photos WHERE grouped", "dataset_photos", "masks"
    assert [count(workspace, table) for table in tables] == [1, 6, 6, 6]


def test_bad_files_are_listed_while_the_rest_goes_on(cli, workspace, scenes):
    photo = scenes / "images" / "scene-001.jpg"
    photo.write_bytes(photo.read_bytes()[:2000])
    fill_mask(scenes / "masks" / "scene-002.png", 77)
    Image.new("L", (50, 200)).save(scenes / "masks" / "scene-003.png")
    done = cli("import", scenes.with_name("absent"), scenes, check=False)
    assert done.returncode == 1
    for cause in "absent", "scene-001.jpg", "scene-002.png", "77", "scene-003.png":
        assert cause in done.stderr
    assert count(workspace, "masks") == 3


def test_a_zip_with_a_name_renames_and_tags(cli, workspace, scenes, tmp_path):
    archive = shutil.make_archive(tmp_path / "packed", "zip", scenes)
    cli(
        "import", archive, "--name", "été", "--rename", "Vegetation=Plants", "--tag", "Bluish  Cast"
    )
    [listed] = json.loads(cli("datasets", "list", "--format", "json").stdout)
    assert (listed["name"], listed["photos"]) == ("été", 6)
    assert listed["classes"] == ["plants", "skin", "sky"]
    assert query(workspace, "SELECT tag, count(*) FROM tags GROUP BY tag") == [("bluish cast", 6)]
    assert not any((workspace.folder / "scratch").iterdir())


def test_a_segmenters_maps_attach_to_photos_and_never_speak_for_a_class(
    workspace, scenes, tmp_path
):
    import_paths(workspace, [scenes])
    before = verdicts(workspace, ["sky"])
    maps = tmp_path / "maps"
    maps.mkdir()
    for name in "scene-000", "scene-001", "stranger":
        fill_mask(maps / f"{name}.png", 1)
    report = import_maps(workspace, maps, "a-net", classes_file=scenes / "classes.csv")
    assert report.new_masks == 2
    assert any("stranger" in problem for problem in report.problems)
    assert import_maps(workspace, maps, "a-net", classes_file=scenes / "classes.csv").new_masks == 0
    assert verdicts(workspace, ["sky"]) == before
    assert count(workspace, "results.masks") == 18


@pytest.mark.parametrize("name", ["kmeans", "Human", "best", "net:k=2", " "])
def test_a_segmenter_cannot_take_a_reserved_name(workspace, scenes, name):
    with pytest.raises(InputError, match="name"):
        import_maps(workspace, scenes / "masks", name)


def test_the_real_photos_have_their_known_counts_and_no_copies(workspace, shared):
    reports = import_paths(workspace, [shared / "photos"])
    assert {report.name: report.masks for report in reports} == {
        "objects": 356, "people": 384, "portraits": 38, "scenes": 470,
    }  # fmt: skip
    [(groups, held_out)] = query(
        workspace, "SELECT count(DISTINCT photo_group), avg(held_out::INTEGER) FROM photos"
    )
    assert groups == 1248
    assert held_out == pytest.approx(0.2, abs=0.03)
    sky = count(workspace, "results.masks WHERE class = 'sky' AND share >= 0.01")
    assert sky == pytest.approx(463, abs=5)


def test_a_bare_map_keeps_its_regions_at_the_working_size(workspace, scenes, tmp_path):
    import_paths(workspace, [scenes])
    (tmp_path / "maps").mkdir()
    stripes = np.tile(np.arange(5, dtype=np.uint8).repeat(64), (240, 1))
    Image.fromarray(stripes).save(tmp_path / "maps" / "scene-000.png")
    import_maps(workspace, tmp_path / "maps", "stripes")
    with workspace.read() as cursor:
        [record] = mask_records(cursor, [7]).values()
    assert load_mask(workspace.pictures, record).resized((64, 48)).regions.max() == 4
    assert count(workspace, "mask_shares WHERE mask_id = 7") == 0


def test_a_renaming_that_meets_no_class_is_pointed_out(workspace, scenes):
    reports = import_paths(workspace, [scenes], renames={"skye": "air", "skin": "face"})
    [note] = [note for report in reports for note in report.notes]
    assert "'skye'" in note


def test_masks_without_a_legend_are_previewed_then_named(workspace, scenes):
    (scenes / "classes.csv").unlink()
    counts = (
        preview_photos(workspace, scenes, ImportOptions())
        .class_counts()
        .set_index("class")["photos"]
    )
    assert (counts["value 0"], counts["value 1"]) == (6, 5)
    assert not stored_files(workspace)
    assert import_paths(workspace, [scenes])[0].problems
    import_paths(workspace, [scenes], renames={"value 0": "other", "value 1": "sky"})
    assert count(workspace, "results.masks WHERE class = 'sky' AND share > 0") == 5
