"""A plan as rows for people to read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ..text import printable
from .choices import AmbiguityError
from .dataset import GIVEN, Dataset, Decision, one_per_cause, some
from .detect.names import parent
from .planning import inside_path, passed_over_by_reason
from .readers.table import PLAIN, UNREADABLE

COLUMNS = ("dataset", "part", "count", "value", "reason", "option")
FILE_COLUMNS = ("dataset", "file", "role", "annotation", "split", "reason")

_OPTIONS = {
    "format": "--read-as", "photos": "--photos", "masks": "--masks", "pairing": "--pair-by",
    "legend": "--classes", "encoding": "--encoding", "frame": "--mask-frame",
    "stretch": "--stretch", "unannotated": "--unannotated", "splits": "--split",
}  # fmt: skip

Row = dict[str, object]


@dataclass
class Plan:
    """What an import would do.

    Attributes
    ----------
    rows
        Each part of each data set's plan, with `COLUMNS`.
    files
        What becomes of each file, with `FILE_COLUMNS`.
    questions
        What has to be decided first.
    problems
        The files that cannot be used, as far as that shows without decoding them.
    """

    rows: list[Row] = field(default_factory=list)
    files: list[Row] = field(default_factory=list)
    questions: list[AmbiguityError] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, dataset: Dataset, format_given: bool = False) -> None:
        """Add the plan of one data set."""
        name, entries = dataset.name, dataset.entries
        if dataset.format != UNREADABLE:
            found = "no annotations were found" if dataset.format == PLAIN else "recognised"
            self.add_row(name, "format", dataset.format, GIVEN if format_given else found)
            self.add_row(name, "photos", _places(e.relative for e in entries), count=len(entries))
            bare = [entry.relative for entry in entries if not entry.annotated]
            masks = _places(sorted(inside_path(path, dataset) for path in dataset.used))
            self.add_row(name, "masks", masks, count=len(entries) - len(bare))
            self.add_row(name, "no annotation", some(bare, 2), count=len(bare))
        self.add_decisions(name, dataset.decisions)
        for reason, files in passed_over_by_reason(dataset).items():
            self.add_row(name, "passed over", some(files, 2), reason, len(files))
        self.add_problems(name, dataset.skipped)
        if dataset.question:
            self.add_question(name, dataset.question)
        self.notes += dataset.notes
        self.files += _files(dataset)

    def add_row(
        self, dataset: str, part: str, value: str, reason: str = "", count: int | None = None
    ) -> None:
        """Add one part."""
        cells = dataset, part, count, value, reason, _OPTIONS.get(part, "")
        self.rows.append(_row(COLUMNS, cells))

    def add_decisions(self, dataset: str, decisions: Iterable[Decision]) -> None:
        """Add a row for each part and reason."""
        values = defaultdict(list)
        for part, value, reason in dict.fromkeys(decisions):
            values[part, reason].append(value)
        for (part, reason), alike in values.items():
            self.add_row(dataset, part, some(alike, 2), reason)

    def add_problems(self, dataset: str, problems: Sequence[str]) -> None:
        """Add what cannot be used."""
        self.problems += problems
        for message in one_per_cause(problems):
            self.add_row(dataset, "skipped", message)

    def add_question(self, dataset: str, question: AmbiguityError) -> None:
        """Add what has to be decided."""
        self.questions.append(question)
        self.add_row(dataset, "question", str(question))


def _row(columns: Sequence[str], cells: Sequence[object]) -> Row:
    texts = (printable(cell) if isinstance(cell, str) else cell for cell in cells)
    return dict(zip(columns, texts, strict=True))


def _places(files: Iterable[str]) -> str:
    """Name a few files, or else their folders."""
    files = list(files)
    places = files if len(files) <= 2 else {f"{parent(file) or '.'}/": None for file in files}
    return some(places, 3)


def _files(dataset: Dataset) -> Iterator[Row]:
    def row(*cells: object) -> Row:
        return _row(FILE_COLUMNS, (dataset.name, *cells))

    start = str(dataset.root / "_")[:-1]
    for entry in dataset.entries:
        source = entry.annotation.name.removeprefix(start) if entry.annotation else None
        source = "regions" if entry.segmentations else source
        yield row(entry.relative, "photo", source, entry.split, None)
    for path in sorted(dataset.used):
        yield row(inside_path(path, dataset), "annotation", None, None, None)
    for path, reason in dataset.passed_over.items():
        yield row(inside_path(path, dataset), "passed over", None, None, reason)
