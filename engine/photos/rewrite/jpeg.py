"""Rewriting a JPEG, with its segments and all that follows its end: gain map, views, video."""

import io
import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import JpegImagePlugin

from ..pictures import MAX_JPEG_PIXELS
from ..profiles import ColourSpace
from .directories import read_directory
from .metadata import with_new_thumbnails, without_colour_space
from .original import CREDENTIALS_NOTE, QUALITY, Original, Recolour, encode, srgb_profile
from .segments import START, jpeg_segments

_QUALITY_95_STEP = 5.77  # the mean of libjpeg's luminance table at that quality
_APP0, _APP2, _APP11, _APP14, _COMMENT = 0xE0, 0xE2, 0xEB, 0xEE, 0xFE
_WITH_THUMBNAILS = (b"Exif\0", b"JFXX\0", b"Photoshop ")
_MP_ENTRIES = 0xB002
_MP_VIEW_CLASSES = (1, 2, 3)  # large previews; panoramas, stereo and other angles; main pictures
_MAP_MARKS = (b"hdr-gain-map", b"iso:ts:21496", b"pixeldatainfo", b"depthmap")
_XMP_DIRECTORY = b"ns.google.com/photos/1.0/container"


@dataclass(frozen=True)
class _Listed:
    """A picture in the index of a multi-picture file (CIPA DC-007, 5.2.3.3)."""

    entry: int  # where its size and offset are stated
    kind: int
    place: slice


def notes(original: Original) -> list[str]:
    """Name what will be lost, or left uncorrected."""
    data = original.data
    segments = jpeg_segments(data)
    found = original.conversion_notes
    if _has_credentials(data, segments):
        found.append(CREDENTIALS_NOTE)
    end = segments[-1][1].stop
    further = [each for each in _index(data)[2][1:] if each.place.start >= end]
    if any(not _is_view(original, each) and not _is_map(data[each.place]) for each in further):
        found.append("A further picture in it is kept as it is.")
    if data.find(b"ftyp", max([end, *(each.place.stop for each in further)])) >= 0:
        found.append("Its motion video is kept as it is.")
    return found


def rewrite(original: Original, recolour: Recolour) -> bytes:
    """Return the file with its main picture, its other views and its previews recoloured."""
    data = original.data
    main = bytearray(_rewrite_picture(original, recolour))
    done = jpeg_segments(data)[-1][1].stop
    old_base, order, listed = _index(data)
    new_base = _index(bytes(main))[0]
    if listed:
        struct.pack_into(f"{order}I", main, listed[0].entry - old_base + new_base, len(main))
    rest = bytearray()
    for picture in sorted(listed[1:], key=lambda each: each.place.start):
        if picture.place.start < done:
            continue  # the index lists a picture that an editor has removed
        rest += data[done : picture.place.start]
        content, done = data[picture.place], picture.place.stop
        if (image := _open_further(content)) and _is_view(original, picture):
            space = ColourSpace.of(image, content)
            view = Original(content, image, space if space.profile else original.space)
            tail = content[jpeg_segments(content)[-1][1].stop :]
            content = _rewrite_picture(view, recolour) + tail
        stated = len(content), len(main) + len(rest) - new_base
        struct.pack_into(f"{order}II", main, picture.entry - old_base + new_base, *stated)
        rest += content
    return b"".join([main, rest, data[done:]])


def _rewrite_picture(original: Original, recolour: Recolour) -> bytes:
    """Return the first picture alone: its old metadata segments, then new tables and scans."""
    image, data = original.image, original.data
    assert isinstance(image, JpegImagePlugin.JpegImageFile)
    new = encode(original.recoloured_pixels(recolour), "JPEG", **_options(original, image))
    segments = jpeg_segments(data)
    dropped = {_APP14, _APP11} if _has_credentials(data, segments) else {_APP14}
    kept = []
    for marker, at in segments:
        segment = data[at]
        is_metadata = _APP0 <= marker < _APP0 + 16 or marker == _COMMENT
        is_old_profile = original.becomes_srgb and segment.startswith(b"ICC_PROFILE\0", 4)
        if is_metadata and marker not in dropped and not is_old_profile:
            if segment.startswith(_WITH_THUMBNAILS, 4):
                segment = with_new_thumbnails(segment, recolour)
            kept.append(without_colour_space(segment) if original.becomes_srgb else segment)
    after_jfif = 4 + int.from_bytes(new[4:6])
    return b"".join([new[:2], *kept, new[after_jfif:]])


def _options(original: Original, image: JpegImagePlugin.JpegImageFile) -> dict[str, Any]:
    step = np.mean(next(iter(image.quantization.values())))
    is_finer = image.mode == "RGB" and step < _QUALITY_95_STEP
    return {
        "icc_profile": srgb_profile() if original.becomes_srgb else None,
        "subsampling": max(JpegImagePlugin.get_sampling(image), 0),
        **({"qtables": image.quantization} if is_finer else {"quality": QUALITY}),
    }


def _has_credentials(data: bytes, segments: list[tuple[int, slice]]) -> bool:
    return any(marker == _APP11 and b"c2pa" in data[at] for marker, at in segments)


def _index(data: bytes) -> tuple[int, str, list[_Listed]]:
    """Return what the index counts offsets from, its byte order, and the pictures that it lists."""
    for marker, at in jpeg_segments(data):
        if marker == _APP2 and data.startswith(b"MPF\0", at.start + 4):
            base = at.start + 8
            listed: list[_Listed] = []
            block = data[base : at.stop]
            try:
                directory = read_directory(block)
                table = directory.place(_MP_ENTRIES)
                for start in range(table.start, table.stop, 16):
                    flags, size, offset = struct.unpack_from(f"{directory.order}III", block, start)
                    place = slice(base + offset, base + offset + size)
                    if not listed or data.startswith(START, place.start):
                        listed.append(_Listed(base + start + 4, flags >> 16 & 0xFF, place))
            except (KeyError, struct.error):
                break
            return base, directory.order, listed
    return 0, ">", []


def _is_view(original: Original, picture: _Listed) -> bool:
    """Say whether a further picture shows the scene in colour, and may change its length."""
    content = original.data[picture.place]
    image = _open_further(content) if picture.place.stop <= len(original.data) else None
    stated = getattr(original.image, "applist", ())
    metadata = b"".join(segment for _, segment in stated)
    if image is None or _is_map(content) or _XMP_DIRECTORY in metadata:
        return False
    is_alike = picture.kind == 0 and image.size == original.image.size
    has_map = any(mark in metadata for mark in _MAP_MARKS)
    return picture.kind in _MP_VIEW_CLASSES or (is_alike and not has_map)


def _is_map(content: bytes) -> bool:
    """Say whether a picture holds gains or depths, which apply to the new colours as well."""
    image = _open_further(content)
    return bool(image and image.mode == "L") or any(mark in content for mark in _MAP_MARKS)


def _open_further(content: bytes) -> JpegImagePlugin.JpegImageFile | None:
    try:
        image = JpegImagePlugin.JpegImageFile(io.BytesIO(content))
    except (OSError, SyntaxError):
        return None
    return image if image.width * image.height <= MAX_JPEG_PIXELS else None
