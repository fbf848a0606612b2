"""Importing again updates a data set, and never mixes two photos up."""

import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from eigenregions.db.queries import catalogue, groups, masks
from eigenregions.db.queries.differences import changes_since
from eigenregions.db.queries.evaluations import annotation_ids
from eigenregions.engine.errors import InputError
from eigenregions.engine.photos import profiles
from eigenregions.engine.photos.containers import png_chunk
from eigenregions.engine.photos.read import decode_photo
from eigenregions.engine.workflows.data import importing, uploads
from eigenregions.engine.workflows.data.datasets import find_photos, remove_dataset, remove_photos
from eigenregions.engine.workflows.data.import_maps import import_maps
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.data.output_guard import export_outputs
from eigenregions.engine.workflows.photo_sources import load_mask
from eigenregions.engine.workflows.study.plan import pinned_sources, queue_run
from eigenregions.engine.workflows.study.settings import Settings
from tests.engine.workflows.data.helpers import (
    count,
    noise,
    put_mask,
    query,
    save_mask,
    sky_rows,
    small_dataset,
    stored_files,
    stripes,
)


def darken(path):
    Image.fromarray((np.asarray(Image.open(path)) * 0.9).astype(np.uint8)).save(path)


def upload(workspace, folder):
    files = [p for p in folder.rglob("*") if p.is_file()]
    named = [(p.relative_to(folder.parent).as_posix(), p.read_bytes()) for p in files]
    staged = uploads.stage(workspace, named)
    [report] = import_paths(workspace, [uploads.content_of(staged)])
    shutil.rmtree(staged)
    return report


def test_an_edited_photo_replaces_its_earlier_version_but_not_in_old_runs(workspace, folder):
    import_paths(workspace, [folder], tags=["mine"])
    put_mask(workspace, "zoe", "a", stripes("sky", looked_for=["sky"]))
    run_id = queue_run(workspace, Settings.checked(folds=2))
    pinned = pinned_sources(workspace, run_id)[1]
    darken(folder / "images" / "a.jpg")
    [report] = import_paths(workspace, [folder])
    assert "replace their earlier versions: images/a.jpg" in report.notes[0]
    assert query(workspace, "SELECT photo_id FROM results.masks WHERE photo = 'a'") == [(4,), (1,)]
    assert count(workspace, "tags WHERE photo_id = 4") == 1
    save_mask(folder.with_name("maps") / "a.png", 5)
    assert not import_maps(workspace, folder.with_name("maps"), "net").problems
    remove_dataset(workspace, "net")  # erases what nothing needs
    assert pinned_sources(workspace, run_id)[1] == pinned
    assert set().union(*(source.pictures for source in pinned)) <= stored_files(workspace)
    with workspace.read() as cursor:
        assert changes_since(cursor, run_id).summary() == "1 photo added, 1 photo removed"
    for name in "zoe", "d":
        remove_dataset(workspace, name)
    assert not stored_files(workspace)


def test_a_mask_never_moves_to_another_photo_of_its_name(workspace, folder):
    import_paths(workspace, [folder])
    original = (folder / "images" / "a.jpg").read_bytes()
    mask = (folder / "masks" / "a.png").read_bytes()
    Image.fromarray(noise(9)).save(folder / "images" / "a.jpg")
    (folder / "masks" / "a.png").unlink()
    import_paths(workspace, [folder])
    assert sky_rows(workspace) == [("d", "b", 10), ("d", "c", 10)]
    (folder / "images" / "a.jpg").write_bytes(original)
    (folder / "masks" / "a.png").write_bytes(mask)
    import_paths(workspace, [folder])
    assert query(workspace, "SELECT photo_id FROM results.masks") == [(1,), (2,), (3,)]


def test_other_photos_with_the_same_names_are_added_however_often(workspace, folder, tmp_path):
    other = small_dataset(tmp_path / "later" / "d", "abc", first_seed=10)
    for path in folder, other, other, folder:
        [report] = import_paths(workspace, [path], name="all")
    assert count(workspace, "results.masks") == 6
    assert "keeps both" in report.notes[0]
    import_paths(workspace, [other], name="all", replace=True)
    assert query(workspace, "SELECT photo_id FROM results.masks") == [(4,), (5,), (6,)]


