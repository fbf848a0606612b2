"""The view ``results.corrections`` works out its intervals in SQL. They are those of `estimate`."""

import numpy as np
import pandas as pd
import pytest

from eigenregions.db.queries.corrections import replace_errors
from eigenregions.db.queries.results import view
from eigenregions.engine.stats.intervals import MIN_GROUPS, estimate
from eigenregions.engine.stats.tallies import Tallies


def test_the_view_has_the_intervals_of_every_other_score(workspace):
    random = np.random.default_rng(0)
    samples = {
        "too few": random.gamma(2, size=MIN_GROUPS - 1),
        "fewest": random.gamma(2, size=MIN_GROUPS),
        "an outlier": np.append(random.normal(5, 0.1, 30), 9),
        "skewed down": 9 - random.beta(1, 5, 40),
        "constant": np.full(12, 2.0),
        "perfect": np.zeros(12),
    }
    rows = [(name, *row) for name, errors in samples.items() for row in enumerate(errors)]
    errors = pd.DataFrame(rows, columns=["method", "number", "error"])
    errors = errors.assign(
        photo="a", generated=False, cast_name="given", classes=[["a"]] * len(rows)
    )
    with workspace.write() as cursor:
        replace_errors(cursor, "pairs", errors)
        table = view(cursor, "corrections").drop_duplicates("method").set_index("method")
    for name, values in samples.items():
        expected = estimate(Tallies.mean(values, bounded=False), np.arange(len(values)))
        found = table.loc[name, ["error", "low", "high"]].tolist()
        assert found == pytest.approx(list(map(float, expected[:3])), abs=1e-3, nan_ok=True), name
