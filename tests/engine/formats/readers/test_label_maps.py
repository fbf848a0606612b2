from types import SimpleNamespace

import numpy as np
import pytest
from scipy.io import savemat

from eigenregions.engine.errors import InputError
from eigenregions.engine.formats.choices import AmbiguityError, Choices
from eigenregions.engine.formats.readers.label_maps import find_label_maps

FRAME = SimpleNamespace(size_wh=(160, 120), orientation=1)
TILES = np.arange(300).reshape(15, 20).repeat(4, 0).repeat(4, 1)


def read(files, classes=None, frame=FRAME):
    readers, skipped = find_label_maps(files.root, classes).match(
        {7: "trip/images/a.jpg"}, lambda key: frame
    )
    assert not skipped
    return readers[7](frame)


@pytest.mark.parametrize(
    "save",
    [
        lambda files: files.picture("a.png", TILES.astype(np.uint16)),
        lambda files: files.picture("a_seg.tif", TILES.astype(np.int32) * 70_000),
        lambda files: files.picture(
            "a.png", np.dstack([TILES % 256, TILES // 256, 0 * TILES]).astype("u1")
        ),
        lambda files: np.save(files.path("a.npy"), TILES[None] - 1),
        lambda files: savemat(files.path("out/a.mat"), {"L": TILES + 1.0, "N": 300}),
    ],
)
def test_bare_regions(files, save):
    save(files)
    mask = read(files)
    assert len(mask.present) == len(set(zip(mask.values.flat, TILES.flat, strict=True))) == 300
    assert not mask.looked_for


def test_inverted_maps_with_stray_greys(files, tmp_path):
    values = files.top(15, 0, 255)
    values[3, 3], values[40, 40] = 100, 230
    files.picture("a.png", values)
    assert len(read(files).present) == 2
    (tmp_path / "sky.csv").write_text("0-127,sky\n128-255,other")
    assert read(files, tmp_path / "sky.csv").shares() == {"sky": 0.25}


def test_a_soft_matte_needs_ranges(files):
    matte = np.linspace(255, 0, 60).round().astype(np.uint8)[:, None].repeat(80, 1) // 2 * 2
    files.picture("a.png", matte)
    files.text("classes.csv", "0,other\n255,sky")
    with pytest.raises(InputError, match="give ranges"):
        read(files)
    files.text("classes.csv", "0-127,other\n128-255,sky")
    assert read(files).shares() == {"sky": 0.5}


def test_the_folders_that_sam_writes(files):
    files.mask("a/0.png", 15)
    files.mask("a/1.png", 30)
    files.text("a/metadata.csv", "id,area")
    assert read(files).values[[0, 20, 40], 0].tolist() == [1, 2, 0]


def test_a_fixed_size_is_stretched_but_a_transposed_map_is_refused(files):
    files.picture("a.png", np.zeros((32, 32), np.uint8))
    assert read(files).values.shape == (32, 32)
    files.picture("a.png", files.top().T.copy())
    with pytest.raises(InputError, match="not the shape of its photo"):
        read(files)


def test_what_cannot_be_matched_is_named(files):
    for name in "a.png", "north/b.png", "c.png":
        files.mask(name)
    photos = {1: "north/a.jpg", 2: "south/a.jpg", 3: "north/b.jpg", 4: "south/b.jpg"}
    readers, skipped = find_label_maps(files.root).match(photos, lambda key: FRAME)
    assert list(readers) == [3]
    causes = ["fits several photos", "has no photo"]
    assert all(cause in message for cause, message in zip(causes, skipped, strict=True))


@pytest.mark.parametrize("dtype", ["u1", "i2", "u2", "i4", "f4", "f8", "i8"])
@pytest.mark.parametrize("compressed", [False, True])
def test_matlab_files_read_as_scipy_wrote_them(files, dtype, compressed):
    values = (TILES[:57, :77] % 251).astype(dtype)
    savemat(files.path("a.mat"), {"by": "me", "labels": values}, do_compression=compressed)
    assert np.array_equal(read(files).values, values)


def test_a_pickle_is_not_loaded(files):
    np.save(files.path("a.npy"), np.array([[{}, {}], [{}, {}]]))
    with pytest.raises(InputError, match="cannot be read as a mask"):
        read(files)


def frame(width, height, orientation=1):
    return SimpleNamespace(size_wh=(width, height), orientation=orientation)


def read_all(files, frames, **choices):
    for name in frames:
        files.mask(f"{name}.png")
    maps = find_label_maps(files.root, None, Choices(**choices))
    readers, _ = maps.match({name: f"{name}.jpg" for name in frames}, frames.get)
    return {name: read(frames[name]).values for name, read in readers.items()}


def test_maps_of_one_size_are_stretched_over_every_photo_alike(files):
    frames = {"land": frame(40, 30), "phone": frame(30, 40, 6), "port": frame(30, 40)}
    assert np.array_equal(list(read_all(files, frames).values()), [files.top()] * 3)


def test_maps_that_may_be_stretched_or_stored_are_a_question(files):
    frames = {"land": frame(40, 30), "phone": frame(30, 40, 6)}
    with pytest.raises(AmbiguityError, match="Which frame"):
        read_all(files, frames)
    assert np.array_equal(read_all(files, frames, mask_frame="upright")["phone"], files.top())
    stored = read_all(files, frames, mask_frame="stored")["phone"]
    assert np.array_equal(stored, np.rot90(files.top(), -1))


def test_the_map_of_a_half_turned_photo_is_a_question(files):
    with pytest.raises(AmbiguityError, match="Which frame"):
        read_all(files, {"a": frame(80, 60, 3)})


def test_maps_of_two_models_are_a_question_but_overlays_are_not(files):
    files.mask("one/a.png", 15, 1)
    files.photo("overlays/a.png")
    assert len(read(files).present) == 2
    files.mask("two/a.png")
    with pytest.raises(AmbiguityError, match=r"--masks 'one/\*\.png'"):
        read(files)
