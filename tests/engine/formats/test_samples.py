"""Files that real cameras and tools wrote."""

import csv
import json
from functools import cache

import numpy as np
import pytest

from eigenregions.engine.formats.planning import find_datasets
from eigenregions.engine.formats.readers.label_maps import find_label_maps
from eigenregions.engine.masks.legend import YES
from eigenregions.engine.photos.batch import find_photos
from eigenregions.engine.photos.read import decode_photo, read_photo, working_image


@cache
def shares_in(folder):
    (dataset,) = find_datasets(folder)
    assert dataset.skipped == []
    masks = {entry.path.stem: entry.read_mask(entry.read_photo()) for entry in dataset.entries}
    return {stem: mask.shares() for stem, mask in masks.items() if mask}


def test_every_expected_share(shared):
    rows = list(csv.DictReader((shared / "formats/expected.csv").read_text().splitlines()))
    assert len(rows) > 40
    for row in rows:
        share = shares_in(shared / "formats" / row["sample"])[row["photo"]][row["class"]]
        assert share == pytest.approx(float(row["share"]), abs=0.003), row


def test_a_folder_of_data_sets(shared):
    found = {dataset.name: len(dataset.entries) for dataset in find_datasets(shared / "photos")}
    assert found == {"objects": 356, "people": 384, "portraits": 38, "scenes": 470}


@pytest.mark.parametrize(("name", "count"), [("brush", 6), ("polygons", 1)])
def test_label_studio_on_stand_in_photos(shared, files, name, count):
    tasks = json.loads((shared / f"formats/annotations/label_studio/{name}.json").read_text())
    files.text("export.json", tasks)
    for task in tasks:
        region = task["annotations"][0]["result"][0]
        size_wh = region["original_width"] // 4, region["original_height"] // 4
        files.photo(task["file_upload"], size_wh=size_wh)
    shares = list(files.shares().values())
    assert len(shares) == count
    assert all(0 < share < 0.6 for each in shares for share in each.values())
    if name == "polygons":
        assert shares[0]["rectangle_label"] == pytest.approx(0.0635 * 0.0993, abs=0.001)


def test_the_networks_score_as_published(shared, tmp_path):
    folder = shared / "formats/sky_networks"
    (tmp_path / "black.csv").write_text("0-127,sky\n128-255,other")
    (dataset,) = find_datasets(folder)
    photos = {entry.relative: entry.read_photo() for entry in dataset.entries}
    skies = {
        e.relative: e.read_mask(photos[e.relative]).truth("sky") == YES for e in dataset.entries
    }
    for network, expected in {"fcn": 0.964, "u2net": 0.960, "unet": 0.689}.items():
        maps = find_label_maps(folder / "predictions" / network, tmp_path / "black.csv")
        readers, skipped = maps.match({path: path for path in photos}, photos.get)
        assert (len(readers), skipped) == (50, [])
        both = either = 0
        for path, read in readers.items():
            found = read(photos[path]).truth("sky") == YES
            both += np.count_nonzero(found & skies[path])
            either += np.count_nonzero(found | skies[path])
        assert both / either == pytest.approx(expected, abs=0.001)


def test_every_photo_is_stored_without_loss(shared):
    for file in find_photos([shared / "formats/images"]):
        photo = read_photo(file.path)
        assert np.array_equal(decode_photo(photo.stored, "stored").pixels, photo.pixels), file


@pytest.mark.parametrize(
    ("name", "reference", "levels"),
    [
        *(
            (f"orientation/Landscape_{n}.jpg", "orientation/Landscape_1.jpg", 1)
            for n in range(2, 9)
        ),
        ("pillow/hopper.Lab.tif", "pillow/hopper.png", 3),
        ("pillow/hopper.gif", "pillow/hopper.png", 3),
        ("pillow/pil_sample_cmyk.jpg", "pillow/pil_sample_rgb.jpg", 8),
    ],
)
def test_copies_of_one_photo_agree(shared, name, reference, levels):
    one, other = (read_photo(shared / "formats/images" / each).pixels for each in (name, reference))
    assert np.abs(working_image(one).astype(int) - working_image(other)).mean() < levels


def test_a_profile_that_swaps_the_primaries(shared):
    red, green, blue = read_photo(shared / "formats/images/gamut/rgb-to-gbr-test.jpg").pixels[
        5, 240
    ]
    assert red > 240 > 20 > max(green, blue)


def test_a_turned_heic(shared):
    photo = read_photo(shared / "formats/images/heic/arrow.heic")
    assert (photo.size_wh, photo.pixels.shape) == ((3024, 4032), (480, 360, 3))
