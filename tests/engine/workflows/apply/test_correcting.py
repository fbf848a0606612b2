import codecs
import csv
import io
import json
import struct
import zipfile
from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image, ImageCms, JpegImagePlugin, PngImagePlugin

from eigenregions.engine.correct.advice import Advice
from eigenregions.engine.correct.correction import Correction
from eigenregions.engine.correct.error import colour_error
from eigenregions.engine.correct.table import METHODS, Method
from eigenregions.engine.errors import InputError
from eigenregions.engine.photos.colour import cast
from eigenregions.engine.photos.read import full_pixels
from eigenregions.engine.scenes.scene import scene
from eigenregions.engine.workflows.apply.correcting import (
    correct_files,
    correct_photo,
    corrected_zip,
)

COOLER = Correction.for_light(np.array([1.3, 1.0, 0.7]))


def cool(pixels):
    return Advice("Cooled it.", COOLER)


FIXED = Method("", cool)
PHOTO = cast(scene(1)[0], (1.1, 0.85, 0.6))
ALPHA = np.indices(PHOTO.shape[:2])[1].clip(0, 255).astype(np.uint8)
Tag = ExifTags.Base


def saved(kind, pixels=PHOTO, **options):
    file = io.BytesIO()
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(
        file, kind, **options
    )
    return file.getvalue()


def corrected(data):
    return correct_photo(data, "photo", FIXED).content


def opened(data):
    return Image.open(io.BytesIO(data))


def error_of(data):
    """How far the corrected file looks from the correction of what the file looked like."""
    expected = COOLER.apply(full_pixels(data, "in"))
    return colour_error(full_pixels(corrected(data), "out"), expected)


def camera_exif():
    exif = Image.Exif()
    exif[Tag.Make], exif[Tag.Orientation] = "Maker", 6
    exif[ExifTags.IFD.Exif] = {Tag.DateTimeOriginal: "2020:01:02 03:04:05"}
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitudeRef: "N"}
    return exif.tobytes()


def wide_profile(gamma):
    """An ICC profile with Adobe RGB's primaries, and a pure power as its curve."""
    header = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()[4:128]
    columns = {
        b"rXYZ": (0.6097, 0.3111, 0.0195),
        b"gXYZ": (0.2053, 0.6257, 0.0609),
        b"bXYZ": (0.1492, 0.0632, 0.7446),
        b"wtpt": (0.9642, 1, 0.8249),
    }
    tags = {
        k: struct.pack(">4s4x3i", b"XYZ ", *(round(65536 * x) for x in v))
        for k, v in columns.items()
    }
    curve = struct.pack(">4s4xIH6x", b"curv", 1, round(256 * gamma))
    tags |= dict.fromkeys([b"rTRC", b"gTRC", b"bTRC"], curve)
    start = 132 + 12 * len(tags)
    table = b"".join(struct.pack(">4sII", k, start + 20 * i, 20) for i, k in enumerate(tags))
    body = header + struct.pack(">I", len(tags)) + table + b"".join(tags.values())
    return struct.pack(">I", len(body) + 4) + body


@pytest.mark.parametrize(
    ("kind", "options", "loss"),
    [
        ("JPEG", {"quality": 70}, 0.8),
        ("PNG", {}, 0),
        ("TIFF", {}, 0),
        ("WEBP", {"lossless": True}, 0),
        ("WEBP", {}, 1),
        ("AVIF", {}, 1),
    ],
)
def test_format_size_orientation_and_exif_are_kept(kind, options, loss):
    data = saved(kind, exif=camera_exif(), **options)
    after = opened(corrected(data))
    assert (after.format, after.size) == (kind, opened(data).size)
    assert full_pixels(corrected(data), "out").shape == (320, 240, 3)
    exif = after.getexif()
    assert exif[Tag.Make] == "Maker"
    assert exif.get_ifd(ExifTags.IFD.Exif)[Tag.DateTimeOriginal] == "2020:01:02 03:04:05"
    assert exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitudeRef] == "N"
    assert error_of(data) <= loss


@pytest.mark.parametrize("kind", ["BMP", "PPM"])
def test_bare_formats_lose_nothing(kind):
    assert opened(corrected(saved(kind))).format == kind
    assert error_of(saved(kind)) == 0


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP"])
def test_alpha_is_kept(kind):
    data = saved(kind, np.dstack([PHOTO, ALPHA]), lossless=True, exact=True)
    assert np.array_equal(opened(corrected(data)), np.dstack([COOLER.apply(PHOTO), ALPHA]))


