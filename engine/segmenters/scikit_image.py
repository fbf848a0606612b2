"""SLIC, quick shift and watershed, as scikit-image implements them."""

import numpy as np

from ..arrays import Pixels, Regions
from ..photos.colour import lab_planes
from .labels import renumber
from .segmenter import Parameter, Segmenter


def slic(working: Pixels, *, n_segments: int, compactness: float, sigma: float) -> Regions:
    """Segment by SLIC (Achanta et al. 2012): k-means in Lab and position, from a regular grid.

    Parameters
    ----------
    working : ndarray of uint8, shape (height, width, 3)
        An sRGB image.
    n_segments, compactness, sigma : int, float, float
        As in `skimage.segmentation.slic`.

    Returns
    -------
    regions : ndarray of int32, shape (height, width)
        Numbered from 0 in reading order, without gaps.
    """
    from skimage import segmentation

    labels = segmentation.slic(working, n_segments, compactness, sigma=sigma)
    return renumber(labels.astype(np.int32))


def quickshift(working: Pixels, *, ratio: float, kernel_size: float, max_dist: float) -> Regions:
    """Segment by quick shift (Vedaldi and Soatto 2008), in Lab and position.

    Parameters
    ----------
    working : ndarray of uint8, shape (height, width, 3)
        An sRGB image.
    ratio, kernel_size, max_dist : float
        As in `skimage.segmentation.quickshift`.

    Returns
    -------
    regions : ndarray of int32, shape (height, width)
        Numbered from 0 in reading order, without gaps.
    """
    from skimage import segmentation

    labels = segmentation.quickshift(working, ratio, kernel_size, max_dist, rng=42)
    return renumber(labels.astype(np.int32))


def watershed(working: Pixels, *, markers: int, compactness: float) -> Regions:
    """Flood the Sobel gradient of lightness (0-1) from a regular grid of markers.

    Parameters
    ----------
    working : ndarray of uint8, shape (height, width, 3)
        An sRGB image.
    markers, compactness : int, float
        As in `skimage.segmentation.watershed`.

    Returns
    -------
    regions : ndarray of int32, shape (height, width)
        Numbered from 0 in reading order, without gaps.
    """
    from skimage import filters, segmentation

    gradient = filters.sobel(lab_planes(working)[0] / 100)
    labels = segmentation.watershed(gradient, min(markers, gradient.size), compactness=compactness)
    return renumber(labels.astype(np.int32))


SLIC = Segmenter(
    "slic",
    "Compact superpixels of about equal size (scikit-image).",
    slic,
    (
        Parameter("n_segments", int, 20, (1, 10_000), (4, 60), "Regions to aim for."),
        Parameter("compactness", float, 10, (0.01, 1000), (1, 40), "Higher gives squarer regions."),
        Parameter("sigma", float, 0, (0, 20), (0, 1.5), "Blur before segmenting, in pixels."),
    ),
)
QUICKSHIFT = Segmenter(
    "quickshift",
    "Links each pixel to a denser neighbour in position and colour (scikit-image).",
    quickshift,
    (
        Parameter("ratio", float, 0.5, (0, 1), (0.1, 1), "Weight of colour against position."),
        Parameter("kernel_size", float, 3, (1, 20), (1, 5), "Blur of the density, in pixels."),
        Parameter("max_dist", float, 10, (1, 1000), (4, 30), "Higher gives larger regions."),
    ),
)
WATERSHED = Segmenter(
    "watershed",
    "Floods outward from a grid of seeds, and stops at edges in lightness (scikit-image).",
    watershed,
    (
        Parameter("markers", int, 20, (1, 10_000), (4, 60), "Seeds to aim for."),
        Parameter("compactness", float, 0, (0, 1), (0, 0.01), "Higher gives rounder regions."),
    ),
)
