"""Finding photos that show the same thing: copies, crops, mirror images and nearby video frames.

Pretrained features of whole photos propose a few pairs for each photo. A pair counts only if many
SIFT keypoints (Lowe 2004) agree on one affine map, which photos that are merely alike do not.
"""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints, Pixels

COPY, CROP, MIRROR = "near-copy", "crop", "mirror image"
SCENE, VIDEO = "same scene", "same video"
SIDE = 256
"""Keypoints are found on a copy with the area of a square of this many pixels a side."""
VERSION = 1
"""Goes up whenever keypoints or matches would change, so that cached ones are dropped."""

_NEIGHBOURS, _LEAST_COSINE, _BLOCK = 4, 0.5, 512
_KEYPOINTS, _FAINTEST = 300, 0.01
_RATIO = 0.8
_TOLERANCE, _EXACT = 3.0, 0.6  # pixels
_LEAST_MATCHES, _MANY_MATCHES = 12, 50
_LEAST_SPREAD = 0.08  # of a frame: a watermark or a logo covers less
_MOST_STRETCH, _MOST_ZOOM = 2.0, 5.0
_MARGIN = 0.025  # of a side


@dataclass(frozen=True, eq=False)
class Keypoints:
    """A photo's SIFT keypoints.

    Attributes
    ----------
    size_wh : float32, shape (2,)
        The size of the copy that they were found on, in pixels.
    places : float32, shape (keypoints, 2)
        x and y.
    descriptors : uint8, shape (keypoints, 128)
    """

    size_wh: Floats
    places: Floats
    descriptors: NDArray[np.uint8]

    @classmethod
    def of(cls, pixels: Pixels) -> Self:
        """Find the strongest keypoints of an sRGB photo, shape (height, width, 3)."""
        size = np.array(pixels.shape[1::-1])
        size = np.maximum(np.rint(size * SIDE / np.sqrt(size.prod())), 1).astype(int)
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        method = cv2.INTER_AREA if size[0] < grey.shape[1] else cv2.INTER_CUBIC
        sift = cv2.SIFT.create(_KEYPOINTS, contrastThreshold=_FAINTEST)
        small = cv2.resize(grey, size.tolist(), interpolation=method)
        found, descriptors = sift.detectAndCompute(small, None)
        places = np.array([point.pt for point in found], np.float32).reshape(-1, 2)
        descriptors = np.asarray(descriptors if found else [], np.uint8).reshape(-1, 128)
        return cls(size.astype(np.float32), places, descriptors)

    def mirrored(self) -> Self:
        """Return the keypoints of the mirror image: each descriptor's bins only change places."""
        bins = self.descriptors.reshape(-1, 4, 4, 8)[:, ::-1, :, -np.arange(8)]
        places = self.places * (-1, 1) + (self.size_wh[0] - 1, 0)
        return type(self)(self.size_wh, places.astype(np.float32), bins.reshape(-1, 128))

    def encode(self) -> bytes:
        """Return the bytes that the cache keeps."""
        numbers = np.vstack([self.size_wh, self.places]).astype("<f4")
        return numbers.tobytes() + self.descriptors.tobytes()

    @classmethod
    def decode(cls, data: bytes) -> Self:
        """Undo `encode`."""
        count = (len(data) - 8) // (8 + 128)
        numbers = np.frombuffer(data, "<f4", 2 * (count + 1)).reshape(-1, 2)
        descriptors = np.frombuffer(data[numbers.nbytes :], np.uint8).reshape(-1, 128)
        return cls(numbers[0], numbers[1:], descriptors)


def candidate_pairs(embeddings: Floats) -> Ints:
    """Pair each photo with the few that are most like it.

    Parameters
    ----------
    embeddings : floats, shape (photos, features)
        Compared by their cosine.

    Returns
    -------
    ints, shape (pairs, 2)
        Rows of `embeddings`, the lower first, sorted, and each pair once.
    """
    units = embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True)
    count = min(_NEIGHBOURS, len(units))
    pairs = [np.empty((0, 2), int)]
    for start in range(0, len(units), _BLOCK):
        cosines = units[start : start + _BLOCK] @ units.T
        rows = np.arange(len(cosines))
        cosines[rows, start + rows] = -1
        nearest = np.argpartition(cosines, -count, axis=1)[:, -count:]
        row, rank = np.nonzero(np.take_along_axis(cosines, nearest, 1) >= _LEAST_COSINE)
        pairs.append(np.column_stack([start + row, nearest[row, rank]]))
    return np.unique(np.sort(np.concatenate(pairs), axis=1), axis=0)