@pytest.mark.parametrize(("suffix", "channels"), [(".png", 3), (".png", 4), (".ppm", 3)])
def test_16_bits_are_kept(suffix, channels):
    deep = np.random.default_rng(0).integers(0, 65536, (40, 50, channels), np.uint16)
    data = corrected(cv2.imencode(suffix, deep)[1].tobytes())
    after = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    assert np.array_equal(after[..., 2::-1], COOLER.apply(deep[..., 2::-1]))
    assert np.array_equal(after[..., 3:], deep[..., 3:])


@pytest.mark.parametrize("channels", [3, 4])
def test_a_16_bit_tiff_keeps_its_bits_and_tags(channels):
    deep = np.random.default_rng(0).integers(0, 65536, (500, 700, channels), np.uint16)
    file, tags = io.BytesIO(), [(Tag.Orientation, "H", 1, 6), (Tag.Artist, "s", 0, "Someone")]
    tifffile.imwrite(file, deep, photometric="rgb", byteorder=">", extratags=tags)
    with tifffile.TiffFile(io.BytesIO(corrected(file.getvalue()))) as after:
        assert np.array_equal(after.asarray()[..., :3], COOLER.apply(deep[..., :3]))
        assert np.array_equal(after.asarray()[..., 3:], deep[..., 3:])
        assert after.pages[0].tags["Artist"].value == "Someone"
        assert after.pages[0].tags["Orientation"].value == 6


def test_jpeg_quality_is_never_lowered():
    for quality, subsampling in (60, 2), (95, 1), (100, 0):
        data = saved("JPEG", quality=quality, subsampling=subsampling)
        after = opened(corrected(data))
        assert np.all(np.array(after.quantization[0]) <= opened(data).quantization[0])
        assert JpegImagePlugin.get_sampling(after) == subsampling


def test_text_and_resolution_are_kept():
    jpeg = opened(corrected(saved("JPEG", xmp=b"<x/>", comment="Hello", dpi=(300, 300))))
    assert [jpeg.info[key] for key in ("xmp", "comment", "dpi")] == [b"<x/>", b"Hello", (300, 300)]
    text = PngImagePlugin.PngInfo()
    text.add_text("Author", "Someone")
    png = opened(corrected(saved("PNG", pnginfo=text, dpi=(254, 254))))
    assert (png.info["Author"], png.info["dpi"]) == ("Someone", (254, 254))


@pytest.mark.parametrize("kind", ["PNG", "GIF"])
def test_only_the_palette_of_a_palette_picture_changes(kind):
    data = saved(kind, Image.fromarray(PHOTO).quantize(64), transparency=3)
    before, after = opened(data).convert("RGBA"), opened(corrected(data))
    assert after.mode == "P"
    expected = np.dstack([COOLER.apply(np.asarray(before)[..., :3]), before.getchannel("A")])
    assert np.array_equal(after.convert("RGBA"), expected)


@pytest.mark.parametrize(
    ("kind", "gamma", "loss"),
    [("PNG", 2.2, 0.5), ("TIFF", 1.8, 0.5), ("PNG", 1, 1), ("JPEG", 2.2, 1)],
)
def test_a_wide_gamut_photo_keeps_its_profile_and_looks_like_srgb(kind, gamma, loss):
    profile = wide_profile(gamma)
    srgb = ImageCms.createProfile("sRGB")
    wide = ImageCms.profileToProfile(Image.fromarray(PHOTO), srgb, io.BytesIO(profile))
    data = saved(kind, wide, icc_profile=profile, subsampling=0)
    assert opened(corrected(data)).info["icc_profile"] == profile
    assert error_of(data) < loss


def test_adobe_rgb_that_only_exif_states_is_followed():
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {Tag.ColorSpace: 0xFFFF, ExifTags.IFD.Interop: {1: "R03"}}
    assert error_of(saved("PNG", exif=exif.tobytes())) < 0.7


def test_cmyk_becomes_srgb_and_says_so():
    data = saved("JPEG", Image.fromarray(PHOTO).convert("CMYK"), quality=95)
    assert "from CMYK into sRGB" in correct_photo(data, "photo", FIXED).sentence
    assert opened(corrected(data)).mode == "RGB"
    assert error_of(data) < 1.5


