import io
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from PIL import ImageCms

from eigenregions.engine.photos.containers import png_chunk
from eigenregions.engine.photos.depth import measure_white
from eigenregions.engine.photos.read import decode_photo

LEVELS = np.random.default_rng(0).integers(0, 256, (6, 8, 3))


def encoded(kind, samples):
    samples = samples.astype(np.uint16)
    if kind == "planar":
        file = io.BytesIO()
        planes = np.moveaxis(samples, -1, 0)
        tifffile.imwrite(
            file, planes, photometric="rgb", planarconfig="separate", compression="zlib"
        )
        return file.getvalue()
    return cv2.imencode(kind, samples[..., ::-1] if samples.ndim == 3 else samples)[1].tobytes()


@pytest.mark.parametrize("white", [255, 1023, 4095, 16383, 65535])
@pytest.mark.parametrize(
    ("kind", "grey"),
    [(".png", 0), (".png", 1), (".tif", 0), (".tif", 1), (".ppm", 0), (".pgm", 1), ("planar", 0)],
)
def test_a_16_bit_file_is_scaled_by_its_range(kind, grey, white):
    levels = LEVELS[..., 0] if grey else LEVELS
    data = encoded(kind, np.rint(levels * white / 255))
    assert measure_white(data, "a") == white
    for given in white, None:
        photo = decode_photo(data, "a", white=given)
        assert (photo.pixels == np.atleast_3d(levels)).all()
        assert (decode_photo(photo.stored, "a").pixels == photo.pixels).all()


def test_a_dark_photo_stays_dark_in_the_range_of_its_data_set():
    data = encoded(".png", np.full((4, 4, 3), 803))
    assert (decode_photo(data, "a", white=4095).pixels == 50).all()


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        (b"cICP", bytes([1, 13, 0, 1])),
        (b"cICP", bytes([9, 16, 0, 1])),
        (b"sRGB", b"\0"),
        (
            b"iCCP",
            b"a\0\0"
            + zlib.compress(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()),
        ),
    ],
    ids=["sRGB code points", "PQ", "sRGB chunk", "profile"],
)
def test_a_dark_photo_that_states_its_colour_space_has_the_full_range(kind, content):
    data = encoded(".png", np.full((4, 4, 3), 4000))
    assert measure_white(data, "a") == 4095
    assert measure_white(data[:33] + png_chunk(kind, content) + data[33:], "a") == 65535


def test_8_bits_have_no_range_even_when_widened():
    data = cv2.imencode(".png", LEVELS.astype(np.uint8))[1].tobytes()
    assert measure_white(data, "a") is None
    assert (decode_photo(data, "a", white=4095).pixels == LEVELS[..., ::-1]).all()
    assert measure_white(encoded(".png", LEVELS // 8 * 257), "a") == 65535
