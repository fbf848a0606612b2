"""Stage: imported label maps that name a class, scored as predictions of it."""

from dataclasses import asdict
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from ....masks.legend import YES
from ....stats.overlap import score_prediction
from ....stats.ranking import rank_by_fit
from ...photo_work import PhotoWork
from ..study import Study, Tables, stack


def score_predictions(study: Study) -> Tables:
    """Fill ``predictions`` and ``photo_predictions``."""
    classes = set(study.settings.classes)
    naming = [any(classes & set(m.looked_for) for m in own.maps.values()) for own in study.sources]
    if not any(naming):
        return {}
    scored = study.map_photos("Scoring predictions", _score_photo, np.flatnonzero(naming))
    rows = pd.DataFrame(chain.from_iterable(scored))
    if rows.empty:
        return {}
    return stack(map(partial(_class_tables, study, rows), range(len(study.settings.classes))))


def _score_photo(photo: PhotoWork) -> list[dict[str, object]]:
    rows = []
    for name, record in photo.source.masks.items():
        maps = {key: own for key, own in photo.source.maps.items() if name in own.looked_for}
        if not maps:
            continue
        truth = photo.full_mask(record).truth(name)
        if name in photo.colours and (truth == YES).any() and not (photo.truth(name) == YES).any():
            continue  # the class is there, in another colour
        for segmenter, own in maps.items():
            predicted = photo.full_mask(own).resized((truth.shape[1], truth.shape[0])).truth(name)
            keys = {"photo_id": photo.source.photo_id, "class": name, "segmenter": segmenter}
            absent = name in record.looked_for and not (truth == YES).any()
            rows.append(keys | asdict(score_prediction(predicted, truth)) | {"absent": absent})
    return rows


def _class_tables(study: Study, rows: pd.DataFrame, c: int) -> Tables:
    name = study.settings.classes[c]
    rows = rows[rows["class"] == name]
    if rows.empty:
        return {}
    sample = study.photos[study.measured.in_sample[:, c]].set_index("photo_id")
    union = rows["hit"] + rows["missed"] + rows["false"]
    sampled = rows["photo_id"].isin(sample.index) & (union > 0)
    rows = rows.assign(
        share=(rows["hit"] + rows["missed"]) / rows["pixels"],
        false_share=rows["false"] / rows["pixels"],
        iou=(rows["hit"] / union).where(sampled),
        boundary_f=rows["boundary_f"].where(sampled),
        union=union,
    )
    raised = (rows["false"] > 0) & (rows["false_share"] >= study.settings.min_share)
    by_segmenter = rows.assign(alarm=raised.astype(float).where(rows["absent"])).groupby(
        "segmenter"
    )
    summary = pd.DataFrame(
        {
            "pooled_iou": by_segmenter["hit"].sum() / by_segmenter["union"].sum(),
            "false_alarms": by_segmenter["alarm"].mean(),
            "photos_without": by_segmenter["alarm"].count(),
        }
    ).join(_ranked(rows, sample, study.settings.seed))
    none_without = "no photo lacks the class, so false alarms cannot be told"
    summary["reason"] = summary["reason"].mask(
        summary["reason"].isna() & (summary["photos_without"] == 0), none_without
    )
    columns = ["photo_id", "class", "segmenter", "share", "false_share", "iou", "boundary_f"]
    return {
        "predictions": summary.reset_index().assign(**{"class": name}),
        "photo_predictions": rows[columns],
    }


def _ranked(rows: pd.DataFrame, sample: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Rank by IoU, on the photos of the sample that every map has a score on."""
    ious = rows.pivot(index="photo_id", columns="segmenter", values="iou")
    ious = ious.reindex(sample.index).dropna()
    if ious.empty:
        reason = "no photo shows the class"
        return pd.DataFrame({"photos": 0, "reason": reason}, ious.columns)
    groups = sample["photo_group"][ious.index].to_numpy()
    ranked = rank_by_fit(ious.to_numpy(), list(ious.columns), groups, seed=seed)
    ranked = ranked.rename(columns={"fit": "iou"}).set_index("segmenter")
    shared = rows[rows["photo_id"].isin(ious.index)]
    return ranked.filter(["iou", "low", "high", "verdict"]).assign(
        boundary_f=shared.groupby("segmenter")["boundary_f"].mean(),
        photos=len(ious),
        reason=ranked.get("reason"),
    )