def test_a_scanners_preview_is_no_page_and_premultiplied_alpha_stays_so():
    file, deep = io.BytesIO(), np.dstack([PHOTO, ALPHA * 0 + 255]) * np.uint16(257)
    with tifffile.TiffWriter(file) as writer:
        writer.write(deep, photometric="rgb", extrasamples=[1])
        writer.write(PHOTO[::8, ::8], subfiletype=1)
    with tifffile.TiffFile(io.BytesIO(corrected(file.getvalue()))) as after:
        assert np.array_equal(after.asarray()[..., :3], COOLER.apply(deep[..., :3]))
        assert after.pages[0].extrasamples == (1,)


def test_files_of_real_cameras_and_tools(shared, tmp_path):
    outcomes = list(correct_files([shared / "formats/images"], tmp_path, FIXED))
    assert [outcome for outcome in outcomes if isinstance(outcome, InputError)] == []
    assert sum(outcome.changed for outcome in outcomes) > 20
    for outcome in outcomes:
        before, after = (
            full_pixels(Path(p).read_bytes(), p) for p in (outcome.photo, outcome.output)
        )
        expected = COOLER.apply(before) if outcome.changed else before
        assert after.shape == expected.shape, outcome
        assert colour_error(after[::5, ::5], expected[::5, ::5]) < 1.5, outcome
    heic = Image.open(tmp_path / "heic/arrow.jpg")
    assert heic.getexif()[Tag.Make] == "Apple"
    assert heic.info["icc_profile"]


def test_a_zip_has_plain_distinct_names_and_lists_bad_files():
    files = [("../a.png", saved("PNG")), ("a.png", saved("PNG")), ("bad.jpg", b"no")]
    with zipfile.ZipFile(io.BytesIO(corrected_zip(files, FIXED, 1))) as zipped:
        assert zipped.namelist() == [
            "corrected/a.png",
            "corrected/a-2.png",
            "report.csv",
            "problems.txt",
        ]
        assert zipped.read("corrected/a-2.png") == corrected(saved("PNG"))
        assert b"bad.jpg" in zipped.read("problems.txt")
        assert [row["output"] for row in report(zipped)] == [*zipped.namelist()[:2], ""]


def report(zipped):
    return list(csv.DictReader(io.StringIO(zipped.read("report.csv").decode("utf-8-sig"))))


def test_any_name_gives_a_zip_that_unpacks_anywhere_and_a_report_that_stays_text():
    names = ["a\0b.png", "a\udcffb.png", "a:b.png", "a\nb.png", "写真.png"]
    files = [*((name, saved("PNG")) for name in names), ("@bad\udcff.jpg", b"no")]
    with zipfile.ZipFile(io.BytesIO(corrected_zip(files, FIXED, 1))) as zipped:
        *rows, bad = report(zipped)
        stems = ["a_b", "a_b-2", "a_b-3", "a_b-4", "写真"]
        assert [row["output"] for row in rows] == [f"corrected/{stem}.png" for stem in stems]
        assert [row["output"] for row in rows] == zipped.namelist()[:5]
        assert bad["photo"][:5] == bad["sentence"][:5] == "'@bad"
        assert zipped.read("report.csv").startswith(codecs.BOM_UTF8)


def test_a_photo_that_a_low_strength_leaves_alone_is_not_said_to_be_corrected():
    assert correct_photo(saved("PNG"), "a", FIXED, 0).sentence.endswith("left as it is.")


def test_a_zip_keeps_the_chosen_photos_and_lists_what_was_done():
    files = [("=1+1.png", saved("PNG")), ("a, b.png", saved("PNG"))]
    with zipfile.ZipFile(io.BytesIO(corrected_zip(files, FIXED, 1, kept={1}))) as zipped:
        first, second = report(zipped)
        assert (first["photo"], first["changed"]) == ("'=1+1.png", "True")
        assert first["sentence"] == FIXED.advise(PHOTO).sentence
        assert zipped.read(first["output"]) == corrected(saved("PNG"))
        assert (second["photo"], second["changed"]) == ("a, b.png", "False")
        assert zipped.read(second["output"]) == saved("PNG")


