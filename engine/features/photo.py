"""The features of a whole photo: the global ones, and those made from its regions'."""

import numpy as np

from ..arrays import Floats, Ints, Pixels
from ..photos.colour import lab_planes
from .extractor import Extractor
from .region import FEATURE_NAMES

GLOBAL_FEATURES = ("photo_mean_l", "photo_mean_a", "photo_mean_b", "entropy_l", "entropy_ab")
AREA = FEATURE_NAMES.index("area")
POOLED_FEATURES = (
    *(f"{pool}({name})" for pool in ("mean", "variance") for name in FEATURE_NAMES[:AREA]),
    "blue_share",
)


def global_features(working: Pixels) -> Floats:
    """Compute the features of a whole photo that need no regions.

    Parameters
    ----------
    working : uint8, shape (height, width, 3)
        The sRGB working image.

    Returns
    -------
    float32, shape (5,)
        `GLOBAL_FEATURES`: mean L (0-100), a and b, and the entropies in bits of L (32 bins) and
        of ab (16x16 bins).
    """
    lab = lab_planes(working).reshape(3, -1)
    lightness = np.clip(lab[0] * 0.32, 0, 31).astype(np.intp)
    a, b = ((lab[1:] + 128) / 16).astype(np.intp)
    return np.array([*lab.mean(1), _entropy(lightness), _entropy(16 * a + b)], np.float32)


GLOBAL = Extractor("global", "Mean colour and entropy of the whole photo", global_features)


def pooled_features(features: Floats) -> Floats:
    """Pool a photo's region features (Fredembach, Schröder and Süsstrunk 2003, Eq. 5-8).

    Parameters
    ----------
    features : float, shape (regions, 22)
        From `region_features`.

    Returns
    -------
    float32, shape (43,)
        `POOLED_FEATURES`: each colour and texture feature's mean and variance over the regions,
        and the share of the frame in regions whose blue exceeds 1.2 times both their red and
        their green.
    """
    red, green, blue = features[:, :3].T
    blue_share = features[blue > 1.2 * np.maximum(red, green), AREA].sum()
    pooled = features[:, :AREA]
    return np.concatenate([pooled.mean(0), pooled.var(0), [blue_share]], dtype=np.float32)


def _entropy(bins: Ints) -> float:
    counts = np.bincount(bins)
    shares = counts[counts > 0] / len(bins)
    return float(shares @ np.log2(1 / shares))
