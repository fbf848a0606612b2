"""Clusters of DINOv2's patch features, with edges that follow colour. No labels are used."""

from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats, Ints, Pixels, Regions
from ..photos.colour import lab_planes
from .labels import renumber
from .segmenter import Parameter, PretrainedSegmenter

if TYPE_CHECKING:
    from ..features.dinov2 import PatchFeatures

_MOST_CLUSTERS = 64
_EDGE_PASSES = 3
_COLOUR_NOISE = 3.0
"""In Delta E: the least spread of a cluster's colours, so that a flat one has a covariance."""
_DEGREES_OF_FREEDOM = 5
_LEAST_PRIOR = 1e-3


def dino(
    working: Pixels, features: "PatchFeatures", *, merge: float, colour: float, reach: float
) -> Regions:
    """Segment by what a pretrained network sees in each patch (Oquab et al. 2024).

    Patches are clustered by average linkage. Then each pixel near a border goes to the cluster
    whose colours explain it best. A region is a cluster, connected or not.

    Parameters
    ----------
    working : ndarray of uint8, shape (height, width, 3)
        An sRGB image.
    features : PatchFeatures
        Of the same photo. Only the last layer is used.
    merge : float
        Clusters merge while the mean distance between their patches is at most this.
    colour : float
        The distance between two patches is the cosine distance of their features, plus this for
        every 100 of CIE 1976 Delta E between their mean colours.
    reach : float
        How far colour can move a border, in patches.

    Returns
    -------
    regions : ndarray of int32, shape (height, width)
        Numbered from 0 in reading order, without gaps.
    """
    lab = lab_planes(working)
    clusters = _cluster_patches(features.last_layer, lab, merge, colour)
    regions = _assign_pixels(clusters, lab, reach, None)
    for _ in range(_EDGE_PASSES):
        regions = _assign_pixels(clusters, lab, reach, regions)
    return renumber(regions.reshape(working.shape[:2]))


def _cluster_patches(patches: Floats, lab: Floats, merge: float, colour: float) -> Ints:
    """Return each patch's cluster, shape (rows, columns)."""
    import cv2
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import pdist, squareform

    rows, columns = patches.shape[:2]
    directions = patches.reshape(rows * columns, -1)
    directions = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    cosine_distances = squareform(1 - directions @ directions.T, checks=False).clip(min=0)
    means = [cv2.resize(plane, (columns, rows), interpolation=cv2.INTER_AREA) for plane in lab]
    delta_e = pdist(np.reshape(means, (3, -1)).T)
    tree = linkage(cosine_distances + colour * delta_e / 100, "average")
    height = max(merge, tree[-_MOST_CLUSTERS, 2])
    clusters: Ints = fcluster(tree, height, "distance").reshape(rows, columns)
    return clusters


def _assign_pixels(clusters: Ints, lab: Floats, reach: float, before: Regions | None) -> Regions:
    """Give each pixel its most probable cluster, shape (pixels,).

    The prior is the cluster's blurred outline. Its colours are learnt from the assignment `before`.
    """
    import cv2

    colours = lab.reshape(3, -1)
    best = np.full(colours.shape[1], -np.inf, np.float32)
    regions = np.zeros(len(best), np.int32) if before is None else before.copy()
    for cluster in np.unique(clusters if before is None else before):
        outline = cv2.GaussianBlur((clusters == cluster).astype(np.float32), (0, 0), reach)
        prior = cv2.resize(outline, lab.shape[:0:-1]).ravel()
        near = np.flatnonzero(prior > _LEAST_PRIOR)
        scores = np.log(prior[near])
        if before is not None:
            scores += _log_likelihood(colours[:, near], colours[:, before == cluster])
        wins = scores > best[near]
        best[near[wins]], regions[near[wins]] = scores[wins], cluster
    return regions


def _log_likelihood(colours: Floats, members: Floats) -> Floats:
    """Score colours, shape (3, n), by a Student's t with the mean and covariance of `members`."""
    covariance = np.cov(members, bias=True) + _COLOUR_NOISE**2 * np.eye(3)
    offsets = colours - members.mean(axis=1, keepdims=True)
    squares = (np.linalg.inv(covariance).astype(np.float32) @ offsets * offsets).sum(axis=0)
    tails = (_DEGREES_OF_FREEDOM + 3) * np.log1p(squares / _DEGREES_OF_FREEDOM)
    return np.asarray(-(np.linalg.slogdet(covariance)[1] + tails) / 2)


DINO = PretrainedSegmenter(
    "dino",
    "Clusters of pretrained DINOv2 features, which follow objects. Needs their weights.",
    dino,
    (
        Parameter("merge", float, 0.78, (0, 4), (0.5, 1.1), "Clusters this close merge."),
        Parameter("colour", float, 0.3, (0, 4), (0, 1), "The weight of colour in that distance."),
        Parameter("reach", float, 1, (0.1, 4), (0.4, 2), "How far edges move, in patches."),
    ),
)
