"""Classifying photo files, with the built-in model or one that the workspace has trained."""

import csv
import hashlib
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path, PureWindowsPath

import cv2
import numpy as np

from ....db.workspace import Workspace
from ...arrays import Floats, Pixels, SizeWH
from ...errors import InputError
from ...features.dinov2 import load_dinov2
from ...models.maps.files import BUILTIN_PATH, Model, SavedModel, read_model
from ...models.maps.model import Prediction, label_legend
from ...outputs import Outputs
from ...photos.batch import PhotoFile, output_paths
from ...photos.pictures import read_bytes
from ...photos.read import decode_photo
from ...photos.write import encode_png, map_outputs, save_map
from ...runtime.progress import Progress, silent
from ...runtime.workers import Workers
from ...text import portable_name

Row = dict[str, str | float]
_Classified = tuple[list[float], list[bytes]]
"""A photo's score for each class, and the PNG files of its maps."""
_LONGEST_FOLDER = 60
_UNSAFE = re.compile(r"[^\w +&(),-]|^ | $|^(?=(con|prn|aux|nul|com\d|lpt\d)$).")
_LEGEND_SYNTAX = re.compile(r" [+#] |[-=]>|\N{RIGHTWARDS ARROW}")
LEGEND_FILE = "classes.csv"
BUILTIN, TRAINED, DEMO = "builtin", "trained", "demo"


def class_folder(name: str) -> str:
    """Return the one folder name of a class: safe on every system, and no other class's."""
    folder = _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", name)
    if 0 < len(folder) <= _LONGEST_FOLDER:
        return folder
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()
    return f"{folder[: _LONGEST_FOLDER - 10]}~{digest[:8]}"


def score_columns(model: Model) -> list[str]:
    """Return the columns of a row of scores: ``photo``, then the classes."""
    return ["photo", *("photo (class)" if name == "photo" else name for name in model.classes)]


def map_png(chances: Floats, size_wh: SizeWH) -> bytes:
    """Encode a map of probabilities as 0 to 255, at `size_wh`."""
    levels = cv2.resize(cv2.convertScaleAbs(chances, alpha=255), size_wh)
    return encode_png(np.asarray(levels, np.uint8))


def legend_csv(model: Model) -> bytes:
    """Return the ``classes.csv`` of a model's label maps, as `import` and `evaluate` read it."""
    text = io.StringIO()
    legend = label_legend(model.classes, model.combinations)
    rows = [(value, _legend_cell(names)) for value, names in legend.items()]
    csv.writer(text).writerows([("value", "class"), *rows])
    return text.getvalue().encode()


def _legend_cell(names: Sequence[str]) -> str:
    """Join names. Curly quotes, which the reader takes off, keep ``=cost`` or ``3d`` plain text."""
    from ...formats.writers import legend_name  # loads Numba

    cell = " + ".join(legend_name(name) if _LEGEND_SYNTAX.search(name) else name for name in names)
    return cell if all(legend_name(name) == name for name in names) else f"“{cell}”"


def maps_zip(prediction: Prediction, size_wh: SizeWH) -> bytes:
    """Return a zip that holds one photo's map of each class."""
    maps = prediction.maps().items()
    return _zipped((f"{class_folder(name)}.png", map_png(plane, size_wh)) for name, plane in maps)


def all_maps_zip(model: Model, photos: Sequence[tuple[str, Pixels, SizeWH]]) -> bytes:
    """Return a zip of what ``classify --maps maps --labels labels`` writes.

    Each of `photos` is a file's name, its pixels, and the size that its maps are to have.
    """
    stems = [portable_name(PureWindowsPath(name).stem) or "_" for name, _, _ in photos]
    names = output_paths([PhotoFile(Path(), Path(f"{stem}.png")) for stem in stems], Path("labels"))

    def files() -> Iterator[tuple[str, bytes]]:
        yield f"labels/{LEGEND_FILE}", legend_csv(model)
        for path, (_, pixels, size_wh) in zip(names, photos, strict=True):
            prediction = model.predict(pixels)
            yield path.as_posix(), encode_png(prediction.labels(size_wh))
            for name, chances in prediction.maps().items():
                yield f"maps/{class_folder(name)}/{path.name}", map_png(chances, size_wh)

    return _zipped(files())


def _zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in files:
            archive.writestr(name, content)
    return file.getvalue()


