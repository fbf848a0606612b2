"""The classic features of a photo's patches: colour, fine texture, surroundings and context.

A photo is scaled to a fixed area, whatever its resolution and aspect, and cut into about 2,300
square patches. Only NumPy and OpenCV are used, so a cold command has nothing to compile.
"""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from ..arrays import Floats, Pixels, SizeWH
from .extractor import Extractor

PATCH_PIXELS = 6
PATCH_COUNT = 2300
_TEXTURE_SHRINKS = (1, 2, 3, 6)
LOCAL_FEATURES = 9 + 6 * len(_TEXTURE_SHRINKS)
"""The number of leading features that describe the patch alone: its colour and its texture."""
_MIN_SIDE_PATCHES = 8
_ANCHORS_PER_SIDE = 8
_FLOOR = 0.004  # one level of 255: contrast below it is noise


@dataclass(frozen=True)
class ClassicFeatures:
    """A photo as the map classifier sees it.

    Attributes
    ----------
    features : float32, shape (features, rows, columns)
        Everything that the classifier gets.
    appearance : float32, shape (6, rows, columns)
        Brightness, two colour axes, fine and coarse contrast, and how straight the edges are.
    memberships : float32, shape (64, rows * columns)
        Each patch's share in 64 soft clusters by colour, texture and place. A column sums to 1.
    """

    features: Floats
    appearance: Floats
    memberships: Floats


def grid_size(pixels: Pixels) -> SizeWH:
    """Return the columns and rows of patches that a photo is cut into."""
    height, width = pixels.shape[:2]
    longest = PATCH_COUNT // _MIN_SIDE_PATCHES
    columns = int(np.clip(round((PATCH_COUNT * width / height) ** 0.5), _MIN_SIDE_PATCHES, longest))
    return columns, round(PATCH_COUNT / columns)


def scaled(picture: np.ndarray, size_wh: SizeWH) -> np.ndarray:
    """Resize a picture: by area where it shrinks much, else by interpolation."""
    shrinks = picture.shape[1] >= 1.3 * size_wh[0]
    method = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    return cv2.resize(picture, size_wh, interpolation=method)


