"""A run's report, and its tables and figures as files."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import pandas as pd

from ....db.queries.differences import changes_since
from ....db.queries.evaluations import get_evaluation
from ....db.queries.photo_figures import part_sizes
from ....db.queries.results import view, view_columns, view_names
from ....db.queries.runs import Run
from ....db.workspace import Workspace
from ...figures.audit.masks import QUESTION as AUDIT_QUESTION
from ...figures.charts import Spec, figure_file, file_stem, titled, to_spec, unchecked_charts
from ...figures.evaluate import answers
from ...figures.evaluate.sections import evaluation_section
from ...figures.explore import breakdown, compare
from ...figures.markdown import as_text, bold, listed, plain
from ...figures.measures import NAMES, NOUNS
from ...figures.predictions import prediction_sections
from ...figures.recognition.sections import recognition_sections
from ...figures.report import Item, Section, report_html
from ...figures.study import rates
from ...figures.study.sections import study_sections
from ...figures.tables import table_file
from ...names import GENERAL, HUMAN, NORMAL
from ..audit.report import audit_sections
from ..data.output_guard import export_outputs
from ..evaluate.stored import load_evaluation
from ..study.left_out import left_out, left_out_text
from .breakdown import predictions_by, scores_by
from .compare import Side, result_differences, setting_differences, usual_measures
from .findings import eigenregion_ends, load_results
from .paired import specific_gains

_EIGENREGIONS_WITH_PHOTOS = 2
_MOST_PARTS = 20


def _study(workspace: Workspace, run: Run) -> Iterable[Section]:
    with workspace.read() as cursor:
        results = load_results(cursor, run.run_id)
        gains = specific_gains(cursor, run.run_id, rates.default_segmenter(results))
    return study_sections(results, gains)


def _recognition(workspace: Workspace, run: Run) -> Iterable[Section]:
    def rows(name: str) -> pd.DataFrame:
        with workspace.read() as cursor:
            return view(cursor, name, run.run_id).drop(columns="run_id")

    return recognition_sections(rows)


def _predictions(workspace: Workspace, run: Run) -> Iterable[Section]:
    with workspace.read() as cursor:
        rows = view(cursor, "predictions", run.run_id)
    return prediction_sections(rows.drop(columns="run_id"))


def _breakdowns(workspace: Workspace, run: Run) -> Iterator[Section]:
    """Break IoU and fit down by whatever splits the run's photos into several parts."""
    with workspace.read() as cursor:
        sizes = part_sizes(cursor, run.run_id)
    said, items = [], []
    for by in (by for by in sizes if len(sizes[by]) > 1):
        largest = f"The {_MOST_PARTS} largest parts." if len(sizes[by]) > _MOST_PARTS else ""
        for measure, what, make in (
            ("iou", "Predictions", predictions_by),
            ("fit", "Scores", scores_by),
        ):
            rows = make(workspace, run, by, parts=list(sizes[by])[:_MOST_PARTS])
            for name, of_class in rows.groupby("class", sort=False):
                said.append(breakdown.parts_answer(of_class, measure, str(name)))
                title = f"{NAMES[measure]} on {name}, by {breakdown.PARTS[by]}"
                items.append(Item(title, breakdown.parts_heatmap(of_class, measure)))
            if len(rows):
                title = f"{what} by {breakdown.PARTS[by]}"
                items.append(Item(title, rows.dropna(axis=1, how="all"), largest))
    if said:
        yield Section("Does the answer hold for every kind of photo?", said, items)


def _comparison(workspace: Workspace, baseline: Side, side: Side) -> Section:
    measures = usual_measures(workspace, baseline, [side])
    rows = result_differences(workspace, baseline, [side], measures)
    said, items = [], []
    for (measure, name), alike in rows.groupby(["measure", "class"], sort=False):
        said.append(compare.differences_answer(alike, str(measure), str(name)))
        title = f"Change in {NOUNS[str(measure)]} on {name}"
        items.append(Item(title, compare.differences_chart(alike, str(measure)), compare.PAIRED))
    if len(differing := setting_differences(workspace, baseline.run, [side.run])):
        items.append(Item("Settings and data that differ", differing))
    if len(rows):
        items.append(
            Item("All differences", rows.dropna(axis=1, how="all"), compare.COLUMNS_MEANING)
        )
    against = f"{baseline.segmenter} in run" if baseline.segmenter else "run"
    title = f"What changed from {against} {baseline.run.run_id}?"
    return Section(title, said or ["There is nothing to compare: no class is shared."], items)


def _evaluation(workspace: Workspace, evaluation_id: int) -> Section:
    with workspace.read() as cursor:
        record = get_evaluation(cursor, evaluation_id)
    title = f"Evaluation {evaluation_id}: {record.name}"
    return evaluation_section(load_evaluation(workspace, evaluation_id), title, record.generated)


SECTIONS: list[Callable[[Workspace, Run], Iterable[Section]]] = [
    _predictions,
    _study,
    _breakdowns,
    _recognition,
]
"""What a run's report holds, in order, and what ``export figures`` draws. None shows a photo."""


