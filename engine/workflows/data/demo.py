"""The demo: generated scenes, and a run on them."""

from functools import partial

from ....db.queries.catalogue import datasets
from ....db.workspace import Workspace
from ...runtime.progress import Progress, silent
from ...runtime.workers import threads
from ...scenes.scene import start_dataset, write_scene
from ..jobs.scratch import scratch_folder
from ..study.plan import queue_run
from ..study.settings import Settings
from .datasets import free_name
from .import_options import ImportOptions
from .importing import import_paths


def queue_demo(
    workspace: Workspace, scenes: int, *, jobs: int | None = None, progress: Progress = silent
) -> int:
    """Import `scenes` generated scenes, queue a run on them, and return its id."""
    with workspace.read() as cursor:
        known = datasets(cursor)
    earlier = (dataset.name for dataset in known.values() if dataset.kind == "generated")
    name = next(earlier, free_name("demo", known))
    with scratch_folder(workspace) as folder:
        start_dataset(folder)
        with threads(jobs) as workers:
            for done, _ in enumerate(workers.map(partial(write_scene, folder), range(scenes)), 1):
                progress("Painting scenes", done, scenes)
        options = ImportOptions(name=name, kind="generated", replace=True)
        import_paths(workspace, [folder], options, jobs=jobs, progress=progress)
    return queue_run(workspace, Settings.checked(datasets=[name]), "Demo")
