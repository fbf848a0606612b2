"""Keeping metadata true: thumbnails show the new colours, and XMP claims nothing that is gone."""

import io
import re
from xml.dom import minidom
from xml.parsers.expat import ExpatError

import numpy as np
from PIL import JpegImagePlugin

from ..depth import FULL_WHITE
from ..profiles import SRGB
from .original import Recolour, encode
from .segments import START, jpeg_segments

_MOST_THUMBNAILS = 8
_MOST_THUMBNAIL_PIXELS = 4_000_000
_ATTACHMENT_NAMESPACES = re.compile(
    r"hdr-gain-map|HDRGainMap|pixeldatainfo|depthData|portrait|photos/(1\.0|dd/1\.0)/"
    r"(container|depthmap|device|image)"
)
_ATTACHMENT_NAMES = ("MotionPhoto", "MicroVideo")
_OLD_SPACE = re.compile(rb'photoshop:(ColorMode|ICCProfileName)(="[^"]*")')
_OLD_SPACE_ELEMENT = re.compile(rb"<photoshop:(ColorMode|ICCProfileName)>[^<]*</photoshop:\1>")


def with_new_thumbnails(block: bytes, recolour: Recolour) -> bytes:
    """Recolour the JPEGs inside a block of EXIF or Photoshop metadata.

    Each keeps its length, so every offset in the block stays right, even a maker note's.
    """
    start = block.find(START)
    for _ in range(_MOST_THUMBNAILS):
        if start < 0:
            break
        new = _recoloured_thumbnail(block[start:], recolour)
        block = block[:start] + new + block[start + len(new) :]
        start = block.find(START, start + max(1, len(new)))
    return block


def without_attachments(xmp: bytes) -> bytes:
    """Remove from XMP what describes a gain map, a depth map or a motion video."""
    try:
        document = minidom.parseString(xmp.rstrip(b"\0"))
    except (ExpatError, ValueError, LookupError):
        return xmp  # no reader will find a claim in it either
    claims = 0
    for element in document.getElementsByTagName("*"):
        for attribute in filter(_is_claim, list(element.attributes.values())):
            element.removeAttribute(attribute.nodeName)
            claims += 1
        if element.parentNode and _is_claim(element):
            element.parentNode.removeChild(element)
            claims += 1
    return "".join(node.toxml() for node in document.childNodes).encode() if claims else xmp


def without_colour_space(block: bytes) -> bytes:
    """Blank, at the same length, the XMP properties that name the file's former colour space."""
    for pattern in _OLD_SPACE, _OLD_SPACE_ELEMENT:
        block = pattern.sub(lambda found: b" " * len(found[0]), block)
    return block


def _is_claim(node: minidom.Element | minidom.Attr) -> bool:
    is_declaration = node.nodeName.startswith("xmlns:")
    namespace = (node.nodeValue if is_declaration else node.namespaceURI) or ""
    is_video = (node.localName or "").startswith(_ATTACHMENT_NAMES)
    return is_video or bool(_ATTACHMENT_NAMESPACES.search(namespace))


def _recoloured_thumbnail(data: bytes, recolour: Recolour) -> bytes:
    """Return the JPEG that `data` starts with, recoloured, or nothing if there is none."""
    try:
        length = jpeg_segments(data)[-1][1].stop
        image = JpegImagePlugin.JpegImageFile(io.BytesIO(data[:length]))
        if image.mode != "RGB" or image.width * image.height > _MOST_THUMBNAIL_PIXELS:
            return b""
        pixels = np.array(image)
    except (OSError, SyntaxError, ValueError):
        return b""
    recolour(pixels, SRGB, FULL_WHITE)
    for quality in range(90, 0, -10):
        new = encode(pixels, "JPEG", quality=quality, optimize=True)
        if len(new) <= length:
            return new[:-2].ljust(length - 2, b"\xff") + new[-2:]  # a marker may be padded so
    return b""
