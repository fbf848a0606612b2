"""Folders as people and their tools lay them out, and paths as people type them."""

import pytest

from eigenregions.engine.errors import InputError
from eigenregions.engine.formats.detect.siblings import grouped
from eigenregions.engine.formats.planning import find_datasets

BINARY = "0,other\n255,sky\n"
SKY = {"sky": 0.25}


def shapes(photo, label="sky"):
    shape = {"label": label, "points": [[0, 0], [79, 14]], "shape_type": "rectangle"}
    return {"shapes": [shape], "imagePath": photo, "imageWidth": 80, "imageHeight": 60}


def typed(*paths):
    """The shares of each data set that these arguments of an import give."""
    return [
        {e.relative: e.annotation and e.read_mask(e.read_photo()).shares() for e in found.entries}
        for path, *beside in grouped(paths)
        for found in find_datasets(path, beside=beside)
    ]


def test_whole_data_sets_may_be_called_like_halves(files):
    for name in "labels", "photos":
        files.photo(f"{name}/images/a.jpg")
        files.mask(f"{name}/masks/a.png")
        files.text(f"{name}/classes.csv", BINARY)
    assert typed(files.root) == [{"images/a.jpg": SKY}] * 2


def test_a_folder_for_each_photo_makes_one_data_set(files):
    for name in "a_json", "b_json":  # as LabelMe's export of single files writes them
        files.photo(f"{name}/img.png", f"{name}/label_viz.png")
        files.mask(f"{name}/label.png", inside=1)
        files.text(f"{name}/label_names.txt", "_background_\nsky\n")
    assert files.shares() == {"a_json/img.png": SKY, "b_json/img.png": SKY}


def test_a_mask_named_only_mask_stays_in_its_folder(files):
    files.photo("a/image.jpg", "b/image.jpg")
    files.mask("a/mask.png")
    files.text("classes.csv", BINARY)
    assert files.shares() == {"a/image.jpg": SKY, "b/image.jpg": None}


def test_a_plain_name_among_others_claims_no_mask(files):
    files.photo("images/photo.jpg", "images/truth.png")
    files.mask("masks/truth.png")
    files.mask("masks/sky.png", 30)
    files.text("classes.csv", BINARY)
    assert files.shares() == {"images/photo.jpg": None, "images/truth.png": SKY}


def test_cvats_export_without_photos_is_not_its_own_photo(files):
    files.mask("export/SegmentationClass/a.png", 15, (250, 50, 83), (0, 0, 0))
    files.mask("export/SegmentationObject/a.png", 15, (128, 0, 0), (0, 0, 0))
    files.text("export/labelmap.txt", "background:0,0,0::\nsky:250,50,83::\n")
    with pytest.raises(InputError, match="export: holds masks, but not their photos"):
        find_datasets(files.root / "export")
    files.photo("mine/a.jpg")
    assert files.shares() == {"mine/a.jpg": SKY}


def test_one_drawn_photo_does_not_hide_the_other_masks(files):
    files.photo("images/a.jpg", "images/b.jpg")
    files.mask("masks/a.png")
    files.text("classes.csv", BINARY)
    files.text("images/b.json", shapes("b.jpg", "tree"))
    assert files.shares() == {"images/a.jpg": SKY, "images/b.jpg": {"tree": 0.25}}


def test_photos_of_ann_are_no_annotations(files):
    names = ["Ann birthday/1.jpg", "beach/1.jpg", "images/Ann/2.jpg", "wine labels/1.jpg"]
    files.photo(*names)
    assert files.shares() == dict.fromkeys(names)


def test_label_studios_brush_files_are_no_photos(files):
    files.photo("1.jpg")
    files.mask("task-1-annotation-1-by-1-tag-sky-0.png")
    assert files.shares() == {"1.jpg": None}
    assert "Export the project as JSON" in files.dataset().skipped[0]


@pytest.mark.parametrize("names", ["images masks", "masks images", "classes.csv images masks"])
def test_photos_and_masks_may_be_named_side_by_side(files, names):
    files.photo("images/a.jpg", "private/b.jpg")
    files.mask("masks/a.png")
    files.text("classes.csv", BINARY)
    assert typed(*(files.root / name for name in names.split())) == [{"images/a.jpg": SKY}]


def test_folders_that_need_no_other_stay_apart(files):
    files.photo("holiday/a.jpg", "wine labels/b.jpg", "sky_masks/images/c.jpg")
    files.mask("sky_masks/sky/c.png")
    found = typed(*sorted(files.root.iterdir()))
    assert found == [{"a.jpg": None}, {"images/c.jpg": SKY}, {"b.jpg": None}]


def test_masks_alone_are_no_photos(files):
    files.mask("masks/a.png")
    for path in files.root, files.root / "masks":
        with pytest.raises(InputError, match="holds masks, but not their photos"):
            find_datasets(path)


def test_labelme_files_mean_the_same_when_they_are_named(files):
    files.photo("a.jpg", "b.jpg", "c.jpg")
    paths = [files.text("a.json", shapes("a.jpg")), files.text("b.json", shapes("b.jpg", "tree"))]
    files.text("orphan.json", shapes("orphan.jpg"))
    a, b = {"sky": 0.25, "tree": 0}, {"sky": 0, "tree": 0.25}
    assert typed(*paths) == [{"a.jpg": a, "b.jpg": b}]
    assert typed(paths[0]) == [{"a.jpg": a}]
    assert find_datasets(paths[0])[0].skipped == []
    with pytest.raises(InputError, match=r"orphan\.json: its photo"):
        find_datasets(files.root / "orphan.json")


def test_nnunets_masks_are_no_photos(files):
    files.photo("imagesTr/a_0000.png")
    files.mask("labelsTr/a.png")
    files.text("classes.csv", BINARY)
    assert files.shares() == {"imagesTr/a_0000.png": None}
    assert "this mask has no photo" in files.dataset().skipped[0]
    assert files.shares(pair_by="(.*?)(_0000)?$") == {"imagesTr/a_0000.png": SKY}
