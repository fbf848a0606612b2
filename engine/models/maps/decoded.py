"""The map model that `train` makes by default: one decoder over pretrained and pixel features."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Ints, Pixels, SizeWH
from ...features.classic import classic_features
from ...features.dinov2 import Dinov2Options, dinov2_features
from ...features.pixel import pixel_features
from ..odds import probability
from .decoder import Decoder
from .model import Combination, Prediction


def patch_features(pixels: Pixels, pretrained: Dinov2Options | None) -> Floats:
    """Return a photo's pretrained features, or else its classic ones: (rows, columns, features)."""
    if pretrained:
        return dinov2_features(pixels, pretrained).patches
    return np.moveaxis(classic_features(pixels).features, 0, 2)


class Tiling(NamedTuple):
    """How a photo is cut into tiles, which reach half a patch past the frame on every side.

    Attributes
    ----------
    grid_wh
        The columns and rows of patches. There is one more of each of tiles.
    side
        The side of a patch and of a tile, in pixels of the map. It is even.
    """

    grid_wh: SizeWH
    side: int

    @classmethod
    def of(cls, patches: Floats, pretrained: Dinov2Options | None) -> "Tiling":
        """Return the tiling for the result of `patch_features`."""
        return cls((patches.shape[1], patches.shape[0]), 8 if pretrained else 4)

    @property
    def size_wh(self) -> SizeWH:
        """The size of the map."""
        return self.grid_wh[0] * self.side, self.grid_wh[1] * self.side

    def corners(self) -> Ints:
        """Return the patches at the corners of each tile, numbered by rows: shape (tiles, 4)."""
        columns, rows = self.grid_wh
        at = np.pad(np.arange(rows * columns).reshape(rows, columns), 1, "edge")
        return np.stack([at[:-1, :-1], at[:-1, 1:], at[1:, :-1], at[1:, 1:]], -1).reshape(-1, 4)

    def blend(self) -> Floats:
        """Return the bilinear weight of each corner at each pixel of a tile: (side**2, 4)."""
        far = (np.arange(self.side, dtype=np.float32) + 0.5) / self.side
        weights = np.stack([1 - far, far], -1)
        return np.asarray(np.kron(weights, weights))

    def cut(self, planes: NDArray[np.generic]) -> np.ndarray:
        """Turn planes of the map's size, shape (n, height, width), into (tiles, side**2, n)."""
        (columns, rows), side = self.grid_wh, self.side
        padded = np.pad(planes, [(0, 0), *[(side // 2, side // 2)] * 2], "edge")
        tiles = padded.reshape(-1, rows + 1, side, columns + 1, side).transpose(1, 3, 2, 4, 0)
        return tiles.reshape(-1, side**2, len(planes))

    def join(self, tiles: Floats) -> Floats:
        """Undo `cut`."""
        (columns, rows), side = self.grid_wh, self.side
        planes = tiles.reshape(rows + 1, columns + 1, side, side, -1).transpose(4, 0, 2, 1, 3)
        inside = np.s_[side // 2 : -side // 2]
        return planes.reshape(len(planes), (rows + 1) * side, -1)[:, inside, inside]


@dataclass(frozen=True, eq=False)
class DecoderModel:
    """A classifier of pixels. Classes are decided independently, so they may overlap.

    Attributes
    ----------
    pretrained
        The features of its patches. None stands for the classic ones.
    combinations
        What a pixel of its label maps can be, as in `Prediction`.
    """

    classes: tuple[str, ...]
    pretrained: Dinov2Options | None
    decoder: Decoder
    combinations: tuple[Combination, ...]

    def predict(self, pixels: Pixels, patches: Floats | None = None) -> Prediction:
        """Classify a photo.

        Parameters
        ----------
        pixels : uint8, shape (height, width, 3)
            An upright sRGB photo of any size.
        patches
            Its `patch_features`, if they are at hand.

        Raises
        ------
        WeightsUnavailableError
            If pretrained features are needed and cannot be had.
        """
        if patches is None:
            patches = patch_features(pixels, self.pretrained)
        tiling = Tiling.of(patches, self.pretrained)
        projected = patches.reshape(-1, patches.shape[2]) @ self.decoder.from_patches
        detail = tiling.cut(pixel_features(pixels, tiling.size_wh))
        logits = self.decoder.activations(projected[tiling.corners()], tiling.blend(), detail)[-1]
        chances = probability(tiling.join(logits))
        return Prediction(self.classes, pixels, chances, self.combinations)
