"""Finding near-copies: the same shot re-encoded, resized, or taken again a moment later.

Photos are compared by the detail of a small grey copy. Each row's mean is taken out, so a level
horizon is no evidence, and contrast is flattened, so one strong edge cannot outvote the rest.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints, Pixels

_SIDE = 32
_COLOUR_SIDE = 4

_FINE, _COARSE = (0.7, 1.6), (1.3, 3.0)  # the two sigmas of each band
_FAINT = 2.0  # grey levels; fainter detail counts for less
_ORDERS, _NEIGHBOURS = 48, 3
_LEAST_OUTLINE_LIKENESS = 0.6
_LEAST_DETAIL_LIKENESS = 0.65
_LEAST_DETAIL = 0.33  # mean square; a plain photo has less, and must be all but equal to match
_LEAST_PLAIN_LIKENESS = 0.95
_MOST_PLAIN_COLOUR_GAP = 4
_SHIFT = 2
_BATCH = 256

Signatures = NDArray[np.uint8]
"""One `signature` in each row."""


def signature(pixels: Pixels) -> bytes:
    """Reduce a photo to what near-copies are recognised by.

    Parameters
    ----------
    pixels : (height, width, 3) ndarray of uint8
        sRGB.

    Returns
    -------
    bytes
        1,072 of them: a 32x32 grey copy, then a 4x4 colour copy.
    """
    small = cv2.resize(pixels, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    colours = cv2.resize(small, (_COLOUR_SIDE, _COLOUR_SIDE), interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(small, cv2.COLOR_RGB2GRAY).tobytes() + colours.tobytes()


def copy_groups(signatures: Signatures) -> Ints:
    """Find the groups of near-copies, in time that grows about linearly with the photos.

    Parameters
    ----------
    signatures : (photos, 1072) ndarray of uint8
        One `signature` in each row.

    Returns
    -------
    (photos,) ndarray of int
        For each photo, the first row of its group. A chain of near-copies is one group.
    """
    count = len(signatures)
    details, plain = np.empty((count, _SIDE, _SIDE), np.int8), np.empty(count, bool)
    for rows in _batches(count):
        detail = _detail(signatures[rows], *_FINE)
        details[rows] = np.rint(127 * detail)
        plain[rows] = (detail**2).mean(axis=(1, 2)) < _LEAST_DETAIL
    colours = signatures[:, _SIDE**2 :].astype(np.int16)
    groups: Ints = np.arange(count)
    for pairs in _candidates(outlines(signatures)):
        pairs = pairs[:, groups[pairs[0]] != groups[pairs[1]]]
        strict = plain[pairs[0]] | plain[pairs[1]]
        colour_gaps = np.abs(colours[pairs[0]] - colours[pairs[1]]).max(axis=1)
        comparable = ~strict | (colour_gaps <= _MOST_PLAIN_COLOUR_GAP)
        pairs, strict = pairs[:, comparable], strict[comparable]
        likeness = np.empty(len(strict))
        for rows in _batches(len(strict)):
            likeness[rows] = _likeness(*details[pairs[:, rows]])
        same = likeness >= np.where(strict, _LEAST_PLAIN_LIKENESS, _LEAST_DETAIL_LIKENESS)
        groups = join_groups(groups, pairs[:, same])
    return groups


def join_groups(groups: Ints, pairs: Ints) -> Ints:
    """Join the groups of each pair of rows. This spares an import from loading SciPy.

    Parameters
    ----------
    groups : (rows,) ndarray of int
        For each row, the first row of its group. The result has the same form.
    pairs : (2, pairs) ndarray of int
    """
    groups = groups.copy()
    while (firsts := groups[pairs]).size and (firsts[0] != firsts[1]).any():
        np.minimum.at(groups, firsts.max(axis=0), firsts.min(axis=0))
        while (groups != groups[groups]).any():
            groups = groups[groups]
    return groups


def outlines(signatures: Signatures) -> Floats:
    """Return each photo's coarse detail, which a small shift hardly changes: shape (photos, 121).

    The rows have unit length, or less for a plain photo.
    """
    return np.concatenate([_outlines(signatures[rows]) for rows in _batches(len(signatures))])


def layouts(signatures: Signatures) -> Floats:
    """Return each photo as 8x8 greys and 4x4 colours, from 0 to 255: shape (photos, 112)."""
    grey = signatures[:, : _SIDE**2].reshape(-1, 8, _SIDE // 8, 8, _SIDE // 8).mean(axis=(2, 4))
    return np.hstack([grey.reshape(-1, 64), signatures[:, _SIDE**2 :]])


def _candidates(outlines: Floats) -> Iterator[Ints]:
    """Yield pairs of rows with a like outline, from a fixed number of tries for each row.

    Sorted by the signs of random projections, like vectors tend to lie side by side (Charikar
    2002, "Similarity estimation techniques from rounding algorithms").
    """
    random = np.random.default_rng(0)
    for _ in range(_ORDERS):
        planes = random.standard_normal((outlines.shape[1], 64), np.float32)
        order = np.argsort(np.packbits(outlines @ planes > 0).view(">u8"), kind="stable")
        ordered = outlines[order]
        for step in range(1, _NEIGHBOURS + 1):
            alike = np.vecdot(ordered[:-step], ordered[step:]) >= _LEAST_OUTLINE_LIKENESS
            yield np.stack([order[:-step][alike], order[step:][alike]])


def _outlines(signatures: Signatures) -> Floats:
    coarse = _detail(signatures, *_COARSE)[:, 1::3, 1::3].reshape(len(signatures), -1)
    lengths: Floats = np.linalg.norm(coarse, axis=1, keepdims=True)
    return coarse / np.maximum(lengths, 0.5)


def _likeness(first: NDArray[np.int8], second: NDArray[np.int8]) -> Floats:
    """Return the cosine of each pair of details, at the best small shift."""
    one, two = (each.reshape(len(each), -1).astype(np.float32) for each in (first, second))
    margin = _SHIFT * (_SIDE + 1)
    inner = one[:, margin:-margin]
    steps = range(2 * _SHIFT + 1)
    starts = [down * _SIDE + across for down in steps for across in steps]
    best = np.max([np.vecdot(inner, two[:, at : at + inner.shape[1]]) for at in starts], axis=0)
    lengths = np.linalg.norm(inner, axis=1) * np.linalg.norm(two[:, margin:-margin], axis=1)
    cosines: Floats = best / np.maximum(lengths, 1)
    return cosines


def _detail(signatures: Signatures, fine: float, coarse: float) -> Floats:
    """Return a difference of Gaussians, less each row's mean, squashed into -1..1."""
    grey = signatures[:, : _SIDE**2].reshape(-1, _SIDE, _SIDE).astype(np.float32)
    sharp, soft = _blur(fine), _blur(coarse)
    band = sharp @ grey @ sharp.T - soft @ grey @ soft.T
    band -= band.mean(axis=2, keepdims=True)
    squashed: Floats = band / np.sqrt(band**2 + _FAINT**2)
    return squashed


def _blur(sigma: float) -> Floats:
    places = np.arange(_SIDE, dtype=np.float32)
    weights = np.exp(-0.5 * ((places[:, None] - places) / sigma) ** 2)
    weights[weights < 1e-4] = 0
    matrix: Floats = weights / weights.sum(axis=1, keepdims=True)
    return matrix


def _batches(count: int) -> list[slice]:
    return [slice(start, start + _BATCH) for start in range(0, count, _BATCH)]
