"""The exhaustive feature search, beside a loop that refits scikit-learn's QDA for each subset."""

import time
from collections.abc import Iterator

import numpy as np
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from benchmarks.harness import DATA, Result, race
from eigenregions.engine.arrays import Bools, Floats, Ints
from eigenregions.engine.basis.matching import overlaps
from eigenregions.engine.features.region import FEATURE_NAMES, region_features
from eigenregions.engine.formats.planning import find_datasets
from eigenregions.engine.models.gaussian import RIDGE
from eigenregions.engine.models.search import MAX_SCORED, inner_folds, search_features
from eigenregions.engine.photos.read import WORKING_SIZE_WH, working_image
from eigenregions.engine.segmenters.table import SegmenterSpec

FEATURES = (
    "mean_l", "mean_a", "mean_b", "std_l", "std_a", "std_b",
    "fourier_amplitude", "energy", "contrast", "entropy", "area",
)  # fmt: skip


def refit_loop(features: Floats, positive: Bools, folds: Ints) -> tuple[int, ...]:
    """Return the best subset, found by refitting. QDA divides by n where we divide by n - 1."""
    splits = []
    for held in (folds == fold for fold in np.unique(folds)):
        scaled = (features - features[~held].mean(0)) / features[~held].std(0, ddof=1)
        splits.append((held, scaled))
    count, best = features.shape[1], (0.0, 0, ())
    for number in range(1, 2**count):
        columns = tuple(c for c in range(count) if number >> (count - 1 - c) & 1)
        taken = np.zeros(len(positive), bool)
        for held, scaled in splits:
            chosen = scaled[:, columns]
            qda = QuadraticDiscriminantAnalysis(reg_param=RIDGE, tol=0)
            taken[held] = qda.fit(chosen[~held], positive[~held]).predict(chosen[held])
        rate = round((taken[positive].mean() + 1 - taken[~positive].mean()) / 2, 12)
        best = max(best, (rate, -len(columns), columns), key=lambda found: found[:2])
    return best[2]


def vegetation_regions() -> tuple[Floats, Bools, Ints]:
    """Return real regions, as many of each side as a search scores, with labels and photos."""
    rows, spec = [], SegmenterSpec.parse("kmeans")
    for number, entry in enumerate(find_datasets(DATA / "photos/scenes")[0].entries):
        photo = entry.read_photo()
        working = working_image(photo.pixels)
        regions = spec.segment(working)
        truth = entry.read_mask(photo).resized(WORKING_SIZE_WH).truth("vegetation")
        yes, no = overlaps(regions, truth)
        rows.append(
            np.column_stack([region_features(working, regions), yes > no, 0 * yes + number])
        )
    table = np.concatenate(rows)
    sides = [np.flatnonzero(table[:, -2] == side)[:MAX_SCORED] for side in (0, 1)]
    table = table[np.concatenate(sides)]
    columns = [FEATURE_NAMES.index(name) for name in FEATURES]
    return table[:, columns], table[:, -2] == 1, table[:, -1].astype(int)


def measure() -> Iterator[Result]:
    """Time both searches over every subset, on the same regions and the same three folds."""
    features, positive, photos = vegetation_regions()
    singles = [[column] for column in range(len(FEATURES))]

    def search(_: object = None) -> tuple[int, ...]:
        return tuple(search_features(features, positive, photos, singles, seed=0).columns.tolist())

    times = race({"ours": search}, [None])
    start = time.process_time()
    winner = refit_loop(features, positive, inner_folds(photos, positive, 0))
    times["scikit-learn QDA"] = 1000 * (time.process_time() - start)
    work = f"{2 ** len(FEATURES) - 1:,} subsets, {len(positive):,} regions"
    note = "the same winner" if search() == winner else "ANOTHER WINNER"
    yield Result.of("Feature search", work, times, 50, note)
