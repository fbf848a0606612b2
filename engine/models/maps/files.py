"""Map models as files, and the one that ships with the program."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ...features.classic import CLASSIC
from ..model_file import ModelFile, read_model_file
from ..network import Network
from .fit import MOST_CLASSES
from .model import MapModel

BUILTIN_PATH = Path(__file__).with_name("builtin.npz")
_KIND = "maps"
_LAYERS_PER_NETWORK = 3


@dataclass(frozen=True, eq=False)
class SavedModel:
    """A model, with what it was trained on and how it tested.

    Attributes
    ----------
    datasets, photos
        The names of the data sets that it was trained on, and the number of photos.
    report
        A row of `REPORT_COLUMNS` for each class, measured on the test split.
    """

    model: MapModel
    datasets: list[str]
    photos: int
    report: list[dict[str, Any]]

    def encode(self) -> bytes:
        """Return the content of its file."""
        about = vars(self) | {"classes": self.model.classes}
        del about["model"]
        networks = (*self.model.first, *self.model.second)
        layers = (layer for network in networks for layer in network.layers)
        arrays = {f"layer {number}": layer for number, layer in enumerate(layers)}
        return ModelFile(_KIND, {CLASSIC.name: {}}, arrays, about).encode()


def read_model(path: Path) -> SavedModel:
    """Read a map model's file, or raise `InputError` with its name and the cause."""
    return read_model_file(path, {_KIND: _saved_model_in})


@cache
def builtin_model() -> MapModel:
    """Return the model of sky, vegetation and skin that needs no data of the user's."""
    return read_model(BUILTIN_PATH).model


def _saved_model_in(file: ModelFile) -> SavedModel:
    classes = tuple(map(str, file.about["classes"]))
    layers = [file.arrays[f"layer {number}"] for number in range(len(file.arrays))]
    count, depth = len(set(classes)), _LAYERS_PER_NETWORK
    if not 0 < count == len(classes) <= MOST_CLASSES or len(layers) != 2 * count * depth:
        raise ValueError("not two networks for each class")
    networks = tuple(Network(tuple(layers[i : i + depth])) for i in range(0, len(layers), depth))
    model = MapModel(classes, networks[:count], networks[count:])
    if not np.isfinite(model.predict(np.zeros((1, 1, 3), np.uint8)).patches).all():
        raise ValueError("weights that are not numbers")
    datasets = list(map(str, file.about["datasets"]))
    return SavedModel(model, datasets, int(file.about["photos"]), file.about["report"])
