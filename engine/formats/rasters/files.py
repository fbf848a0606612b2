"""Mask files of any depth, read as numbers or colours without any interpretation."""

import io
import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...arrays import SizeWH
from ...errors import InputError
from ...masks.encoding import run_lengths
from ...photos.batch import PHOTO_SUFFIXES
from ...photos.pictures import (
    MAX_PIXELS,
    exif_orientation,
    is_jpeg,
    open_picture,
    read_bytes,
    upright,
)
from ..dataset import some
from ..detect.headers import read_head, read_header, turns_itself
from ..placing import Canvas, turned_size
from .matlab import label_matrices

Values = NDArray[np.int32]

ARRAY_SUFFIXES = (".npy", ".mat")
MASK_SUFFIXES = PHOTO_SUFFIXES | {*ARRAY_SUFFIXES}
GREY = 0x010101
MAX_TEXT_BYTES = 50_000_000
_BLACK_AND_WHITE = np.array([0, 0xFFFFFF], np.int32)


@dataclass(frozen=True, eq=False)
class Raster:
    """The content of a mask file.

    Attributes
    ----------
    values
        Shape (height, width): numbers, palette indices, or colours as ``0xRRGGBB``.
    kind
        ``numbers``, ``bits``, ``palette``, ``colours``, or ``probabilities`` scaled to 0-255.
    palette
        The colour of each palette index.
    lossy
        Whether compression has changed the values.
    orientation
        The file's EXIF orientation, which has not been applied.
    """

    values: Values
    kind: str = "numbers"
    palette: Values | None = None
    lossy: bool = False
    orientation: int = 1

    def on(self, canvas: Canvas) -> "Raster":
        """Return the raster upright on a photo."""
        return replace(self, values=canvas.place(self.values, self.orientation), orientation=1)


def read_raster(path: Path, matrix: str | None = None) -> Raster:
    """Read a picture, a ``.npy`` or ``.mat`` array, or a text matrix, as it is stored.

    `matrix` names the one to read from a MATLAB file that holds several.
    """
    rasters = read_rasters(path, matrix)
    if len(rasters) > 1:
        raise InputError(f"{path}: holds several masks, {some(rasters)}. Choose with --matrix.")
    return rasters.popitem()[1]


def read_rasters(path: Path, matrix: str | None = None) -> dict[str, Raster]:
    """Read every mask in a file, by name. Only a MATLAB file has names, or more than one."""
    suffix = path.suffix.lower()
    if suffix not in (*ARRAY_SUFFIXES, ".txt"):
        return {"": decode_raster(read_bytes(path), str(path))}
    data = read_bytes(path, MAX_TEXT_BYTES) if suffix == ".txt" else read_bytes(path)
    try:
        if suffix == ".mat":
            arrays = label_matrices(data, matrix)
        else:
            arrays = {"": _npy(data) if suffix == ".npy" else _text(data)}
        for array in arrays.values():
            _check_size(array.shape)
    except MemoryError as error:
        raise InputError(f"{path}: there is not enough memory for this mask") from error
    except Exception as error:  # a damaged file fails in many ways
        raise InputError(f"{path}: cannot be read as a mask ({error})") from error
    return {
        name: raster_of(array if array.ndim == 2 else array.squeeze(), str(path))
        for name, array in arrays.items()
    }


def raster_size(path: Path, matrix: str | None = None) -> SizeWH:
    """Return the size of a mask as it is stored. A picture is not decoded."""
    if path.suffix.lower() in PHOTO_SUFFIXES:
        header = read_header(path)
        return turned_size(header.size_wh, header.orientation)
    height, width = read_rasters(path, matrix).popitem()[1].values.shape
    return width, height


def read_palette(path: Path) -> Values | None:
    """Return the colour of each value of a palette or 1-bit picture, without decoding it."""
    if path.suffix.lower() not in PHOTO_SUFFIXES:
        return None
    head = read_head(path, 26)
    if head.startswith(b"\x89PNG") and head[24:25] != b"\1" and head[25:] != b"\3":
        return None  # neither 1 bit deep nor of the palette type
    with open_picture(read_bytes(path), str(path)) as image:
        if image.mode == "1":
            return _BLACK_AND_WHITE
        if image.mode != "P" or not image.palette:
            return None
        if image.format == "PNG":  # `getpalette` would decode the pixels
            return packed(np.frombuffer(image.palette.getdata()[1], np.uint8).reshape(-1, 3))
        return _palette(image)


