"""Regions and their features, from OpenCV and scikit-image."""

import cv2
import numpy as np
from scipy import fft, ndimage
from skimage.feature import graycomatrix

from eigenregions.engine.arrays import Floats, Ints, Pixels

_I, _J = np.indices((32, 32))
_WEIGHTS = np.stack([(_I - _J) ** 2, 1 / (1 + abs(_I - _J)), 1 / (1 + (_I - _J) ** 2)])
_ANGLES = np.arange(4) * np.pi / 4


def to_lab(working: Pixels) -> Floats:
    """Convert with OpenCV."""
    return cv2.cvtColor(working * np.float32(1 / 255), cv2.COLOR_RGB2Lab)


def opencv_clusters(colours: Floats) -> tuple[Ints, Floats]:
    """Find 8 clusters from one k-means++ start, with our limits on steps and movement."""
    criteria = (cv2.TERM_CRITERIA_EPS + cv2.TERM_CRITERIA_MAX_ITER, 20, 0.1)
    _, clusters, centres = cv2.kmeans(colours, 8, None, criteria, 1, cv2.KMEANS_PP_CENTERS)
    return clusters.ravel(), centres


def opencv_kmeans(working: Pixels) -> Ints:
    """Cluster in Lab, and merge centres closer than 16."""
    clusters, centres = opencv_clusters(to_lab(working).reshape(-1, 3))
    sizes, owner = np.bincount(clusters, minlength=8), np.arange(8)
    while True:
        gaps = np.linalg.norm(centres[:, None] - centres, axis=2)
        gaps[(np.outer(sizes, sizes) == 0) | np.eye(8, dtype=bool)] = np.inf
        pair = list(divmod(gaps.argmin(), 8))
        if gaps.min() >= 16:
            return (np.cumsum(sizes > 0) - 1)[owner][clusters].reshape(working.shape[:2])
        centres[pair[0]] = sizes[pair] @ centres[pair] / sizes[pair].sum()
        sizes[pair] = sizes[pair].sum(), 0
        owner[owner == pair[1]] = pair[0]


def opencv_felzenszwalb(working: Pixels) -> Ints:
    """Segment with opencv-contrib, which joins 4-neighbours: half as many edges as ours."""
    return cv2.ximgproc.segmentation.createGraphSegmentation(0.8, 50, 40).processImage(working)


def cooccurrence(lightness: Floats, regions: Ints) -> Floats:
    """Run `graycomatrix` on each region's box, with a 33rd level for what lies outside it."""
    levels = np.clip(lightness * 0.32, 0, 31).astype(np.uint8)
    rows = []
    for region, box in enumerate(ndimage.find_objects(regions + 1)):
        inside = np.where(regions[box] == region, levels[box], np.uint8(32))
        counts = graycomatrix(inside, [1], _ANGLES, 33)[:32, :32, 0].sum(axis=2)
        p = (counts + counts.T) / max(2 * counts.sum(), 1)
        held = p > 0
        mass, sums = p[held], (_I + _J)[held]
        offset = sums - mass @ sums
        shape = -mass @ np.log2(mass), mass @ offset**3, mass @ offset**4
        rows.append([mass @ mass, *(_WEIGHTS[:, held] @ mass), *shape])
    return np.array(rows)


def features(working: Pixels, regions: Ints) -> Floats:
    """Compute the same columns as `region_features`."""
    lab = to_lab(working)
    flat = regions.ravel()
    areas = np.bincount(flat)

    def mean(values: Floats) -> Floats:
        return np.bincount(flat, values) / areas

    channels = np.vstack([working.reshape(-1, 3).T, lab.reshape(-1, 3).T])
    means = np.array([mean(channel) for channel in channels])
    offsets = channels - means.take(flat, axis=1)
    squares = offsets**2
    spreads = np.sqrt([mean(square) for square in squares])
    delta_e = mean(np.sqrt(squares[3:].sum(axis=0)))
    # Folding a region onto 64x48 samples its spectrum at the frequencies that we use.
    y, x = np.indices(regions.shape)
    cells = (regions * 48 + y % 48) * 64 + x % 64
    folded = np.bincount(cells.ravel(), offsets[3], len(areas) * 48 * 64).astype(np.float32)
    spectra = np.abs(fft.rfft2(folded.reshape(-1, 48, 64))).sum(axis=1)
    fourier = (spectra.sum(axis=1) + spectra[:, 1:-1].sum(axis=1)) / (48 * 64 * np.sqrt(areas))
    texture = cooccurrence(lab[..., 0], regions)
    return np.column_stack([*means, *spreads, delta_e, fourier, texture, areas / flat.size])
