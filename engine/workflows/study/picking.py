"""Picking a class's representative photos from a finished run, and checking the pick."""

from functools import partial

import numpy as np
import pandas as pd

from ....db.queries.results import class_coverages, set_pick
from ....db.queries.runs import Run
from ....db.workspace import Workspace
from ...arrays import Floats, Ints
from ...basis.basis import Basis
from ...basis.representative import pick_representative, random_distances, subset_distance
from ...errors import InputError
from ...runtime.workers import threads
from .settings import settings_of

LEAST_PHOTOS = 2


def pick_photos(workspace: Workspace, run: Run, name: str, size: int) -> None:
    """Pick `size` photos of a class, and store them with how they compare with random draws.

    A pick is fitted to its own pool. So a second one is made from half of the photos, and is
    measured against the other half.
    """
    settings = settings_of(run)
    if name not in settings.classes:
        raise InputError(f"Run {run.run_id} studied {', '.join(settings.classes)}, not {name!r}.")
    with workspace.read() as cursor:
        sample = class_coverages(cursor, run.run_id, name)
    if not LEAST_PHOTOS <= size < len(sample):
        raise InputError(
            f"Run {run.run_id} has {len(sample)} photos of {name!r}. Pick fewer than that, and at "
            f"least {LEAST_PHOTOS}."
        )
    coverages = np.stack(list(sample["coverage"])).astype(np.float64)
    group_of = np.unique(sample["photo_group"], return_inverse=True)[1]
    half = np.random.default_rng(settings.seed).permutation(group_of.max() + 1)[group_of] % 2 == 0
    trials = [(coverages, coverages), (coverages[half], coverages[~half])]
    with threads() as workers:
        (rows, whole), (_, outside) = workers.map(partial(_pick, size, settings.seed), trials)
    if not len(rows):
        raise InputError(f"The masks of {name!r} all have the same coverage: any photos will do.")
    distances = pd.DataFrame([whole | {"against": "whole"}, outside | {"against": "outside"}])
    with workspace.write() as cursor:
        set_pick(cursor, run.run_id, name, distances, sample.iloc[rows][["photo_id"]])


def _pick(size: int, seed: int, trial: tuple[Floats, Floats]) -> tuple[Ints, dict[str, object]]:
    """Pick from the first coverages of `trial`, and measure against the basis of the second."""
    pool, reference = trial[0], Basis.of(trial[1])
    if size >= len(pool) or not (reference.rank and Basis.of(pool).rank):
        return np.empty(0, int), {"reason": f"half of the photos are too few to pick {size} from"}
    rows = pick_representative(pool, size, seed=seed)
    drawn = random_distances(reference, pool, size, seed=seed)
    distance = subset_distance(reference, pool[rows])
    return rows, {"distance": distance, "random_mean": drawn.mean(), "random_best": drawn.min()}
