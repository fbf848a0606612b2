"""Everything that a user can say about an import, for the command, the page and the library."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ....db.queries.catalogue import Kind
from ...formats.choices import Choices


@dataclass(frozen=True)
class ImportOptions:
    """How to read and store what is imported.

    Attributes
    ----------
    name
        The data set to make or add to. By default each folder makes its own.
    classes_file
        A legend, in place of any that lies with the masks.
    renames
        Old class name -> new name.
    tags
        Tags for every photo.
    choices
        The user's decisions about how the files are read.
    """

    name: str | None = None
    classes_file: Path | None = None
    renames: Mapping[str, str] = field(default_factory=dict)
    tags: Sequence[str] = ()
    kind: Kind = "imported"
    choices: Choices = field(default_factory=Choices)