@unchecked_charts()
def report(
    workspace: Workspace,
    run: Run | None,
    *,
    with_photos: bool = False,
    baselines: Sequence[Side] = (),
    evaluations: Sequence[int] = (),
    audited: bool = False,
) -> bytes:
    """Return a report of a finished run, of stored evaluations, or of both, as HTML.

    The run is compared with each of `baselines`. Photos, and their names, are in it only if asked.
    With `audited`, it also has the latest audit of each data set.
    """
    evaluated = [_evaluation(workspace, number) for number in dict.fromkeys(evaluations)]
    lead = answers.QUESTION if evaluated else AUDIT_QUESTION
    if audited:
        evaluated += audit_sections(workspace, with_photos=with_photos)
    if run is None:
        return report_html("Eigenregions", lead, evaluated).encode()
    with workspace.database.lingering():
        sections = [section for make in SECTIONS for section in make(workspace, run)]
        sections += [_comparison(workspace, baseline, Side(run)) for baseline in baselines]
    if with_photos:
        sections.append(_photos(workspace, run))
    sections += [*evaluated, _settings(run)]
    what = f"{bold('generated scenes')}, not photos," if run.generated else "photos"
    lead = (
        f"Run {run.run_id} of {run.created:%d %B %Y}, on {run.photos:,} {what} from "
        f"{listed(map(bold, run.datasets))}. {plain(run.note)}"
    )
    with workspace.read() as cursor:
        if changes := changes_since(cursor, run.run_id).summary():
            lead += f" The data have moved on since: {changes}."
    if names := left_out(run):
        lead += f" {left_out_text(run, names)}"
    return report_html(f"Eigenregions: {run.name}", lead, sections).encode()


def _photos(workspace: Workspace, run: Run) -> Section:
    with workspace.read() as cursor:
        rows = view(cursor, "eigenregions", run.run_id)
        rows = rows[(rows["segmenter"] == HUMAN) & (rows["component"] <= _EIGENREGIONS_WITH_PHOTOS)]
        rows = rows[~rows["class"].isin([GENERAL, NORMAL])]
        ends = {
            f"{name}, eigenregion {component}: {end.lower()}": photos
            for name, component, vector in rows[["class", "component", "vector"]].to_numpy()
            for end, photos in eigenregion_ends(cursor, run.run_id, name, vector.tolist()).items()
        }
    items = [
        Item(title, [(photo.name, photo.jpeg(workspace.pictures)) for photo in photos])
        for title, photos in ends.items()
        if photos
    ]
    answer = "The photos at both ends of the first human eigenregions, with their masks tinted."
    return Section("Photos", [answer if items else "The photos have been removed."], items)


def _settings(run: Run) -> Section:
    items = []
    for title, stored in (("Settings", run.settings), ("Versions", run.versions)):
        values = {
            name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for name, value in json.loads(stored).items()
        }
        items.append(Item(title, pd.DataFrame(list(values.items()), columns=["name", "value"])))
    return Section("How was it made?", [], items)


def export_tables(
    workspace: Workspace, run: Run, out: Path, suffixes: Sequence[str], *, overwrite: bool = False
) -> list[Path]:
    """Write each of a run's tables as ``out/NAME.SUFFIX``, for suffixes in ``TABLE_TYPES``."""
    with workspace.read() as cursor:
        names = [name for name in view_names(cursor) if "run_id" in view_columns(cursor, name)]
    outputs, paths = export_outputs(workspace, overwrite=overwrite), []
    outputs.check(*(out / f"{name}.{end}" for name in names for end in suffixes))
    with workspace.database.lingering():
        for name in names:
            with workspace.read() as cursor:
                table = view(cursor, name, run.run_id)
            for end in suffixes:
                paths.append(outputs.write(out / f"{name}.{end}", table_file(table, end)))
    return paths


def export_figures(
    workspace: Workspace, run: Run, out: Path, suffixes: Sequence[str], *, overwrite: bool = False
) -> list[Path]:
    """Write the report's figures as ``out/NN-TITLE.SUFFIX``, for suffixes in ``FIGURE_TYPES``."""
    files = {
        out / f"{number:02}-{file_stem(title)}.{end}": (spec, end)
        for number, (title, spec) in enumerate(_figures(workspace, run), 1)
        for end in suffixes
    }
    outputs = export_outputs(workspace, overwrite=overwrite)
    outputs.check(*files)
    return [outputs.write(path, figure_file(spec, end)) for path, (spec, end) in files.items()]


def _figures(workspace: Workspace, run: Run) -> Iterator[tuple[str, Spec]]:
    for make in SECTIONS:
        for section in make(workspace, run):
            for item in section.items:
                if not isinstance(item.content, pd.DataFrame | list):
                    notes = f"Run: {run.run_id} · {run.name}.", as_text(item.caption)
                    yield item.title, titled(to_spec(item.content), item.title, *notes)
