import json
from itertools import combinations

import numpy as np
import pytest

from eigenregions.engine.basis.basis import Basis
from eigenregions.engine.basis.representative import (
    pick_representative,
    random_distances,
    subset_distance,
)


def coverages(count, cells, seed=0):
    return np.random.default_rng(seed).normal(size=(count, cells)) * 0.75 ** np.arange(cells)


def test_a_small_pick_is_among_the_best_of_all_subsets():
    pool = coverages(13, 4)
    whole = Basis.of(pool)
    every = sorted(subset_distance(whole, pool[list(rows)]) for rows in combinations(range(13), 6))
    rows = pick_representative(pool, 6, seed=0)
    assert len(set(rows)) == 6
    assert subset_distance(whole, pool[rows]) <= every[2]


def test_a_pick_halves_the_best_random_distance():
    pool = coverages(200, 10)
    whole = Basis.of(pool)
    picked = subset_distance(whole, pool[pick_representative(pool, 30, seed=0)])
    assert picked < random_distances(whole, pool, 30, seed=0).min() / 2


@pytest.mark.parametrize("size", [2, 7])
def test_extreme_sizes_and_repeated_coverages(size):
    assert len(set(pick_representative(np.tile(coverages(2, 5), (4, 1)), size, seed=0))) == size


def test_the_command_lists_and_stores_a_pick(imported, study, cli):
    study(imported, classes=["sky"], segmenters=["grid"], grid_wh=(4, 3))
    listed = json.loads(cli("pick", "--class=sky", "--photos=8", "--format=json").stdout)
    assert len({row["digest"] for row in listed}) == 8
    whole, outside = json.loads(cli("results", "picks", "--format=json").stdout)
    assert whole["distance"] < whole["random_best"] < whole["random_mean"]
    assert outside["distance"] > whole["distance"]
    assert "Pick fewer" in cli("pick", "--class=sky", "--photos=99", check=False).stderr
