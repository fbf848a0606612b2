"""`Workspace`: photos, masks and runs on disk, shared with the commands and the dashboard."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, overload

import duckdb
import numpy as np
import pandas as pd

from ...db.errors import WorkspaceError
from ...db.queries import runs as run_queries
from ...db.queries.catalogue import dataset_summaries
from ...db.queries.results import trials_of, view
from ...db.workspace import Workspace as Storage
from ..errors import InputError
from ..masks.legend import class_name as spelled_class
from ..runtime.progress import Progress, silent
from .arguments import (
    PathLike,
    as_integer,
    as_jobs,
    as_names,
    as_path,
    as_scheduler,
    as_text,
    shown,
)
from .choices import SegmenterChoices, checked_settings, segmenter_choices
from .importing import ImportPlan, ImportResult, import_label_maps, import_photos
from .results import TrainedModel, Tuning
from .runs import Run, side_of

if TYPE_CHECKING:
    from .auditing import Audit, Shift
    from .evaluation import Evaluation

Names = str | Iterable[str] | None
_MEASURES = ("fit", "iou", "matched_iou", "missed", "rate", "distance")


class Workspace:
    """A folder of photos, masks and results. Commands and the dashboard may use it meanwhile.

    Parameters
    ----------
    folder : path, optional
        It is made if it is missing. By default the commands' workspace:
        ``$EIGENREGIONS_WORKSPACE``, else your user data folder.
    jobs : int, optional
        Threads for long work. By default one per core.
    progress : callable, optional
        Called during long work with the stage's name, the steps done and the steps in all.

    Examples
    --------
    >>> workspace = er.Workspace("example")
    >>> workspace.import_photos(er.write_scenes("scenes", 12)).datasets["photos"].tolist()
    [12]
    >>> run = workspace.run(classes=["sky"], segmenters=["kmeans", "grid"], folds=3)
    >>> workspace.sql("SELECT segmenter FROM scores ORDER BY fit")["segmenter"].tolist()
    ['grid', 'kmeans', 'human']
    """

    def __init__(
        self,
        folder: PathLike | None = None,
        *,
        jobs: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        path = None if folder is None else as_path(folder, "folder")
        if path and path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file, and a workspace is a folder.")
        if progress is not None and not callable(progress):
            raise InputError(f"progress must be a function, not {shown(progress)}.")
        self._jobs, self._progress = as_jobs(jobs), progress or silent
        self._storage = Storage(path)
        self.folder: Path = self._storage.folder

    @overload
    def import_photos(
        self, paths: PathLike | Iterable[PathLike], *, dry_run: Literal[True], **options: Any
    ) -> ImportPlan: ...
    @overload
    def import_photos(
        self,
        paths: PathLike | Iterable[PathLike],
        *,
        dry_run: Literal[False] = False,
        **options: Any,
    ) -> ImportResult: ...
    def import_photos(
        self,
        paths: PathLike | Iterable[PathLike],
        *,
        name: str | None = None,
        classes: PathLike | None = None,
        rename: Mapping[str, str] | None = None,
        tags: Names = None,
        group_by: str | None = None,
        white_level: int | None = None,
        replace: bool = False,
        dry_run: bool = False,
        **choices: Any,
    ) -> ImportResult | ImportPlan:
        """Import photos and their masks, as ``eigenregions import`` does.

        Importing the same files again adds nothing. A file that cannot be read is skipped, listed
        in the result and warned of; if nothing can be imported, `InputError` is raised.

        Parameters
        ----------
        paths : path or sequence of paths
            Data sets, folders of them, photos or archives.
        name : str, optional
            The data set to make or add to. By default one for each folder.
        classes : path, optional
            A legend, with the columns ``value,class``.
        rename : dict, optional
            New names of classes, such as ``{"tree": "vegetation"}``.
        tags : str or sequence of str, optional
            Tags for every photo.
        group_by : str, optional
            A regular expression whose first group, or whole match, in a file's stem names its
            video or patient. Such a sequence is never parted between folds.
        white_level : int, optional
            The value of white in 16-bit photos, such as 4095. By default it is measured.
        replace : bool
            Whether the data set loses the photos and masks that these files lack.
        dry_run : bool
            Whether to store nothing, and return the `ImportPlan`.
        **choices
            Overrides for parts of the plan, named like the command's options: ``read_as``,
            ``photos``, ``masks``, ``exclude``, ``pair_by``, ``encoding``, ``matrix``,
            ``count_from``, ``mask_frame``, ``stretch``, ``unannotated`` and ``split``.
        """
        return import_photos(
            self._storage, paths, name=name, classes=classes, rename=rename, tags=tags,
            group_by=group_by, white_level=white_level, replace=replace, dry_run=dry_run,
            choices=choices, jobs=self._jobs, progress=self._progress,
        )  # fmt: skip

    @overload
    def import_maps(
        self, path: PathLike, name: str, *, dry_run: Literal[True], **options: Any
    ) -> ImportPlan: ...
    @overload
    def import_maps(
        self, path: PathLike, name: str, *, dry_run: Literal[False] = False, **options: Any
    ) -> ImportResult: ...
    def import_maps(
        self,
        path: PathLike,
        name: str,
        *,
        datasets: Names = None,
        classes: PathLike | None = None,
        rename: Mapping[str, str] | None = None,
        dry_run: bool = False,
        **choices: Any,
    ) -> ImportResult | ImportPlan:
        """Import label maps of photos that are here, for runs to rank as the segmenter `name`.

        `datasets` are those that the maps are of. The rest is as in `import_photos`.
        """
        return import_label_maps(
            self._storage, path, name, datasets=datasets, classes=classes, rename=rename,
            dry_run=dry_run, choices=choices, jobs=self._jobs, progress=self._progress,
        )  # fmt: skip

    def datasets(self) -> pd.DataFrame:
        """Return a row for each data set: its name, kind, format, photos, masks and classes."""
        with self._storage.read() as cursor:
            rows = [vars(summary) for summary in dataset_summaries(cursor)]
        return pd.DataFrame(rows, columns=["name", "kind", "format", "photos", "masks", "classes"])

    def audit(self, datasets: Names = None, *, scheduler: str | None = None) -> "Audit":
        """Look for wrong masks and for leaks between splits, as ``eigenregions audit`` does.

        It changes no mask or group. The first time, it downloads pretrained weights of 88 MB.

        Parameters
        ----------
        datasets : str or sequence of str, optional
            By default all that were imported.
        scheduler : str, optional
            The address of a Dask scheduler, for the work on photos.
        """
        from ..workflows.audit.auditing import run_audit
        from .auditing import Audit

        names, address = as_names(datasets, "datasets"), as_scheduler(scheduler)
        ids = run_audit(
            self._storage, names, jobs=self._jobs, scheduler=address, progress=self._progress
        )
        return Audit(self._storage, ids)

    def shift(
        self, a: str, b: str, *, datasets: Names = None, scheduler: str | None = None
    ) -> "Shift":
        """Say which classes differ between two sets of masks, as ``eigenregions shift`` does.

        Parameters
        ----------
        a, b : str
            Each is a data set or a tag; ``"dataset:NAME"`` or ``"tag:NAME"`` where it is both.
        datasets : str or sequence of str, optional
            Where tags are looked for. By default in all that were imported.
        scheduler : str, optional
            The address of a Dask scheduler, for the work on masks.
        """
        from ..workflows.audit.shifting import compare_sides
        from .auditing import Shift

        found = compare_sides(
            self._storage, as_text(a, "a"), as_text(b, "b"), as_names(datasets, "datasets"),
            jobs=self._jobs, scheduler=as_scheduler(scheduler),
            progress=self._progress,
        )  # fmt: skip
        return Shift(found)

    def run(
        self,
        *,
        classes: Names = None,
        segmenters: SegmenterChoices = None,
        datasets: Names = None,
        analyses: Names = None,
        afresh: bool = False,
        name: str = "",
        scheduler: str | None = None,
        **settings: Any,
    ) -> Run:
        """Segment the photos and compare the regions with the masks, as ``eigenregions run`` does.

        Parameters
        ----------
        classes : str or sequence of str, optional
            By default sky, vegetation and skin, else the three commonest.
        segmenters : sequence or dict, optional
            Each is a name with any settings, such as ``"kmeans:k=4"``, a `Segmenter`, or a
            function. A function takes the working image (uint8, shape (height, width, 3)) and
            returns integer or boolean labels of shape (height, width). A dict's keys name them
            in the results. By default the paper's four and ``grid``.
        datasets : str or sequence of str, optional
            By default all that were imported.
        analyses : str or sequence of str, optional
            What to compute beside fit and eigenregions: of ``subsets``, ``classifiers``,
            ``network``, ``errors`` and ``detectors``; ``all``; or ``scores`` for no more. By
            default all, but the detectors only where sky is studied or photos have their tags.
        afresh : bool
            Compute even the analyses that an earlier run has for the same input.
        name : str
            What to call the run.
        scheduler : str, optional
            The address of a Dask scheduler, for the work on photos.
        **settings
            ``size`` and ``grid``, as (width, height); ``colours``, as ``{"sky": "blue"}``;
            ``tags``, ``orientation``, ``matching``, ``min_share``, ``purity``, ``threshold``,
            ``folds``, ``seed`` and ``thorough``. They mean what the command's options do.

        Returns
        -------
        run : Run
        """
        from ..workflows.study.functions import queue_function_run
        from ..workflows.study.plan import queue_run

        names, labels, functions = segmenter_choices(segmenters)
        settings["analyses"] = analyses
        chosen = checked_settings(
            settings, classes=classes, datasets=datasets, segmenters=names, labels=labels
        )
        name = as_text(name, "name")
        scheduler = as_scheduler(scheduler)
        if not functions:
            run_id = queue_run(self._storage, chosen, name, afresh=afresh)
            return self._execute(run_id, scheduler, {})
        run_id, milliseconds = queue_function_run(
            self._storage, chosen, functions, name, afresh=afresh, progress=self._progress
        )
        return self._execute(run_id, scheduler, milliseconds)

    def runs(self) -> pd.DataFrame:
        """Return a row for each run, the newest first, as ``eigenregions runs list`` does."""
        from ..workflows.study.status import run_status

        with self._storage.read() as cursor:
            found = run_queries.all_runs(cursor)
        rows = [vars(run) | {"status": run_status(self._storage, run)} for run in found]
        columns = ["run_id", "name", "status", "photos", "created", "seconds", "note", "message"]
        return pd.DataFrame(rows, columns=columns)

    def open_run(self, run_id: int | None = None) -> Run:
        """Return a finished run: by default, the latest."""
        return Run(self._storage, self._finished(run_id))

    def resume_run(self, run_id: int, *, scheduler: str | None = None) -> Run:
        """Go on with a run that was interrupted or failed, from its last checkpoint."""
        return self._execute(self._record(run_id).run_id, as_scheduler(scheduler), {})

    def add_analyses(self, run: Run | int, analyses: Names, *, scheduler: str | None = None) -> Run:
        """Add analyses that a finished run left out, on the photos and masks that it had.

        They are named as in `run`. Those that it has stay as they are.
        """
        from ..workflows.study.execute import add_analyses

        run_id, names = self._finished(run).run_id, as_names(analyses, "analyses")
        add_analyses(
            self._storage, run_id, names,
            jobs=self._jobs, scheduler=as_scheduler(scheduler), progress=self._progress,
        )  # fmt: skip
        return self.open_run(run_id)

    def delete_run(self, run: Run | int) -> None:
        """Delete a run and its results. Photos and masks stay."""
        from ..workflows.study.status import delete_run

        delete_run(self._storage, self._record(run).run_id)

    def compare(
        self,
        baseline: Run | int | tuple[Run | int, str],
        *others: Run | int | tuple[Run | int, str],
        measures: Names = "fit",
        classes: Names = None,
    ) -> pd.DataFrame:
        """Return how results differ, paired by photo, as ``eigenregions compare`` does.

        Parameters
        ----------
        baseline, *others : Run, run id, or a pair of one and a segmenter's name
        measures : str or sequence of str
            Of ``fit``, ``iou`` (for maps that name classes), ``matched_iou``, ``missed``, ``rate``
            and ``distance``.
        classes : str or sequence of str, optional
            By default all.

        Returns
        -------
        differences : DataFrame
            ``before``, ``after``, their ``difference``, its 95% interval from ``low`` to
            ``high``, and a ``verdict``, for each measure, class and segmenter.
        """
        from ..workflows.explore.compare import result_differences

        sides = [side_of(side, self._finished) for side in (baseline, *others)]
        chosen = list(dict.fromkeys(as_names(measures, "measures")))
        if not chosen or not set(chosen) <= set(_MEASURES):
            raise InputError(f"measures must be some of {', '.join(_MEASURES)}, not {chosen}.")
        wanted = [spelled_class(name) for name in as_names(classes, "classes")]
        rows = result_differences(self._storage, sides[0], sides[1:], chosen, wanted)
        if rows.empty:
            raise InputError("There is nothing to compare: give two sides that share a class.")
        return rows

    def evaluate(self, truths: Any, predictions: Any, **options: Any) -> "Evaluation":
        """Score models and store the result, as ``eigenregions evaluate`` does.

        Parameters
        ----------
        truths, predictions
            As in `er.evaluate`, or the names of a data set and of imported segmenters.
        **options
            Those of `er.evaluate` but ``jobs``; ``name``, what to call the evaluation; and
            ``only_tags``, to score only the photos with these tags or this split.
        """
        from .evaluating import evaluate_in

        return evaluate_in(
            self._storage, truths, predictions, self._jobs, self._progress, **options
        )

    def open_evaluation(self, evaluation_id: int | None = None) -> "Evaluation":
        """Return a stored evaluation: by default, the latest."""
        from .evaluating import open_stored

        return open_stored(self._storage, evaluation_id)

    def tune(
        self,
        segmenter: str,
        class_name: str,
        *,
        by: Literal["fit", "distance"] = "fit",
        trials: int = 60,
        datasets: Names = None,
        scheduler: str | None = None,
        **settings: Any,
    ) -> Tuning:
        """Search a segmenter's parameters for a class, as ``eigenregions tune`` does.

        Parameters
        ----------
        segmenter : str
            A built-in segmenter or a plug-in, with any settings to start from.
        class_name : str
        by : {"fit", "distance"}
            What to improve.
        trials : int
            Settings to try, from 2 to 2,000.
        datasets, scheduler, **settings
            As in `run`.
        """
        from ..workflows.study.tuning import tune_segmenter

        if by not in ("fit", "distance"):
            raise InputError(f"by must be 'fit' or 'distance', not {shown(by)}.")
        chosen = checked_settings(
            settings,
            classes=as_text(class_name, "class_name"),
            datasets=datasets,
            segmenters=[as_text(segmenter, "segmenter")],
        )
        tuning_id = tune_segmenter(
            self._storage, chosen, objective=by, trials=as_integer(trials, "trials", 2, 2000),
            jobs=self._jobs, scheduler=as_scheduler(scheduler), progress=self._progress,
        )  # fmt: skip
        with self._storage.read() as cursor:
            tunings, tried = view(cursor, "tunings"), trials_of(cursor, tuning_id)
        summary = tunings[tunings["tuning_id"] == tuning_id].iloc[0]
        return Tuning(str(summary["winner"]), summary, tried)

    def train(
        self,
        *,
        classes: Names = None,
        datasets: Names = None,
        all_classes: bool = False,
        features: Literal["dinov2", "classic"] | None = None,
        patches: int | None = None,
        seed: int = 0,
        scheduler: str | None = None,
    ) -> TrainedModel:
        """Train a model for `classify` on the masks, as ``eigenregions train`` does.

        It replaces the workspace's earlier one.

        Parameters
        ----------
        classes, datasets, seed, scheduler
            As in `run`, with up to 150 classes.
        all_classes : bool
            Learn every class that has enough photos, or the 150 commonest.
        features : {"dinov2", "classic"}, optional
            By default the pretrained ones, whose weights are downloaded once. Where they cannot
            be had, the classic ones, with a warning.
        patches : int, optional
            How finely ``dinov2`` looks at a photo. By default 884, or 432 for small photos.
        """
        from ..workflows.apply.classifying import model_path
        from ..workflows.apply.training import TrainingOptions, train_model
        from ..workflows.jobs.cluster import open_workers

        options = TrainingOptions(
            as_names(classes, "classes"), as_names(datasets, "datasets"), seed, all_classes,
            features, None if patches is None else as_integer(patches, "patches"),
        )  # fmt: skip
        with open_workers(self._jobs, as_scheduler(scheduler)) as (_, workers):
            trained = train_model(self._storage, options, workers, self._progress)
        if trained.fallback:
            warnings.warn(trained.fallback, stacklevel=2)
        path, saved = model_path(self._storage, trained.chosen.name), trained.chosen.saved
        used = "dinov2" if saved.model.pretrained else "classic"
        return TrainedModel(path, pd.DataFrame(saved.report), trained.left_out, used)

    def sql(
        self, query: str, parameters: Sequence[object] | Mapping[str, object] | None = None
    ) -> pd.DataFrame:
        """Return the rows of one query that reads, in DuckDB's SQL.

        Parameters
        ----------
        query : str
            Over the documented views, such as ``results.scores``. ``results.`` may be left out.
        parameters : sequence or dict, optional
            Values for ``?`` or ``$name`` in the query.
        """
        query = as_text(query, "query")
        if isinstance(parameters, Mapping):
            parameters = {name: _plain(value) for name, value in parameters.items()}
        elif isinstance(parameters, list | tuple):
            parameters = list(map(_plain, parameters))
        with self._storage.read() as cursor:
            try:
                statements = cursor.extract_statements(query)
                if [each.type for each in statements] != [duckdb.StatementType.SELECT]:
                    raise InputError("sql takes one query that only reads, such as a SELECT.")
                cursor.execute("SET search_path = 'results,main'")
                return cursor.execute(query, parameters).df()
            except duckdb.Error as error:
                raise InputError(f"The query failed: {error}") from None

    def __repr__(self) -> str:
        return f"Workspace({str(self.folder)!r})"

    def __reduce__(self) -> tuple[type[Self], tuple[Path]]:
        return type(self), (self.folder,)

    def _repr_html_(self) -> str:
        from .display import card_html

        datasets = self.datasets()
        runs = self.runs()[["run_id", "name", "status", "photos"]].head(10)
        empty = "" if len(datasets) else "It has no photos yet: call import_photos."
        return card_html(f"Workspace {self.folder}", empty, datasets, runs)

    def _execute(self, run_id: int, scheduler: str | None, timings: Mapping[str, float]) -> Run:
        from ..workflows.study.execute import execute_run

        execute_run(
            self._storage, run_id, jobs=self._jobs, scheduler=scheduler, progress=self._progress,
            milliseconds=timings,
        )  # fmt: skip
        return self.open_run(run_id)

    def _record(self, run: object) -> run_queries.Run:
        if isinstance(run, Run) and run._storage.folder != self.folder:
            raise InputError(f"Run {run.id} is of another workspace, {run._storage.folder}.")
        run_id = run.id if isinstance(run, Run) else as_integer(run, "A run's id")
        with self._storage.read() as cursor:
            try:
                return run_queries.get_run(cursor, run_id)
            except WorkspaceError:
                raise InputError(f"There is no run {run_id}. `runs()` lists them.") from None

    def _finished(self, run: object) -> run_queries.Run:
        if run is None:
            with self._storage.read() as cursor:
                done = [found for found in run_queries.all_runs(cursor) if found.status == "done"]
            if not done:
                raise InputError("No run has finished yet. `run()` makes one.")
            return done[0]
        if (record := self._record(run)).status != "done":
            number = record.run_id
            raise InputError(f"Run {number} has not finished. `resume_run({number})` goes on.")
        return record


def _plain(value: object) -> object:
    """Return a NumPy number, such as a DataFrame's cell, as the Python one that DuckDB takes."""
    return value.item() if isinstance(value, np.number | np.bool_) else value
