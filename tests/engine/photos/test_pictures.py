import io
import struct
import subprocess
import sys

import numpy as np
import pytest
import tifffile
from PIL import Image

from eigenregions.engine.errors import InputError
from eigenregions.engine.photos.batch import find_photos
from eigenregions.engine.photos.pictures import open_picture
from eigenregions.engine.photos.read import decode_photo
from eigenregions.engine.photos.rewrite.original import encode

PIXELS = np.zeros((8, 8, 3), np.uint8)
HEIC = b"\0\0\0\x18ftypheic\0\0\0\0mif1heic"


def test_reading_photos_changes_no_setting_of_the_host():
    program = f"""
import contextlib, warnings, cv2, numpy
from PIL import Image
Image.init()
def state():
    return Image.MAX_IMAGE_PIXELS, list(warnings.filters), list(Image.OPEN), dict(Image.EXTENSION)
before = state()
from eigenregions.engine.photos.read import decode_photo
for data in {encode(PIXELS, "PNG")!r}, {HEIC!r}:
    with contextlib.suppress(ValueError):
        decode_photo(data, "a")
assert state() == before
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("hosts_limit", [None, 10])
def test_the_limit_of_size_is_ours_whatever_the_hosts(monkeypatch, hosts_limit):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", hosts_limit)
    data = encode(PIXELS, "JPEG")
    at = data.index(b"\xff\xc0") + 5

    def sized(side):
        return data[:at] + struct.pack(">HH", side, side) + data[at + 4 :]

    with open_picture(sized(14_000), "a") as image:
        assert image.width == 14_000
    with pytest.raises(InputError, match="over the limit of 210"):
        decode_photo(sized(15_000), "a")
    assert hosts_limit == Image.MAX_IMAGE_PIXELS


def test_a_missing_heic_decoder_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pi_heif.as_plugin", None)
    with pytest.raises(InputError, match="pip install pi-heif"):
        decode_photo(HEIC, "a.heic")


def test_running_out_of_memory_is_not_called_damage():
    with pytest.raises(InputError, match="memory"), open_picture(encode(PIXELS, "PNG"), "a"):
        raise MemoryError


@pytest.mark.parametrize(
    ("name", "tags"), [("a.NEF", []), ("a.tif", [(50706, "B", 4, (1, 4, 0, 0))])]
)
def test_the_preview_of_a_raw_file_is_not_taken_for_the_photo(name, tags):
    file = io.BytesIO()
    tifffile.imwrite(file, PIXELS, extratags=tags)
    with pytest.raises(InputError, match="camera raw files cannot be read"):
        decode_photo(file.getvalue(), name)


def test_pictures_that_cannot_be_read_get_one_message_for_each_cause(tmp_path):
    for name in *(f"{number}.CR2" for number in range(11)), "x.dng", "y.jxl", "notes.txt":
        (tmp_path / name).touch()
    with pytest.raises(InputError, match=r"No photos.*camera raw.*JPEG XL"):
        find_photos([tmp_path])
    (tmp_path / "a.jpg").touch()
    said = []
    assert len(find_photos([tmp_path], warn=said.append)) == 1
    raw, jpeg_xl = said
    assert "and 2 more: camera raw" in raw
    assert "y.jxl: JPEG XL" in jpeg_xl
