"""Models as files: a NumPy archive of plain arrays, and the one that ships with the program."""

import io
import json
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError
from ...features.cells import VERSION
from ..network import Network
from .fit import MOST_CLASSES
from .model import MapModel

BUILTIN_PATH = Path(__file__).with_name("builtin.npz")
_MOST_BYTES = 50_000_000
_DEPTH = 3


@dataclass(frozen=True, eq=False)
class SavedModel:
    """A model, what it learnt from, and its rows of figures on photos that it did not see."""

    model: MapModel
    datasets: list[str]
    photos: int
    report: list[dict[str, Any]]

    def encode(self) -> bytes:
        """Return the content of its file."""
        about = {"version": VERSION, "classes": self.model.classes} | vars(self)
        del about["model"]
        networks = (*self.model.first, *self.model.second)
        arrays = [np.array(json.dumps(about)), *(layer for n in networks for layer in n.layers)]
        file = io.BytesIO()
        np.savez(file, *arrays, allow_pickle=False)
        return file.getvalue()


def read_model(path: Path) -> SavedModel:
    """Read a model's file, or raise `InputError` with its name and the cause."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MOST_BYTES:
                raise ValueError("too large")
        with np.load(path, allow_pickle=False) as arrays:
            text, *layers = (arrays[f"arr_{number}"] for number in range(len(arrays)))
        about = json.loads(text.item())
        if about["version"] == VERSION:
            model = _assembled(tuple(map(str, about["classes"])), layers)
            datasets = list(map(str, about["datasets"]))
            return SavedModel(model, datasets, int(about["photos"]), about["report"])
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except (zipfile.BadZipFile, ValueError, LookupError, TypeError, MemoryError) as error:
        raise InputError(f"{path} is not a model that `eigenregions train` wrote.") from error
    raise InputError(f"{path} was trained by another version of Eigenregions. Train it again.")


@cache
def builtin_model() -> MapModel:
    """Return the model of sky, vegetation and skin that needs no data of the user's."""
    return read_model(BUILTIN_PATH).model


def _assembled(classes: tuple[str, ...], layers: list[Any]) -> MapModel:
    count = len(set(classes))
    if not 0 < count == len(classes) <= MOST_CLASSES or len(layers) != 2 * count * _DEPTH:
        raise ValueError("not two networks for each class")
    networks = tuple(Network(tuple(layers[i : i + _DEPTH])) for i in range(0, len(layers), _DEPTH))
    model = MapModel(classes, networks[:count], networks[count:])
    if not np.isfinite(model.predict(np.zeros((1, 1, 3), np.uint8)).cells).all():
        raise ValueError("weights that are not numbers")
    return model
