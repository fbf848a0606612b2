"""Ranking a data set's masks by how a model that has not seen their groups disagrees with them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, compress

import numpy as np

from ....db.queries import audits
from ....db.queries.audits import AuditedPhoto
from ....db.workspace import Workspace
from ...arrays import Floats, Ints
from ...audit.suspects import Finding, class_truth, judge, skill
from ...features.dinov2 import DEFAULT_OPTIONS
from ...masks.mask import Mask
from ...models.ridge import RidgeHead, RidgeSums, patch_targets
from ...runtime.progress import Progress
from ...runtime.workers import Workers, chunks
from ...stats.cross_validation import Split, cross_validate
from ...text import counted
from ..photo_sources import PhotoSource, photo_sources
from ..photo_work import PhotoWork, map_photo_batches

LEAST_MASKS = 20
LEAST_SKILL = 0.4

_MASK = "audited"
_FOLDS = 5
_LEAST_TO_LEARN_FROM = 15  # masks, whichever fold is held out
_LEAST_OF_A_CLASS = 4  # of those masks
_PATCHES, _PATCHES_OF_A_PHOTO = 60_000, (8, 216)
_PENALTY = 300.0
_BATCH = 32
_MOST_NAMED = 8


@dataclass(frozen=True, eq=False)
class Ranking:
    """A finding for each mask id, or else a `message` that says why there is none."""

    findings: Mapping[int, Finding] = field(default_factory=dict)
    skill: float | None = None
    message: str | None = None
    notes: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class FoldModel:
    """A head that has not seen one fold, and the classes that it saw enough of."""

    head: RidgeHead
    learnt: frozenset[str]


@dataclass(frozen=True, eq=False)
class Masks:
    """A data set's masks, ready to learn from: each one's id, source, fold and marked classes."""

    ids: Sequence[int]
    sources: Sequence[PhotoSource]
    folds: Ints
    marked: Sequence[Sequence[str]]

    @property
    def classes(self) -> list[str]:
        """Every class that some mask marks."""
        return sorted(set(chain.from_iterable(self.marked)))

    def batches(self) -> list[tuple[int, Sequence[int]]]:
        """Cut the rows into batches that lie in one fold each, and return each with its fold."""
        return [
            (fold, rows)
            for fold in np.unique(self.folds).tolist()
            for rows in chunks(np.flatnonzero(self.folds == fold).tolist(), _BATCH)
        ]


def read_masks(workspace: Workspace, photos: Sequence[AuditedPhoto]) -> Masks | str:
    """Return the masks of a data set's photos, or say why they cannot be ranked."""
    masked = {photo.mask_id: photo for photo in photos if photo.mask_id is not None}
    if not masked:
        return "It has no masks that name classes."
    if len(masked) < LEAST_MASKS:
        return f"Too few masks: it has {len(masked)}, and an audit needs {LEAST_MASKS}."
    with workspace.read() as cursor:
        marked = audits.marked_classes(cursor, masked)
        sources = photo_sources(
            cursor,
            {photo.photo_id: photo.picture for photo in masked.values()},
            [(photo.photo_id, _MASK, mask_id) for mask_id, photo in masked.items()],
        )
    if not marked:
        return "Its masks mark no class, so there is nothing to check."
    if not any(source.masks[_MASK].looked_for for source in sources):
        return "No class was looked for in its masks, so what they leave out says nothing."
    # One long video cannot be held out whole. Its groups of near-copies still can.
    for groups in [p.group for p in masked.values()], [p.copy_group for p in masked.values()]:
        folds = _deal(groups)
        if len(folds) - np.bincount(folds).max() >= _LEAST_TO_LEARN_FROM:
            return Masks(list(masked), sources, folds, [marked.get(i, []) for i in masked])
    return "Too few different photos: most are near-copies of each other."


