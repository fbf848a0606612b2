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
    group_by
        A regular expression whose first group, or whole match, in a file's stem names the photo's
        sequence. The data set keeps it for later imports; an empty one clears it.
    white_level
        The value of white in 16-bit photos. By default it is measured, once for each data set.
    replace
        Whether the data set loses the photos and masks that these files lack.
    choices
        The user's decisions about how the files are read.
    """

    name: str | None = None
    classes_file: Path | None = None
    renames: Mapping[str, str] = field(default_factory=dict)
    tags: Sequence[str] = ()
    kind: Kind = "imported"
    group_by: str | None = None
    white_level: int | None = None
    replace: bool = False
    choices: Choices = field(default_factory=Choices)
