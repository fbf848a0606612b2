"""Rewriting AVIF, and HEIC as JPEG or PNG. No library at hand writes their further items."""

import io
import struct
from typing import Any

import cv2
import numpy as np
from PIL import ExifTags, Image, PngImagePlugin

from ..cicp import find_nclx, read_cicp
from ..containers import boxes, item_boxes, item_properties, png_chunk, png_chunks
from ..depth import FULL_WHITE, heif_depth, read_heif_samples
from ..pictures import exif_orientation, upright
from .metadata import with_new_thumbnails, without_attachments
from .original import CREDENTIALS_NOTE, QUALITY, Original, Recolour, encode

_PNG_HEADER_BYTES = 33
_OPENCV_KINDS = {
    "exif": cv2.IMAGE_METADATA_EXIF,
    "xmp": cv2.IMAGE_METADATA_XMP,
    "icc_profile": cv2.IMAGE_METADATA_ICCP,
}


def avif_notes(original: Original) -> list[str]:
    """Name what will be lost."""
    is_reduced = heif_depth(original.image, original.data) > 8 and not _stays_deep(original)
    return ["It is reduced to 8 bits."] * is_reduced + _lost_items(original.data)


def rewrite_avif(original: Original, recolour: Recolour) -> bytes:
    """Return the file with every frame recoloured, under the same code points."""
    image, data = original.image, original.data
    if _stays_deep(original) and (samples := read_heif_samples(image, data)) is not None:
        recolour(samples[..., :3], original.space, FULL_WHITE)
        depth, metadata = heif_depth(image, data), _metadata(image, recolour)
        if "exif" in metadata:
            metadata["exif"] = metadata["exif"].removeprefix(b"Exif\0\0")
        encoded = cv2.imencodeWithMetadata(
            ".avif",
            _to_bgr(samples >> (16 - depth)),
            [_OPENCV_KINDS[key] for key in metadata],
            [np.frombuffer(block, np.uint8) for block in metadata.values()],
            [cv2.IMWRITE_AVIF_DEPTH, depth, cv2.IMWRITE_AVIF_QUALITY, QUALITY],
        )
        file = bytearray(encoded[1].tobytes())
    else:
        file = bytearray(_avif_of_8_bits(original, recolour))
    if (cicp := read_cicp(data)) and (start := find_nclx(bytes(file))):
        old = bytes(file[start - 8 : start + 4])  # an animation repeats the box in its track
        head = file.find(b"mdat", start)
        new = old[:8] + struct.pack(">HH", cicp.primaries, cicp.transfer)
        file[:head] = file[:head].replace(old, new)
    return bytes(file)


def heic_suffix(original: Original) -> str:
    """Return the suffix of the format that can hold the picture: ``.jpg``, else ``.png``."""
    image = original.image
    return ".jpg" if image.mode != "RGBA" and heif_depth(image, original.data) == 8 else ".png"


def heic_notes(original: Original) -> list[str]:
    """Name what will be lost."""
    is_jpeg = heic_suffix(original) == ".jpg"
    found = [f"HEIC cannot be written, so it becomes a {'JPEG' if is_jpeg else 'PNG'}."]
    if is_jpeg and original.space.cicp:
        found.append("It is turned into sRGB.")
    if getattr(original.image, "n_frames", 1) > 1:
        found.append("Its further pictures are lost.")
    return found + _lost_items(original.data)


def rewrite_heic(original: Original, recolour: Recolour) -> bytes:
    """Return the main picture, recoloured, in the format of `heic_suffix`."""
    image, space = original.image, original.space
    if heic_suffix(original) == ".jpg":  # which can state a colour space only by a profile
        pixels = original.recoloured_pixels(recolour, to_srgb=bool(space.cicp))
        return encode(pixels, "JPEG", quality=QUALITY, **_metadata(image, recolour))
    samples: Any = read_heif_samples(image, original.data)
    if samples is None:
        samples = original.recoloured_pixels(recolour)
    else:
        recolour(samples[..., :3], space, FULL_WHITE)
    metadata, stated, carrier = _metadata(image, recolour), PngImagePlugin.PngInfo(), io.BytesIO()
    if space.cicp:
        stated.add(b"cICP", bytes([space.cicp.primaries, space.cicp.transfer, 0, 1]))
    if xmp := metadata.pop("xmp", None):
        stated.add_itxt("XML:com.adobe.xmp", xmp)
    Image.new("RGB", (1, 1)).save(carrier, "PNG", pnginfo=stated, **metadata)
    small, encoded = carrier.getvalue(), cv2.imencode(".png", _to_bgr(samples))[1].tobytes()
    chunks = [png_chunk(kind, small[at]) for kind, at in png_chunks(small) if not kind.isupper()]
    return b"".join([encoded[:_PNG_HEADER_BYTES], *chunks, encoded[_PNG_HEADER_BYTES:]])


def _avif_of_8_bits(original: Original, recolour: Recolour) -> bytes:
    image = original.image
    frames, durations = [], []
    for number in range(getattr(image, "n_frames", 1)):
        image.seek(number)
        frames.append(original.recoloured_pixels(recolour))
        durations.append(image.info["duration"])
    options: dict[str, Any] = _metadata(image, recolour) | {
        "duration": durations,
        "quality": QUALITY,
    }
    if len(frames) > 1 and (orientation := exif_orientation(image)) != 1:
        # Pillow's encoder crashes the process on an animation that has an orientation.
        frames = [upright(frame, orientation) for frame in frames]
        options["exif"] = image.getexif()
        options["exif"].pop(ExifTags.Base.Orientation, None)
    further = [Image.fromarray(frame) for frame in frames[1:]]
    return encode(frames[0], "AVIF", save_all=True, append_images=further, **options)


def _stays_deep(original: Original) -> bool:
    is_still = getattr(original.image, "n_frames", 1) == 1
    return is_still and cv2.haveImageWriter(".avif")


def _to_bgr(samples: Any) -> Any:
    return cv2.cvtColor(
        samples, cv2.COLOR_RGB2BGR if samples.shape[2] == 3 else cv2.COLOR_RGBA2BGRA
    )


def _metadata(image: Image.Image, recolour: Recolour) -> dict[str, Any]:
    found = {key: image.info[key] for key in _OPENCV_KINDS if image.info.get(key)}
    if "exif" in found:
        found["exif"] = with_new_thumbnails(found["exif"], recolour)
    if "xmp" in found:
        found["xmp"] = without_attachments(found["xmp"])
    return found


def _lost_items(data: bytes) -> list[str]:
    roles = [data[at].lower() for kind, at in item_properties(data) if kind == b"auxC"]
    items = data[item_boxes(data).get(b"iinf", slice(0))]
    top = list(boxes(data))
    is_alpha = (b"auxiliary:alpha", b"hevc:2015:auxid:1")
    found = {
        "Its HDR gain map is lost.": b"tmap" in items or any(b"gainmap" in each for each in roles),
        "Its depth or matte maps are lost.": any(
            not any(mark in each for mark in (*is_alpha, b"gainmap")) for each in roles
        ),
        "Its motion video is lost.": b"mpvd" in dict(top),
        CREDENTIALS_NOTE: any(kind == b"uuid" and b"c2pa" in data[at] for kind, at in top),
    }
    return [note for note, applies in found.items() if applies]
