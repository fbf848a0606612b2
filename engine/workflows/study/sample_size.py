"""Stage: how far the bases of random subsets of photos stray."""

from dataclasses import asdict
from functools import partial

import numpy as np
import pandas as pd

from engine.arrays import Floats, Ints
from engine.eigenregions.subsets import subset_curve
from engine.names import HUMAN, NORMAL
from engine.workflows.study.regions import RegionTable
from engine.workflows.study.study import Study, Tables, stack


def draw_subsets(study: Study) -> Tables:
    """Fill ``subsets``, from the human masks of each class and their normal regions."""
    normal = RegionTable.joined(
        table.take(study.normal(table)) for _, table in study.regions(HUMAN)
    )
    samples = [
        (NORMAL, (study.coverages(normal), normal.photo)),
        *zip(study.settings.classes, study.class_samples(HUMAN), strict=True),
    ]
    normal_curve, *curves = study.map("Drawing subsets", partial(_curve, study), samples)
    return stack([*curves, normal_curve])


def _curve(study: Study, sample: tuple[str, tuple[Floats, Ints]]) -> Tables:
    name, (coverages, positions) = sample
    photos, photo_of = np.unique(positions, return_inverse=True)
    points = subset_curve(coverages, photo_of, study.groups[photos], seed=study.settings.seed)
    return {"subsets": pd.DataFrame([{"class": name, **asdict(point)} for point in points])}
