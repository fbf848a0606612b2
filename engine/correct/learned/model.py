"""A learned correction: several networks that are averaged, and the file that holds them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ...arrays import Floats, Pixels
from ...features.dinov2 import DINOV2
from ...models.model_file import ModelFile, read_model_file
from ...photos.read import working_image
from ..correction import Correction
from .cues import CUES, measure_cues, peak_image
from .network import Weights, forward
from .patches import OPTIONS, balanced_features, patch_cues

AUTO, CONTENT = "auto", "content"


@dataclass(frozen=True, eq=False)
class LearnedModel:
    """Estimates a photo's cast.

    Attributes
    ----------
    networks
        Their answers are averaged.
    pixel_scaling, whole_scaling : float32, shapes (2, P) and (2, W)
        The mean and the standard deviation of each cue in training.
    projection : float32, shape (768, components)
        What `patch_cues` takes. Without it, the model uses no pretrained features.
    """

    networks: Sequence[Weights]
    pixel_scaling: Floats
    whole_scaling: Floats
    projection: Floats | None = None

    def estimate(self, pixels: Pixels) -> tuple[Correction, float]:
        """Return the correction for a photo if it has a cast, and the log odds that it has.

        Parameters
        ----------
        pixels : uint8, shape (height, width, 3)
            An upright sRGB photo of any size.
        """
        cues = measure_cues(working_image(pixels), peak_image(pixels))
        of_pixels = cues.pixels
        if self.projection is not None:
            patches = patch_cues(balanced_features(pixels), self.projection)
            of_pixels = np.hstack([of_pixels, patches])
        of_pixels = (of_pixels - self.pixel_scaling[0]) / self.pixel_scaling[1]
        of_whole = (cues.whole - self.whole_scaling[0]) / self.whole_scaling[1]
        passes = [forward(weights, of_pixels[None], of_whole[None]) for weights in self.networks]
        change = np.mean([result.changes[0] for result in passes], axis=0)
        return Correction(change), float(np.mean([result.cast_log_odds for result in passes]))

    def encode(self) -> bytes:
        """Return the content of its file, with the networks' weights in half precision."""
        arrays = {"pixel_scaling": self.pixel_scaling, "whole_scaling": self.whole_scaling}
        for name in self.networks[0]:
            arrays[name] = np.array([weights[name] for weights in self.networks], np.float16)
        if self.projection is None:
            return ModelFile(AUTO, {CUES.name: {}}, arrays).encode()
        features = {CUES.name: {}, DINOV2.name: asdict(OPTIONS)}
        return ModelFile(CONTENT, features, arrays | {"projection": self.projection}).encode()

    @classmethod
    def from_file(cls, file: ModelFile) -> "LearnedModel":
        """Undo `encode`."""
        arrays = {name: values.astype(np.float32) for name, values in file.arrays.items()}
        scalings = arrays.pop("pixel_scaling"), arrays.pop("whole_scaling")
        projection = arrays.pop("projection", None)
        layers = zip(*arrays.values(), strict=True)
        return cls([dict(zip(arrays, each, strict=True)) for each in layers], *scalings, projection)


def builtin_path(kind: str) -> Path:
    """Return the file of `AUTO` or `CONTENT`, which ``scripts/train_correction.py`` writes."""
    return Path(__file__).with_name(f"{kind}.npz")


@cache
def builtin_correction(kind: str) -> LearnedModel:
    """Return the model of `AUTO` or `CONTENT`."""
    return read_model_file(builtin_path(kind), {kind: LearnedModel.from_file})
