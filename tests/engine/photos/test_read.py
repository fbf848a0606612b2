import io
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms, ImageOps
from skimage.transform import resize_local_mean

from eigenregions.engine.errors import InputError
from eigenregions.engine.photos.batch import PhotoFile, find_photos, output_paths
from eigenregions.engine.photos.read import decode_photo, full_pixels, read_photo, working_image
from eigenregions.engine.photos.write import encode_png

QUADRANTS = np.array([[(200, 40, 40), (40, 200, 40)], [(40, 40, 200), (230, 230, 230)]], np.uint8)


def quadrants(width=96, height=64):
    return Image.fromarray(QUADRANTS.repeat(height // 2, 0).repeat(width // 2, 1))


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def corners(pixels):
    return pixels[[[4], [-5]], [4, -5]].astype(int)


def colour_of(image, kind="PNG", **options):
    return decode_photo(saved(image, kind, **options), "x").pixels[0, 0].tolist()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "AVIF"])
def test_every_kind_of_file(kind):
    photo = decode_photo(saved(quadrants(1200, 800), kind), "x")
    assert (photo.size_wh, photo.pixels.shape) == ((1200, 800), (320, 480, 3))
    assert np.abs(corners(photo.pixels) - QUADRANTS).max() <= 4
    assert np.array_equal(decode_photo(photo.stored, "x").pixels, photo.pixels)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation(kind, orientation):
    image = quadrants(600, 40)
    image.getexif()[ExifTags.Base.Orientation] = orientation
    expected = ImageOps.exif_transpose(image)
    data = saved(image, kind, exif=image.getexif().tobytes())
    photo = decode_photo(data, "x")
    assert (photo.size_wh, photo.orientation) == (expected.size, orientation)
    assert photo.pixels.shape[:2] == ((480, 32) if orientation >= 5 else (32, 480))
    assert np.abs(corners(photo.pixels) - corners(np.asarray(expected))).max() <= 12
    assert full_pixels(data, "x").shape[1::-1] == expected.size


@pytest.mark.parametrize("size_wh", [(8, 8), (1000, 10)])
@pytest.mark.parametrize(
    ("mode", "value", "kind", "expected"),
    [
        ("1", 1, "PNG", [255] * 3),
        ("L", 77, "JPEG", [77] * 3),
        ("I;16", 0x8080, "PNG", [128] * 3),
        ("I;16B", 0x8080, "TIFF", [128] * 3),
        ("F", 0.2, "TIFF", [51] * 3),
        ("LA", (0, 51), "PNG", [204] * 3),
        ("RGBA", (255, 0, 0, 0), "PNG", [255] * 3),
        ("CMYK", (255, 0, 0, 0), "JPEG", [0, 255, 255]),
    ],
)
def test_depths_and_alpha(mode, value, kind, expected, size_wh):
    assert colour_of(Image.new(mode, size_wh, value), kind) == expected


def test_a_profile_is_obeyed_unless_it_is_broken():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"swap").replace(b"bXYZ", b"rXYZ").replace(b"swap", b"bXYZ")
    red = Image.new("RGB", (8, 8), (200, 0, 0))
    assert colour_of(red, icc_profile=swapped) == pytest.approx([0, 0, 200], abs=2)
    assert colour_of(red, icc_profile=profile) == colour_of(red, icc_profile=b"?") == [200, 0, 0]


def test_adobe_rgb_that_only_exif_declares():
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.ColorSpace: 0xFFFF, ExifTags.IFD.Interop: {1: "R03"}}
    srgb_red = Image.new("RGB", (8, 8), (219, 0, 0))  # in Adobe RGB
    assert colour_of(srgb_red, "JPEG", exif=exif) == pytest.approx([255, 0, 0], abs=2)


@given(st.integers(1, 200), st.integers(1, 200))
def test_the_working_image_is_an_area_average(width, height):
    pixels = np.random.default_rng(width).integers(0, 256, (height, width, 3), np.uint8)
    expected = resize_local_mean(pixels, (48, 64), preserve_range=True, channel_axis=2)
    assert np.abs(working_image(pixels) - expected).max() <= 1.5


def test_a_twelve_megapixel_jpeg_is_close_to_its_area_average():
    noise = np.random.default_rng(0).integers(0, 256, (60, 80, 3), np.uint8)
    data = saved(Image.fromarray(noise).resize((4032, 3024), Image.Resampling.BILINEAR), "JPEG")
    expected = np.asarray(Image.open(io.BytesIO(data)).reduce(63), int)
    assert np.abs(working_image(decode_photo(data, "x").pixels) - expected).mean() < 1.5


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "AVIF"])
def test_a_truncated_photo_is_named(kind):
    data = saved(
        Image.fromarray(np.random.default_rng(0).integers(0, 256, (90, 90, 3), "u1")), kind
    )
    with pytest.raises(InputError, match=r"^cut: .*damaged"):
        decode_photo(data[: len(data) * 3 // 4], "cut")


def test_what_is_no_photo_is_named(tmp_path):
    (tmp_path / "empty.jpg").touch()
    for name, cause in ("empty.jpg", "is empty"), ("gone.jpg", "No such file"), (".", "not a file"):
        with pytest.raises(InputError, match=cause):
            read_photo(tmp_path / name)
    data = bytearray(saved(quadrants(), "BMP"))
    data[18:26] = struct.pack("<ii", 11_000, 11_000)
    with pytest.raises(InputError, match="11000x11000 is over the limit"):
        decode_photo(bytes(data), "x")


@pytest.mark.parametrize("array", [QUADRANTS, np.array([[0, 255]]), np.array([[3, 60000]])])
def test_png_is_lossless(array):
    assert np.array_equal(Image.open(io.BytesIO(encode_png(array))), array)


def test_outputs_mirror_their_photos_and_never_collide(tmp_path):
    for name in "a.jpg", "A.PNG", "a-2.jpg", "sub/a.heic", "out/a.png", ".hidden.jpg", "notes.txt":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    out = tmp_path / "out"
    photos = find_photos([tmp_path, tmp_path / "a.jpg"], out=out, warn=print)
    paths = [path.relative_to(out).as_posix() for path in output_paths(photos, out, ".png")]
    assert paths == ["A.png", "a-2.png", "a-3.png", "sub/a.png"]
    with pytest.raises(InputError, match="one of the inputs"):
        output_paths([PhotoFile(tmp_path / "a.jpg", photos[2].relative)], tmp_path)
