"""YOLO segmentation."""

import pytest

from eigenregions.engine.errors import InputError
from eigenregions.engine.formats.planning import find_datasets
from eigenregions.engine.masks.legend import NO, UNKNOWN, YES
from tests.engine.formats.documents import SKY

ROW = "0 0 0 1 0 1 0.25 0 0.25\n"


@pytest.mark.parametrize(
    ("photo", "labels", "names", "text"),
    [
        ("images/train/a.jpg", "labels/train/a.txt", "data.yaml", "names:\n  0: sky\n  1: no"),
        ("train/images/a.jpg", "train/labels/a.txt", "data.yaml", "nc: 2\nnames: ['sky', no]"),
        ("images/a.jpg", "labels/a.txt", "classes.txt", "sky\nno\n"),
        ("images/a.jpg", "labels/a.txt", "labels/classes.txt", "sky\nno\n"),
        ("obj_train_data/a.jpg", "obj_train_data/a.txt", "obj.names", "sky\nno\n"),
    ],
)
def test_yolo_layouts(files, photo, labels, names, text):
    files.photo(photo)
    files.text(labels, ROW + "1 0.5 0.5 1 0.5 1 1\r\n")
    files.text(names, text)
    assert files.only() == pytest.approx({"sky": 0.25, "no": 0.125}, abs=0.005)
    assert (files.dataset().format, files.dataset().notes) == ("YOLO", [])


@pytest.fixture
def yolo(files):
    files.photo("images/fit/a.jpg")
    files.text("labels/fit/a.txt", ROW)
    files.text("data.yaml", "train: images/fit\nval: ../images/holdout\nnames: [sky]")
    return files


def test_yolo_backgrounds_and_splits(yolo):
    yolo.photo("images/fit/b.jpg", "images/holdout/c.jpg", "images/test/d.jpg")
    yolo.text("labels/holdout/c.txt", "")
    assert list(yolo.shares().values()) == [SKY, {"sky": 0}, {"sky": 0}, None]
    assert [entry.split for entry in yolo.dataset().entries] == ["train", "train", "val", "test"]
    assert list(yolo.shares(unannotated="unlabelled").values()) == [SKY, None, None, None]


def test_yolo_boxes_and_scores_are_no_masks(yolo):
    yolo.text("labels/fit/a.txt", ROW + "0 0.5 0.25 1 0.5")
    assert yolo.masks()["images/fit/a.jpg"].truth("sky")[[0, 20, 40], 0].tolist() == [
        YES,
        UNKNOWN,
        NO,
    ]
    for text, word in ("0 0.5 0.25 1 0.5", "only boxes"), (f"{ROW.strip()} 0.93", "predictions"):
        yolo.text("labels/fit/a.txt", text)
        assert yolo.only() is None
        assert word in yolo.dataset().notes[0]


@pytest.mark.parametrize(
    ("row", "cause"), [("3" + ROW[1:], "class 3"), ("0 0 0 80 0 80 15.0", "fractions")]
)
def test_a_bad_yolo_row_is_named(yolo, row, cause):
    yolo.text("labels/fit/a.txt", row)
    with pytest.raises(InputError, match=rf"a\.txt: .*{cause}"):
        yolo.shares()


@pytest.mark.parametrize("form", ["../{}/images", "{}", "/home/me/set/{}/images", "[{}/images]"])
def test_yolo_splits_with_a_folder_each(files, form):
    folders = {"train": "fit", "val": "tune", "test": "hold"}
    for name in folders.values():
        files.photo(f"{name}/images/a.jpg")
        files.text(f"{name}/labels/a.txt", ROW)
    lines = [f"{split}: {form.format(name)}\n" for split, name in folders.items()]
    path = files.text("data.yaml", "".join(lines) + "names: [sky]")
    files.text("environment.yml", "broken: [")
    for named in files.root, path:
        (dataset,) = find_datasets(named)
        assert [entry.split for entry in dataset.entries] == ["train", "test", "val"]
    (part,) = find_datasets(files.root / "fit", path)
    assert part.entries[0].read_mask(part.entries[0].read_photo()).shares() == SKY


def test_a_scored_yolo_file_among_true_ones_is_named(yolo):
    yolo.photo("images/fit/b.jpg")
    yolo.text("labels/fit/b.txt", f"{ROW.strip()} 0.93")
    with pytest.raises(InputError, match=r"b\.txt: holds predictions"):
        yolo.shares()


def test_yolos_list_has_no_header(files):
    files.photo("images/a.jpg")
    files.text("labels/a.txt", ROW)
    files.text("classes.txt", "label\nbottle\n")
    assert files.only() == {"label": 0.25, "bottle": 0}


@pytest.mark.parametrize("ending", ["1", "7", "0.93 2"])
def test_a_yolo_track_is_no_corner(yolo, ending):
    yolo.text("labels/fit/a.txt", f"0 0.5 0.25 1 0.5 {ending}")
    assert yolo.only() is None
    yolo.text("labels/fit/a.txt", f"{ROW.strip()} {ending}")
    assert yolo.only() is None
    assert yolo.only(masks=["labels"]) == SKY


@pytest.mark.parametrize("row", ["0 0 0 1 0 0.5 1", "0 0 0 0 1 1 0.5"])
def test_the_first_track_or_the_photos_edge_is_a_question(yolo, row):
    yolo.text("labels/fit/a.txt", row)
    corner, left_out = (shares["images/fit/a.jpg"] for shares in yolo.answers("track's number"))
    assert (corner, left_out) == (pytest.approx({"sky": 0.5}, abs=0.01), None)
    yolo.photo("images/fit/b.jpg")
    yolo.text("labels/fit/b.txt", ROW)
    assert list(yolo.shares().values()) == [corner, SKY]


@pytest.mark.parametrize(
    ("images", "labels", "names", "text"),
    [
        ("images/", "labels/", "classes.txt", "sky"),
        ("", "", "data.yaml", "names: [sky]"),
        ("", "", "obj.names", "sky"),
    ],
)
def test_a_yolo_split_of_empty_files_is_background(files, images, labels, names, text):
    for split, rows in ("train", ROW), ("val", ""):
        files.photo(f"{split}/{images}a.jpg")
        files.text(f"{split}/{labels}a.txt", rows)
    files.text(names, text)
    assert list(files.shares().values()) == [SKY, {"sky": 0}]


def test_empty_notes_beside_photos_are_no_yolo_labels(files):
    files.photo("a.jpg")
    files.text("a.txt", "")
    assert files.only() is None


@pytest.mark.parametrize("run", ["runs/segment/train2", "runs/train/exp", "my_project/first"])
def test_training_plots_are_no_photos(yolo, run):
    plots = "results.png", "labels.jpg", "MaskPR_curve.png", "val_batch0_labels.jpg"
    yolo.photo("images/other/results.png", *(f"{run}/{plot}" for plot in plots))
    assert yolo.shares() == {"images/fit/a.jpg": SKY, "images/other/results.png": None}
    assert "Ultralytics" in yolo.dataset().notes[-1]
