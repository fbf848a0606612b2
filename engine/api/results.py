"""What `Workspace.tune` and `Workspace.train` return."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd


@dataclass(frozen=True, eq=False)
class Tuning:
    """A search of a segmenter's parameters, from `Workspace.tune`.

    Attributes
    ----------
    winner : str
        The best setting on the training split, as `segment` and `Workspace.run` take it.
    summary : Series
        Its row of ``results.tunings``: the ``gain`` in fit on the test split, from ``low`` to
        ``high`` at 95%.
    trials : DataFrame
        Each setting that was tried, with its fit and distance on the training split.

    Examples
    --------
    >>> tuning = workspace.tune("grid", "sky", trials=3)
    >>> len(tuning.trials), tuning.winner.startswith("grid")
    (3, True)
    """

    winner: str
    summary: "pd.Series[Any]" = field(repr=False)
    trials: pd.DataFrame = field(repr=False)

    def _repr_html_(self) -> str:
        from .display import card_html

        columns = ["start", "start_test_fit", "winner_test_fit", "gain", "low", "high"]
        reason = self.summary["reason"]
        return card_html(
            f"Tuned for {self.summary['class']}: {self.winner}",
            self.summary[[*columns, "test_photos"]].to_frame().T,
            f"Note: {reason}." if isinstance(reason, str) else "",
        )


@dataclass(frozen=True, eq=False)
class TrainedModel:
    """A model from `Workspace.train`. Give it to `classify` as ``model``.

    Attributes
    ----------
    path : Path
        Its file, which the next training in this workspace replaces.
    report : DataFrame
        How it does on the test split, which it never saw.
    left_out : list of str
        Why any default class was left out.
    features : str
        ``dinov2`` or ``classic``.
    """

    path: Path
    report: pd.DataFrame = field(repr=False)
    left_out: list[str] = field(repr=False)
    features: str

    def __fspath__(self) -> str:
        return str(self.path)

    def _repr_html_(self) -> str:
        from .display import card_html

        return card_html(f"Model {self.path}", self.report, *self.left_out)
