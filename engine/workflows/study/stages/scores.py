"""Stage: each segmenter's fit, and how localised each class is."""

from functools import partial

import numpy as np
import pandas as pd

from ....basis.position import position_score
from ....stats.ranking import rank_by_fit
from ..study import Study, Tables, stack
from .thickness import class_thicknesses

FEW_PHOTOS = 11
"""A class with fewer photos has no subset curve, and is reported as too small."""


def score_segmenters(study: Study) -> Tables:
    """Fill ``scores``, ``photo_scores``, ``photo_coverages`` and ``class_summaries``."""
    classes = range(len(study.settings.classes))
    tables = stack(study.map("Ranking segmenters", partial(_score_class, study), classes))
    return tables | {"class_summaries": tables["class_summaries"].merge(class_thicknesses(study))}


def _score_class(study: Study, c: int) -> Tables:
    name = study.settings.classes[c]
    positions = np.flatnonzero(study.measured.in_sample[:, c])
    sample = study.measured.take(positions)
    photo_ids = study.photos["photo_id"].to_numpy()[positions]
    summary = {
        "photos": len(positions),
        "position_score": position_score(sample.yes[:, c], sample.no[:, c], study.folds[positions]),
        "reason": _too_few(name, len(positions), study.settings.min_share),
    }
    photo_scores = {
        "photo_id": np.repeat(photo_ids, len(study.segmenters)),
        "segmenter": np.tile(study.segmenters, len(positions)),
        "fit": sample.fit[:, c].ravel(),
        "matched_iou": sample.iou[:, c].ravel(),
        "matched": sample.matched[:, c].ravel(),
        "regions": sample.regions.ravel(),
    }
    if len(positions):
        fits, groups = sample.fit[:, c], study.groups[positions]
        missed = (sample.matched[:, c] == 0).mean(axis=0)
        human = rank_by_fit(fits[:, :1], study.segmenters[:1], groups)
        ranked = rank_by_fit(fits[:, 1:], study.segmenters[1:], groups, missed[1:])
        human = human.filter(["segmenter", "fit", "low", "high", "reason"])
        scores = pd.concat([human, ranked], ignore_index=True).assign(
            matched_iou=sample.iou[:, c].mean(axis=0),
            missed=missed,
            regions_per_photo=sample.matched[:, c].mean(axis=0),
            all_regions_per_photo=sample.regions.mean(axis=0),
            ms_per_photo=np.median(study.measured.milliseconds, axis=0),
        )
    else:
        scores = pd.DataFrame({"segmenter": study.segmenters, "reason": summary["reason"]})
    tables = {
        "class_summaries": pd.DataFrame([summary]),
        "scores": scores.assign(photos=len(positions)),
        "photo_scores": pd.DataFrame(photo_scores),
        "photo_coverages": pd.DataFrame(
            {"photo_id": photo_ids, "coverage": list(sample.yes[:, c])}
        ),
    }
    return {table: rows.assign(**{"class": name}) for table, rows in tables.items()}


def _too_few(name: str, photos: int, min_share: float) -> str | None:
    if photos >= FEW_PHOTOS:
        return None
    return (
        f"too few photos: {name} covers at least {100 * min_share:g}% of only {photos}, and the "
        f"whole study needs {FEW_PHOTOS}"
    )
