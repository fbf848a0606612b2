import io

import numpy as np
import pytest
from PIL import ExifTags, Image
from skimage import data

import eigenregions as er
from eigenregions.engine.correct.error import colour_error
from eigenregions.engine.correct.table import METHODS
from eigenregions.engine.correct.transparency import laid_on_black
from eigenregions.engine.photos.colour import cast
from eigenregions.engine.photos.read import decode_photo
from eigenregions.engine.workflows.apply.correcting import correct_photo

RIGHT = data.astronaut()[::2, ::2]
OPAQUE = np.hypot(*(np.indices(RIGHT.shape[:2]) - 128)) < 120
CUT_OUT = np.dstack([cast(RIGHT, (1.4, 1, 0.55)), OPAQUE * np.uint8(255)])


def png(pixels, **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", **options)
    return file.getvalue()


@pytest.mark.parametrize("way", ["array", "floats", "pillow", "path", "file"])
def test_the_cast_of_a_cut_out_is_removed(way, tmp_path):
    (path := tmp_path / "a.png").write_bytes(png(CUT_OUT))
    if way == "file":
        content = correct_photo(path.read_bytes(), "a", METHODS["auto"]).content
        got = np.asarray(Image.open(io.BytesIO(content)))
    elif way == "floats":
        got = np.rint(255 * er.correct(CUT_OUT / 255)).astype(np.uint8)
    else:
        got = er.correct({"array": CUT_OUT, "pillow": Image.open(path), "path": path}[way])
    before, after = (
        colour_error(p[OPAQUE][None, :, :3], RIGHT[OPAQUE][None]) for p in (CUT_OUT, got)
    )
    assert after < 0.5 * before


def test_the_black_lies_where_a_turned_photo_is_transparent():
    pixels = np.full((4, 6, 4), (200, 100, 50, 255), np.uint8)
    pixels[0, :2, 3] = 0, 51
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    photo = decode_photo(png(pixels, exif=exif), "a")
    expected = np.rot90(pixels[..., :3] * (pixels[..., 3:] / 255), -1)
    assert laid_on_black(photo.pixels, photo.alpha) == pytest.approx(expected, abs=1)
