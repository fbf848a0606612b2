"""The Runs page's form for a new run. Its values live in the address, so a refresh keeps them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, get_args

import streamlit as st

from ....db.queries.catalogue import datasets
from ....db.queries.planning import class_photo_counts
from ....db.queries.tags import tag_counts
from ....engine.basis.matching import Matching
from ....engine.basis.working_size import fit_grid
from ....engine.errors import InputError
from ....engine.segmenters.table import DEFAULT_SEGMENTERS, SEGMENTERS, SegmenterSpec
from ....engine.text import counted
from ....engine.workflows.explore.outline import Outline, outline_run, selection
from ....engine.workflows.study.left_out import titles_text
from ....engine.workflows.study.settings import TITLES, Orientation, Settings, parse_size, size_text
from ....engine.workflows.study.stages.table import ANALYSES, OPTIONAL
from ..cache import read
from ..widgets.controls import choose, select, select_many, text, toggle
from ..widgets.parameters import typed_spec
from ..widgets.text import bold, listed, plain

_NUMBERS = {
    "min_share": "A photo is in a class's sample when the class covers this share of it, 0 to 1.",
    "purity": "Classifiers learn from regions with more than this share on one side, 0.5 to 1.",
    "threshold": "The posterior probability above which a region is taken for the class.",
    "folds": "Folds of cross-validation, by photo.",
    "seed": "Decides the folds and every random draw.",
}
_SIZES = {
    "size_wh": "Photos are reduced to this before they are segmented. Parameters that are lengths "
    "or areas are in its pixels.",
    "grid_wh": "The cells that a region's coverage is measured in. "
    "Leave it empty for 8x6, or the nearest grid that divides the working size.",
}
_MATCHING = (
    "When a region counts as the class. Majority: over half of its known pixels are. Any: one "
    "pixel is, as in the paper. Union: as majority, with a photo's matched regions joined into one."
)


def fill_form(settings: Settings) -> None:
    """Put `settings` in the address, for the form to show."""
    st.query_params.update(_address(settings))


def add_segmenters(specs: Iterable[str]) -> None:
    """Add segmenters to those that the form has, or would start with."""
    chosen = st.query_params.get_all("segmenters") or _default_segmenters()
    st.query_params["segmenters"] = [*chosen, *specs]


def run_form() -> dict[str, Any]:
    """Draw the form, and return what `form_settings` takes."""
    for key, value in _address(Settings.checked(segmenters=_default_segmenters())).items():
        if key not in st.query_params:
            st.query_params[key] = value
    cards = st.grid(2, min_column_width=380, border=True)
    with cards.container():
        values = _photos()
    with cards.container():
        values |= _classes(values["datasets"])
    with cards.container():
        values["segmenters"] = _segmenters()
        values["labels"] = _short_names(values["segmenters"])
    with cards.container():
        st.subheader("How to measure", anchor=False)
        with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
            rules = get_args(Matching)
            values["matching"] = choose(
                "Matching", "matching", rules, show=str.title, help=_MATCHING
            )
            values |= _boxes(_SIZES)
        values["analyses"] = _analyses()
        with st.expander("More settings", type="compact"), st.container(horizontal=True):
            values |= _boxes(_NUMBERS)
            slower = "Adds the slower, fuller evaluations of classifiers."
            values["thorough"] = toggle("Thorough", "thorough", help=slower)
    return values


def form_settings(values: dict[str, Any]) -> Settings:
    """Return the settings that the form holds, or say what is wrong with them."""
    sizes = {key: parse_size(values[key]) for key in _SIZES if values[key].strip()}
    return Settings.checked(**{key: values[key] for key in values.keys() - _SIZES.keys()} | sizes)


def outline_text(settings: Settings) -> str:
    """Say what a run will cover."""
    outline = read(outline_run, selection(settings))
    settings, what = outline.settings, "generated scenes" if outline.generated else "photos"
    classes = [
        f"{bold(name)} in {'at most' if name in settings.colours else 'about'} {photos:,}"
        for name, photos in outline.samples.items()
    ]
    count = len(settings.segmenters)
    absent = [name for name in ANALYSES if name not in settings.analyses]
    leaving = f" It leaves out {titles_text(absent)}, which you can add later." if absent else ""
    return (
        f"This run will cut **{outline.photos:,} {what}** of "
        f"{listed(map(plain, settings.datasets))} with {counted(count, 'segmenter')}, "
        f"and study {listed(classes)} of them.{leaving}"
    )


def _photos() -> dict[str, Any]:
    st.subheader("Which photos", anchor=False)
    known = [name for name, found in read(datasets).items() if found.kind != "segmenter"]
    chosen = _many("datasets", known, placeholder="All that you imported")
    with st.container(horizontal=True, wrap=False):
        having = "Only photos that have all of these tags."
        tags = _many("tags", list(read(tag_counts)), placeholder="Any", help=having)
        shapes = ["any", *get_args(Orientation)]
        shape = select("Orientation", "orientation", shapes, show=str.title, width=140)
    return {"datasets": chosen, "tags": tags, "orientation": None if shape == "any" else shape}


def _classes(dataset_names: Sequence[str]) -> dict[str, Any]:
    st.subheader("What to look for", anchor=False)
    known = read(datasets)
    ids = [known[name].dataset_id for name in dataset_names if name in known]
    counts = read(class_photo_counts, ids or [dataset.dataset_id for dataset in known.values()])
    usual: Sequence[str] = ()
    with suppress(InputError):
        usual = _outline(dataset_names).settings.classes
    chosen = _many("classes", list(counts), placeholder=", ".join(usual) or None)
    meaning = (
        "Keeps the photos where the class has this colour: blue, green, yellow, red, or a bound on "
        "its median L, a or b, such as `b<-20`."
    )
    with st.container(horizontal=True):
        rules = {
            name: text(
                f"Colour of {plain(name)}",
                f"colour.{name}",
                placeholder="Any",
                width=155,
                help=meaning,
            )
            for name in chosen or usual
        }
    return {"classes": chosen, "colours": {k: rule for k, rule in rules.items() if rule.strip()}}


def _segmenters() -> list[str]:
    st.subheader("How to cut them", anchor=False)
    imported = [name for name, found in read(datasets).items() if found.kind == "segmenter"]
    given, varied = st.query_params.get_all("segmenters"), []
    for place, name in enumerate(given):
        with suppress(InputError):
            given[place] = name if name in imported else str(SegmenterSpec.parse(name))
            varied.append(given[place])
    st.query_params["segmenters"] = given
    chosen = _many(
        "segmenters",
        [*SEGMENTERS, *imported, *varied],
        placeholder="The paper's four, and grid",
        help="With an imported segmenter, the run keeps to the photos that it has maps for.",
    )
    with st.popover("Add one with other parameters", icon=":material/add:"):
        spec = str(typed_spec())
        label, there = f"Add {plain(spec)}", spec in chosen
        st.button(label, key="add-spec", on_click=add_segmenters, args=[[spec]], disabled=there)
    return chosen


def _short_names(segmenters: Sequence[str]) -> dict[str, str]:
    """Draw a box for each segmenter that has parameters, or a short name already."""
    names = {
        spec: text(f"Short name of {plain(spec)}", f"label.{spec}", placeholder="None", width=420)
        for spec in segmenters
        if ":" in spec or st.query_params.get(f"label.{spec}")
    }
    return {spec: name.strip() for spec, name in names.items() if name.strip()}


def _analyses() -> list[str]:
    meanings = "\n".join(f"- {name.capitalize()}: {ANALYSES[name].title}" for name in OPTIONAL)
    return select_many(
        TITLES["analyses"],
        "analyses",
        ["scores", *OPTIONAL],
        show=str.capitalize,
        placeholder="All that suit the photos",
        help=f"Every run has scores and eigenregions; choose Scores for no more.\n\n{meanings}",
    )


def _many(key: str, options: Sequence[str], **more: Any) -> list[str]:
    """Draw a choice of several, and name what the address asks for that the workspace lacks.

    That is left out, unless the run would then take in more photos than were asked for.
    """
    asked = [name for name in st.query_params.get_all(key) if name]
    gone = [name for name in asked if name not in options]
    names = listed(map(bold, gone[:10])) if gone else ""
    if gone and (key == "tags" or (key == "datasets" and gone == asked)):
        st.warning(f"The workspace has no {names}. Choose other {TITLES[key].lower()}.")
        options = [*options, *gone]
    elif gone:
        st.warning(f"Left out, as the workspace has none: {names}.")
    return select_many(TITLES[key], key, options, **more)


def _boxes(meanings: dict[str, str]) -> dict[str, str]:
    return {key: text(TITLES[key], key, width=110, help=help_) for key, help_ in meanings.items()}


def _outline(dataset_names: Sequence[str] = ()) -> Outline:
    return read(outline_run, selection(Settings.checked(datasets=dataset_names)))


def _default_segmenters() -> tuple[str, ...]:
    try:
        return _outline().settings.segmenters
    except InputError:
        return DEFAULT_SEGMENTERS


def _address(settings: Settings) -> dict[str, str | list[str]]:
    values = settings.model_dump()
    return {
        **{key: [*values[key]] or "" for key in ("datasets", "tags", "classes", "segmenters")},
        "analyses": [*settings.analyses] or "",
        **{key: size_text(values[key]) for key in _SIZES},
        **({"grid_wh": ""} if settings.grid_wh == fit_grid(settings.size_wh)[1] else {}),
        **{key: str(values[key]) for key in ("matching", *_NUMBERS)},
        **{f"colour.{name}": rule for name, rule in settings.colours.items()},
        **{f"label.{name}": label for name, label in settings.labels.items()},
        "orientation": settings.orientation or "any",
        "thorough": str(int(settings.thorough)),
    }
