"""`Run`: the results of a finished run."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ...db.connection import Cursor
from ...db.queries.results import view, view_columns, view_names
from ...db.queries.runs import Run as RunRecord
from ...db.queries.runs import all_runs, get_run
from ...db.workspace import Workspace as Storage
from ..errors import InputError
from ..masks.legend import class_name as spelled_class
from ..workflows.study.left_out import left_out_of_view, require_view
from ..workflows.study.naming import labelled
from ..workflows.study.settings import settings_of
from .arguments import PathLike, as_integer, as_path, as_text

if TYPE_CHECKING:
    from ..figures.charts import Figure
    from ..figures.study.results import Results
    from ..workflows.explore.compare import Side
    from .evaluation import Evaluation


class Run:
    """A finished run, from `Workspace.run` or `Workspace.open_run`.

    Attributes
    ----------
    id : int
        What commands and the dashboard know it by.
    name : str
    settings : dict
        Every setting, with the defaults filled in.

    Examples
    --------
    >>> run = workspace.run(classes="sky", segmenters=["kmeans", "grid"], folds=2)
    >>> run.table("scores")["segmenter"].tolist()
    ['human', 'kmeans', 'grid']
    >>> chart = run.figure("eigenregions", "sky")
    """

    def __init__(self, storage: Storage, record: RunRecord) -> None:
        self._storage, self._record = storage, record
        self.id, self.name = record.run_id, record.name
        self.settings: dict[str, Any] = settings_of(record).model_dump()

    def table_names(self) -> list[str]:
        """Return the names that `table` takes. Those of analyses that were left out are not."""
        with self._reading() as cursor:
            run = get_run(cursor, self.id)
            names = [name for name in view_names(cursor) if "run_id" in view_columns(cursor, name)]
        return [name for name in names if not left_out_of_view(run, name)]

    def table(self, name: str) -> pd.DataFrame:
        """Return the run's rows of a table, such as ``"scores"``, ``"distances"`` or ``"rates"``.

        The columns are those of ``eigenregions results NAME``.
        """
        name = as_text(name, "name").strip().lower()
        with self._reading() as cursor:
            if name in view_names(cursor) and "run_id" in view_columns(cursor, name):
                require_view(run := get_run(cursor, self.id), name)
                return labelled(view(cursor, name, self.id), settings_of(run))
        raise InputError(
            f"A run has no table {name!r}. Choose from: {', '.join(self.table_names())}."
        )

    def figure(self, name: str, class_name: str | None = None) -> "Figure":
        """Return one of the study's charts, as an Altair chart.

        Parameters
        ----------
        name : str
            Of all classes: ``"scores"``, ``"distances"``, ``"reconstruction"`` or ``"rates"``.
            Of one class: ``"eigenregions"``, ``"intervals"``, ``"time"`` or ``"subsets"``.
        class_name : str, optional
            The class, for a chart of one. By default the run's first.
        """
        from ..figures.charts import unchecked_charts
        from ..workflows.explore.findings import load_results
        from .display import notebook_chart

        name = as_text(name, "name").lower()
        with self._reading() as cursor:
            require_view(get_run(cursor, self.id), name)
            results = load_results(cursor, self.id)
        with unchecked_charts():
            chart = _draw(results, name, class_name)
        return notebook_chart(chart)

    def pick(self, class_name: str, photos: int = 50) -> pd.DataFrame:
        """Return a few photos whose eigenregions are closest to those of the whole class."""
        from ..workflows.study.picking import pick_photos

        name, size = spelled_class(as_text(class_name, "class_name")), as_integer(photos, "photos")
        pick_photos(self._storage, self._record, name, size)
        rows = self.table("picked_photos")
        return rows[(rows["class"] == name) & (rows["size"] == size)].reset_index(drop=True)

    def write_report(
        self,
        path: PathLike,
        *,
        photos: bool = False,
        compare: "Sequence[Run | int | tuple[Run | int, str]]" = (),
        evaluations: "Sequence[Evaluation | int]" = (),
        overwrite: bool = False,
    ) -> Path:
        """Write the findings, with every chart, as one HTML file that opens offline.

        With `photos`, it includes small copies of a few, and their names. It replaces an earlier
        report that has not been edited; any other file needs `overwrite`.

        `compare` adds what changed from each of some runs, given as to `Workspace.compare`.
        `evaluations` adds stored ones, or their ids.
        """
        from ..workflows.data.output_guard import export_outputs
        from ..workflows.explore.report import report
        from .evaluating import stored_id
        from .workspace import Workspace

        file = as_path(path, "path")
        if file.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"{file}: a report is HTML, so give a name that ends in .html.")
        outputs = export_outputs(self._storage, overwrite=overwrite)
        outputs.check(file)
        workspace = Workspace(self._storage.folder)
        sides = [side_of(side, workspace._finished) for side in _listed(compare)]
        ids = [stored_id(self._storage, each) for each in _listed(evaluations)]
        run = workspace._finished(self)  # as it is now, with any analyses that were added
        html = report(self._storage, run, with_photos=photos, baselines=sides, evaluations=ids)
        return outputs.write(file, html)

    def __repr__(self) -> str:
        return f"<Run {self.id} {self.name!r}: {self._record.photos:,} photos>"

    def _repr_html_(self) -> str:
        from .display import card_html

        what = "generated scenes" if self._record.generated else "photos"
        scores = self.table("scores")
        scores = scores[scores["segmenter"] != "human"]
        return card_html(
            f"Run {self.id}: {self.name}",
            f"{self._record.photos:,} {what}. Fit runs from 0 to 1, with its 95% interval.",
            scores[["class", "segmenter", "fit", "low", "high", "verdict", "photos"]],
            *(f"Note: {reason}." for reason in self.table("classes")["reason"].dropna()),
        )

    @contextmanager
    def _reading(self) -> Iterator[Cursor]:
        with self._storage.read() as cursor:
            if all(run.run_id != self.id for run in all_runs(cursor)):
                raise InputError(f"There is no run {self.id} any more: it has been deleted.")
            yield cursor


def side_of(given: object, finished: Callable[[object], RunRecord]) -> "Side":
    """Return one side of a comparison: a run, or a pair of one and a segmenter's name."""
    from ..workflows.explore.compare import Side

    run, segmenter = given if isinstance(given, tuple) and len(given) == 2 else (given, "")
    record, segmenter = finished(run), as_text(segmenter, "A segmenter's name")
    return Side.checked(record, settings_of(record).spec(segmenter))