def test_a_folder_of_other_photos_with_the_same_name_stays_apart(workspace, folder, tmp_path):
    other = small_dataset(tmp_path / "later" / "d", "abc", first_seed=10)
    names = [import_paths(workspace, [path])[0].name for path in (folder, other) * 2]
    assert names == ["d", "d (2)"] * 2
    assert upload(workspace, other).name == "d (2)"


@pytest.mark.parametrize("first_uploaded", [False, True])
def test_corrections_that_are_uploaded_win(workspace, folder, first_uploaded):
    upload(workspace, folder) if first_uploaded else import_paths(workspace, [folder])
    save_mask(folder / "masks" / "a.png", 20)
    darken(folder / "images" / "b.jpg")
    assert upload(workspace, folder).name == "d"
    assert sky_rows(workspace) == [("d", "a", 20), ("d", "b", 10), ("d", "c", 10)]


def test_masks_that_lose_to_another_data_set_are_pointed_out(workspace, folder):
    import_paths(workspace, [folder])
    save_mask(folder / "masks" / "a.png", 20)
    [report] = import_paths(workspace, [shutil.copytree(folder, folder.with_name("fixed"))])
    assert "'d' has other masks for 1 photo" in report.notes[0]


def test_what_has_left_the_folder_goes_only_with_replace(workspace, folder):
    import_paths(workspace, [folder])
    for file in "images/a.jpg", "masks/a.png", "masks/b.png":
        (folder / file).unlink()
    for file in "images/c.jpg", "masks/c.png":
        (folder / file).rename((folder / file).with_stem("z"))
    [report] = import_paths(workspace, [folder])
    assert sum("--replace" in note for note in report.notes) == 2
    assert [photo for _, photo, _ in sky_rows(workspace)] == ["a", "b", "z"]
    import_paths(workspace, [folder], replace=True)
    assert sky_rows(workspace) == [("d", "z", 10)]
    assert count(workspace, "photo_names") == 2


def test_new_predictions_replace_the_old_whole(workspace, folder, tmp_path):
    import_paths(workspace, [folder, small_dataset(tmp_path / "e", "x", first_seed=10)])
    for file in "old/a", "old/b", "old/x", "new/a":
        save_mask(tmp_path / f"{file}.png", len(file) + file.startswith("new"))
    mapped = "SELECT photo FROM current_masks JOIN photo_names USING (dataset_id, photo_id, kind)"
    mapped += " WHERE kind = 'segmenter' ORDER BY photo"
    import_maps(workspace, tmp_path / "old", "net")
    import_maps(workspace, tmp_path / "new", "net", datasets=["d"])
    assert query(workspace, mapped) == [("a",), ("x",)]
    import_maps(workspace, tmp_path / "old", "net")
    assert "2 other photos" in import_maps(workspace, tmp_path / "new", "net").notes[0]
    assert query(workspace, mapped) == [("a",)]
    save_mask(tmp_path / "more" / "x.png", 5)
    for maps in "more", "new", "more":  # each data set has its folder of maps
        assert not import_maps(workspace, tmp_path / maps, "net").notes
        assert query(workspace, mapped) == [("a",), ("x",)]


def test_a_folder_that_is_filled_anew_keeps_its_earlier_photos(workspace, folder):
    for total, seed in (3, 0), (6, 10), (9, 20):
        shutil.rmtree(folder)
        small_dataset(folder, "abc", first_seed=seed)
        for _ in range(2):
            [report] = import_paths(workspace, [folder])
            assert count(workspace, "results.masks") == total
    assert "keeps both" in report.notes[0]
    darken(folder / "images" / "a.jpg")
    import_paths(workspace, [folder])
    ids = sorted(i for (i,) in query(workspace, "SELECT photo_id FROM results.masks"))
    assert ids == [1, 2, 3, 4, 5, 6, 8, 9, 10]


def test_a_few_photos_that_changed_beyond_recognition_are_still_edits(workspace, tmp_path):
    folder = small_dataset(tmp_path / "d", "abcdef")
    import_paths(workspace, [folder])
    for stem in "abc":
        path = folder / "images" / f"{stem}.jpg"
        Image.open(path).rotate(180).save(path)
    import_paths(workspace, [folder])
    assert count(workspace, "results.masks") == 6


def test_two_cameras_in_a_data_set_of_release_1_0_0_stay_apart(workspace, folder, tmp_path):
    other = small_dataset(tmp_path / "later", "a", first_seed=10)
    for path in folder, other:
        import_paths(workspace, [path], name="all")
    with workspace.write() as cursor:  # it knew only a data set's first folder
        cursor.execute(
            "UPDATE dataset_photos SET origin = $1, file = $1 || '/' || path", [str(folder)]
        )
    import_paths(workspace, [folder], name="all")
    assert count(workspace, "results.masks") == 4


