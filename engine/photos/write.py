"""Encoding pictures, as files and as addresses that a browser can show."""

import base64
import io
import zlib
from pathlib import Path
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..arrays import Pixels
from ..errors import InputError

_HEADER_BYTES = 33  # a PNG's signature and its first chunk
_TEXT = b"tEXtSoftware\0Eigenregions"
_OUR_CHUNK = (len(_TEXT) - 4).to_bytes(4) + _TEXT + zlib.crc32(_TEXT).to_bytes(4)


def encode_png(array: NDArray[np.integer[Any]]) -> bytes:
    """Encode RGB or RGBA uint8, or a map of whole numbers in 8 bits if they fit, else in 16."""
    if array.ndim == 3:
        order = cv2.COLOR_RGB2BGR if array.shape[2] == 3 else cv2.COLOR_RGBA2BGRA
        return cv2.imencode(".png", cv2.cvtColor(array, order))[1].tobytes()
    if array.min() < 0 or array.max() > 65535:
        raise ValueError("A PNG holds values from 0 to 65535.")
    depth = np.uint8 if array.max() < 256 else np.uint16
    return cv2.imencode(".png", array.astype(depth, copy=False))[1].tobytes()


def encode_jpeg(pixels: Pixels, quality: int, *, subsampling: str = "4:2:0") -> bytes:
    """Encode RGB. Thin coloured lines need the `subsampling` ``4:4:4``."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=quality, subsampling=subsampling)
    return file.getvalue()


def data_url(picture: bytes, kind: Literal["png", "jpeg"]) -> str:
    """Return an address that holds an encoded picture."""
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


def save_map(path: Path, png: bytes) -> None:
    """Write `png`, marked as ours. It replaces an earlier map of ours, and no other file."""
    try:
        if path.exists():
            with path.open("rb") as file:
                if not file.read(_HEADER_BYTES + len(_OUR_CHUNK)).endswith(_OUR_CHUNK):
                    raise InputError(f"{path} is not a map of ours: move it, or write elsewhere.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(png[:_HEADER_BYTES] + _OUR_CHUNK + png[_HEADER_BYTES:])
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
