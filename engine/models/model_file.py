"""The file of every trained model: a NumPy archive of plain arrays, with a JSON header.

It holds no code. The header gives the format's version, the kind of model, and the name, version
and options of each feature extractor that the model was trained on.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..features.table import EXTRACTORS

Model = TypeVar("Model")

FORMAT = 2
MOST_BYTES = 50_000_000
"""The largest model that is read, once unpacked."""

_HEADER = "header"
_NOT_A_MODEL = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, LookupError, TypeError)


@dataclass(frozen=True, eq=False)
class ModelFile:
    """What a model's file holds.

    Attributes
    ----------
    kind
        What the arrays make up, such as ``maps``, ``detectors`` or ``auto``.
    features
        The name of each extractor that the model uses, with its options as JSON values. The
        versions come from `EXTRACTORS` when the file is written, and are checked when it is read.
    arrays
        The weights, by name.
    about
        Anything else, as JSON values: the classes, the training data, a report.
    """

    kind: str
    features: Mapping[str, Mapping[str, Any]]
    arrays: Mapping[str, NDArray[Any]]
    about: Mapping[str, Any] = field(default_factory=dict)

    def encode(self) -> bytes:
        """Return the content of the file."""
        features = {
            name: {"version": EXTRACTORS[name].version, "options": options}
            for name, options in self.features.items()
        }
        header = {"format": FORMAT, "kind": self.kind, "features": features, "about": self.about}
        file = io.BytesIO()
        arrays = {_HEADER: np.array(json.dumps(header)), **self.arrays}
        np.savez_compressed(file, allow_pickle=False, **arrays)
        return file.getvalue()


def read_model_file(path: Path, builders: Mapping[str, Callable[[ModelFile], Model]]) -> Model:
    """Read a model of any format so far.

    Parameters
    ----------
    builders
        For each kind that the caller can use, what makes the model from its file. It raises
        `ValueError`, `LookupError` or `TypeError` where the arrays do not fit together.

    Raises
    ------
    InputError
        If the file is unreadable, is no such model, or needs features that have since changed.
    """
    try:
        header, arrays = _unpack(path)
        if problem := _why_unusable(header, builders):
            raise InputError(f"{path} {problem}")
        options = {name: dict(used["options"]) for name, used in header["features"].items()}
        return builders[header["kind"]](ModelFile(header["kind"], options, arrays, header["about"]))
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except MemoryError as error:
        raise InputError(f"{path}: there is not enough memory for this model.") from error
    except (*_NOT_A_MODEL, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is not a model that `eigenregions train` wrote.") from error


def _unpack(path: Path) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
            raise InputError(f"{path} is not a model: it holds over {MOST_BYTES // 10**6} MB.")
    with np.load(path, allow_pickle=False) as archive:
        arrays = dict(archive)
    if _HEADER in arrays:
        return json.loads(arrays.pop(_HEADER).item()), arrays
    # Format 1 has map models alone: their description in arr_0, and then their layers.
    about = json.loads(arrays["arr_0"].item())
    features = {"classic": {"version": about["version"], "options": {}}}
    layers = {f"layer {i}": arrays[f"arr_{i + 1}"] for i in range(len(arrays) - 1)}
    return {"format": 1, "kind": "maps", "features": features, "about": about}, layers


def _why_unusable(header: Mapping[str, Any], kinds: Mapping[str, object]) -> str | None:
    if header["format"] > FORMAT:
        return "was written by a later version of Eigenregions. Upgrade to use it."
    if header["kind"] not in kinds:
        return f"holds a model of the kind {header['kind']!r}, not {' or '.join(map(repr, kinds))}."
    for name, used in header["features"].items():
        if name not in EXTRACTORS or EXTRACTORS[name].version != used["version"]:
            return (
                f"was trained by another version of Eigenregions, on the features {name!r} "
                f"v{used['version']}. Train it again."
            )
    return None