def test_masks_of_other_classes_do_not_replace_those_of_a_namesake(workspace, folder, tmp_path):
    people = shutil.copytree(folder, tmp_path / "people" / "d")
    (people / "classes.csv").write_text("value,class\n0,other\n1,person\n")
    names = [import_paths(workspace, [path])[0].name for path in (folder, people) * 2]
    assert names == ["d", "d (2)"] * 2
    assert upload(workspace, people).name == "d (2)"
    assert len(sky_rows(workspace)) == 3


def test_every_folder_that_was_imported_counts_as_an_input(workspace, folder, tmp_path):
    second = small_dataset(tmp_path / "e", "x", first_seed=10)
    import_paths(workspace, [folder, second], name="all")
    save_mask(tmp_path / "maps" / "a.png", 5)
    import_maps(workspace, tmp_path / "maps", "net")
    for path in folder / "classes.csv", second / "classes.csv", tmp_path / "maps" / "a.png":
        with pytest.raises(InputError, match="one of the inputs"):
            export_outputs(workspace, overwrite=True).write(path, b"")


def test_one_photo_is_removed_with_its_earlier_versions(workspace, folder):
    import_paths(workspace, [small_dataset(folder.with_name("rest"), "bc", first_seed=1)])
    files = stored_files(workspace)
    save_mask(folder / "masks" / "a.png", 20)
    import_paths(workspace, [folder])
    darken(folder / "images" / "a.jpg")
    import_paths(workspace, [folder])
    assert remove_photos(workspace, "d", find_photos(workspace, "d", ["A.JPG", "b"])) == 1
    assert [row[:2] for row in sky_rows(workspace)] == [("d", "c"), ("rest", "b"), ("rest", "c")]
    assert stored_files(workspace) == files
    with pytest.raises(InputError, match="no photo called 'a'"):
        find_photos(workspace, "d", ["a"])
    import_paths(workspace, [folder])
    assert ("d", "a", 20) in sky_rows(workspace)


@pytest.fixture
def as_read(monkeypatch):
    """Change the entries that the readers find, by a function from a stem to new fields."""
    found = importing.joined

    def use(fields):
        def joined(sources, name):
            source = found(sources, name)
            entries = [replace(i.entry, **fields(i.entry.path.stem)) for i in source.items]
            items = [replace(i, entry=e) for i, e in zip(source.items, entries, strict=True)]
            return replace(source, items=items)

        monkeypatch.setattr(importing, "joined", joined)

    return use


def training_and_test(workspace):
    names = dict(query(workspace, "SELECT photo_id, photo FROM photo_names"))
    with workspace.read() as cursor:
        both = groups.training_photo_ids(cursor), groups.held_out_photo_ids(cursor)
    return tuple("".join(sorted(names[i][0] for i in photo_ids)) for photo_ids in both)


def test_a_data_sets_own_splits_decide_what_is_trained_on(workspace, tmp_path, as_read):
    folder = small_dataset(tmp_path / "d", ["a_1", "b_2", "c_3", "d_4", "e_5", "f_1"])
    splits = dict.fromkeys("abcd", "train") | {"e": "val", "f": "test"}
    as_read(lambda stem: {"split": splits[stem[0]]})
    import_paths(workspace, [folder], name="d")
    assert training_and_test(workspace) == ("abcde", "f")
    [report] = import_paths(workspace, [folder], name="d", group_by="_(.)")
    assert training_and_test(workspace) == ("bcde", "f")
    assert "leaves out 1 photo" in report.notes[0]
    splits["f"] = "train"
    import_paths(workspace, [folder], name="d", group_by="")
    assert training_and_test(workspace) == ("abcdf", "e")
    assert query(workspace, "SELECT tag FROM tags WHERE photo_id = 6") == [("train",)]
    splits = dict.fromkeys(splits)
    darken(folder / "images" / "e_5.jpg")
    import_paths(workspace, [folder], name="d")
    assert training_and_test(workspace) == ("abcdf", "e")


