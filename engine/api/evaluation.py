"""`Evaluation`: what `evaluate` returns."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ..basis.errors import ERRORS, Error, error_basis, error_coverages, error_differences
from ..errors import InputError
from ..figures.evaluate import answers
from ..figures.markdown import as_text
from ..formats.dataset import some
from ..masks.legend import class_name as spelled_class
from ..stats.evaluation import AREAS, MEAN, class_measures
from ..stats.evaluation import Evaluation as Tables
from ..stats.overlap import ERROR_GRID_WH

if TYPE_CHECKING:
    from ..arrays import Floats
    from ..figures.charts import Figure


class Evaluation:
    """The scores of some models on one truth, from `evaluate`.

    Attributes
    ----------
    scores : DataFrame
        A row for each ``segmenter`` and ``class``, where ``mean`` is the mIoU: ``pooled_iou`` with
        its 95% interval ``low`` to ``high``; the ``verdict`` (best, tied or behind) and the paired
        ``gap`` to the best; ``dice``, ``precision``, ``recall`` and ``boundary_f``. For regions, a
        row for each ``measure``, with its ``value``.
    problems : DataFrame
        Each missing, extra, unreadable or misshapen map, and each with values outside the legend.
    notes : list of str
        The problems in brief, and whatever else limits the scores.
    id : int or None
        What commands and the dashboard know it by, if it is from `Workspace.evaluate`.

    Examples
    --------
    >>> masks = [np.eye(6, dtype=int)] * 2
    >>> maps = {"a": masks, "b": [masks[0][::-1]] * 2}
    >>> result = er.evaluate(masks, maps, classes=["sky", "tree"])
    >>> result.photos["wrong_share"].round(2).tolist()
    [0.33, 0.33, 0.0, 0.0]
    """

    def __init__(
        self, tables: Tables, stored_as: int | None = None, folder: Path | None = None
    ) -> None:
        self._tables, self._folder, self.id = tables, folder, stored_as
        self.scores: pd.DataFrame = tables.scores.copy()
        self.problems: pd.DataFrame = tables.problems.copy()
        self.notes: list[str] = list(answers.cautions(tables))

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """For each ``segmenter``, true ``class`` and ``predicted`` one: pixels, share, photos."""
        return self._tables.pooled_confusion()

    @cached_property
    def photos(self) -> pd.DataFrame:
        """A row for each ``segmenter`` and ``photo``, the worst first, by the mask's position."""
        return self._tables.photo_scores()

    @cached_property
    def photo_classes(self) -> pd.DataFrame:
        """A row for each ``class`` on each photo: pixels hit, missed and invented, and ``iou``."""
        rows = self._of_classes().rows
        return self._tables.named(
            rows.assign(iou=class_measures(rows[AREAS].to_numpy())["pooled_iou"])
        )

    def breakdown(self) -> pd.DataFrame:
        """Return `scores` for each ``tag`` by itself."""
        return self._tables.breakdown()

    def error_eigenregions(
        self, segmenter: str, class_name: str = MEAN, error: Error = "missed", *, less: str = ""
    ) -> "tuple[Floats, Floats, Floats]":
        """Return where in the frame a model errs.

        Parameters
        ----------
        segmenter, class_name : str
            By default the errors of all classes are summed.
        error : {"missed", "invented"}
        less : str, optional
            Another model, whose errors are taken off photo by photo.

        Returns
        -------
        mean : ndarray of float, shape (6, 8)
            The share of each cell that is wrong, on average.
        components : ndarray of float, shape (n, 6, 8)
            The eigenregions of the photos' errors, of unit length, the most important first.
        variance_shares : ndarray of float, shape (n,)
        """
        subject = self._checked(class_name, error, segmenter, less or segmenter)
        if less:
            coverages = error_differences(self._tables, segmenter, less, *subject)
        else:
            coverages = error_coverages(self._tables, segmenter, *subject)
        if coverages.empty:
            raise InputError(f"{segmenter} has no map of a photo that could show this error.")
        basis, shape = error_basis(coverages), ERROR_GRID_WH[::-1]
        return basis.mean.reshape(shape), basis.vectors.reshape(-1, *shape), basis.variance_shares

    def plot_errors(self, class_name: str = MEAN, error: Error = "missed") -> "Figure":
        """Return an Altair chart of each model's mean error and first error eigenregions."""
        from ..figures.evaluate.charts import error_tiles
        from .display import notebook_chart

        return notebook_chart(error_tiles(self._tables, *self._checked(class_name, error)))

    def __repr__(self) -> str:
        return f"<Evaluation: {as_text(answers.verdict_answer(self._tables.scores))}>"

    def _repr_html_(self) -> str:
        from .display import card_html

        scores = self._tables.scores
        rows = answers.main_rows(scores) if "class" in scores else scores
        verdict = as_text(answers.verdict_answer(scores))
        return card_html("Evaluation", verdict, *self.notes, rows.dropna(axis=1, how="all"))

    def _of_classes(self) -> Tables:
        if self._tables.kind != "classes":
            raise InputError("This is an evaluation of regions, which have no classes.")
        return self._tables

    def _checked(self, class_name: str, error: Error, *segmenters: str) -> tuple[str, Error]:
        name, tables = spelled_class(str(class_name)), self._of_classes()
        given: list[tuple[str, list[str]]] = [
            (name, [MEAN, *tables.classes]),
            (error, list(ERRORS)),
        ]
        for value, known in [*given, *((each, list(tables.segmenters)) for each in segmenters)]:
            if value not in known:
                raise InputError(f"There is no {value!r}. Choose from: {some(known, 20)}.")
        return name, error