def classify_files(
    model: Model,
    photos: Sequence[PhotoFile],
    maps: Path | None,
    workers: Workers,
    outputs: Outputs | None = None,
    *,
    labels: Path | None = None,
    cluster: Workers | None = None,
    progress: Progress = silent,
) -> Iterator[Row | InputError]:
    """Yield each photo's row of `score_columns`, or its fault.

    Parameters
    ----------
    maps
        The folder for each class's maps of probability, if they are wanted.
    outputs
        The guard of the files that are written; by default `map_outputs`.
    labels
        The folder for a label map of each photo and their legend, if they are wanted.
    cluster
        Other machines' workers, to classify the files that `workers` read and write.
    progress
        Told of a download of the pretrained weights.
    """
    if model.pretrained and not cluster:
        load_dinov2(progress)
    outputs = outputs or map_outputs()
    folders = [maps / class_folder(name) for name in model.classes] if maps else []
    targets = [output_paths(photos, folder, ".png") for folder in folders]
    label_files = output_paths(photos, labels, ".png") if labels else []
    if labels:
        if maps and labels.resolve() in [folder.resolve() for folder in (maps, *folders)]:
            raise InputError(f"{labels} would hold both kinds of map. Give each a folder.")
        outputs.check(*label_files)
        _write_legend(labels, model, label_files, outputs)
    paths = [photo.path for photo in photos]
    classify = partial(_classify, model, bool(maps), bool(labels))
    return workers.map(
        partial(_save, score_columns(model), outputs),
        (cluster or workers).map(classify, paths, map(_content, paths)),
        paths,
        ([files[at] for files in [*targets, label_files] if files] for at in range(len(paths))),
    )


def _write_legend(folder: Path, model: Model, files: Sequence[Path], outputs: Outputs) -> None:
    """Write the legend, unless it would give other meanings to label maps that stay there."""
    path, content = folder / LEGEND_FILE, legend_csv(model)
    if not path.is_file():
        outputs.write(path, content)
    elif path.read_bytes() != content:
        if kept := set(folder.rglob("*.png")).difference(files):
            raise InputError(
                f"{path} has other classes than this model, and {min(kept)} would change its "
                "meaning. Write the label maps to another folder."
            )
        outputs.write(path, content)


def _content(path: Path) -> bytes | InputError:
    try:
        return read_bytes(path)
    except InputError as error:
        return error


def _classify(
    model: Model, with_maps: bool, with_labels: bool, path: Path, data: bytes | InputError
) -> _Classified | InputError:
    if isinstance(data, InputError):
        return data
    try:
        photo = decode_photo(data, str(path), white=None)
    except InputError as error:
        return InputError(str(error))  # without the traceback, which holds the pixels
    prediction = model.predict(photo.pixels)
    planes = prediction.maps().values() if with_maps else ()
    pngs = [map_png(chances, photo.size_wh) for chances in planes]
    if with_labels:
        pngs.append(encode_png(prediction.labels(photo.size_wh)))
    return [round(score, 4) for score in prediction.scores().values()], pngs


def _save(
    columns: Sequence[str],
    outputs: Outputs,
    classified: _Classified | InputError,
    path: Path,
    files: Sequence[Path],
) -> Row | InputError:
    if isinstance(classified, InputError):
        return classified
    scores, pngs = classified
    try:
        for file, png in zip(files, pngs, strict=True):
            save_map(file, png, outputs)
    except InputError as error:
        return InputError(str(error))
    return dict(zip(columns, [str(path), *scores], strict=True))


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
        datasets = ", ".join(self.saved.datasets)
        features = " with pretrained features" if self.saved.model.pretrained else ""
        return f"{kind}, trained{features} on {self.saved.photos:,} {photos} of {datasets}"


def model_path(workspace: Workspace, name: str) -> Path:
    """Return the file of ``builtin``, ``trained`` or ``demo``."""
    return BUILTIN_PATH if name == BUILTIN else workspace.folder / "models" / f"{name}.npz"


def model_names(workspace: Workspace) -> list[str]:
    """Return the models that there are, the default first. That is never the demo's."""
    return [name for name in (TRAINED, BUILTIN, DEMO) if model_path(workspace, name).is_file()]


@cache
def _builtin() -> ChosenModel:
    return ChosenModel(BUILTIN, read_model(BUILTIN_PATH))


def choose_model(workspace: Workspace, name: str | None = None) -> ChosenModel:
    """Load ``builtin``, ``trained``, ``demo`` or a file; by default, the first of `model_names`."""
    name = name or model_names(workspace)[0]
    if name == BUILTIN:
        return _builtin()
    if name in model_names(workspace):
        return ChosenModel(name, read_model(model_path(workspace, name)))
    if name in (TRAINED, DEMO):
        raise InputError(f"This workspace has no {name} model yet. Use `eigenregions train`.")
    if not Path(name).is_file():
        raise InputError(f"No model {name!r}. Name {', '.join(model_names(workspace))} or a file.")
    return ChosenModel(name, read_model(Path(name)))
