"""Users' segmenters: finding installed plug-ins, and checking what their functions return.

Code is only ever loaded from the entry points of installed packages. A name in an address, a
manifest or a stored setting is looked up among those, and never imported.
"""

import inspect
import logging
import sys
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Pixels, Regions
from ..errors import InputError
from ..text import printable
from .labels import renumber
from .segmenter import Segmenter

ENTRY_POINT_GROUP = "eigenregions.segmenters"

SegmenterFunction = Callable[[Pixels], Any]
"""Takes the working image, and returns integer or boolean labels of shape (height, width)."""

_log = logging.getLogger("eigenregions")


@dataclass(frozen=True)
class Plugins:
    """The plug-ins that work, and why each of the others does not, by name."""

    segmenters: dict[str, Segmenter] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)


def load_plugins(reserved: Collection[str]) -> Plugins:
    """Load every installed plug-in. One that is broken, or whose name is taken, is logged."""
    by_name = defaultdict(list)
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        by_name[entry.name.lower()].append(entry)
    plugins = Plugins()
    for name, entries in sorted(by_name.items()):
        try:
            if name in reserved:
                raise InputError("its name is that of a built-in segmenter")
            if len(entries) > 1:
                raise InputError("more than one package has that name; uninstall all but one")
            plugins.segmenters[name] = _load(entries[0])
        except (Exception, SystemExit) as error:
            packages = " and ".join(entry.dist.name for entry in entries if entry.dist)
            problem = f"The plug-in {name!r} of {packages} cannot be used: {_cause(error)}."
            plugins.problems[name] = problem
            _log.warning("%s", printable(problem))
    return plugins


def checked_regions(name: str, returned: Any, image: Pixels) -> Regions:
    """Check and renumber the labels that a user's function returned for an image.

    Parameters
    ----------
    name : str
        What an error calls the function.
    returned : array of whole numbers or booleans, shape (height, width)
    image : ndarray of uint8, shape (height, width, 3)

    Returns
    -------
    regions : ndarray of int32, shape (height, width)
        One region for each distinct label, numbered from 0 in reading order.
    """
    labels = np.empty(())
    with suppress(ValueError, TypeError, RuntimeError):  # ragged lists, tensors on a GPU
        labels = np.asarray(returned)
    if labels.shape != image.shape[:2]:
        got = f"the shape {labels.shape}" if labels.ndim else type(returned).__name__
        raise InputError(
            f"The segmenter {name!r} must return an array of labels with its image's shape "
            f"{image.shape[:2]}, and returned {got}."
        )
    floats = labels.dtype.kind == "f"
    whole = floats and np.isfinite(labels).all() and (labels == labels.round()).all()
    if labels.dtype.kind not in "biu" and not whole:
        raise InputError(
            f"The segmenter {name!r} must return whole numbers or booleans, and returned "
            f"{'fractions or NaN' if floats else labels.dtype}. Threshold scores, or take argmax."
        )
    return renumber(np.unique(labels, return_inverse=True)[1].astype(np.int32))


def _load(entry: EntryPoint) -> Segmenter:
    segmenter = entry.load()
    if not isinstance(segmenter, Segmenter):
        raise InputError(f"{entry.value} is not an eigenregions.Segmenter")
    if segmenter.name != entry.name.lower():
        raise InputError(f"its Segmenter is named {segmenter.name!r}, and the two must agree")
    function = partial(_call_plugin, segmenter)
    return replace(segmenter, function=function, version=_fingerprint(entry, segmenter))


def _call_plugin(segmenter: Segmenter, image: Pixels, /, **values: float) -> Regions:
    try:
        return checked_regions(segmenter.name, segmenter.function(image.copy(), **values), image)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"The plug-in {segmenter.name!r} failed: {_cause(error)}.") from error


def _fingerprint(entry: EntryPoint, segmenter: Segmenter) -> int:
    """Return a version that also changes with the package's version, and with edits to its code."""
    parts = [f"{segmenter.version} {entry.dist and entry.dist.version}".encode()]
    for module in sys.modules.get(entry.module), inspect.getmodule(segmenter.function):
        if file := getattr(module, "__file__", None):
            with suppress(OSError):  # inside a zip file
                parts.append(Path(file).read_bytes())
    return zlib.crc32(b"".join(parts))


def _cause(error: BaseException) -> str:
    text = str(error).rstrip(".")
    return text if isinstance(error, InputError) else f"{type(error).__name__}: {text}"
