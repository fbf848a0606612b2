"""A look at files before they are imported. Nothing is stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ....db.workspace import Workspace
from ...arrays import Pixels
from ...errors import InputError
from ...figures.overlays import fitted, scaled
from ...formats.choices import AmbiguityError
from ...formats.detect.names import spread
from ...formats.renaming import rename
from ...formats.report import COLUMNS, Plan
from ...masks.mask import Mask
from ...photos.read import decode_photo
from ...runtime.workers import threads
from ..jobs.scratch import as_given
from .import_maps import FORMAT
from .import_options import ImportOptions
from .import_plan import add_maps, plan_of
from .import_sources import Item, Renaming, planned_paths, sources_of, unpacked

MAX_COUNTED = 200
SHOWN = 6
_SIDE = 300


@dataclass(frozen=True)
class Sample:
    """A photo and its mask, small. `shares` come from the mask at full size."""

    path: str
    pixels: Pixels
    mask: Mask | None
    shares: Mapping[str, float]


@dataclass(frozen=True)
class Preview:
    """The data sets that were found, as (name, format, photos), and an even sample of them.

    `plan` has the columns of a dry run. `question` is the first that the user has to answer.
    """

    datasets: Sequence[tuple[str, str, int]]
    samples: Sequence[Sample]
    problems: Sequence[str]
    notes: Sequence[str]
    plan: pd.DataFrame
    question: AmbiguityError | None

    @property
    def photos(self) -> int:
        """How many photos there are in all."""
        return sum(photos for _, _, photos in self.datasets)

    def shown(self, renames: Mapping[str, str]) -> list[tuple[str, Pixels, Mask | None]]:
        """Return a few paths, photos and renamed masks; photos with masks if there are any."""
        few = spread([sample for sample in self.samples if sample.mask] or self.samples, SHOWN)
        return [(each.path, each.pixels, each.mask and rename(each.mask, renames)) for each in few]

    def class_counts(self) -> pd.DataFrame:
        """Return each class's photos in the sample, and its mean share of their frames."""
        rows = [
            (n, share or np.nan) for sample in self.samples for n, share in sample.shares.items()
        ]
        shares = pd.DataFrame(rows, columns=["class", "share"]).groupby("class")["share"]
        counts = shares.agg(photos="count", share="mean").reset_index()
        return counts.sort_values("photos", ascending=False, kind="stable", ignore_index=True)


def preview_photos(workspace: Workspace, path: Path, options: ImportOptions) -> Preview:
    """Plan the data sets in `path`, and read up to `MAX_COUNTED` of their photos."""
    found = planned_paths(workspace, [path], options, unnamed=True)
    with found as (planned, problems), threads() as workers:
        plan, sources = plan_of(planned, problems, options), sources_of(planned, Renaming({}))
        items = [item for source in sources for item in source.items]
        results = list(workers.map(_read_sample, spread(items, MAX_COUNTED)))
    datasets = [(source.name, source.format, len(source.items)) for source in sources]
    return _preview(workspace, datasets, plan, results)


def preview_maps(
    workspace: Workspace, path: Path, options: ImportOptions, datasets: Sequence[str]
) -> Preview:
    """Match the label maps in `path` to stored photos, and read up to `MAX_COUNTED` of them."""
    plan = Plan()
    results: list[Sample | InputError] = []
    with unpacked(workspace, path) as folder:
        matches = add_maps(plan, workspace, path.stem, folder, options, datasets).matches
        for match in spread(matches, MAX_COUNTED):
            try:
                photo = decode_photo(workspace.pictures.get(match.photo.picture), match.path)
                results.append(_sample(match.path, photo.pixels, match.read(match.photo)))
            except InputError as error:
                results.append(error)
    return _preview(workspace, [(path.stem, FORMAT, len(matches))], plan, results)


def _preview(
    workspace: Workspace,
    datasets: list[tuple[str, str, int]],
    plan: Plan,
    results: Sequence[Sample | InputError],
) -> Preview:
    samples = [result for result in results if isinstance(result, Sample)]
    problems = [*plan.problems, *(str(each) for each in results if isinstance(each, InputError))]
    questions = [*plan.questions, *(each for each in results if isinstance(each, AmbiguityError))]
    asked = [AmbiguityError(as_given(workspace, [q.question])[0], q.answers) for q in questions[:1]]
    rows = pd.DataFrame(plan.rows, columns=COLUMNS).astype({"count": "Int64"})
    rows = rows[~rows["part"].isin(["skipped", "question"])]
    rows = rows.assign(value=as_given(workspace, rows["value"].tolist()))
    return Preview(
        datasets,
        samples,
        as_given(workspace, problems),
        as_given(workspace, plan.notes),
        rows,
        asked[0] if asked else None,
    )


def _read_sample(item: Item) -> Sample | InputError:
    try:
        photo = item.entry.read_photo()
        mask = item.read_mask(photo) or next(iter(item.read_segmentations(photo)), None)
        return _sample(item.relative, photo.pixels, mask)
    except InputError as error:
        return error


def _sample(path: str, pixels: Pixels, mask: Mask | None) -> Sample:
    pixels = scaled(pixels, _SIDE)
    if mask is None:
        return Sample(path, pixels, None, {})
    return Sample(path, pixels, fitted(mask, pixels), mask.shares() if mask.looked_for else {})
