"""Map models as files, and the one that ships with the program."""

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ...features.classic import CLASSIC
from ...features.dinov2 import DINOV2, WIDTH, Dinov2Options
from ...features.pixel import PIXEL
from ..model_file import ModelFile, read_model_file
from ..network import Network
from .decoded import DecoderModel
from .decoder import Decoder
from .model import MapModel, Prediction, single_classes

MOST_CLASSES, MOST_CLASSIC_CLASSES = 150, 12
Model = MapModel | DecoderModel

BUILTIN_PATH = Path(__file__).with_name("builtin.npz")
_CLASSIC_KIND, _DECODER_KIND = "maps", "decoder"
_LAYERS_PER_NETWORK = 3
_CLASSIC: dict[str, dict[str, Any]] = {CLASSIC.name: {}}
_ONE_PIXEL = np.zeros((1, 1, 3), np.uint8)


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

    model: Model
    datasets: list[str]
    photos: int
    report: list[dict[str, Any]]

    def encode(self) -> bytes:
        """Return the content of its file."""
        about = vars(self) | {"classes": self.model.classes}
        del about["model"]
        model = self.model
        if isinstance(model, DecoderModel):
            patches = {DINOV2.name: asdict(model.pretrained)} if model.pretrained else _CLASSIC
            about["combinations"] = model.combinations
            features: dict[str, dict[str, Any]] = {**patches, PIXEL.name: {}}
            return ModelFile(_DECODER_KIND, features, model.decoder._asdict(), about).encode()
        layers = (layer for network in (*model.first, *model.second) for layer in network.layers)
        arrays = {f"layer {number}": layer for number, layer in enumerate(layers)}
        return ModelFile(_CLASSIC_KIND, _CLASSIC, arrays, about).encode()


def read_model(path: Path) -> SavedModel:
    """Read a map model's file, or raise `InputError` with its name and the cause.

    Reading needs no pretrained weights.
    """
    return read_model_file(path, dict.fromkeys((_CLASSIC_KIND, _DECODER_KIND), _saved_model_in))


@cache
def builtin_model() -> MapModel:
    """Return the model of sky, vegetation and skin that needs no data of the user's."""
    return read_model_file(BUILTIN_PATH, {_CLASSIC_KIND: _classic_model_in})


def _saved_model_in(file: ModelFile) -> SavedModel:
    model = _classic_model_in(file) if file.kind == _CLASSIC_KIND else _decoder_model_in(file)
    datasets = list(map(str, file.about["datasets"]))
    return SavedModel(model, datasets, int(file.about["photos"]), file.about["report"])


def _classic_model_in(file: ModelFile) -> MapModel:
    classes, depth = _classes_in(file, MOST_CLASSIC_CLASSES), _LAYERS_PER_NETWORK
    layers = [file.arrays[f"layer {number}"] for number in range(len(file.arrays))]
    if len(layers) != 2 * len(classes) * depth:
        raise ValueError("not two networks for each class")
    networks = tuple(Network(tuple(layers[i : i + depth])) for i in range(0, len(layers), depth))
    model = MapModel(classes, networks[: len(classes)], networks[len(classes) :])
    _check(model.predict(_ONE_PIXEL))
    return model


def _decoder_model_in(file: ModelFile) -> DecoderModel:
    classes = _classes_in(file, MOST_CLASSES)
    options = Dinov2Options(**file.features[DINOV2.name]) if DINOV2.name in file.features else None
    combinations = tuple(tuple(map(int, members)) for members in file.about["combinations"])
    if not set(single_classes(classes)[1:]) <= set(combinations) or len(combinations) > 255:
        raise ValueError("not a label for each class")
    decoder = Decoder(**{name: array.astype(np.float32) for name, array in file.arrays.items()})
    model = DecoderModel(classes, options, decoder, combinations)
    blank = np.zeros((1, 1, WIDTH * len(options.layers)), np.float32) if options else None
    _check(model.predict(_ONE_PIXEL, blank))
    return model


def _classes_in(file: ModelFile, most: int) -> tuple[str, ...]:
    classes = tuple(map(str, file.about["classes"]))
    if not 0 < len(set(classes)) == len(classes) <= most:
        raise ValueError("no classes, too many, or one twice")
    return classes


def _check(prediction: Prediction) -> None:
    """Raise `ValueError` unless it has a number for each class and label."""
    chances = prediction.patches
    if len(chances) != len(prediction.classes) or not np.isfinite(chances).all():
        raise ValueError("weights that do not give a number for each class")
    if not set().union(*prediction.combinations) <= set(range(len(chances))):
        raise ValueError("a label of no class")
