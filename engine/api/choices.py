"""From the arguments of `Workspace.run` to a run's settings."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from ..errors import InputError
from ..segmenters.plugins import SegmenterFunction
from ..segmenters.segmenter import Segmenter
from ..workflows.study.settings import Settings, parse_size
from .arguments import as_names, as_size, as_text, shown

Choice = str | Segmenter | SegmenterFunction
SegmenterChoices = Choice | Iterable[Choice] | Mapping[str, Choice] | None

_SIZES = {"size": "size_wh", "grid": "grid_wh"}
_NAMED_ARGUMENTS = {"classes", "datasets", "segmenters", "labels"}
_LISTS = {"tags", "analyses"}


def segmenter_choices(
    segmenters: SegmenterChoices,
) -> tuple[list[str], dict[str, str], dict[str, SegmenterFunction]]:
    """Return the segmenters' names in order, the labels of specs, and the functions by name."""
    from ..workflows.data.datasets import checked_name

    names: list[str] = []
    labels: dict[str, str] = {}
    functions: dict[str, SegmenterFunction] = {}
    for key, choice in _keyed(segmenters):
        if isinstance(choice, str):
            if key is not None and choice in names:
                raise InputError(f"segmenters has {choice!r} twice.")
            labels |= {} if key is None else {choice: key}
            names.append(choice)
            continue
        if isinstance(choice, Segmenter):
            name = choice.name if key is None else key
            choice = partial(choice.function, **choice.checked_values({}))
        elif callable(choice):
            name = getattr(choice, "__name__", "<lambda>") if key is None else key
        else:
            raise InputError(f"A segmenter is a name or a function, not {shown(choice)}.")
        if name == "<lambda>":
            raise InputError('Give the function a name, as in segmenters={"mine": function}.')
        if (name := checked_name(name, "segmenter")) in functions:
            raise InputError(f"Two functions are called {name!r}. Name them in a dict.")
        functions[name] = choice
        names.append(name)
    if len(names) > len(set(names)) and any(names.count(name) > 1 for name in functions):
        raise InputError("A function has the name of another of the segmenters. Rename it.")
    return names, labels, functions


def checked_settings(
    keywords: Mapping[str, Any], *, classes: object, datasets: object, **more: Any
) -> Settings:
    """Return the settings that keyword arguments stand for. None means the default."""
    known = [*_SIZES, *sorted(Settings.model_fields.keys() - _NAMED_ARGUMENTS - {*_SIZES.values()})]
    values = {"classes": as_names(classes, "classes"), "datasets": as_names(datasets, "datasets")}
    given: dict[str, Any] = values | more
    for key, value in keywords.items():
        if key not in known:
            raise InputError(f"There is no setting {key!r}. Choose from: {', '.join(known)}.")
        if value is None:
            continue
        if key in _SIZES:
            given[_SIZES[key]] = (
                parse_size(value) if isinstance(value, str) else as_size(value, key)
            )
        else:
            given[key] = as_names(value, key) if key in _LISTS else value
    return Settings.checked(**given)


def _keyed(segmenters: SegmenterChoices) -> list[tuple[str | None, Any]]:
    if segmenters is None:
        return []
    pairs: list[tuple[str | None, Any]]
    if isinstance(segmenters, Mapping):
        pairs = [(as_text(key, "A key of segmenters"), value) for key, value in segmenters.items()]
    elif (
        isinstance(segmenters, str) or callable(segmenters) or not isinstance(segmenters, Iterable)
    ):
        pairs = [(None, segmenters)]
    else:
        pairs = [(None, choice) for choice in segmenters]
    if not pairs:
        raise InputError("segmenters is empty. Leave it out for the default ones.")
    return pairs
