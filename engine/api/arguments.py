"""Checks of the arguments of the public names. Every refusal is an `InputError`."""

import os
from collections.abc import Iterable, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from ..arrays import Pixels, SizeWH
from ..errors import InputError
from ..photos.pictures import exif_orientation, open_picture, read_bytes, upright
from ..photos.profiles import SRGB, ColourSpace, eight_bit
from ..photos.read import STORED_SIDE, full_pixels, read_photo, working_image

PathLike = str | os.PathLike[str]
ImageLike = ArrayLike | Image.Image | PathLike
"""An array, a Pillow image, or the path of a picture file."""


def as_path(value: object, name: str) -> Path:
    """Return `value` as a path, with ``~`` expanded."""
    if not isinstance(value, str | os.PathLike) or value == "" or "\0" in str(value):
        raise InputError(f"{name} must be a path, not {shown(value)}.")
    return Path(os.path.expanduser(value))  # noqa: PTH111 - `Path` raises on a name like ~draft.png


def as_text(value: object, name: str) -> str:
    """Return `value` if it is a string."""
    if not isinstance(value, str):
        raise InputError(f"{name} must be a string, not {shown(value)}.")
    return value


def as_names(value: object, name: str) -> list[str]:
    """Return None, one string or several as a list."""
    if value is None:
        return []
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [as_text(value, name)]
    return [as_text(item, f"Each of {name}") for item in value]


def as_text_mapping(value: object, name: str) -> dict[str, str]:
    """Return None or a mapping from strings to strings as a dictionary."""
    if value is None:
        return {}
    if not isinstance(value, Mapping):
        raise InputError(f"{name} must be a dict, not {shown(value)}.")
    return dict(zip(as_names(value.keys(), name), as_names(value.values(), name), strict=True))


def as_integer(value: object, name: str, least: int = 1, most: int = 2**31 - 1) -> int:
    """Return `value` if it is a whole number from `least` to `most`."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise InputError(
            f"{name} must be a whole number from {least} to {most:,}, not {shown(value)}."
        )
    return int(value)


def as_scheduler(value: object) -> str | None:
    """Return the address of a Dask scheduler, or None to work here."""
    return None if value is None else as_text(value, "scheduler")


def as_jobs(value: object) -> int | None:
    """Return a number of threads, or None for one per core."""
    return None if value is None else as_integer(value, "jobs", most=1024)


def as_size(value: object, name: str) -> SizeWH:
    """Return a pair of positive whole numbers: a width and a height."""
    sides = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(sides, tuple | list) or len(sides) != 2:
        raise InputError(f"{name} must be a pair (width, height), not {shown(value)}.")
    width, height = (as_integer(side, f"Each side of {name}", most=4096) for side in sides)
    return width, height


def as_array(value: object, name: str) -> NDArray[Any]:
    """Return `value` as a non-empty array of numbers or booleans."""
    if np.ma.is_masked(value):
        raise InputError(f"{name} has masked values. Choose what they stand for with `.filled()`.")
    try:
        array = np.asarray(value)
    except (ValueError, TypeError, RuntimeError) as error:  # ragged lists, tensors on a GPU
        raise InputError(f"{name} cannot be read as an array: {error}") from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must be an array of real numbers, not {shown(value)}.")
    if not array.size:
        raise InputError(f"{name} is empty: its shape is {array.shape}.")
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def as_pixels(image: ImageLike, name: str = "image") -> Pixels:
    """Return an image as upright 8-bit sRGB, shape (height, width, 3), at its full size."""
    if isinstance(image, str | os.PathLike):
        path = as_path(image, name)
        return full_pixels(read_bytes(path), str(path), white=None)
    if isinstance(image, Image.Image):
        as_array(np.empty(image.size[::-1], bool), name)
        _load(image, name)
        return upright(ColourSpace.of(image).to_srgb(eight_bit(image)), exif_orientation(image))
    array = as_image_array(image, name)
    if array.dtype != np.uint8:
        array = np.rint(array * np.float32(255 / white_level(array))).astype(np.uint8)
    if array.shape[2:] == (3,):
        return np.ascontiguousarray(array)
    picture = Image.fromarray(array[..., 0] if array.shape[2:] == (1,) else array)
    return SRGB.to_srgb(picture)


def as_image_array(image: object, name: str = "image") -> NDArray[Any]:
    """Return an array that has the shape, dtype and range of an image, unchanged."""
    array = as_array(image, name)
    if array.ndim < 2 or array.shape[2:] not in ((), (1,), (3,), (4,)):
        first = array.ndim == 3 and len(array) in (1, 3, 4)
        raise InputError(
            f"{name} must have the shape (height, width) or (height, width, 3 or 4), not "
            f"{array.shape}.{' Move the channels to the last axis.' if first else ''}"
        )
    if array.dtype.kind == "f":
        _check_unit_range(array, name, "Scale it, or give uint8.")
    elif array.dtype not in (np.uint8, np.uint16):
        raise InputError(
            f"{name} has the dtype {array.dtype}, whose white is unknown. Give uint8, uint16, or "
            "floats from 0 to 1."
        )
    return array


def white_level(image: NDArray[Any]) -> int:
    """Return the value that stands for white in an image array."""
    return 1 if image.dtype.kind == "f" else int(np.iinfo(image.dtype).max)


def as_stored_pixels(image: ImageLike) -> tuple[Pixels, SizeWH]:
    """Return the reduced copy of an image that models look at, and the image's full size."""
    if isinstance(image, str | os.PathLike):
        photo = read_photo(as_path(image, "image"))
        return photo.pixels, photo.size_wh
    pixels = as_pixels(image)
    height, width = pixels.shape[:2]
    scale = min(1, STORED_SIDE / max(width, height))
    size_wh = max(1, round(width * scale)), max(1, round(height * scale))
    return working_image(pixels, size_wh), (width, height)


