"""Classifying photo files: a row of scores for each, and maps at the photo's own size."""

import hashlib
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from engine.arrays import Floats, SizeWH
from engine.classify.maps.model import MapModel, Prediction
from engine.errors import InputError
from engine.parallel import Workers
from engine.photos.batch import PhotoFile, output_paths
from engine.photos.map_files import save_map
from engine.photos.read import read_photo
from engine.photos.write import encode_png

Row = dict[str, str | float]
_LONGEST_FOLDER = 60
_UNSAFE = re.compile(r"[^\w +&(),-]|^ | $|^(?=(con|prn|aux|nul|com\d|lpt\d)$).")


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
    model: MapModel, photos: Sequence[PhotoFile], maps: Path | None, workers: Workers
) -> Iterator[Row | InputError]:
    """Yield each photo's row of `score_columns`, or its fault, and write its maps under `maps`."""
    folders = [maps / class_folder(name) for name in model.classes] if maps else []
    targets = [output_paths(photos, folder, ".png") for folder in folders]
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    columns = score_columns(model)

    def classify(position: int) -> Row | InputError:
        path = photos[position].path
        try:
            photo = read_photo(path)
            prediction = model.predict(photo.pixels)
            planes = prediction.maps() if maps else {}
            for paths, chances in zip(targets, planes.values(), strict=True):
                save_map(paths[position], map_png(chances, photo.size_wh))
        except InputError as error:
            return error
        scores = [round(score, 4) for score in prediction.scores().values()]
        return dict(zip(columns, [str(path), *scores], strict=True))

    return workers.map(classify, range(len(photos)))