def decode_raster(data: bytes, name: str) -> Raster:
    """Decode a picture of a mask. A palette picture gives its indices."""
    with open_picture(data, name) as image:
        if image.width * image.height > MAX_PIXELS:
            raise InputError(f"{name}: over the limit of {MAX_PIXELS // 10**6} megapixels")
        lossy = is_jpeg(image) or (image.format == "WEBP" and b"VP8L" not in data[:4096])
        deep = image.mode in ("RGB", "RGBA") and any(";16" in str(t.args) for t in image.tile)
        orientation = image.info.get("original_orientation") or exif_orientation(image)
        image.load()
        levels: Any = None
        if deep and image.format == "PNG":  # Pillow would keep only the upper 8 bits
            levels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
        if levels is not None and (levels[..., :3] == levels[..., :1]).all():
            raster = raster_of(levels[..., 0], name)
        elif image.mode == "P":
            palette = _palette(image)
            palette = np.pad(palette, (0, 256 - len(palette)))
            raster = Raster(np.asarray(image).astype(np.int32), "palette", palette)
        else:
            array = _flattened(image) if len(image.getbands()) > 1 else np.asarray(image)
            raster = raster_of(array, name, lossy)
        undo = {6: 8, 8: 6}.get(orientation, orientation) if turns_itself(image) else 1
        return replace(raster, values=upright(raster.values, undo), orientation=orientation)


def _palette(image: Image.Image) -> Values:
    return packed(np.array(image.getpalette() or [], np.uint8).reshape(-1, 3))


def packed(rgb: NDArray[Any]) -> Values:
    """Turn colours of shape (..., 3) into ``0xRRGGBB``."""
    colours = rgb[..., 0].astype(np.int32)
    for channel in (1, 2):
        colours <<= 8
        colours |= rgb[..., channel]
    return colours


def colours_of(raster: Raster) -> Values:
    """Return each pixel's colour, however an 8-bit picture was saved."""
    if raster.palette is not None:
        return raster.palette[raster.values]
    return raster.values * {"colours": 1, "bits": 0xFFFFFF}.get(raster.kind, GREY)


def distinct(values: Values) -> list[int]:
    """Return the values that occur, in order. Only the first of each run is looked at."""
    return sorted(set(run_lengths(values)[0].tolist()))


def _flattened(image: Image.Image) -> NDArray[Any]:
    """Return RGB with black where nothing is painted, or the alpha if only black is painted."""
    if "A" not in image.getbands() or image.getchannel("A").getextrema() in ((255, 255), (0, 0)):
        return np.asarray(image.convert("RGB"))
    rgba = np.asarray(image.convert("RGBA"))
    painted = rgba[..., :3] * (rgba[..., 3:] > rgba[..., 3].max() // 2)
    return painted if painted.any() else rgba[..., 3]


def raster_of(array: NDArray[Any], name: str, lossy: bool = False) -> Raster:
    """Return the raster of an array of whole numbers, probabilities, or 8-bit RGB colours."""
    if array.ndim == 3 and array.shape[2] == 3 and array.dtype == np.uint8 and array.size:
        if (array[..., 0] != array[..., 1]).any() or (array[..., 0] != array[..., 2]).any():
            return Raster(packed(array), "colours", lossy=lossy)
        array = array[..., 0]
    if array.ndim != 2 or array.size == 0 or array.dtype.kind not in "biuf":
        raise InputError(f"{name}: a mask has one number a pixel, not {array.shape} {array.dtype}")
    if array.dtype == bool:
        return Raster((array != 0).astype(np.int32, order="C"), "bits")
    low, high = float(array.min()), float(array.max())
    if not -(2**31) <= low <= high < 2**31:
        raise InputError(f"{name}: values from {low:g} to {high:g} are not those of a mask")
    if array.dtype.kind == "f" and (array % 1).any():
        if low < 0 or high > 1:
            raise InputError(f"{name}: holds neither whole numbers nor probabilities from 0 to 1")
        return Raster(np.rint(array * 255).astype(np.int32, order="C"), "probabilities")
    kind = "bits" if array.dtype.kind == "f" and 0 <= low <= high <= 1 else "numbers"
    return Raster(array.astype(np.int32, order="C"), kind, lossy=lossy)


def _npy(data: bytes) -> NDArray[Any]:
    file = io.BytesIO(data)
    first = np.lib.format.read_magic(file) == (1, 0)
    header = np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0
    shape, by_column, dtype = header(file)
    _check_size(shape)
    flat = np.frombuffer(data, dtype, math.prod(shape), file.tell())
    return flat.reshape(shape, order="F" if by_column else "C")


def _text(data: bytes) -> NDArray[Any]:
    if not data.strip():
        raise ValueError("the file is empty")
    return np.loadtxt(io.StringIO(data.decode("utf-8-sig"), None), np.int32, ndmin=2)


def _check_size(shape: tuple[int, ...]) -> None:
    if math.prod(shape) > MAX_PIXELS:
        raise ValueError(f"{shape} is over the limit of {MAX_PIXELS // 10**6} megapixels")
