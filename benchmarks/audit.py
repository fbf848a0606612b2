"""The audit: planted damage beside cleanlab, planted leaks, planted shift, and the time it takes.

The audit's constants were chosen on seeds below 100. These use the seeds from 100.
"""

import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.metrics import average_precision_score

from benchmarks.audit_damage import cropped, damage_some
from benchmarks.harness import DATA, Result, sample_photos
from eigenregions.db.queries import audits, catalogue
from eigenregions.db.queries.masks import add_masks, mask_records
from eigenregions.db.workspace import Workspace
from eigenregions.engine.audit import suspects
from eigenregions.engine.audit.shift import LEAST_SHARE, ClassSample, find_shifts
from eigenregions.engine.basis.coverage import coverage
from eigenregions.engine.features.dinov2 import DEFAULT_OPTIONS
from eigenregions.engine.masks.legend import YES
from eigenregions.engine.masks.mask import Mask
from eigenregions.engine.photos.read import WORKING_SIZE_WH, read_photo
from eigenregions.engine.runtime.progress import silent
from eigenregions.engine.runtime.workers import threads
from eigenregions.engine.workflows.audit import ranking
from eigenregions.engine.workflows.audit.auditing import run_audit
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.photo_sources import load_mask, store_mask
from eigenregions.engine.workflows.photo_work import open_photos

SEEDS = range(100, 110)


def measure() -> Iterator[Result]:
    """Time an audit of 1,000 photos, then plant faults and count those that are found."""
    with tempfile.TemporaryDirectory() as folder:
        yield from speed(Path(folder))
        workspace = Workspace(Path(folder) / "planted")
        import_paths(workspace, [DATA / "photos/scenes", DATA / "driving"])
        yield from shift(workspace)
        yield leaks(workspace, Path(folder))
        for name in ("scenes", "driving"):
            yield damage(workspace, name, SEEDS)


def speed(folder: Path) -> Iterator[Result]:
    """Audit 1,000 photos on two threads, without cached features and then with them."""
    for path in sample_photos(1000):
        source = path.parents[1]
        for part in (f"images/{path.name}", f"masks/{path.stem}.png", "classes.csv"):
            (folder / "sample" / source.name / part).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source / part, folder / "sample" / source.name / part)
    workspace = Workspace(folder / "timed")
    import_paths(workspace, sorted((folder / "sample").iterdir()))
    for stage in ("audit, first", "audit, cached"):
        start = time.perf_counter()
        run_audit(workspace, jobs=2)
        yield Result(stage, "1,000 photos on 2 threads", 1000 * (time.perf_counter() - start))


def damage(workspace: Workspace, name: str, seeds: Sequence[int]) -> Result:
    """Damage 5% of a data set's masks, and rank them as the audit does and as cleanlab does."""
    from cleanlab.segmentation.rank import get_label_quality_scores

    dataset_id, photo_ids, originals = _masks(workspace, name)
    precisions, first, planted, seconds = [], Counter(), Counter(), 0.0
    for seed in seeds:
        damaged = damage_some(originals, np.random.default_rng(seed))
        _store(workspace, dataset_id, {photo_ids[at]: mask for at, (_, mask) in damaged.items()})
        with workspace.read() as cursor:
            photos = audits.audited_photos(cursor, dataset_id)
        masks, start = ranking.read_masks(workspace, photos), time.process_time()
        with threads(1) as workers:
            findings = ranking.rank_masks(workspace, workers, masks, silent, name).findings
            seconds += time.process_time() - start
            models = ranking.fit_models(workspace, workers, masks, silent, "")
        ours = suspects.suspect_scores([findings[mask_id] for mask_id in masks.ids])
        given = partial(get_label_quality_scores, *_labels_and_chances(workspace, masks, models))
        softmin = given(verbose=False)[0]
        counted = given(verbose=False, method="num_pixel_issues", n_jobs=1, downsample=1)[0]
        wrong = np.isin(np.arange(len(ours)), list(damaged))
        precisions.append([average_precision_score(wrong, s) for s in (ours, -softmin, -counted)])
        planted.update(kind for kind, _ in damaged.values())
        first.update(kind for at, (kind, _) in damaged.items() if ours[at] >= suspects.SUSPECT)
        _store(workspace, dataset_id, {photo_ids[at]: originals[at] for at in damaged})
    ours, softmin, counted = np.array(precisions).T
    note = (
        f"average precision {ours.mean():.3f} ({ours.min():.3f} to {ours.max():.3f}); cleanlab "
        f"{softmin.mean():.3f} by softmin, {counted.mean():.3f} by pixel issues; called suspect: "
        + ", ".join(f"{kind} {first[kind]}/{count}" for kind, count in sorted(planted.items()))
    )
    return Result(f"suspects, {name}", "mask", 1000 * seconds / len(seeds) / len(photos), note=note)


