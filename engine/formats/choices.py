"""What a user can decide about how files are read, and the error that asks for a decision."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, get_args

from ..errors import InputError
from ..text import shell_command

Split = Literal["train", "val", "test"]
SplitChoice = Literal["train", "val", "test", "none"]
MaskFrame = Literal["upright", "stored"]
Encoding = Literal["values", "greys", "colours", "soft", "instances"]
Unannotated = Literal["empty", "unlabelled"]
FormatName = Literal[
    "coco", "labelme", "label-studio", "cvat", "yolo", "ade20k", "cityscapes", "voc",
    "masks", "class-masks", "regions", "photos",
]  # fmt: skip

_ALLOWED: dict[str, tuple[object, ...]] = {
    "read_as": get_args(FormatName),
    "encoding": get_args(Encoding),
    "count_from": (0, 1),
    "mask_frame": get_args(MaskFrame),
    "unannotated": get_args(Unannotated),
    "split": get_args(SplitChoice),
}
_PATTERNS = ("photos", "masks", "exclude")


@dataclass(frozen=True)
class Choices:
    """Overrides for the parts of a plan. What is left out is decided from the files.

    Each is also an option of ``eigenregions import``, with ``-`` for ``_``.

    Attributes
    ----------
    read_as
        The format. ``photos`` reads no annotations.
    photos, masks, exclude
        Paths or patterns, such as ``gt/*_final.png``, of the photos, of the annotation files, and
        of files to leave out. A folder stands for all that is in it.
    pair_by
        A regular expression. A mask and a photo pair if it finds the same text (its first group,
        if it has one) in their stems, whatever their folders.
    encoding
        What a legend refers to: a file's ``values`` (palette indices), its ``greys`` or its
        ``colours``. For the mask of one class: ``soft`` is cut half way, and with ``instances``
        every value but 0 is inside.
    matrix
        The variable to read from MATLAB files, such as ``gt.labels`` or ``segs{2}``.
    count_from
        The value of the first name in a plain list of classes. With 1, 0 is the background.
    mask_frame
        Whether masks were drawn on the ``upright`` photo, or on its pixels as ``stored`` before
        the EXIF orientation is applied.
    stretch
        Whether masks of another shape than their photos cover the whole frame.
    unannotated
        Whether a listed photo without shapes is ``empty`` of every class, or ``unlabelled``.
    split
        The split of every photo, or ``none``.
    """

    read_as: FormatName | None = None
    photos: Sequence[str] = ()
    masks: Sequence[str] = ()
    exclude: Sequence[str] = ()
    pair_by: str | None = None
    encoding: Encoding | None = None
    matrix: str | None = None
    count_from: int | None = None
    mask_frame: MaskFrame | None = None
    stretch: bool | None = None
    unannotated: Unannotated | None = None
    split: SplitChoice | None = None

    def __post_init__(self) -> None:
        for name, allowed in _ALLOWED.items():
            if (value := getattr(self, name)) not in (None, *allowed):
                raise InputError(f"{name} is one of {', '.join(map(str, allowed))}, not {value!r}.")
        for name in _PATTERNS:
            given = getattr(self, name)
            patterns = given if isinstance(given, list | tuple) else [given]
            object.__setattr__(self, name, tuple(map(str, patterns)))
        try:
            re.compile(self.pair_by or "")
        except re.error as error:
            raise InputError(f"{self.pair_by!r} is not a regular expression: {error}.") from error

    def __or__(self, other: "Choices") -> "Choices":
        """Return both sets of choices. Patterns add up; otherwise `other` wins."""
        changes = other._given()
        for name in _PATTERNS:
            changes[name] = tuple(dict.fromkeys([*getattr(self, name), *getattr(other, name)]))
        return replace(self, **changes)

    def arguments(self) -> list[str]:
        """Return the options of ``eigenregions import`` that make these choices."""
        arguments = []
        for name, value in self._given().items():
            option = name.replace("_", "-")
            if isinstance(value, bool):
                arguments.append(f"--{option}" if value else f"--no-{option}")
            else:
                values = value if name in _PATTERNS else [value]
                arguments += [f"--{option}={each}" for each in values]
        return arguments

    def _given(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if value not in (None, ())}


NO_CHOICES = Choices()


class AmbiguityError(InputError):
    """The files can be read in several ways that give different results.

    Attributes
    ----------
    question
        What is unclear, as a sentence that starts with the file or folder.
    answers
        Each reading, in words -> the choices that select it.
    """

    def __init__(self, question: str, answers: Mapping[str, Choices]) -> None:
        super().__init__(question, answers)
        self.question, self.answers = question, answers

    def __str__(self) -> str:
        options = [f"`{_typed(choices)}` ({words})" for words, choices in self.answers.items()]
        return f"{self.question} Give {' or '.join(options)}."


def _typed(choices: Choices) -> str:
    return shell_command(part for text in choices.arguments() for part in text.split("=", 1))
