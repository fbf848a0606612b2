"""Predictions, old versions and namesakes never join the truth."""

import shutil

import pytest

from eigenregions.engine.errors import InputError
from eigenregions.engine.formats.planning import find_datasets
from eigenregions.engine.photos.write import encode_png, save_map
from tests.engine.formats.documents import BINARY, LEFT, SKY, SKY_POLYGON, TOP, coco, task

HALF = {"sky": 0.5}
LISTING = ["coco", "label studio", "cvat"]


def only(results):
    return [shares for result in results for shares in result.values()]


@pytest.mark.parametrize("kind", LISTING)
@pytest.mark.parametrize("name", ["predictions", "preds/a", "model_pred_val"])
def test_files_named_as_predictions_are_passed_over(files, kind, name):
    files.photo("a.jpg")
    files.sky(kind, "truth")
    path = files.sky(kind, name, rows=30)
    assert files.only() == SKY
    assert files.dataset().passed_over == {path: "named as predictions"}
    assert files.only(masks=path.name) == HALF


def test_annotations_with_scores_are_predictions_by_any_name(files):
    files.photo("a.jpg")
    files.text("run7.json", coco({"segmentation": [LEFT], "score": 0.93}))
    assert files.shares() == {"a.jpg": None}
    assert "predictions" in files.dataset().notes[0]
    files.sky("coco", "truth")
    assert files.only() == SKY


@pytest.mark.parametrize("kind", LISTING)
@pytest.mark.parametrize("other", ["x_old", "x_v2", "y/x"])
def test_two_files_about_one_photo_are_a_question(files, kind, other):
    files.photo("a.jpg")
    files.sky(kind, "x")
    files.sky(kind, other, rows=30)
    assert only(files.answers("both annotate a.jpg")) == [SKY, HALF]


@pytest.mark.parametrize("kind", LISTING)
def test_equal_files_are_no_question(files, kind):
    files.photo("a.jpg")
    files.sky(kind, "all")
    files.sky(kind, "part")
    assert files.only() == SKY


def test_coco_files_about_different_classes_add_up(files):
    files.photo("a.jpg")
    files.text("stuff.json", coco({"segmentation": [TOP]}))
    files.text("things.json", coco({"segmentation": [LEFT], "category_id": 7}))
    assert files.only() == {"sky": 0.25, "tree": 0.5}


def test_an_old_file_does_not_fill_in_for_photos_that_the_new_one_dropped(files):
    files.photo("a.jpg", "b.jpg")
    files.sky("coco", "x")
    files.sky("coco", "x_backup", "b.jpg", 30)
    assert only(files.answers("old version")) == [SKY, None, SKY, HALF]


@pytest.mark.parametrize(
    "layout",
    [
        "masks/a.png masks_old/a.png",
        "masks/a.png masks/old/a.png",
        "masks/v1/a.png masks/v2/a.png",
        "masks/a.png masks/a.tif",
        "masks/a_draft.png masks/a_final.png",
        "gt/a.png labels/a.png",
    ],
)
def test_two_masks_of_one_photo_are_a_question(files, layout):
    files.photo("images/a.jpg")
    files.text("classes.csv", BINARY)
    for name, rows in zip(layout.split(), (15, 30), strict=True):
        files.mask(name, rows)
    assert sorted(each["sky"] for each in only(files.answers("Which is to be read"))) == [0.25, 0.5]


def test_two_folders_of_labelme_files_are_a_question(files):
    files.photo("images/a.jpg")
    files.sky("labelme", "alice/a", "../images/a.jpg")
    files.sky("labelme", "bob/a", "../images/a.jpg", 30)
    assert only(files.answers("Which is to be read")) == [SKY, HALF]


def test_formats_that_differ_are_a_question_and_copies_are_not(files):
    files.photo("images/a.jpg")
    files.sky("labelme", "images/a")
    files.text("classes.csv", BINARY)
    files.mask("masks/a.png")
    assert files.only() == SKY
    files.mask("masks/a.png", 30)
    assert only(files.answers("in LabelMe and in mask images differ")) == [SKY, HALF]


@pytest.mark.parametrize("inner", ["old", "backup 2", "predictions"])
def test_an_inner_copy_of_the_data_set_is_passed_over(files, inner):
    files.photo("images/a.jpg")
    files.mask("masks/a.png")
    files.text("classes.csv", BINARY)
    shutil.copytree(files.root / "images", files.root / inner / "images")
    files.mask(f"{inner}/masks/a.png", 30)
    assert files.shares() == {"images/a.jpg": SKY}


