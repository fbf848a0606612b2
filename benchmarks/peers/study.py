"""The whole study, glued from the fastest libraries, on a process for each core.

Where no library has a measure (overlaps, fit, distances, intervals), it calls ours. It leaves out
the position score and the ``best`` row of Table 2, and stores nothing.
"""

import csv
from collections.abc import Sequence
from concurrent.futures import Executor
from functools import cache, partial
from itertools import permutations
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from benchmarks.peers import regions as peers
from benchmarks.peers.edison import FASTEST, edison
from eigenregions.engine.arrays import Floats, Ints, Pixels, SizeWH, Truth
from eigenregions.engine.basis.basis import Basis
from eigenregions.engine.basis.coverage import cell_counts, coverage
from eigenregions.engine.basis.distance import distance, frechet_distance
from eigenregions.engine.basis.fit import MaskParts, connected_parts
from eigenregions.engine.basis.matching import overlaps, region_truth
from eigenregions.engine.basis.subsets import DRAWS, subset_sizes
from eigenregions.engine.features.region import FEATURE_NAMES, TABLE_2_FEATURES
from eigenregions.engine.masks.legend import NO, UNKNOWN, YES
from eigenregions.engine.runtime.workers import chunks
from eigenregions.engine.segmenters.table import SegmenterSpec
from eigenregions.engine.stats.bootstrap import repeats, spread
from eigenregions.engine.stats.ranking import rank_by_fit
from eigenregions.engine.stats.rates import confusion_counts, evaluate_classifiers

CLASSES = ("sky", "vegetation", "skin")
SEGMENTERS = ("kmeans", "felzenszwalb", "meanshift", "grid")
_COLUMNS = [FEATURE_NAMES.index(name) for name in TABLE_2_FEATURES]

Table = dict[str, Floats]
Read = tuple[Pixels, Ints, Truth]
"""A working image, its human regions, and its truth for each class."""


def read_photos(paths: Sequence[Path], size_wh: SizeWH, pool: Executor) -> list[Read]:
    """Read photos that lie in data sets of images/, masks/ and classes.csv."""
    return list(pool.map(partial(_read, size_wh=size_wh), paths, chunksize=16))


