import io
import struct

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageSequence

from eigenregions.engine.correct.table import METHODS
from eigenregions.engine.photos.read import full_pixels
from eigenregions.engine.photos.rewrite.metadata import without_attachments
from eigenregions.engine.photos.rewrite.original import encode
from eigenregions.engine.photos.rewrite.table import recoloured_file, rewriting_notes
from eigenregions.engine.workflows.apply.correcting import correct_photo

ROWS, COLUMNS = np.indices((48, 64))
PHOTO = np.dstack([120 + 2 * COLUMNS, 60 + 2 * ROWS, 20 + ROWS]).astype(np.uint8)
VIDEO = b"\0\0\0\x18ftypmp42" + bytes(range(256))
XMP = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description
 xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/" hdrgm:Version="1.0"
 xmlns:GCamera="http://ns.google.com/photos/1.0/camera/" GCamera:MotionPhoto="1"
 xmlns:Container="http://ns.google.com/photos/1.0/container/"
 xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:rights>\xc2\xa9 Zo\xc3\xab</dc:rights>
<Container:Directory><rdf:Seq/></Container:Directory></rdf:Description></rdf:RDF></x:xmpmeta>"""


def swap(colours, *_):
    colours[:] = colours[..., ::-1].copy()


def swapped(data):
    return recoloured_file(data, "a", swap)


def frames(data):
    image = Image.open(io.BytesIO(data))
    return [np.array(frame.convert("RGBA"), int) for frame in ImageSequence.Iterator(image)]


def assert_frames_swapped(data, after, loss):
    for old, new in zip(frames(data), frames(after), strict=True):
        assert np.abs(old[..., [2, 1, 0, 3]] - new).mean() <= loss


def with_segment(jpeg, marker, content):
    return jpeg[:2] + struct.pack(">BBH", 255, marker, len(content) + 2) + content + jpeg[2:]


def listed_pictures(data):
    entries, base = Image.open(io.BytesIO(data))._getmp()[0xB002], data.index(b"MPF\0") + 4
    starts = [entry["DataOffset"] and base + entry["DataOffset"] for entry in entries]
    return [data[at : at + entry["Size"]] for at, entry in zip(starts, entries, strict=True)]


@pytest.mark.parametrize("progressive", [False, True])
def test_a_gain_map_and_a_motion_video_are_kept(progressive):
    gains = Image.fromarray(PHOTO[::2, ::2, 0])
    options = {"append_images": [gains], "xmp": XMP, "progressive": progressive}
    data = encode(PHOTO, "MPO", save_all=True, **options) + VIDEO
    after = swapped(data)
    main, gain_map = listed_pictures(after)
    assert gain_map == listed_pictures(data)[1]
    assert after == main + gain_map + VIDEO
    assert XMP in main
    assert np.abs(frames(main + gain_map)[0][..., 2::-1] - PHOTO).mean() < 2
    assert rewriting_notes(data, "a") == ["Its motion video is kept as it is."]


def test_both_views_of_a_stereo_photo_are_corrected():
    data = encode(PHOTO, "MPO", save_all=True, append_images=[Image.fromarray(PHOTO[::-1])])
    assert_frames_swapped(data, swapped(data), 1.5)
    assert b"".join(listed_pictures(swapped(data))) == swapped(data)


def test_a_second_view_that_is_cut_short_is_kept_and_named():
    data = encode(PHOTO, "MPO", save_all=True, append_images=[Image.fromarray(PHOTO[::-1])])[:-50]
    assert listed_pictures(swapped(data))[1] == listed_pictures(data)[1]
    assert rewriting_notes(data, "a") == ["A further picture in it is kept as it is."]


def test_private_segments_stay_and_a_signature_goes():
    data = with_segment(encode(PHOTO, "JPEG"), 0xE5, b"maker's data")
    data = with_segment(data, 0xEB, b"JP\0\0jumbc2pa")
    assert b"maker's data" in swapped(data)
    assert b"c2pa" not in swapped(data)
    assert "content credentials" in rewriting_notes(data, "a")[0]


def test_the_exif_thumbnail_is_redrawn_where_it_lies():
    thumbnail = encode(PHOTO, "JPEG")
    directories = struct.pack("<IHIH", 8, 0, 14, 2) + struct.pack(
        "<HHIIHHIII", 513, 4, 1, 44, 514, 4, 1, len(thumbnail), 0
    )
    data = encode(PHOTO, "JPEG", exif=b"Exif\0\0II*\0" + directories + thumbnail)
    exif = Image.open(io.BytesIO(swapped(data))).info["exif"]
    assert len(exif) == 50 + len(thumbnail)
    assert_frames_swapped(thumbnail, exif[50:], 2)


@pytest.mark.parametrize(
    ("kind", "options", "loss"),
    [
        ("GIF", {}, 0),
        ("PNG", {}, 0),
        ("WEBP", {"lossless": True}, 0),
        ("WEBP", {}, 2),
        ("AVIF", {}, 2),
    ],
)
@pytest.mark.parametrize("alpha", [False, True])
def test_every_frame_of_an_animation_is_corrected(kind, options, loss, alpha):
    first = np.dstack([PHOTO, np.where(ROWS < 8, 0, 255).astype(np.uint8)]) if alpha else PHOTO
    second = first.copy()
    second[16:32, 16:48, :3] = 90, 160, 30
    further = [Image.fromarray(second), Image.fromarray(first[:, ::-1])]
    data = encode(
        first, kind, save_all=True, append_images=further, duration=[50, 70, 90], **options
    )
    after = swapped(data)
    assert_frames_swapped(data, after, loss)
    image = Image.open(io.BytesIO(after))
    image.seek(1)
    image.load()
    assert image.info["duration"] == 70


def test_an_animated_avif_with_an_orientation_is_turned_upright(monkeypatch):
    monkeypatch.setattr("eigenregions.engine.photos.rewrite.heif.exif_orientation", lambda _: 6)
    data = encode(PHOTO, "AVIF", save_all=True, append_images=[Image.fromarray(PHOTO[::-1])])
    for old, new in zip(frames(data), frames(swapped(data)), strict=True):
        assert np.abs(np.rot90(old, -1)[..., [2, 1, 0, 3]] - new).mean() < 2


def test_a_transparent_colour_stays_transparent():
    data = encode(PHOTO, "PNG", transparency=tuple(PHOTO[0, 0].tolist()))
    assert_frames_swapped(data, swapped(data), 0)


@pytest.mark.parametrize("kind", ["BMP", "TIFF"])
def test_a_palette_changes_alone(kind):
    file = io.BytesIO()
    Image.fromarray(PHOTO).quantize(40).save(file, kind)
    assert_frames_swapped(file.getvalue(), swapped(file.getvalue()), 0)


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"byteorder": ">", "compression": "zlib", "predictor": True},
        {"bigtiff": True, "rowsperstrip": 5},
        {"tile": (16, 16)},
        {"planarconfig": "separate"},
    ],
)
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_tiff_keeps_its_tags_channels_and_pages(layout, dtype):
    samples = np.dstack([PHOTO, ROWS]).astype(dtype) * (np.iinfo(dtype).max // 255)
    stored = np.moveaxis(samples, 2, 0) if "planarconfig" in layout else samples
    tags = [
        (33432, "s", 0, "© Zoë".encode()),
        (33550, "d", 3, (0.5, 0.25, 0.0)),
        (65000, "h", 2, (-1, 7)),
        (65001, "2I", 1, (720000, 10000)),
    ]
    file, layout = io.BytesIO(), dict(layout)
    header = {key: layout.pop(key) for key in ("byteorder", "bigtiff") if key in layout}
    with tifffile.TiffWriter(file, **header) as writer:
        options = {"photometric": "rgb", "metadata": None}
        writer.write(stored, extrasamples=[2], extratags=tags, **options, **layout)
        writer.write(PHOTO[::2], **options)
    data = file.getvalue()
    with (
        tifffile.TiffFile(io.BytesIO(data)) as old,
        tifffile.TiffFile(io.BytesIO(swapped(data))) as new,
    ):
        assert np.array_equal(new.pages[0].asarray(), samples[..., [2, 1, 0, 3]])
        assert np.array_equal(new.pages[1].asarray(), PHOTO[::2])
        for code in 338, *(tag[0] for tag in tags):
            before, after = old.pages[0].tags[code], new.pages[0].tags[code]
            assert (after.dtype, after.value) == (before.dtype, before.value)
    assert len(swapped(data)) < len(data) + 2000
    assert rewriting_notes(data, "a") == ["Its further pages and previews are kept as they are."]


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("compression", ["tiff_lzw", "jpeg", "packbits"])
def test_a_tiff_of_another_codec_keeps_its_orientation(compression, orientation):
    data = encode(PHOTO, "TIFF", compression=compression, tiffinfo={274: orientation})
    assert np.array_equal(full_pixels(swapped(data), "a"), full_pixels(data, "a")[..., ::-1])


@pytest.mark.parametrize("suffix", [".png", ".tif", ".ppm"])
def test_12_bit_data_is_corrected_as_8_bit_data_is_and_keeps_its_range(suffix):
    deep = np.rint(PHOTO[..., ::-1] * (4095 / 255)).astype(np.uint16)
    method = METHODS["grey-world"]
    corrected = correct_photo(cv2.imencode(suffix, deep)[1].tobytes(), "a", method)
    after = cv2.imdecode(np.frombuffer(corrected.content, np.uint8), cv2.IMREAD_UNCHANGED)
    expected = method.advise(PHOTO).correction.apply(PHOTO)
    assert np.abs(after[..., ::-1] * (255 / 4095) - expected).max() < 1
    assert "12 bits" in corrected.sentence


def test_a_gain_map_that_an_avif_loses_is_named():
    data = encode(np.dstack([PHOTO, PHOTO[..., 0]]), "AVIF")
    alpha, gains = b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha", b"urn:com:apple:aux:hdrgainmap"
    assert rewriting_notes(data, "a") == []
    data = data.replace(alpha, gains.ljust(len(alpha), b"\0"))
    assert rewriting_notes(data, "a") == ["Its HDR gain map is lost."]


def test_what_an_avif_loses_is_named_and_no_longer_claimed():
    data = encode(PHOTO, "AVIF", xmp=XMP) + struct.pack(">I4s", len(VIDEO) + 8, b"mpvd") + VIDEO
    assert rewriting_notes(data, "a") == ["Its motion video is lost."]
    xmp = Image.open(io.BytesIO(swapped(data))).info["xmp"]
    assert "© Zoë".encode() in xmp
    assert not any(claim in xmp for claim in (b"hdrgm", b"MotionPhoto", b"Container"))
    assert without_attachments(xmp) == xmp
