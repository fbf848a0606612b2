"""Classifying photo files, with the built-in model or one that the workspace has trained."""

import hashlib
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from ....db.workspace import Workspace
from ...arrays import Floats, SizeWH
from ...errors import InputError
from ...models.maps.files import BUILTIN_PATH, SavedModel, read_model
from ...models.maps.model import MapModel, Prediction
from ...outputs import Outputs
from ...photos.batch import PhotoFile, output_paths
from ...photos.read import read_photo
from ...photos.write import encode_png, save_map
from ...runtime.workers import Workers

Row = dict[str, str | float]
_LONGEST_FOLDER = 60
_UNSAFE = re.compile(r"[^\w +&(),-]|^ | $|^(?=(con|prn|aux|nul|com\d|lpt\d)$).")
BUILTIN, TRAINED, DEMO = "builtin", "trained", "demo"


def class_folder(name: str) -> str:
    """Return the one folder name of a class: safe on every system, and no other class's."""
    folder = _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", name)
    if 0 < len(folder) <= _LONGEST_FOLDER:
        return folder
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()
    return f"{folder[: _LONGEST_FOLDER - 10]}~{digest[:8]}"


def score_columns(model: MapModel) -> list[str]:
    """Return the columns of a row of scores: ``photo``, then the classes."""
    return ["photo", *("photo (class)" if name == "photo" else name for name in model.classes)]


def map_png(chances: Floats, size_wh: SizeWH) -> bytes:
    """Encode a map of probabilities as 0 to 255, at `size_wh`."""
    levels = cv2.resize(cv2.convertScaleAbs(chances, alpha=255), size_wh)
    return encode_png(np.asarray(levels, np.uint8))


def maps_zip(prediction: Prediction, size_wh: SizeWH) -> bytes:
    """Return a zip that holds one photo's map of each class."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, chances in prediction.maps().items():
            archive.writestr(f"{class_folder(name)}.png", map_png(chances, size_wh))
    return file.getvalue()


def classify_files(
    model: MapModel,
    photos: Sequence[PhotoFile],
    maps: Path | None,
    workers: Workers,
    outputs: Outputs | None = None,
) -> Iterator[Row | InputError]:
    """Yield each photo's row of `score_columns`, or its fault, and write its maps under `maps`."""
    folders = [maps / class_folder(name) for name in model.classes] if maps else []
    targets = [output_paths(photos, folder, ".png") for folder in folders]
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    map_files = ([paths[position] for paths in targets] for position in range(len(photos)))
    return workers.map(
        partial(_classify_file, model, outputs), [photo.path for photo in photos], map_files
    )


def _classify_file(
    model: MapModel, outputs: Outputs | None, path: Path, map_files: Sequence[Path]
) -> Row | InputError:
    try:
        photo = read_photo(path)
        prediction = model.predict(photo.pixels)
        planes = prediction.maps() if map_files else {}
        for file, chances in zip(map_files, planes.values(), strict=True):
            save_map(file, map_png(chances, photo.size_wh), outputs)
    except InputError as error:
        return InputError(str(error))  # without the traceback, which holds the pixels
    scores = [round(score, 4) for score in prediction.scores().values()]
    return dict(zip(score_columns(model), [str(path), *scores], strict=True))


@dataclass(frozen=True)
class ChosenModel:
    """A model, and the name or path that chooses it."""

    name: str
    saved: SavedModel

    @property
    def summary(self) -> str:
        """Which model it is and what it learnt from, as a phrase."""
        kinds = {BUILTIN: "the built-in model", TRAINED: "your model", DEMO: "the demo's model"}
        kind = kinds.get(self.name, f"the model {self.name}")
        photos = "generated scenes" if self.name == DEMO else "photos"
        return (
            f"{kind}, trained on {self.saved.photos:,} {photos} of {', '.join(self.saved.datasets)}"
        )


def model_path(workspace: Workspace, name: str) -> Path:
    """Return the file of ``builtin``, ``trained`` or ``demo``."""
    return BUILTIN_PATH if name == BUILTIN else workspace.folder / "models" / f"{name}.npz"


def model_names(workspace: Workspace) -> list[str]:
    """Return the models that there are, the default first. That is never the demo's."""
    return [name for name in (TRAINED, BUILTIN, DEMO) if model_path(workspace, name).is_file()]


def choose_model(workspace: Workspace, name: str | None = None) -> ChosenModel:
    """Load ``builtin``, ``trained``, ``demo`` or a file; by default, the first of `model_names`."""
    name = name or model_names(workspace)[0]
    if name in model_names(workspace):
        return ChosenModel(name, read_model(model_path(workspace, name)))
    if name in (TRAINED, DEMO):
        raise InputError(f"This workspace has no {name} model yet. Use `eigenregions train`.")
    if not Path(name).is_file():
        raise InputError(f"No model {name!r}. Name {', '.join(model_names(workspace))} or a file.")
    return ChosenModel(name, read_model(Path(name)))