def fit_models(
    workspace: Workspace, workers: Workers, masks: Masks, progress: Progress, stage: str
) -> Mapping[int, FoldModel]:
    """Return, for each fold, a model that is fitted on the other folds."""
    classes = masks.classes
    patches = int(np.clip(_PATCHES // len(masks.ids), *_PATCHES_OF_A_PHOTO))
    batches, done = masks.batches(), 0
    results = map_photo_batches(
        workspace,
        workers,
        partial(_sums, classes, patches),
        ([masks.sources[row] for row in rows] for _, rows in batches),
        pretrained=[DEFAULT_OPTIONS],
    )
    sums: dict[int, RidgeSums] = {}
    for (fold, rows), result in zip(batches, results, strict=True):
        sums[fold] = sums.get(fold, RidgeSums(len(classes))) + result
        progress(stage, done := done + len(rows), len(masks.ids))
    return cross_validate(_Estimator(masks, sums), masks.folds).models


def rank_masks(
    workspace: Workspace, workers: Workers, masks: Masks, progress: Progress, name: str
) -> Ranking:
    """Judge each mask of the data set `name` with the model of its fold."""
    models = fit_models(workspace, workers, masks, progress, f"Learning from {name}")
    batches, classes = masks.batches(), masks.classes
    results = map_photo_batches(
        workspace,
        workers,
        partial(_findings, classes),
        ([masks.sources[row] for row in rows] for _, rows in batches),
        (models[fold] for fold, _ in batches),
        pretrained=[DEFAULT_OPTIONS],
    )
    findings: dict[int, Finding] = {}
    for (_, rows), found in zip(batches, results, strict=True):
        findings.update(zip((masks.ids[row] for row in rows), found, strict=True))
        progress(f"Checking the masks of {name}", len(findings), len(masks.ids))

    if not any(model.learnt for model in models.values()):
        return Ranking(message=f"No class is in more than {_LEAST_OF_A_CLASS} masks: too few.")
    if len(classes) == 1 and np.mean([found.marked[0] for found in findings.values()]) > 0.95:
        return Ranking(message=f"Its masks show one class, {classes[0]}, and nothing else.")
    if (kappa := skill(list(findings.values()))) < LEAST_SKILL:
        message = (
            f"A model cannot predict these masks well enough to judge them (kappa {kappa:.2f}, "
            f"and {LEAST_SKILL} is needed). Its classes may be too thin or small, or many masks "
            "may not belong to their photos."
        )
        return Ranking(skill=kappa, message=message)
    return Ranking(findings, kappa, notes=list(_notes(masks, models)))


def held_out_scores(model: FoldModel, photo: PhotoWork) -> tuple[Mask, Floats]:
    """Return a photo's mask at the working size, and the model's scores of its patches."""
    mask = photo.working_mask(photo.source.masks[_MASK])
    return mask, model.head.predict(photo.pretrained().patches)


@dataclass(frozen=True, eq=False)
class _Estimator:
    masks: Masks
    sums: Mapping[int, RidgeSums]

    def fit(self, split: Split) -> FoldModel:
        classes = self.masks.classes
        others = (sums for fold, sums in self.sums.items() if fold != split.fold)
        head = sum(others, RidgeSums(len(classes))).fit(_PENALTY)
        counts = Counter(chain.from_iterable(compress(self.masks.marked, split.training)))
        learnt = (
            name
            for name, offset in zip(classes, head.offsets, strict=True)
            if counts[name] >= _LEAST_OF_A_CLASS and np.isfinite(offset)
        )
        return FoldModel(head, frozenset(learnt))


def _deal(groups: Sequence[str]) -> Ints:
    """Give each group, the largest first, to the fold that has fewest photos."""
    sizes, fold_of = [0] * _FOLDS, {}
    for group, size in Counter(groups).most_common():
        fold_of[group] = fold = sizes.index(min(sizes))
        sizes[fold] += size
    return np.array([fold_of[group] for group in groups])


def _sums(classes: Sequence[str], count: int, photos: Sequence[PhotoWork]) -> RidgeSums:
    features, targets = [], []
    for photo in photos:
        patches = photo.pretrained().patches
        rows, columns = patches.shape[:2]
        truth = class_truth(photo.working_mask(photo.source.masks[_MASK]), classes)
        random = np.random.default_rng(list(photo.source.picture.encode()[:16]))
        drawn = np.divmod(random.permutation(rows * columns)[:count], columns)
        features.append(patches[drawn])
        targets.append(patch_targets(truth, (columns, rows))[drawn])
    return RidgeSums.of(np.concatenate(features), np.concatenate(targets))


def _findings(
    classes: Sequence[str], photos: Sequence[PhotoWork], model: FoldModel
) -> list[Finding]:
    return [judge(*held_out_scores(model, photo), classes, model.learnt) for photo in photos]


def _notes(masks: Masks, models: Mapping[int, FoldModel]) -> Iterable[str]:
    """Say which classes were not checked, or not in every mask."""
    rare = {
        name
        for fold, marked in zip(masks.folds.tolist(), masks.marked, strict=True)
        for name in marked
        if name not in models[fold].learnt
    }
    if rare:
        yield f"Too few other masks show {_named(rare)} to check where that is marked."
    classes = set(masks.classes)
    skipped = [classes.difference(source.masks[_MASK].looked_for) for source in masks.sources]
    if count := sum(map(bool, skipped)):
        names = _named(set().union(*skipped))
        yield f"In {counted(count, 'mask')}, {names} was not looked for, so it is not missed there."


def _named(classes: Iterable[str]) -> str:
    names = sorted(classes)
    more = f" or {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
