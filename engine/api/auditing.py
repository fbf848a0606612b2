"""What `Workspace.audit` and `Workspace.shift` return."""

from collections.abc import Iterable, Sequence

import pandas as pd

from ...db.queries import audits
from ...db.workspace import Workspace as Storage
from ..arrays import Floats
from ..audit.shift import ClassShift
from ..basis.coverage import GRID_WH
from ..errors import InputError
from ..figures.audit import shift as figures
from ..figures.audit.masks import cautions, leaks_answer, suspects_answer
from ..figures.audit.shift_charts import shift_maps
from ..figures.charts import Figure
from ..figures.markdown import as_text
from ..workflows.audit.auditing import choose, find_masks
from ..workflows.audit.pairing import group_leaks, ungroup_leaks
from .arguments import as_names
from .display import card_html, notebook_chart

_SHOWN_ROWS = 10


class Audit:
    """The suspect masks and the leaks of some data sets, from `Workspace.audit`.

    Its tables are read anew each time, so they show the choices made here and in the dashboard.
    A photo goes by its file's stem, its path in the data set, or ``DATA SET/PATH``.

    Examples
    --------
    >>> scenes = er.Workspace("audited")
    >>> _ = scenes.import_photos(er.write_scenes("to-audit", 24))
    >>> audit = scenes.audit()
    >>> len(audit.masks), len(audit.leaks)
    (24, 0)
    >>> audit.leave_out(audit.masks["photo"][0])
    >>> audit.masks["choice"][0]
    'left out'
    """

    def __init__(self, storage: Storage, dataset_ids: Sequence[int]) -> None:
        self._storage, self._ids = storage, list(dataset_ids)

    @property
    def masks(self) -> pd.DataFrame:
        """A row for each mask, the most suspect first.

        The columns are dataset, photo, score (0 to 1), reason, suspect (a score of 0.5 or more),
        choice, photo_id and mask_id.
        """
        with self._storage.read() as cursor:
            return audits.suspects(cursor, self._ids)

    @property
    def leaks(self) -> pd.DataFrame:
        """A row for each pair of related photos that lie in different splits or data sets."""
        with self._storage.read() as cursor:
            return audits.leaks(cursor, self._ids)

    @property
    def notes(self) -> list[str]:
        """What could not be checked, such as a data set with too few masks."""
        with self._storage.read() as cursor:
            records = [vars(r) for id_, r in audits.audits(cursor).items() if id_ in self._ids]
        return list(map(as_text, cautions(records)))

    def mark_fine(self, photos: str | Iterable[str]) -> None:
        """Note that these photos' masks are right."""
        self._choose(photos, audits.FINE)

    def leave_out(self, photos: str | Iterable[str]) -> None:
        """Leave these photos' masks out of later runs, training, tuning and evaluations."""
        self._choose(photos, audits.LEFT_OUT)

    def undo(self, photos: str | Iterable[str]) -> None:
        """Undo `mark_fine` or `leave_out`."""
        self._choose(photos, None)

    def group_leaks(self) -> int:
        """Put each leak's photos in one group, and return how many photos that concerns."""
        return group_leaks(self._storage, self._ids)

    def ungroup_leaks(self) -> int:
        """Undo `group_leaks`, and return how many photos that concerns."""
        return ungroup_leaks(self._storage, self._ids)

    def __repr__(self) -> str:
        return f"<Audit: {' '.join(self._sentences())}>"

    def _repr_html_(self) -> str:
        worst = self.masks[["dataset", "photo", "score", "reason", "choice"]][:_SHOWN_ROWS]
        return card_html("Audit", *self._sentences(), worst)

    def _sentences(self) -> list[str]:
        ranked = [suspects_answer(masks)] if len(masks := self.masks) else []
        return [*map(as_text, [*ranked, leaks_answer(self.leaks)]), *self.notes]

    def _choose(self, photos: str | Iterable[str], choice: audits.Choice | None) -> None:
        names = as_names(photos, "photos")
        with self._storage.read() as cursor:
            mask_ids = find_masks(cursor, self._ids, names)
        choose(self._storage, mask_ids, choice)


class Shift:
    """How the masks of two data sets or tags differ, from `Workspace.shift`.

    Attributes
    ----------
    table : DataFrame
        A row for each class, with the columns of ``eigenregions shift``: class, p_value, verdict
        (``shifted`` or ``no evidence``), and the frequency and size on each side.
    notes : list of str
        How photos were counted, such as videos that were taken for one group each.

    Examples
    --------
    >>> sets = er.Workspace("two-sets")
    >>> _ = sets.import_photos([er.write_scenes("a", 12), er.write_scenes("b", 12, seed=1)])
    >>> shift = sets.shift("a", "b")
    >>> shift.table.set_index("class").loc["sky", "verdict"]
    'no evidence'
    >>> shift.difference("sky").shape
    (6, 8)
    """

    def __init__(self, found: figures.Shift) -> None:
        self._found = found
        self.table: pd.DataFrame = found.table.copy()
        self.notes: list[str] = list(found.notes)

    def difference(self, name: str) -> Floats:
        """Return a class's mean coverage on the second side less the first's: (6, 8), -1 to 1."""
        first, second = self._class(name).maps.reshape(2, *GRID_WH[::-1])
        difference: Floats = second - first
        return difference

    def plot(self, name: str) -> Figure:
        """Draw a class on each side, the difference, and the eigenregion that moved most."""
        return notebook_chart(shift_maps(name, self._class(name)))

    def __repr__(self) -> str:
        return f"<Shift: {as_text(figures.shift_answer(self._found))}>"

    def _repr_html_(self) -> str:
        answer = as_text(figures.shift_answer(self._found))
        return card_html("Shift", answer, *self.notes, self.table.drop(columns="reason"))

    def _class(self, name: str) -> ClassShift:
        if name not in list(self._found.classes):
            raise InputError(f"There is no class {name!r}, only {', '.join(self._found.classes)}.")
        return self._found.classes[name]
