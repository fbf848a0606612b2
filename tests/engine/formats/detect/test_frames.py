"""Masks of photos that have an EXIF orientation."""

import numpy as np
import pytest
from PIL import Image

from eigenregions.engine.formats.choices import AmbiguityError
from eigenregions.engine.masks.legend import YES
from tests.engine.formats.documents import BINARY, SKY, TOP, coco


def sky_rows(mask):
    """The first and last row of sky, if it spans the whole width."""
    rows = np.flatnonzero((mask.truth("sky") == YES).all(axis=1))
    return (rows[0], rows[-1]) if rows.size else None


@pytest.fixture
def half_turned(files):
    files.turned_photo("images/a.jpg", 3)
    files.mask("masks/a.png")
    files.text("classes.csv", BINARY)
    return files


@pytest.mark.parametrize(("drawn_on", "rows"), [("upright", (0, 14)), ("stored", (45, 59))])
def test_the_shapes_of_other_masks_settle_a_half_turn(half_turned, drawn_on, rows):
    half_turned.turned_photo("images/b.jpg", 6, (60, 80) if drawn_on == "upright" else (80, 60))
    half_turned.mask("masks/b.png")
    assert sky_rows(half_turned.masks()["images/a.jpg"]) == rows


def test_masks_in_both_frames_settle_nothing(half_turned):
    for name, size_wh in ("b", (60, 80)), ("c", (80, 60)):
        half_turned.turned_photo(f"images/{name}.jpg", 6, size_wh)
        half_turned.mask(f"masks/{name}.png")
    with pytest.raises(AmbiguityError, match=r"a\.png"):
        half_turned.dataset()


def test_a_mask_that_the_turn_leaves_alone_is_no_question(half_turned):
    half_turned.mask("masks/a.png", 0)
    assert half_turned.only() == {"sky": 0}


@pytest.mark.parametrize("kind", ["labelme", "label studio", "cvat"])
def test_known_tools_draw_upright(files, kind):
    files.turned_photo("a.jpg", 3)
    files.sky(kind, "a")
    assert sky_rows(files.masks()["a.jpg"]) == (0, 14)
    assert sky_rows(files.masks(mask_frame="stored")["a.jpg"]) == (45, 59)


def test_coco_of_no_known_tool_is_a_question(files):
    files.turned_photo("a.jpg", 3)
    files.sky("coco", "x")
    assert files.answers("Which frame") == [{"a.jpg": SKY}] * 2


@pytest.mark.parametrize(("orientation", "rows"), [(1, (0, 14)), (3, (0, 14)), (6, (0, 19))])
def test_label_studios_coco_scales_upright_shapes_by_the_stored_size(files, orientation, rows):
    files.turned_photo("images/a.jpg", orientation)
    document = coco({"segmentation": [TOP]}) | {"info": {"contributor": "Label Studio"}}
    files.text("result.json", document)
    assert sky_rows(files.masks()["images/a.jpg"]) == rows


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("orientation", [6, 8])
@pytest.mark.parametrize("turned", [False, True])
def test_a_mask_may_carry_its_photos_tag(files, suffix, orientation, turned):
    files.turned_photo("images/a.jpg", orientation, (60, 80))
    exif = Image.Exif()
    exif[274] = orientation
    stored = np.rot90(files.top(), 1 if orientation == 6 else -1).copy()
    files.picture(f"masks/a{suffix}", files.top() if turned else stored, exif=exif)
    files.text("classes.csv", BINARY)
    assert sky_rows(files.masks()["images/a.jpg"]) == (0, 14)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".webp"])
def test_the_plan_sees_the_orientation_of_any_kind_of_photo(files, suffix):
    files.turned_photo(f"images/a{suffix}", 3)
    files.mask("masks/a.png")
    files.text("classes.csv", BINARY)
    with pytest.raises(AmbiguityError):
        files.dataset()


def test_the_plan_asks_for_the_frame_of_regions(files):
    files.turned_photo("images/a.jpg", 3)
    files.mask("masks/a.png")
    with pytest.raises(AmbiguityError, match="--mask-frame"):
        files.dataset(read_as="regions")
    (entry,) = files.dataset(read_as="regions", mask_frame="stored").entries
    assert entry.read_segmentations(entry.read_photo())[0].values[-1, 0] == 255
