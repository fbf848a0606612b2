"""Pretrained features of a photo and its patches: DINOv2-small (Oquab et al. 2024)."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Pixels, SizeWH
from ..errors import InputError
from ..runtime.onnx_session import open_session
from ..runtime.progress import Progress, silent
from ..runtime.stopwatch import Stopwatch
from ..runtime.weights import PinnedWeights
from .extractor import Extractor

WEIGHTS = PinnedWeights(
    "facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    filename="model.safetensors",
    sha256="ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    megabytes=88,
)
PATCH_PIXELS = 14
WIDTH = 384
"""The features that one layer gives for a patch."""
DEPTH = 12
MOST_PATCHES = 4096

_MEAN_RGB = np.array([0.485, 0.456, 0.406], np.float32)
_STD_RGB = np.array([0.229, 0.224, 0.225], np.float32)
_TRAINED_GRID_SIDE = 37
_loading = threading.Lock()


@dataclass(frozen=True)
class Dinov2Options:
    """How finely and how deeply to look. The default is the one to share through the cache.

    Attributes
    ----------
    patches
        About how many patches of 14x14 pixels the photo is scaled to, keeping its aspect, from 1
        to 4,096. The default makes a 4:3 photo 336x252.
    layers
        The transformer blocks whose output is kept, from 1 to 12, in rising order. Time follows
        the last one. Layer 6 knows materials such as sky and foliage; layer 12 knows objects.
    quantized
        Multiply 8-bit integers, which takes half the time. Without it the features equal those
        of transformers to rounding.
    """

    patches: int = 432
    layers: tuple[int, ...] = (6, 12)
    quantized: bool = True

    def __post_init__(self) -> None:
        if self.patches not in range(1, MOST_PATCHES + 1):
            raise InputError(f"patches must be from 1 to {MOST_PATCHES}, not {self.patches!r}.")
        layers = tuple(layer for layer in range(1, DEPTH + 1) if layer in self.layers)
        if not layers or layers != tuple(self.layers):
            raise InputError(f"layers must rise from 1 to {DEPTH} at most, not {self.layers!r}.")
        object.__setattr__(self, "layers", layers)  # a list, as JSON gives, would not hash

    def __str__(self) -> str:
        layers, numbers = ",".join(map(str, self.layers)), "int8" if self.quantized else "float32"
        return f"{DINOV2} patches={self.patches} layers={layers} {numbers}"

    def grid_size(self, size_wh: SizeWH) -> SizeWH:
        """Return the columns and rows of patches for a photo of `size_wh` pixels."""
        columns = round((self.patches * size_wh[0] / size_wh[1]) ** 0.5)
        columns = min(max(columns, 1), self.patches)
        return columns, round(self.patches / columns)


DEFAULT_OPTIONS = Dinov2Options()


@dataclass(frozen=True, eq=False)
class PatchFeatures:
    """A photo's pretrained features. The last axis holds 384 for each chosen layer in turn.

    Attributes
    ----------
    patches : float32, shape (rows, columns, 384 * layers)
        The grid covers the whole frame, with nothing cropped.
    photo : float32, shape (384 * layers,)
        The class token, which describes the whole photo. Layer 12's is the one trained for that.
    milliseconds : float
        The processor time that computing them took.
    """

    patches: NDArray[np.float32]
    photo: NDArray[np.float32]
    milliseconds: float = 0.0

    @property
    def last_layer(self) -> NDArray[np.float32]:
        """The patches' features from the deepest chosen layer, shape (rows, columns, 384)."""
        return self.patches[..., -WIDTH:]

    def encode(self) -> bytes:
        """Return the bytes that the cache keeps: each feature in 256 steps across its range."""
        lowest = self.patches.min(axis=(0, 1))
        steps = np.maximum(self.patches.max(axis=(0, 1)) - lowest, 1e-6) / 255
        levels = np.rint((self.patches - lowest) / steps).astype(np.uint8)
        floats = np.array([self.photo, lowest, steps], "<f4")
        parts = np.array(levels.shape, "<u4"), floats, levels, np.array(self.milliseconds, "<f4")
        return b"".join(part.tobytes() for part in parts)

    @classmethod
    def decode(cls, data: bytes) -> Self:
        """Undo `encode`, to within half a step."""
        shape = np.frombuffer(data, "<u4", 3)
        floats = np.frombuffer(data, "<f4", 3 * int(shape[2]), shape.nbytes)
        levels = np.frombuffer(data, np.uint8, int(shape.prod()), shape.nbytes + floats.nbytes)
        milliseconds = float(np.frombuffer(data[-4:], "<f4")[0])
        photo, lowest, steps = floats.reshape(3, -1)
        return cls(levels.reshape(shape) * steps + lowest, photo.copy(), milliseconds)


