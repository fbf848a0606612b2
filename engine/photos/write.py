"""Encoding pictures, as files and as addresses that a browser can show."""

import base64
import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..arrays import Pixels
from ..outputs import Outputs
from .containers import png_chunk

_HEADER_BYTES = 33  # a PNG's signature and its first chunk
_MAP_MARK = png_chunk(b"tEXt", b"Software\0Eigenregions")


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


def is_map(path: Path) -> bool:
    """Say whether `segment` or `classify` wrote a file: a map of regions or of probabilities."""
    with path.open("rb") as file:
        return file.read(_HEADER_BYTES + len(_MAP_MARK)).endswith(_MAP_MARK)


def map_outputs(inputs: Iterable[Path] = (), *, overwrite: bool = False) -> Outputs:
    """Return the guard for writing maps, which may replace earlier maps but none of `inputs`."""
    return Outputs(overwrite=overwrite, inputs=inputs, recognise=is_map, durable=False)


def save_map(path: Path, png: bytes, outputs: Outputs | None = None) -> None:
    """Write `png` through `outputs`, by default `map_outputs`, with the mark of `is_map`."""
    (outputs or map_outputs()).write(path, png[:_HEADER_BYTES] + _MAP_MARK + png[_HEADER_BYTES:])