def test_sequences_stay_whole_through_later_imports(workspace, tmp_path):
    folder = small_dataset(tmp_path / "d", [f"{video}_{n}" for video in "ab" for n in range(12)])
    import_paths(workspace, [folder])
    assert set(training_and_test(workspace)[1]) == {"a", "b"}
    [refused] = import_paths(workspace, [folder], group_by="^z")
    assert "matches no name" in refused.problems[0]
    import_paths(workspace, [folder], group_by="^[^_]+")
    import_paths(workspace, [small_dataset(tmp_path / "e", ["a_x", "b_x"], 50)], name="d")
    assert sorted(training_and_test(workspace)) == ["a" * 13, "b" * 13]
    queue_run(workspace, Settings.checked())
    folds = "SELECT DISTINCT photo[1], fold FROM run_photos"
    assert sorted(fold for _, fold in query(workspace, folds)) == [0, 1]


def test_segmentations_without_classes_are_kept_for_each_annotator(workspace, folder, as_read):
    def stored():
        with workspace.read() as cursor:
            mask_ids = annotation_ids(cursor, 1)[2]
            records = masks.mask_records(cursor, mask_ids)
        return [load_mask(workspace.pictures, records[i]).regions.max() + 1 for i in mask_ids]

    drawn = [stripes(*(f"region {n}" for n in range(regions))) for regions in (2, 5, 2)]
    as_read(lambda _: {"annotation": None, "segmentations": lambda _: drawn})
    changed = [import_paths(workspace, [folder], name="d")[0].new_masks for _ in range(2)]
    assert (changed, stored()) == ([3, 0], [2, 5, 2])
    del drawn[0]
    import_paths(workspace, [folder], name="d")
    assert stored() == [5, 2]
    with workspace.read() as cursor:
        assert masks.winning_masks(cursor, ["sky"]).empty
        assert catalogue.imported_totals(cursor) == (3, 3)
    with pytest.raises(InputError, match="eigenregions evaluate"):
        queue_run(workspace, Settings.checked())


def test_importing_again_obeys_code_points_that_were_ignored(workspace, tmp_path, monkeypatch):
    data = cv2.imencode(".png", np.full((600, 1000, 3), 55, np.uint8))[1].tobytes()
    linear = png_chunk(b"cICP", bytes([1, 8, 0, 1]))
    (tmp_path / "a.png").write_bytes(data[:33] + linear + data[33:])
    with monkeypatch.context() as patch:
        patch.setattr(profiles, "read_cicp", lambda _: None)
        import_paths(workspace, [tmp_path / "a.png"])
    import_paths(workspace, [tmp_path / "a.png"])
    [(key,)] = query(workspace, "SELECT picture FROM photos")
    assert (decode_photo(workspace.pictures.get(key), "").pixels == 128).all()


def test_a_new_white_level_leaves_old_runs_as_they_were(workspace, folder, tmp_path):
    (folder / "images" / "a.jpg").unlink()
    cv2.imwrite(str(folder / "images" / "a.png"), np.full((30, 40), 819, np.uint16))

    def grey(run_id):
        photos = pinned_sources(workspace, run_id)[0].set_index("photo")
        return decode_photo(workspace.pictures.get(photos["picture"]["a"]), "").pixels[0, 0, 0]

    run_ids = []
    for white in 1023, 4095, 16383:
        import_paths(workspace, [folder], white_level=white)
        run_ids.append(queue_run(workspace, Settings.checked(folds=2)))
    remove_photos(workspace, "d", find_photos(workspace, "d", ["b"]))  # erases what nothing needs
    assert list(map(grey, run_ids)) == [204, 51, 13]
    remove_dataset(workspace, "d")
    assert not stored_files(workspace)


def test_16_bit_photos_share_one_recorded_range(workspace, tmp_path):
    def save(name, level):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        cv2.imwrite(str(tmp_path / name), np.full((30, 40), level, np.uint16))

    def greys():
        keys = query(workspace, "SELECT picture FROM photos ORDER BY photo_id")
        return [decode_photo(workspace.pictures.get(key), "").pixels[0, 0, 0] for (key,) in keys]

    for name, level in {"d/a.png": 4095, "d/b.tif": 819, "e/c.png": 273, "f/x.png": 9000}.items():
        save(name, level)
    for name in "de":
        import_paths(workspace, [tmp_path / name], name="scans")
    assert greys() == [255, 51, 17]
    assert (
        "--white-level 16383"
        in import_paths(workspace, [tmp_path / "f"], name="scans")[0].problems[0]
    )
    import_paths(workspace, [tmp_path / "d"], name="scans", white_level=1365)
    assert greys()[:2] == [255, 153]
