"""Stage: imported label maps that name a class, scored as predictions of it."""

from collections.abc import Collection, Mapping
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from ....masks.legend import YES
from ....stats.overlap import score_classes
from ....stats.ranking import rank
from ....stats.tallies import Tallies
from ...photo_work import PhotoWork
from ..study import Study, Tables, stack


def score_predictions(study: Study) -> Tables:
    """Fill ``predictions`` and ``photo_predictions``."""
    named: dict[str, set[str]] = {}
    for source in study.sources:
        for segmenter, record in source.maps.items():
            if classes := set(study.settings.classes).intersection(record.looked_for):
                named.setdefault(segmenter, set()).update(classes)
    if not named:
        return {}
    task, positions = partial(_score_photo, named), np.arange(len(study.sources))
    rows = pd.DataFrame(
        chain.from_iterable(study.map_photos("Scoring predictions", task, positions))
    )
    if rows.empty:
        return {}
    return stack(map(partial(_class_tables, study, rows), range(len(study.settings.classes))))


def _score_photo(named: Mapping[str, Collection[str]], photo: PhotoWork) -> list[dict[str, object]]:
    """Score the maps of each segmenter on the classes that it names anywhere in the run."""
    rows: list[dict[str, object]] = []
    maps = [photo.full_mask(photo.source.maps[segmenter]) for segmenter in named]
    for record in dict.fromkeys(photo.source.masks.values()):
        classes = [name for name, mask in photo.source.masks.items() if mask == record]
        truth = photo.full_mask(record)
        height, width = truth.values.shape
        scored = score_classes(truth, [mask.resized((width, height)) for mask in maps], classes)
        for segmenter, scores in zip(named, scored, strict=True):
            for name in (name for name in classes if name in named[segmenter]):
                at = scores.classes.index(name)
                hit, missed, false = scores.areas[at].tolist()
                if hit + missed and name in photo.colours and not (photo.truth(name) == YES).any():
                    continue  # the class is there, in another colour
                rows.append(
                    {
                        "photo_id": photo.source.photo_id, "class": name, "segmenter": segmenter,
                        "hit": hit, "missed": missed, "false": false, "pixels": width * height,
                        "boundary_f": scores.boundary_f[at],
                        "absent": name in record.looked_for and not hit + missed,
                    }
                )  # fmt: skip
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
    ).join(_ranked(rows, sample))
    none_without = "no photo lacks the class, so false alarms cannot be told"
    summary["reason"] = summary["reason"].mask(
        summary["reason"].isna() & (summary["photos_without"] == 0), none_without
    )
    columns = ["photo_id", "class", "segmenter", "share", "false_share", "iou", "boundary_f"]
    return {
        "predictions": summary.reset_index().assign(**{"class": name}),
        "photo_predictions": rows[columns],
    }


def _ranked(rows: pd.DataFrame, sample: pd.DataFrame) -> pd.DataFrame:
    """Rank by the mean IoU over the class's sample."""
    ious = rows.pivot(index="photo_id", columns="segmenter", values="iou")
    ious = ious.reindex(sample.index).dropna()
    if ious.empty:
        reason = "no photo shows the class"
        return pd.DataFrame({"photos": 0, "reason": reason}, ious.columns)
    groups = sample["photo_group"][ious.index].to_numpy()
    ranking = rank(Tallies.mean(ious.to_numpy()), groups)
    ranked = pd.DataFrame(ranking._asdict(), ious.columns).rename(columns={"value": "iou"})
    if not ranked["iou"].any():
        ranked = ranked.assign(verdict=None, reason="no map finds any of the class")
    return ranked[["iou", "low", "high", "verdict", "reason"]].assign(
        boundary_f=rows.groupby("segmenter")["boundary_f"].mean(), photos=len(ious)
    )