def dinov2_features(pixels: Pixels, options: Dinov2Options = DEFAULT_OPTIONS) -> PatchFeatures:
    """Describe a photo and each of its patches. It runs on the calling thread alone.

    Parameters
    ----------
    pixels : uint8, shape (height, width, 3)
        An upright sRGB photo of any size and aspect.
    options
        The size and the layers.

    Returns
    -------
    PatchFeatures
        Each layer's tokens after the model's final LayerNorm, as in the paper's linear probes.

    Raises
    ------
    WeightsUnavailableError
        If the weights cannot be had. Call `load_dinov2` first to show their download.
    """
    with _loading:
        weights = _weights()
        session = _session(options.layers, options.quantized)
    stopwatch = Stopwatch()
    columns, rows = options.grid_size((pixels.shape[1], pixels.shape[0]))
    tokens = _tokens(pixels, columns, rows, weights)
    features = np.concatenate(session.run(None, {"tokens": tokens[None]}), axis=2)[0]
    milliseconds = stopwatch.milliseconds()
    return PatchFeatures(features[1:].reshape(rows, columns, -1), features[0].copy(), milliseconds)


def load_dinov2(progress: Progress = silent) -> None:
    """Load the weights, after a download if this machine lacks them.

    Raises
    ------
    WeightsUnavailableError
        If they cannot be had. Its message tells the user how to get them.
    """
    with _loading:
        _weights(progress)


DINOV2 = Extractor("dinov2", "Pretrained features of patches and of the photo", dinov2_features)

_loaded: dict[str, Floats] = {}


def _weights(progress: Progress = silent) -> Mapping[str, Floats]:
    if not _loaded:
        from safetensors.numpy import load

        _loaded.update(load(WEIGHTS.read(progress)))
    return _loaded


@lru_cache(maxsize=4)
def _session(layers: tuple[int, ...], quantized: bool) -> Any:
    from .dinov2_graph import transformer_graph

    return open_session(transformer_graph(_weights(), layers, quantized=quantized))


def _tokens(pixels: Pixels, columns: int, rows: int, weights: Mapping[str, Floats]) -> Floats:
    """The class token, then each patch's projection (Dosovitskiy et al. 2021, Eq. 1).

    Products are in float64: BLAS's number of threads changes float32's last bit, and rounding to
    8 bits in the network magnifies that.
    """
    size_wh = columns * PATCH_PIXELS, rows * PATCH_PIXELS
    method = cv2.INTER_AREA if pixels.shape[1] > size_wh[0] else cv2.INTER_CUBIC
    picture = cv2.resize(pixels, size_wh, interpolation=method) * np.float32(1 / 255)
    blocks = ((picture - _MEAN_RGB) / _STD_RGB).reshape(rows, PATCH_PIXELS, columns, -1, 3)
    patches = blocks.transpose(0, 2, 4, 1, 3).reshape(rows * columns, -1)
    projection = "embeddings.patch_embeddings.projection"
    projected = patches.astype(float) @ weights[f"{projection}.weight"].reshape(WIDTH, -1).T
    projected += weights[f"{projection}.bias"]
    tokens = np.vstack([weights["embeddings.cls_token"][0], projected])
    return np.asarray(tokens + _positions(columns, rows), np.float32)


@lru_cache(maxsize=16)
def _positions(columns: int, rows: int) -> Floats:
    """The position embeddings, resized bicubically from the grid that they were trained on."""
    trained = _weights()["embeddings.position_embeddings"][0]
    side = _TRAINED_GRID_SIDE
    down, across = (
        cv2.resize(np.eye(side, dtype=np.float32), (side, count), interpolation=cv2.INTER_CUBIC)
        for count in (rows, columns)
    )
    grid = across @ np.tensordot(down.astype(float), trained[1:].reshape(side, side, WIDTH), 1)
    return np.vstack([trained[:1], grid.reshape(-1, WIDTH)])