def as_mask(mask: ImageLike, name: str = "mask") -> NDArray[Any]:
    """Return the mask of one class, shape (height, width): booleans, or floats from 0 to 1."""
    if isinstance(mask, str | os.PathLike):
        path = as_path(mask, name)
        with open_picture(read_bytes(path), str(path)) as picture:
            picture.load()
        mask, name = picture, str(path)
    if isinstance(mask, Image.Image):
        _load(mask, name)
        mask = upright(np.asarray(mask), exif_orientation(mask))
        if mask.shape[2:] in ((2,), (4,)) and (mask[..., -1] == 255).all():
            mask = mask[..., :-1]
        if mask.ndim == 3 and (mask == mask[..., :1]).all():
            mask = mask[..., 0]
    array = as_array(mask, name)
    if array.ndim != 2:
        raise InputError(f"{name} must have the shape (height, width), not {array.shape}.")
    if array.dtype.kind == "f":
        _check_unit_range(array, name, "Give booleans, such as `labels == 3`.")
    if array.dtype.kind in "bf":
        return array
    inside: NDArray[np.bool_] = array != 0
    if array.max() not in (0, 1, 255, 65535) or (array[inside] != array.max()).any():
        raise InputError(
            f"{name} has the values {np.unique(array)[:6].tolist()}, and a mask of one class has "
            "0 and 1, or 0 and 255. Give booleans, such as `labels == 3`."
        )
    return inside


def shown(value: object) -> str:
    """Return a short description of a bad argument."""
    simple = value is None or isinstance(value, str | int | float | tuple | np.generic)
    return repr(value)[:60] if simple else f"a value of type {type(value).__name__}"


def _load(image: Image.Image, name: str) -> None:
    try:
        image.load()
    except MemoryError:
        raise
    except Exception as error:  # a closed file, or any decoder's kind of failure
        raise InputError(
            f"{name} cannot be loaded: {str(error) or 'its file is closed'}."
        ) from error


def _check_unit_range(array: NDArray[Any], name: str, advice: str) -> None:
    low, high = array.min(), array.max()
    if np.isnan(low):
        raise InputError(f"{name} contains NaN.")
    if low < -1e-6 or high > 1 + 1e-6:  # resampling in floats overshoots by a rounding error
        raise InputError(f"{name} has floats from {low:g} to {high:g}, outside 0 to 1. {advice}")
