"""Queueing a run in which users' Python functions are segmenters.

Each function is applied to every photo before the run is queued, and its regions are pinned as
label maps that belong to that run alone. So nothing is cached under the function's name, and
resuming the run, doing it on a cluster or viewing it needs no function.
"""

import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from ....db.queries.catalogue import photo_pictures
from ....db.queries.masks import NewMask
from ....db.workspace import Workspace
from ...arrays import Pixels
from ...masks.legend import Legend
from ...masks.mask import Mask
from ...runtime.progress import Progress, silent
from ...runtime.workers import Workers
from ...segmenters.plugins import SegmenterFunction, checked_regions
from ..data.datasets import nothing_removed
from ..data.grouping import group_photos
from ..photo_sources import photo_sources, store_mask
from ..photo_work import PhotoWork, map_photos
from .plan import plan_run, queue_plan
from .settings import Settings


def queue_function_run(
    workspace: Workspace,
    settings: Settings,
    functions: Mapping[str, SegmenterFunction],
    name: str = "",
    *,
    afresh: bool = False,
    progress: Progress = silent,
) -> tuple[int, dict[str, float]]:
    """Apply `functions`, which `settings.segmenters` names, and record a run of their regions.

    They are called one at a time, in the calling thread, so they need not be safe for threads or
    pickle. Return the run's id, and each function's mean milliseconds per photo.
    """
    group_photos(workspace)
    with nothing_removed(workspace):
        with workspace.read() as cursor:
            plan = plan_run(cursor, settings, functions.keys())
            pictures = photo_pictures(cursor, plan.photos["photo_id"].tolist())
            sources = photo_sources(cursor, pictures, ())
        photo_names = dict(zip(plan.photos["photo_id"], plan.photos["photo"], strict=True))
        maps: dict[str, dict[int, NewMask]] = {segmenter: {} for segmenter in functions}
        seconds = dict.fromkeys(functions, 0.0)
        with ThreadPoolExecutor(1) as reader:  # not `threads`, which would limit theirs too
            workers = Workers(reader, 1)
            for photo_id, image in map_photos(
                workspace, workers, _working_image, sources,
                size_wh=settings.size_wh, progress=progress, stage="Applying your functions",
            ):  # fmt: skip
                for segmenter, function in functions.items():
                    try:
                        label_map, taken = _label_map(segmenter, function, image)
                    except Exception as error:
                        error.add_note(f"In {segmenter!r}, on the photo {photo_names[photo_id]}.")
                        raise
                    stored = store_mask(workspace.pictures, label_map)
                    maps[segmenter][photo_id] = replace(stored, shares={})
                    seconds[segmenter] += taken
        run_id = queue_plan(workspace, replace(plan, afresh=afresh), name, maps)
    return run_id, {segmenter: 1000 * total / len(sources) for segmenter, total in seconds.items()}


def _working_image(photo: PhotoWork) -> tuple[int, Pixels]:
    return photo.source.photo_id, photo.working


def _label_map(name: str, function: SegmenterFunction, image: Pixels) -> tuple[Mask, float]:
    """Return a function's regions as a mask without classes, and the seconds that it took."""
    started = time.perf_counter()
    returned = function(image.copy())
    seconds = time.perf_counter() - started
    regions = checked_regions(name, returned, image)
    legend = Legend({number: (f"region {number}",) for number in range(regions.max() + 1)})
    return Mask(regions, legend, frozenset()), seconds