def _listed(given: object) -> Sequence[object]:
    """Take a single item, or a pair of a run and a segmenter's name, as a list of one."""
    is_pair = isinstance(given, tuple) and len(given) == 2 and isinstance(given[1], str)
    return given if isinstance(given, list | tuple) and not is_pair else [given]


def _draw(results: "Results", name: str, class_name: str | None) -> "Figure":
    from ..figures.study import bases, rates, segmenters, subsets
    from ..figures.study.results import rows_of
    from ..names import HUMAN

    of_all: dict[str, Callable[[], Figure]] = {
        "scores": lambda: segmenters.fit_heatmap(results),
        "distances": lambda: segmenters.distance_heatmap(results),
        "reconstruction": lambda: bases.class_curves(results),
        "rates": lambda: rates.rates_heatmap(results, rates.default_segmenter(results)),
    }
    of_one: dict[str, Callable[[Results, str], Figure]] = {
        "eigenregions": bases.eigenregion_grid,
        "intervals": segmenters.fit_intervals,
        "time": segmenters.fit_against_time,
        "subsets": subsets.disjoint_curve,
    }
    if name in of_all:
        if class_name is not None:
            raise InputError(f"The chart {name!r} shows all classes: give no class_name.")
        return of_all[name]()
    if name not in of_one:
        raise InputError(f"There is no chart {name!r}. Choose from: {', '.join(of_all | of_one)}.")
    known = results.class_names
    chosen = known[0] if class_name is None else spelled_class(as_text(class_name, "class_name"))
    if chosen not in known:
        raise InputError(f"This run has no class {chosen!r}. It has: {', '.join(known)}.")
    if not results.basis(chosen, HUMAN) or (
        name == "subsets" and rows_of(results.subsets, chosen).empty
    ):
        raise InputError(f"This run has too few photos of {chosen!r} for the chart {name!r}.")
    return of_one[name](results, chosen)
