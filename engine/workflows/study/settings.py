"""The settings of a run."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from ....db.queries.runs import Run
from ...arrays import SizeWH
from ...basis.coverage import GRID_WH, MAX_CELLS
from ...basis.matching import Matching
from ...basis.working_size import fit_grid
from ...errors import InputError
from ...masks.colours import ColourRule
from ...masks.legend import class_name
from ...photos.read import WORKING_SIZE_WH
from .stages.table import ANALYSES, completed

MAX_SIDE = 512
MAX_SEGMENTERS = 40
MAX_CLASSES = 40

TITLES = {
    "datasets": "Data sets", "tags": "Tags", "orientation": "Orientation", "classes": "Classes",
    "colours": "Colours", "min_share": "Least share", "segmenters": "Segmenters",
    "matching": "Matching", "size_wh": "Working size", "grid_wh": "Grid", "purity": "Purity",
    "threshold": "Threshold", "folds": "Folds", "seed": "Seed", "thorough": "Thorough",
    "labels": "Short names", "analyses": "Analyses",
}  # fmt: skip
_RULES = {
    **dict.fromkeys(["int_parsing", "int_type", "int_from_float"], "a whole number"),
    **dict.fromkeys(["float_parsing", "float_type"], "a number, such as 0.5"),
    **dict.fromkeys(["bool_parsing", "bool_type"], "true or false"),
    "greater_than": "above {gt:.10g}", "greater_than_equal": "at least {ge:.10g}",
    "less_than": "below {lt:.10g}", "less_than_equal": "at most {le:.10g}",
    "literal_error": "{expected}",
}  # fmt: skip

Orientation = Literal["landscape", "portrait", "square"]
_Side = Annotated[int, Field(ge=8, le=MAX_SIDE)]
_Cells = Annotated[int, Field(ge=1)]


class _Size(BaseModel):
    size_wh: tuple[_Side, _Side]


class Settings(BaseModel):
    """What a run studies, and how. Make one with `checked`.

    Empty `datasets`, `classes`, `segmenters` and `analyses` stand for the defaults; a queued run
    has them filled in.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    datasets: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    """Only photos that have all of these."""
    orientation: Orientation | None = None
    classes: tuple[str, ...] = Field((), max_length=MAX_CLASSES)
    colours: dict[str, str] = {}
    """Class -> the `ColourRule` that narrows it."""
    min_share: float = Field(0.01, ge=0, le=1)
    """A photo is in a class's sample when the class covers this share of it."""
    segmenters: tuple[str, ...] = Field((), max_length=MAX_SEGMENTERS)
    """Specs of segmenters, and names of imported ones and of functions. Never code to import."""
    labels: dict[str, str] = Field({}, exclude_if=lambda labels: not labels)
    """Spec -> the short name that pages, reports and the Python library show for it."""
    matching: Matching = "majority"
    size_wh: tuple[_Side, _Side] = WORKING_SIZE_WH
    grid_wh: tuple[_Cells, _Cells] = GRID_WH
    purity: float = Field(0.5, ge=0.5, lt=1)
    """A classifier's examples are the regions with more than this share on one side."""
    threshold: float = Field(0.5, gt=0, lt=1)
    """The posterior above which a region is taken for the class."""
    folds: int = Field(10, ge=2, le=50)
    seed: int = Field(0, ge=0, lt=2**32)
    thorough: bool = False
    """Whether the slower, fuller evaluations of classifiers run too."""
    analyses: tuple[str, ...] = ()
    """Names in ``ANALYSES``. Those that every run has, or that these need, are added."""

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """Return settings, or raise an `InputError` that names the bad one.

        Without a grid, the size gets the one that `fit_grid` chooses.
        """
        try:
            if "size_wh" in values and "grid_wh" not in values:
                size_wh = _Size(size_wh=values["size_wh"]).size_wh
                values["size_wh"], values["grid_wh"] = fit_grid(size_wh)
            return cls(**values)
        except ValidationError as invalid:
            raise InputError(_problem(invalid.errors()[0])) from None

    def label(self, segmenter: str) -> str:
        """Return a segmenter's short name, which is its spec unless it was given one."""
        return self.labels.get(segmenter, segmenter)

    def spec(self, label: str) -> str:
        """Return the segmenter that has a short name: the inverse of `label`."""
        return next((spec for spec, name in self.labels.items() if name == label), label)

    def as_recorded(self) -> Self:
        """Return a queued run's settings. One from before analyses were chosen has them all."""
        return self if self.analyses else self.model_copy(update={"analyses": tuple(ANALYSES)})

    @property
    def cell_pixels(self) -> int:
        """The working pixels in one cell of the grid."""
        return self.size_wh[0] * self.size_wh[1] // self.cells

    @property
    def cells(self) -> int:
        """The length of a coverage."""
        return self.grid_wh[0] * self.grid_wh[1]

    @field_validator("classes", "tags")
    @classmethod
    def _spelled(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(class_name, names)))

    @field_validator("analyses")
    @classmethod
    def _completed(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return names and completed(names)

    @field_validator("colours")
    @classmethod
    def _readable(cls, colours: dict[str, str]) -> dict[str, str]:
        for rule in colours.values():
            ColourRule.parse(rule)
        return {class_name(name): rule for name, rule in colours.items()}

    @model_validator(mode="after")
    def _grid_fits(self) -> Self:
        if any(side % cells for side, cells in zip(self.size_wh, self.grid_wh, strict=True)):
            grid, size = size_text(self.grid_wh), size_text(self.size_wh)
            raise ValueError(f"The grid {grid} must divide the working size {size}.")
        if not 2 <= self.cells <= MAX_CELLS:
            raise ValueError(f"The grid must have 2 to {MAX_CELLS} cells, not {self.cells}.")
        return self


def _problem(error: Mapping[str, Any]) -> str:
    """Put one of pydantic's errors into a sentence."""
    limits = error.get("ctx", {})
    if "error" in limits:
        return str(limits["error"])
    name, given = str(error["loc"][0]), error["input"]
    if name not in TITLES:
        return f"There is no setting {name!r}. Choose from: {', '.join(TITLES)}."
    what = f"{TITLES[name]} ({name})" if name in ("min_share", "labels") else TITLES[name]
    if error["type"] == "too_long":
        return f"{what} can be at most {limits['max_length']}, not {limits['actual_length']}."
    if rule := _RULES.get(error["type"]):
        return f"{what} must be {rule.format(**limits)}, not {given!r}."
    return f"{what} cannot be {given!r}."


def settings_of(run: Run) -> Settings:
    """Return a run's settings."""
    return Settings.model_validate_json(run.settings).as_recorded()


def parse_size(text: str) -> SizeWH:
    """Read a size such as ``64x48``."""
    if not (found := re.fullmatch(r"\s*(\d{1,6})\s*[xX\u00d7]\s*(\d{1,6})\s*", text)):
        raise InputError(f"{text!r} is no size. Write the width, x, and the height, as in 64x48.")
    return int(found[1]), int(found[2])


def size_text(size_wh: SizeWH) -> str:
    """Write a size as `parse_size` reads it."""
    return "{}x{}".format(*size_wh)
