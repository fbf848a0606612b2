"""A run in words: what it would cover before it starts, and its settings once it has."""

import json
from dataclasses import dataclass

from ....db.connection import Cursor
from ....db.queries.planning import sample_sizes
from ....db.queries.runs import Run
from ..study.plan import plan_run
from ..study.settings import TITLES, Settings, size_text
from ..study.stages.table import OPTIONAL


@dataclass(frozen=True)
class Outline:
    """The settings with their defaults filled in, all photos, and the photos of each class."""

    settings: Settings
    photos: int
    samples: dict[str, int]
    generated: bool


def selection(settings: Settings) -> str:
    """Return, as JSON, the settings that decide which photos a run covers, and its analyses."""
    keys = {"datasets", "tags", "orientation", "classes", "colours", "min_share", "segmenters"}
    return settings.model_dump_json(include={*keys, "analyses"})


def outline_run(cursor: Cursor, selected: str) -> Outline:
    """Say what a `selection` covers, by shares at the masks' full size, whatever the colour."""
    plan = plan_run(cursor, Settings.model_validate_json(selected))
    sizes = sample_sizes(cursor, plan.masks, plan.settings.min_share)
    samples = {name: sizes.get(name, 0) for name in plan.settings.classes}
    return Outline(plan.settings, len(plan.photos), samples, plan.generated)


def settings_text(settings: Settings) -> dict[str, str]:
    """Return each setting as text, by its title."""
    return {TITLES[name]: _text(name, value) for name, value in settings}


def unusual_settings(settings: Settings) -> dict[str, str]:
    """Return the part of `settings_text` that is not the default."""
    usual = settings_text(Settings.checked())
    return {title: text for title, text in settings_text(settings).items() if text != usual[title]}


def unusual_method(settings: Settings) -> dict[str, str]:
    """Return the `unusual_settings` that a page of results does not show by itself."""
    evident = {TITLES[name] for name in ("datasets", "classes", "segmenters", "labels", "analyses")}
    unusual = unusual_settings(settings)
    return {title: text for title, text in unusual.items() if title not in evident}


def versions_text(run: Run) -> dict[str, str]:
    """Return the version of each algorithm and library that a run used, by its title."""
    kinds = json.loads(run.versions).values()
    return {f"Version of {name}": str(version) for kind in kinds for name, version in kind.items()}


def _text(name: str, value: object) -> str:
    match value:
        case (int(width), int(height)) if name.endswith("_wh"):
            return size_text((width, height))
        case bool():
            return "yes" if value else "no"
        case tuple() if name == "analyses":
            left_out = [analysis for analysis in OPTIONAL if value and analysis not in value]
            return f"without {', '.join(left_out)}" if left_out else "all"
        case tuple():
            return ", ".join(value) or "any"
        case dict():
            pairs = ", ".join(f"{key}={rule}" for key, rule in sorted(value.items()))
            return pairs or ("none" if name == "labels" else "any")
    return "any" if value is None else str(value)