def test_other_photos_in_a_folder_called_old_are_read(files):
    for age in "old", "young":
        files.photo(f"{age}/images/a.jpg", size_wh=(80, 60) if age == "old" else (160, 120))
        files.mask(f"{age}/masks/a.png")
    files.text("classes.csv", BINARY)
    assert list(files.shares().values()) == [SKY, SKY]


def test_our_maps_workspaces_and_predictions_are_neither_truth_nor_photos(files):
    files.photo("a.jpg", "ws/pictures/0f/0f3.jpg")
    files.text("ws/workspace.duckdb", "")
    save_map(files.path("maps/sky/a.png"), encode_png(files.top()))
    files.mask("predictions/a.png")
    assert files.shares() == {"a.jpg": None}
    assert len(files.dataset().notes) == 3


@pytest.mark.parametrize("kind", LISTING)
@pytest.mark.parametrize(
    ("file", "listed", "photos"),
    [
        ("x", "day/a.jpg", "night/a.jpg day/b.jpg"),
        ("x", "day/a.jpg", "night/a.jpg"),
        ("x", "day/a.jpg", "a.jpg day/b.jpg"),
        ("annotations/train", "a.jpg", "val/a.jpg"),
        ("x", "train/images/a.jpg", "val/images/a.jpg"),
    ],
)
def test_an_annotation_never_moves_to_a_namesake(files, kind, file, listed, photos):
    files.photo(*photos.split())
    files.sky(kind, file, listed)
    assert files.shares() == dict.fromkeys(photos.split())
    assert "--pair-by" in files.dataset().notes[0]
    assert files.shares(pair_by=".*")[photos.split()[0]] == SKY


def test_labelme_files_stay_out_of_other_folders(files):
    files.photo("images/north/b.jpg", "images/south/a.jpg")
    files.sky("labelme", "ann/north/a")
    files.sky("labelme", "ann/north/b", "b.jpg")
    assert files.shares() == {"images/north/b.jpg": SKY, "images/south/a.jpg": None}


@pytest.mark.parametrize(
    ("photos", "masks"),
    [("south/a south/b", "north/a south/b"), ("val/a val/b", "train/a val/b")],
)
def test_a_mask_whose_folder_of_photos_is_gone_has_no_photo(files, photos, masks):
    files.photo(*(f"images/{name}.jpg" for name in photos.split()))
    for name in masks.split():
        files.mask(f"masks/{name}.png")
    files.text("classes.csv", BINARY)
    assert list(files.shares().values()) == [None, SKY]


def test_two_uploads_of_one_name_claim_no_photo(files):
    files.photo("a.jpg")
    names = ["/data/upload/1/11111111-a.jpg", "/data/upload/1/22222222-a.jpg"]
    files.text("x.json", coco({"segmentation": [TOP]}, names=names))
    assert files.shares() == {"a.jpg": None}
    assert "could be any of" in files.dataset().skipped[0]


@pytest.mark.parametrize("name", ["groundt_faces/a.png", "masks/final/a.png", "a_trainids.png"])
def test_a_chance_name_is_no_class(files, name):
    files.photo("a.jpg")
    files.mask(name)
    with pytest.raises(InputError, match=r"no legend.*--read-as class-masks"):
        files.dataset()
    assert list(files.only(read_as="class-masks").values()) == [0.25]


def test_unknown_names_are_classes_only_if_their_masks_keep_apart(files):
    files.photo("images/a.jpg")
    files.mask("masks/cortex/a.png")
    files.mask("masks/medulla/a.png", 15, 0, 255)
    assert files.only() == {"cortex": 0.25, "medulla": 0.75}
    files.mask("masks/medulla/a.png", 16)
    with pytest.raises(InputError, match="classes, or versions of one mask"):
        find_datasets(files.root)


def test_an_old_folder_among_classes_is_a_question(files):
    files.photo("images/a.jpg")
    for name, rows in ("sky", 15), ("sky_old", 30), ("skin", 0):
        files.mask(f"masks/{name}/a.png", rows)
    with pytest.raises(InputError, match=r"--exclude 'masks/sky_old/\*\.png'"):
        files.dataset()
    assert files.only(exclude="masks/sky_old") == {"sky": 0.25, "skin": 0}


def test_legends_that_disagree_are_a_question(files):
    files.photo("images/a.jpg")
    files.mask("masks/a.png")
    files.text("classes.csv", BINARY)
    files.text("labels.txt", "255 other\n0 sky")
    assert only(files.answers("legends")) == [SKY, {"sky": 0.75}]


@pytest.mark.parametrize("kind", LISTING)
def test_a_file_that_is_named_after_a_folder_keeps_to_it(files, kind):
    files.photo("images/day/b.jpg", "images/night/a.jpg")
    files.sky(kind, "annotations/instances_day")
    assert set(files.shares().values()) == {None}


