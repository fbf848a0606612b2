import struct

import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms

from eigenregions.engine.correct.correction import Correction
from eigenregions.engine.correct.profiles import FileCorrection
from eigenregions.engine.photos.cicp import Cicp, read_cicp
from eigenregions.engine.photos.containers import png_chunk
from eigenregions.engine.photos.read import decode_photo
from eigenregions.engine.photos.rewrite.original import encode
from eigenregions.engine.photos.rewrite.table import recoloured_file, rewriting_notes

needs_deep_avif = pytest.mark.skipif(not cv2.haveImageWriter(".avif"), reason="no AVIF in OpenCV")


def tagged(kind, signal, primaries, transfer, full_range=1):
    """A flat picture of the signal, on 0-1."""
    bits = {"png": 8, "png16": 16, "avif": 8, "avif10": 10}[kind]
    pixels = np.rint(np.full((16, 16, 3), signal, float) * (2**bits - 1))
    pixels = pixels.astype(np.uint8 if bits == 8 else np.uint16)
    if kind.startswith("png"):
        data = cv2.imencode(".png", pixels[..., ::-1])[1].tobytes()
        chunk = png_chunk(b"cICP", bytes([primaries, transfer, 0, full_range]))
        return data[:33] + chunk + data[33:]
    if bits == 8:
        data = encode(pixels, "AVIF", quality=100)
    else:
        options = [cv2.IMWRITE_AVIF_DEPTH, bits, cv2.IMWRITE_AVIF_QUALITY, 99]
        data = cv2.imencode(".avif", pixels[..., ::-1], options)[1].tobytes()
    at = data.index(b"colrnclx") + 8
    return data[:at] + struct.pack(">HH", primaries, transfer) + data[at + 4 :]


def colour(data):
    return decode_photo(data, "a").pixels[8, 8].tolist()


KINDS = ["png", "png16", "avif", pytest.param("avif10", marks=needs_deep_avif)]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("primaries", "transfer", "signal", "expected"),
    [
        (1, 13, 0.4, [102] * 3),
        (2, 2, 0.4, [102] * 3),
        (12, 13, np.divide((180, 101, 80), 255), [192, 96, 74]),
        (9, 8, (0.4, 0.3, 0.3), [182, 146, 148]),  # by the matrix of ITU-R BT.2407
        # Each of these is 18% grey, which is 118 in sRGB.
        (1, 8, 0.18, [118] * 3),
        (1, 1, 0.409, [118] * 3),
        (1, 4, 0.4587, [118] * 3),
        (9, 16, 0.4105, [118] * 3),  # 36.5 cd/m²
        (9, 18, 0.4362, [118] * 3),
    ],
)
def test_code_points_are_obeyed(kind, primaries, transfer, signal, expected):
    assert colour(tagged(kind, signal, primaries, transfer)) == pytest.approx(expected, abs=2)


def test_hdr_highlights_stay_apart():
    levels = [colour(tagged("png16", signal, 9, 16))[0] for signal in (0.5, 0.58, 0.65, 0.9)]
    assert levels == sorted(set(levels))
    assert levels[1] > 235  # reference white


def test_deep_shadows_of_linear_data_are_not_lost():
    assert colour(tagged("png16", 0.0015, 1, 8)) == [5] * 3


def test_a_narrow_range_is_widened():
    assert [colour(tagged("png", v / 255, 1, 13, 0))[0] for v in (16, 235)] == [0, 255]


def test_in_a_png_code_points_take_precedence_over_a_profile():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    data = encode(np.array(Image.new("RGB", (16, 16), (46,) * 3)), "PNG", icc_profile=profile)
    assert colour(data[:33] + png_chunk(b"cICP", bytes([1, 8, 0, 1])) + data[33:]) == [118] * 3


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("codes", [(12, 13), (1, 8), (9, 1), (9, 16), (9, 18)])
def test_a_correction_keeps_the_code_points_and_looks_as_in_srgb(kind, codes):
    correction = Correction.for_light(np.array([1.3, 1.0, 0.7]))
    data = tagged(kind, (0.45, 0.42, 0.38), *codes)
    after = recoloured_file(data, "a", FileCorrection(correction))
    assert read_cicp(after) == Cicp(*codes)
    assert rewriting_notes(data, "a") == []
    expected = correction.apply(decode_photo(data, "a").pixels)[8, 8]
    step = 8 if codes[1] == 16 and "1" not in kind else 4  # 8 bits of PQ are coarse
    assert colour(after) == pytest.approx(expected.tolist(), abs=step)
    depths = [
        cv2.imdecode(np.frombuffer(d, np.uint8), -1).dtype for d in (data, after) if "1" in kind
    ]
    assert depths in ([], [np.uint16] * 2)