def relation(first: Keypoints, second: Keypoints) -> str | None:
    """Say how two photos are related: `COPY`, `CROP`, `MIRROR`, `SCENE`, or None if not at all."""
    straight, mirrored = _align(first, second), _align(first.mirrored(), second)
    if mirrored and (not straight or mirrored.matches > straight.matches):
        # Two views of something symmetric also match in a mirror, but never exactly.
        return MIRROR if mirrored.error < _EXACT else SCENE if straight else None
    if not straight:
        return None
    corners = np.array([[0, 0], [1, 0], [0, 1], [1, 1]])
    landed = cv2.transform((corners * first.size_wh)[None], straight.affine)[0] / second.size_wh
    inward = (landed - corners) * (1 - 2 * corners)
    inside, around = inward.min() > -_MARGIN, inward.max() < _MARGIN
    if straight.error >= _EXACT or straight.matches < _MANY_MATCHES or not (inside or around):
        return SCENE
    return COPY if inside and around else CROP


@dataclass(frozen=True, eq=False)
class _Alignment:
    affine: Floats
    matches: int
    error: float
    """The median distance between matched keypoints after the map, in pixels of the smaller."""


def _align(first: Keypoints, second: Keypoints) -> _Alignment | None:
    """Fit an affine map to the matches by RANSAC (Fischler and Bolles 1981), if a sane one fits."""
    here, there = _matched_places(first, second)
    if len(here) < _LEAST_MATCHES:
        return None
    affine, fitting = cv2.estimateAffine2D(
        here, there, ransacReprojThreshold=_TOLERANCE, maxIters=500
    )
    if affine is None or fitting.sum() < _LEAST_MATCHES:
        return None
    here, there = here[fitting.ravel() > 0], there[fitting.ravel() > 0]
    most, least = np.linalg.svd(affine[:, :2], compute_uv=False)
    sane = most < min(_MOST_ZOOM, _MOST_STRETCH * least) and least > 1 / _MOST_ZOOM
    spread = max(cv2.contourArea(cv2.convexHull(places)) for places in (here, there)) / SIDE**2
    if not sane or np.linalg.det(affine[:, :2]) < 0 or spread < _LEAST_SPREAD:
        return None
    errors = np.linalg.norm(cv2.transform(here[None], affine)[0] - there, axis=1)
    return _Alignment(np.asarray(affine, float), len(here), float(np.median(errors) / max(most, 1)))


def _matched_places(first: Keypoints, second: Keypoints) -> tuple[Floats, Floats]:
    """Return the places of mutual nearest descriptors that pass Lowe's ratio test."""
    if min(len(first.places), len(second.places)) < _LEAST_MATCHES:
        return first.places[:0], second.places[:0]
    cosines = _root_sift(first.descriptors) @ _root_sift(second.descriptors).T
    rows, nearest = np.arange(len(cosines)), cosines.argmax(axis=1)
    best = cosines[rows, nearest]
    mutual = best >= cosines.max(axis=0)[nearest]
    cosines[rows, nearest] = 0
    kept = np.flatnonzero(mutual & (1 - best < _RATIO**2 * (1 - cosines.max(axis=1))))
    # SIFT repeats a keypoint for each of its orientations, which must not count twice.
    kept = kept[np.unique(first.places[kept] @ (1, 4096), return_index=True)[1]]
    return first.places[kept], second.places[nearest[kept]]


def _root_sift(descriptors: NDArray[np.uint8]) -> Floats:
    """Unit vectors whose product is the Hellinger kernel (Arandjelović and Zisserman 2012)."""
    counts = descriptors.astype(np.float32)
    return np.asarray(np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)))