def leaks(workspace: Workspace, folder: Path, count: int = 150) -> Result:
    """Plant crops, mirrors and mirrored crops of scenes, saved at JPEG quality 75."""
    random, paths = np.random.default_rng(SEEDS[0]), sorted(DATA.glob("photos/scenes/images/*"))
    (folder / "planted leaks").mkdir()
    for number, at in enumerate(random.permutation(len(paths))[:count]):
        pixels = read_photo(paths[at]).pixels
        pixels = pixels if number % 3 == 1 else cropped(pixels, random)
        pixels = pixels[:, ::-1] if number % 3 else pixels
        Image.fromarray(pixels).save(folder / f"planted leaks/{paths[at].stem}.jpg", quality=75)
    import_paths(workspace, [folder / "planted leaks"])
    start = time.process_time()
    ids = run_audit(workspace, ["scenes", "planted leaks"], jobs=1)
    seconds = time.process_time() - start
    with workspace.read() as cursor:
        names = dict(cursor.execute("SELECT photo_id, photo FROM photo_names").fetchall())
        mine = {p.photo_id for id_ in ids for p in audits.audited_photos(cursor, id_)}
        pairs = [pair for pair in audits.related_photos(cursor) if mine.issuperset(pair)]
    found = {names[a] for a, b in pairs if names[a] == names[b]}
    others = {names[id_] for pair in pairs if names[pair[0]] != names[pair[1]] for id_ in pair}
    note = f"found {len(found)} of {count}; also paired: {', '.join(sorted(others)) or 'none'}"
    return Result("leaks", "photo", 1000 * seconds / (len(paths) + count), note=note)


def shift(workspace: Workspace, draws: int = 200) -> Iterator[Result]:
    """Cut scenes into random halves, with and without a crop; and driving into stretches."""
    random, masks = np.random.default_rng(SEEDS[0]), _masks(workspace, "scenes")[2]
    classes = sorted(masks[0].looked_for)
    tops = [Mask(m.values[round(0.15 * len(m.values)) :], m.legend, m.looked_for) for m in masks]
    whole, cut = _coverages(masks, classes), _coverages(tops, classes)
    singles, alarms, found, start = np.arange(len(masks)), 0, 0, time.process_time()
    for _ in range(draws):
        second = random.permutation(singles) % 2 == 1
        alarms += any(_shifted(whole, second, singles))
        found += _shifted(np.where(second[:, None], cut, whole), second, singles)[
            classes.index("sky")
        ]
    note = f"a crop of the top 15% found for sky in {found} of {draws}; {alarms} false alarms"
    yield Result("shift, scenes", "test", 500 * (time.process_time() - start) / draws, note=note)

    dataset_id, photo_ids, masks = _masks(workspace, "driving")
    with workspace.read() as cursor:
        paths = {photo.photo_id: photo.path for photo in audits.audited_photos(cursor, dataset_id)}
    stretches = np.argsort(np.argsort([Path(paths[id_]).name for id_ in photo_ids])) // 10
    frames = _coverages(masks, sorted(masks[0].looked_for))
    alarms, naive, start = 0, 0, time.process_time()
    for _ in range(draws):
        second = random.permutation(stretches.max() + 1)[stretches] % 2 == 1
        alarms += any(_shifted(frames, second, stretches))
        naive += any(_shifted(frames, second, np.arange(len(second))))
    note = f"{alarms} false alarms in {draws} by stretches of ten frames; {naive} frame by frame"
    yield Result("shift, driving", "test", 500 * (time.process_time() - start) / draws, note=note)


def _masks(workspace: Workspace, name: str) -> tuple[int, list[int], list[Mask]]:
    with workspace.read() as cursor:
        dataset_id = catalogue.dataset_named(cursor, name).dataset_id
        photos = audits.audited_photos(cursor, dataset_id)
        records = mask_records(cursor, (photo.mask_id for photo in photos))
    masks = [load_mask(workspace.pictures, records[photo.mask_id]) for photo in photos]
    return dataset_id, [photo.photo_id for photo in photos], masks


def _store(workspace: Workspace, dataset_id: int, masks: dict[int, Mask]) -> None:
    stored = {photo_id: store_mask(workspace.pictures, mask) for photo_id, mask in masks.items()}
    with workspace.write() as cursor:
        add_masks(cursor, dataset_id, stored)


def _labels_and_chances(workspace, masks, models) -> tuple[np.ndarray, np.ndarray]:
    """Return the masks and the audit's own probabilities, in the form that cleanlab takes."""
    labels, chances = [], []
    photos = open_photos(workspace, masks.sources, pretrained=[DEFAULT_OPTIONS])
    for photo, fold in zip(photos, masks.folds.tolist(), strict=True):
        mask, scores = ranking.held_out_scores(models[fold], photo)
        marked = suspects.class_truth(mask.resized(suspects.GRID_WH), masks.classes) == YES
        labels.append(np.where(marked.any(axis=0), marked.argmax(axis=0), len(marked)))
        chances.append(suspects.probabilities(scores))
    return np.array(labels), np.array(chances)


def _coverages(masks: Sequence[Mask], classes: Sequence[str]) -> np.ndarray:
    small = [mask.resized(WORKING_SIZE_WH) for mask in masks]
    return np.array([[coverage(mask.truth(name) == YES) for mask in small] for name in classes])


def _shifted(coverages: np.ndarray, second: np.ndarray, groups: np.ndarray) -> list[bool]:
    present = coverages.mean(axis=2) >= LEAST_SHARE
    samples = [
        ClassSample(np.arange(len(second)), shown, rows[shown])
        for rows, shown in zip(coverages, present, strict=True)
    ]
    return [bool((found.p_values <= 0.05).any()) for found in find_shifts(samples, second, groups)]
