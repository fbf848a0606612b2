"""CVAT's XML, and Cityscapes as it is published and as CVAT exports it."""

import numpy as np
import pytest

from eigenregions.engine.masks.legend import UNKNOWN, YES
from tests.engine.formats.documents import SKY, cvat


def test_cvat_shapes(files):
    files.photo("images/a.jpg", "images/b.jpg")
    shapes = (
        '<mask label="2" rle="1, 2, 3" left="10" top="2" width="3" height="2" z_order="1"/>'
        '<polygon label="sky" points="0,0;80,0;80,15;0,15" z_order="0"/>'
        '<box label="door" xtl="10" ytl="35" xbr="30" ybr="45" rotation="90"/>'
        '<ellipse label="sun" cx="60" cy="40" rx="15" ry="10"/>'
        '<polyline label="wire" points="0,0;5,5"/><tag label="day"/>'
    )
    unseen = '<image id="1" name="b.jpg" width="80" height="60"/>'
    files.text(
        "annotations.xml", cvat(shapes, labels=["sky", "2", "cow", "wire", "day"], more=unseen)
    )
    mask, none = files.masks().values()
    assert none is None
    assert mask.looked_for == {"sky", "2", "cow", "door", "sun"}
    assert np.argwhere(mask.truth("2") == YES).tolist() == [[2, 11], [2, 12]]
    assert (mask.truth("sky") == YES).sum() == 80 * 15 - 2
    door = np.argwhere(mask.truth("door") == YES)
    assert (door.min(axis=0).tolist(), door.max(axis=0).tolist()) == ([30, 15], [49, 24])
    assert mask.shares()["sun"] == pytest.approx(np.pi * 150 / 4800, abs=0.003)
    assert "left out: wire" in files.dataset().notes[0]


def test_cvat_projects_keep_their_subsets_apart(files):
    files.photo("images/Train/a.jpg", "images/Test/a.jpg")
    images = "".join(
        f'<image name="a.jpg" subset="{subset}" width="80" height="60">'
        f'<polygon label="sky" points="0,0;80,0;80,{rows};0,{rows}"/></image>'
        for subset, rows in (("Train", 15), ("Test", 30))
    )
    files.text("annotations.xml", f"<annotations>{images}</annotations>")
    assert files.shares() == {"images/Train/a.jpg": SKY, "images/Test/a.jpg": {"sky": 0.5}}
    assert [entry.split for entry in files.dataset().entries] == ["test", "train"]


def test_cvat_tracks(files):
    files.photo("images/frame_000000.PNG", "images/frame_000001.PNG")
    shapes = "".join(
        f'<polygon frame="{n}" outside="{n}" points="0,0;80,0;80,15;0,15"/>' for n in (0, 1)
    )
    size = "<original_size><width>80</width><height>60</height></original_size>"
    track = f'<track id="0" label="sky">{shapes}</track>'
    files.text("annotations.xml", f"<annotations><meta>{size}</meta>{track}</annotations>")
    assert list(files.shares().values()) == [SKY, None]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (cvat("")[:-20], "truncated"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><annotations/>', "entities"),
        (cvat('<box label="sky" xtl="0" ytl="0" xbr="9" ybr="9"/>'), "only boxes"),
    ],
)
def test_cvat_files_that_give_no_masks_are_named(files, text, cause):
    files.photo("a.jpg")
    files.text("annotations.xml", text)
    (message,) = files.dataset().skipped
    assert cause in message


def test_cvats_labels_may_be_numbers(files):
    files.photo("JPEGImages/a.jpg")
    files.mask("SegmentationClass/a.png", 15, (250, 50, 83))
    files.text("labelmap.txt", "background:0,0,0::\n7:250,50,83::")
    assert files.only() == {"7": 0.25}


@pytest.mark.parametrize(
    ("kind", "sky", "void"),
    [("labelIds", 23, 4), ("labelTrainIds", 10, 255), ("color", (70, 130, 180), (0, 0, 0))],
)
def test_cityscapes(files, kind, sky, void):
    files.photo("leftImg8bit/val/ulm/ulm_1_leftImg8bit.png")
    files.mask(f"gtFine/val/ulm/ulm_1_gtFine_{kind}.png", 15, sky, void)
    files.mask("gtFine/val/ulm/ulm_1_gtFine_instanceIds.png")
    files.mask("gtCoarse/val/ulm/ulm_1_gtCoarse_color.png")
    (mask,) = files.masks().values()
    assert mask.truth("sky")[[0, 30], 0].tolist() == [YES, UNKNOWN]
    assert (len(mask.looked_for), files.dataset().entries[0].split) == (19, "val")


def test_cvats_cityscapes_has_its_own_numbers(files):
    files.photo("imgsFine/leftImg8bit/default/a_leftImg8bit.png")
    files.mask("gtFine/default/a_gtFine_labelIds.png", 15, 2)
    files.mask("gtFine/default/a_gtFine_color.png", 15, (250, 50, 83))
    files.text("label_colors.txt", "0 0 0 background\n1 2 3 40\n250 50 83 blue sky\n")
    assert files.only() == {"40": 0, "blue sky": 0.25}


def test_a_cvat_task_has_the_split_of_its_subset(files):
    files.photo("images/a.jpg")
    shape = '<polygon label="sky" points="0,0;80,0;80,15;0,15"/>'
    files.text("annotations.xml", cvat(shape).replace("<task>", "<task><subset>Test</subset>"))
    assert files.dataset().entries[0].split == "test"


def test_cityscapes_renderings_may_differ_by_photo_but_a_legend_is_for_one(files):
    for name, kind, sky in ("a", "labelIds", 23), ("b", "labelTrainIds", 10):
        files.photo(f"leftImg8bit/{name}_leftImg8bit.png")
        files.mask(f"gtFine/{name}_gtFine_{kind}.png", 15, sky, 7)
    assert [(mask.truth("sky") == YES).mean() for mask in files.masks().values()] == [0.25, 0.25]
    files.text("classes.csv", "7,other\n10,sky\n23,sky")
    assert len(files.answers("numbers its classes in two ways")) == 2