def classic_features(pixels: Pixels) -> ClassicFeatures:
    """Compute the features of every patch of a photo.

    Parameters
    ----------
    pixels : uint8, shape (height, width, 3)
        An upright sRGB photo of any size.

    Returns
    -------
    ClassicFeatures
        On the grid that `grid_size` gives. All values are finite.
    """
    grid = grid_size(pixels)
    picture = scaled(pixels, (grid[0] * PATCH_PIXELS, grid[1] * PATCH_PIXELS))
    half = scaled(picture, (picture.shape[1] // 2, picture.shape[0] // 2)) * np.float32(1 / 255)
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) * np.float32(1 / 255)

    colour = _colour(half, grid)
    textures = [_texture(grey, shrink, grid) for shrink in _TEXTURE_SHRINKS]
    local = np.concatenate([colour, *textures])
    appearance = np.stack([*colour[:3], textures[0][0], textures[2][0], textures[1][1]])

    y, x = np.meshgrid(_centres(grid[1]), _centres(grid[0]), indexing="ij")
    memberships = _soft_memberships(np.stack([*appearance[:4], y, x]))
    whole = np.concatenate([appearance.mean((1, 2)), colour[:1].max((1, 2))])
    features = np.concatenate(
        [
            local,
            local_mean(local[: len(colour) + len(textures[0])], 1.5),
            _soft_region(local, y, x, memberships),
            local_mean(appearance, 6),
            *(local_mean(appearance, 1.5, down, right) for down, right in ((-3, 0), (3, 0))),
            *(local_mean(appearance, 4, down, right) for down, right in ((-10, 0), (10, 0))),
            _left_and_right(appearance, 1.5, 3),
            _edge_strength_to_borders(appearance),
            np.broadcast_to(whole[:, None, None], (len(whole), *y.shape)),
            y[None],
        ]
    )
    return ClassicFeatures(features, appearance, memberships)


CLASSIC = Extractor("classic", "Colour, texture and context of small patches", classic_features)


def local_mean(planes: Floats, sigma: float, down: int = 0, right: int = 0) -> Floats:
    """Return the Gaussian-weighted mean of each plane around each patch.

    Parameters
    ----------
    planes : float, shape (..., rows, columns)
    sigma
        The standard deviation, in patches.
    down, right
        How far the centre of the Gaussian lies from the patch, in patches.

    Returns
    -------
    float, the shape of `planes`
    """
    rows, columns = planes.shape[-2:]
    across = planes.reshape(-1, columns) @ _blur_matrix(columns, sigma, right).T
    return _blur_matrix(rows, sigma, down) @ across.reshape(planes.shape)


def mean_over_similar(planes: Floats, memberships: Floats) -> Floats:
    """Average each plane over the patches that resemble each patch.

    Parameters
    ----------
    planes : float, shape (n, rows, columns)
    memberships : float, shape (clusters, rows * columns)
        As in `ClassicFeatures`.

    Returns
    -------
    float, the shape of `planes`
    """
    means = planes.reshape(len(planes), -1) @ memberships.T / memberships.sum(1)
    return np.reshape(means @ memberships, planes.shape)


def _per_patch(plane: Floats, grid: SizeWH) -> Floats:
    return np.asarray(cv2.resize(plane, grid, interpolation=cv2.INTER_AREA))


def _centres(count: int) -> Floats:
    return (np.arange(count, dtype=np.float32) + 0.5) / count


def _colour(rgb: Floats, grid: SizeWH) -> Floats:
    """Brightness and colour, both as seen and regardless of exposure, and colour's unevenness."""
    red, green, blue = np.moveaxis(_per_patch(rgb, grid), 2, 0)
    brightness = (red + green + blue) / 3
    redness, yellowness = red - green, (red + green) / 2 - blue
    chroma = np.hypot(redness, yellowness)
    uneven = [
        np.log(_per_patch(np.abs(cv2.Laplacian(axis, -1)), grid) + _FLOOR)
        for axis in (rgb[..., 0] - rgb[..., 1], rgb[..., 1] - rgb[..., 2])
    ]
    return np.stack(
        [
            brightness,
            redness / (brightness + 0.1),
            yellowness / (brightness + 0.1),
            np.log(brightness + 0.03),
            np.log(chroma + 0.02),
            redness / (chroma + 0.02),
            yellowness / (chroma + 0.02),
            *uneven,
        ]
    )


def _texture(grey: Floats, shrink: int, grid: SizeWH) -> Floats:
    """Contrast at one scale, and its kind: straight or leafy, upright or level, edge or speck."""
    grey = _per_patch(grey, (grey.shape[1] // shrink, grey.shape[0] // shrink))
    dx = cv2.Sobel(grey, -1, 1, 0, scale=0.25)
    dy = cv2.Sobel(grey, -1, 0, 1, scale=0.25)
    curvature = cv2.Laplacian(grey, -1)
    xx, yy, xy = dx * dx, dy * dy, dx * dy
    slope = np.sqrt(xx + yy)  # cv2.magnitude rounds by where the array lies in memory
    planes = (xx, yy, xy, slope, np.abs(curvature), np.minimum(np.abs(dx), np.abs(dy)))
    pooled = np.stack([_per_patch(plane, grid) for plane in planes])
    xx, yy, xy, slope, speckle, slant = local_mean(pooled, 0.3 * shrink) if shrink > 1 else pooled
    energy = xx + yy + _FLOOR**2
    slope = slope + _FLOOR
    return np.stack(
        [
            np.log(slope),
            np.sqrt((xx - yy) ** 2 + 4 * xy**2) / energy,
            (xx - yy) / energy,
            slope / np.sqrt(energy),
            np.log((speckle + _FLOOR) / slope),
            slant / slope,
        ]
    )


@lru_cache(256)
def _blur_matrix(count: int, sigma: float, shift: int) -> Floats:
    places = np.arange(count)
    distances = np.clip(places + shift, 0, count - 1)[:, None] - places
    weights = np.exp(-0.5 * (distances / sigma) ** 2) * (np.abs(distances) < 4 * sigma)
    return np.asarray(weights / weights.sum(1, keepdims=True), np.float32)


def _left_and_right(planes: Floats, sigma: float, distance: int) -> Floats:
    """What lies left and right, in a form that a mirror does not change."""
    left, right = (local_mean(planes, sigma, 0, side * distance) for side in (-1, 1))
    return np.concatenate([np.minimum(left, right), np.maximum(left, right)])


def _soft_memberships(planes: Floats) -> Floats:
    widths = np.array([0.12, 0.07, 0.11, 0.8, 0.22, 0.35], np.float32)
    points = planes / widths[:, None, None]
    rows, columns = ((_centres(_ANCHORS_PER_SIDE) * side).astype(int) for side in planes.shape[1:])
    anchors = points[:, rows[:, None], columns].reshape(len(points), -1).T
    points = points.reshape(len(points), -1)

    def assign(anchors: Floats) -> Floats:
        weights: Floats = anchors @ points
        weights -= 0.5 * (anchors**2).sum(1, keepdims=True)
        weights -= weights.max(0)
        np.exp(weights.clip(-20, 0, out=weights), out=weights)
        weights *= 1 / weights.sum(0)
        return weights

    first = assign(anchors)
    return assign(first @ points.T / first.sum(1, keepdims=True))


def _soft_region(local: Floats, y: Floats, x: Floats, memberships: Floats) -> Floats:
    """The mean features, height, extent and area of the patches that resemble each patch."""
    means = mean_over_similar(np.concatenate([local, [y, x, y * y, x * x]]), memberships)
    extent = np.sqrt(np.maximum(means[-2:] - means[-4:-2] ** 2, 0))
    area = np.log(memberships.mean(1)) @ memberships
    return np.concatenate([means[:-3], extent, area.reshape(1, *y.shape)])


def _edge_strength_to_borders(appearance: Floats) -> Floats:
    """The strongest edges between each patch and the borders: open sky has none above it."""
    edges = local_mean(appearance[3:5], 0.7)
    above = np.maximum.accumulate(edges, 1)
    below = np.maximum.accumulate(edges[:, ::-1], 1)[:, ::-1]
    left = np.maximum.accumulate(edges, 2)
    right = np.maximum.accumulate(edges[:, :, ::-1], 2)[:, :, ::-1]
    return np.concatenate([above, local_mean(above, 4), below, np.minimum(left, right)])