def test_a_listed_photo_is_not_its_overlay(files):
    files.photo("images/a.jpg", "overlays/a.jpg")
    files.sky("coco", "x")
    assert files.shares() == {"images/a.jpg": SKY}


def test_an_export_of_predictions_alone_gives_no_masks_and_no_error(files):
    files.photo("a.jpg")
    unlabelled = task(SKY_POLYGON)
    unlabelled["predictions"] = unlabelled.pop("annotations")
    files.text("export.json", [unlabelled])
    assert (files.shares(), files.dataset().skipped) == ({"a.jpg": None}, [])
    assert "annotates none" in files.dataset().notes[0]


@pytest.mark.parametrize("other", ["output", "masks_v1", "masks (1)", "masksOld", "masks/unet"])
def test_another_folder_does_not_fill_in_for_missing_masks(files, other):
    files.photo("images/a.jpg", "images/b.jpg")
    files.mask("masks/a.png")
    files.mask(f"{other}/b.png", 30)
    files.text("classes.csv", BINARY)
    assert only(files.answers("Is it to be read")) == [SKY, None, SKY, HALF]


@pytest.mark.parametrize("inner", ["runs/segment/predict2", "x/predsUnet", "x/old"])
def test_predictions_and_old_copies_are_passed_over_at_any_depth(files, inner):
    files.photo("images/a.jpg")
    files.text("data.yaml", "names: [sky]")
    shutil.copytree(files.root / "images", files.root / inner)
    for place in "labels", f"{inner}/labels":
        files.text(f"{place}/a.txt", "0 0 0 1 0 1 0.25 0 0.25")
    assert files.shares() == {"images/a.jpg": SKY}


def test_an_export_keeps_its_name_and_never_joins_its_originals(files):
    for place in "out/trip/", "":
        files.photo(f"{place}images/a.jpg")
        files.mask(f"{place}masks/a.png")
        files.text(f"{place}classes.csv", BINARY)
        files.text("out/trip/eigenregions.jsonl", "")
        assert files.dataset().name == ("trip" if place else "set")
    assert files.shares() == {"images/a.jpg": SKY}
    assert "an export of the photos beside it" in files.dataset().notes[0]


def test_formats_are_compared_pixel_by_pixel_on_every_photo(files):
    files.text("classes.csv", BINARY)
    for name in "abcdefghijkl":
        files.photo(f"images/{name}.jpg")
        files.sky("labelme", f"images/{name}", f"{name}.jpg")
        files.mask(f"masks/{name}.png")
    files.mask("masks/b.png", 45, 0, 255)  # as much sky, but at the bottom
    with pytest.raises(InputError, match=r"b\.jpg: its annotations in LabelMe and in mask"):
        files.shares()


def test_a_coco_file_with_some_scores_is_a_question(files):
    files.photo("a.jpg")
    files.text("x.json", coco({"segmentation": [TOP]}, {"segmentation": [LEFT], "confidence": 0.4}))
    assert only(files.answers("have scores")) == [{"sky": 0.625, "tree": 0}, None]


@pytest.mark.parametrize("manual", ["1st_manual/", "gt/", ""])
def test_a_field_of_view_beside_the_annotations_is_a_question(files, manual):
    images = "images/" if manual else ""
    for split, number in ("test", "01"), ("training", "21"):
        files.photo(f"{split}/{images}{number}_{split}.tif")
        files.mask(f"{split}/mask/{number}_{split}_mask.png", 30)
        files.mask(f"{split}/{manual}{number}_manual1.tif")
    files.text("classes.csv", BINARY)
    answers = files.answers("masks of the same photos")
    assert [list(shares.values()) for shares in answers] == [[HALF, HALF], [SKY, SKY]]


def test_a_second_set_of_masks_is_a_question_however_few_photos_it_covers(files):
    for number in range(21, 26):
        files.photo(f"images/{number}_training.tif")
        files.mask(f"mask/{number}_training_mask.png", 30)
    files.mask("1st_manual/21_manual1.tif")
    files.text("classes.csv", BINARY)
    answers = files.answers("masks of the same photos")
    assert [list(shares.values()) for shares in answers] == [[HALF] * 5, [SKY, *[None] * 4]]


def test_other_photos_with_the_same_numbers_are_no_masks(files):
    files.photo("images/1_day.jpg", "more/1_night.png")
    files.mask("masks/1_day.png")
    files.text("classes.csv", BINARY)
    assert list(files.shares().values()) == [SKY, None]