def glued_study(read: Sequence[Read], pool: Executor) -> dict[str, object]:
    """Study photos, and return each analysis by name."""
    batches = chunks(list(enumerate(read)), -(-len(read) // 8))
    measured = [row for rows in pool.map(_measure, batches) for row in rows]
    photos, *tables = (
        {key: np.concatenate([found[key] for found in column]) for key in column[0]}
        for column in zip(*measured, strict=True)
    )
    normal = [
        found["no"].any(axis=1) & (found["yes"] <= found["no"]).all(axis=1) for found in tables
    ]
    jobs = {f"rates {s}": pool.submit(_rates, found, len(read)) for s, found in enumerate(tables)}
    for c, name in enumerate(CLASSES):
        in_sample = np.isfinite(photos["fit"][:, c, 0])
        sample = np.flatnonzero(in_sample)
        samples = [(photos["coverage"][sample, c], sample)]
        for found in tables[1:]:
            matches = (found["yes"] > found["no"])[:, c] & in_sample[found["photo"]]
            samples.append((found["coverage"][matches], found["photo"][matches]))
        fits = photos["fit"][sample, c]
        jobs[f"scores {name}"] = pool.submit(rank_by_fit, fits, SEGMENTERS, sample)
        jobs[f"distances {name}"] = pool.submit(_distances, [rows for rows, _ in samples])
        jobs[f"spreads {name}"] = pool.submit(_spreads, samples)
        jobs[f"subsets {name}"] = pool.submit(_subsets, *samples[0])
    normals = [found["coverage"][rows] for found, rows in zip(tables, normal, strict=True)]
    jobs["distances general"] = pool.submit(_distances, [found["coverage"] for found in tables])
    jobs["distances normal"] = pool.submit(_distances, normals)
    jobs["subsets normal"] = pool.submit(_subsets, normals[0], tables[0]["photo"][normal[0]])
    return {name: job.result() for name, job in jobs.items()}


@cache
def _legend(dataset: Path) -> tuple[Ints, Truth]:
    """Return the class number of each mask value, and each studied class's truth by number."""
    with (dataset / "classes.csv").open() as file:
        named = {int(row["value"]): row["class"] for row in csv.DictReader(file)}
    names = sorted(set(named.values()))
    numbers = np.array([names.index(named.get(value, names[0])) for value in range(256)], np.uint8)

    def truth(studied: str, name: str) -> int:
        hides = name == "unknown" or (name, studied) == ("person", "skin")
        if hides or (name == "other" and studied not in names):
            return UNKNOWN
        return YES if name == studied else NO

    return numbers, np.array([[truth(c, name) for name in names] for c in CLASSES], np.int8)


def _read(path: Path, size_wh: SizeWH) -> Read:
    def shrunk(picture: Pixels) -> Pixels:
        return cv2.resize(picture, size_wh, interpolation=cv2.INTER_AREA)

    numbers, truths = _legend(path.parents[1])
    values = cv2.imread(path.parents[1] / "masks" / f"{path.stem}.png", cv2.IMREAD_UNCHANGED)
    mask = cv2.LUT(values, numbers)
    present = np.flatnonzero(cv2.calcHist([mask], [0], None, [256], [0, 256]))
    winners = np.argmax([shrunk(cv2.inRange(mask, n, n)) for n in present.tolist()], axis=0)
    human = np.cumsum(np.bincount(winners.ravel()) > 0)[winners] - 1
    return shrunk(cv2.imread(path, cv2.IMREAD_COLOR_RGB)), human, truths[:, present[winners]]


def _measure(batch: Sequence[tuple[int, Read]]) -> list[list[Table]]:
    meanshifts, _ = edison(np.stack([working for _, (working, _, _) in batch]), FASTEST)
    rows = []
    for (photo, (working, human, truths)), meanshift in zip(batch, meanshifts, strict=True):
        kmeans, felzenszwalb = peers.opencv_kmeans(working), peers.opencv_felzenszwalb(working)
        computed = kmeans, felzenszwalb, meanshift, SegmenterSpec("grid").segment(working)
        parts = [connected_parts(regions) for regions in computed]
        fits = np.full((1, len(CLASSES), len(parts)), np.nan)
        for c, truth in enumerate(truths):
            if np.mean(truth == YES) >= 0.01:
                fits[0, c] = list(map(MaskParts(truth).fit, parts))
        row = [{"fit": fits, "coverage": np.array([[coverage(truth == YES) for truth in truths]])}]
        for regions in (human, *computed):
            yes, no = overlaps(regions, truths)
            counts = cell_counts(regions)
            row.append(
                {
                    "photo": np.full(len(yes), photo),
                    "features": peers.features(working, regions),
                    "coverage": counts * (counts.shape[1] / regions.size),
                    "area": counts.sum(axis=1),
                    "yes": yes,
                    "no": no,
                }
            )
        rows.append(row)
    return rows


def _basis(coverages: Floats) -> Basis:
    with np.errstate(invalid="ignore"):  # when all the coverages are the same
        pca = PCA(svd_solver="covariance_eigh").fit(coverages)
    kept = pca.explained_variance_ > 1e-11
    return Basis(pca.mean_, pca.components_[kept], pca.explained_variance_[kept])


def _distances(samples: Sequence[Floats]) -> list[tuple[float, float]]:
    pairs = permutations(map(_basis, samples), 2)
    return [(distance(*pair), frechet_distance(*pair)) for pair in pairs]


def _spreads(samples: Sequence[tuple[Floats, Ints]]) -> list[tuple[float, float]]:
    photos, drawn = samples[0][1], []
    for taken in repeats(len(photos), seed=0, draws=DRAWS):
        resampled = (
            rows.repeat(taken[np.searchsorted(photos, of)], axis=0) for rows, of in samples
        )
        human, *others = (_basis(rows) if len(rows) > 1 else Basis.of(rows) for rows in resampled)
        drawn.append([distance(human, other) for other in others])
    return list(map(spread, np.transpose(drawn)))


def _subsets(coverages: Floats, photos: Ints) -> pd.DataFrame:
    whole, random = _basis(coverages), np.random.default_rng(0)
    names, photo_of = np.unique(photos, return_inverse=True)
    rows = []
    for size in subset_sizes(len(names)) * (DRAWS // 2):
        place = random.permutation(len(names))[photo_of]
        one, other = _basis(coverages[place < size]), _basis(coverages[place >= len(names) - size])
        rows.append((size, distance(whole, one), distance(whole, other), distance(one, other)))
    return pd.DataFrame(rows).groupby(0).agg(["mean", "min", "max"])


def _rates(table: Table, photos: int) -> pd.DataFrame:
    features, coverages = table["features"][:, _COLUMNS], table["coverage"]
    truths = region_truth(table["yes"], table["no"], table["area"][:, None])
    predicted = np.zeros((len(CLASSES), 3, len(features)), bool)
    for fold in range(10):
        held = table["photo"] % 10 == fold
        general = _basis(coverages[~held])
        for c, truth in enumerate(truths.T):
            known = ~held & (truth != UNKNOWN)
            if np.sum(truth[known] == YES) < 3:
                continue
            specific = _basis(coverages[known & (truth == YES)])
            for k, (basis, components) in enumerate(((general, 0), (general, 10), (specific, 10))):
                columns = np.hstack([features, basis.project(coverages, components)])
                columns /= columns[known].std(axis=0) + 1e-9
                qda = QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=1e-3, tol=0)
                qda.fit(columns[known], truth[known] == YES)
                predicted[c, k, held] = qda.predict(columns[held])
    counts = [
        confusion_counts(taken_for, truth == YES, truth == NO, table["photo"], photos)
        for truth, kinds in zip(truths.T, predicted, strict=True)
        for taken_for in kinds
    ]
    return evaluate_classifiers(np.stack(counts, 1), np.arange(photos))