def test_without_weights_content_says_how_to_get_them_and_auto_is_the_same(
    cli, cli_process, folder, tmp_path, monkeypatch
):
    cli("correct", folder, "--out", tmp_path / "with")
    monkeypatch.setenv("EIGENREGIONS_WEIGHTS", str(tmp_path / "nothing"))
    assert METHODS["content"].needs_download
    options = "--out", tmp_path / "out", "--method=content"
    done = cli_process("correct", folder, *options, check=False)
    assert done.returncode != 0
    assert done.stderr.count("EIGENREGIONS_WEIGHTS") == 1
    assert not (tmp_path / "out").exists()
    cli_process("correct", folder, "--out", tmp_path / "without")
    with_them, without = (tmp_path / name / "trip/warm.png" for name in ("with", "without"))
    assert with_them.read_bytes() == without.read_bytes()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in/trip").mkdir(parents=True)
    (tmp_path / "in/trip/warm.png").write_bytes(saved("PNG"))
    (tmp_path / "in/grey.jpg").write_bytes(saved("JPEG", PHOTO[..., 1]))
    return tmp_path / "in"


def test_the_command_mirrors_copies_and_goes_on_past_a_bad_file(cli, folder, tmp_path):
    (folder / "broken.jpg").write_bytes(saved("JPEG")[:900])
    out = tmp_path / "out"
    done = cli("correct", folder, "--out", out, "--method=gray-world", "--format=json", check=False)
    assert done.returncode == 1
    assert "broken.jpg" in done.stderr
    assert [row["changed"] for row in json.loads(done.stdout)] == [False, True]
    assert (out / "grey.jpg").read_bytes() == (folder / "grey.jpg").read_bytes()
    expected = METHODS["grey-world"].advise(PHOTO).correction.apply(PHOTO)
    assert np.array_equal(Image.open(out / "trip/warm.png"), expected)
    assert sorted(path.name for path in out.rglob("*.*")) == ["grey.jpg", "warm.png"]


def test_the_command_refuses_an_impossible_strength(cli, folder, tmp_path):
    done = cli("correct", folder, "--out", tmp_path / "out", "--strength=nan", check=False)
    assert "from 0 to 1.5" in done.stderr


def test_an_existing_file_is_replaced_only_when_told(folder, tmp_path):
    (existing := tmp_path / "grey.jpg").write_bytes(b"precious")
    (refusal,) = correct_files([folder / "grey.jpg"], tmp_path, FIXED)
    assert "--overwrite" in str(refusal)
    assert existing.read_bytes() == b"precious"
    list(correct_files([folder / "grey.jpg"], tmp_path, FIXED, overwrite=True))
    assert existing.read_bytes() == (folder / "grey.jpg").read_bytes()


def test_an_original_is_never_replaced(folder):
    with pytest.raises(InputError, match="one of the inputs"):
        list(correct_files([folder], folder, FIXED, overwrite=True))


def test_inside_the_named_folder_only_earlier_results_are_replaced(folder):
    said = []
    for _ in range(2):
        outcomes = correct_files([folder], folder / "out", FIXED, overwrite=True, warn=said.append)
        assert [outcome.changed for outcome in outcomes] == [False, True]
    assert len(said) == 1
    (other := folder / "trip/grey.jpg").write_bytes(another := saved("JPEG"))
    with pytest.raises(InputError, match="one of the inputs"):
        list(correct_files([folder], folder / "trip", FIXED, overwrite=True, warn=said.append))
    assert other.read_bytes() == another


def test_the_file_mode_is_kept(folder, tmp_path):
    (folder / "grey.jpg").chmod(0o600)
    (folder / "trip/warm.png").chmod(0o640)
    for outcome in correct_files([folder], tmp_path / "out", FIXED):
        assert Path(outcome.output).stat().st_mode == Path(outcome.photo).stat().st_mode


def test_a_failed_write_leaves_the_old_file_and_nothing_else(folder, tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    (out := tmp_path / "out").mkdir()
    (out / "warm.png").write_bytes(b"old")
    (failure,) = correct_files([folder / "trip"], out, FIXED, overwrite=True)
    assert "No space left" in str(failure)
    assert [path.read_bytes() for path in out.iterdir()] == [b"old"]


def test_strength_scales_the_change():
    data = saved("PNG")
    assert correct_photo(data, "photo", FIXED, 0).content == data
    half = correct_photo(data, "photo", FIXED, 0.5)
    midway = (PHOTO + COOLER.apply(PHOTO).astype(float)) / 2
    assert np.abs(np.asarray(opened(half.content)) - midway).max() <= 1
    assert half.sentence == "Cooled it at 50% strength."
