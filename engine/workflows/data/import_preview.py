"""A look at files before they are imported. Nothing is stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from ....db.workspace import Workspace
from ...arrays import Pixels
from ...errors import InputError
from ...figures.overlays import fitted, scaled
from ...formats.renaming import rename
from ...masks.mask import Mask
from ...photos.read import decode_photo
from ...runtime.workers import threads
from ..jobs.scratch import as_given
from .import_maps import FORMAT, matched_maps
from .import_options import ImportOptions
from .import_sources import Item, Renaming, found_sources, unpacked

MAX_COUNTED = 200
SHOWN = 6
_SIDE = 300

Thing = TypeVar("Thing")


@dataclass(frozen=True)
class Sample:
    """A photo and its mask, small. `shares` come from the mask at full size."""

    path: str
    pixels: Pixels
    mask: Mask | None
    shares: Mapping[str, float]


@dataclass(frozen=True)
class Preview:
    """The data sets that were found, as (name, format, photos), and an even sample of them."""

    datasets: Sequence[tuple[str, str, int]]
    samples: Sequence[Sample]
    problems: Sequence[str]
    notes: Sequence[str] = ()

    @property
    def photos(self) -> int:
        """How many photos there are in all."""
        return sum(photos for _, _, photos in self.datasets)

    def shown(self, renames: Mapping[str, str]) -> list[tuple[str, Pixels, Mask | None]]:
        """Return a few paths, photos and renamed masks; photos with masks if there are any."""
        few = _spread([sample for sample in self.samples if sample.mask] or self.samples, SHOWN)
        return [(each.path, each.pixels, each.mask and rename(each.mask, renames)) for each in few]

    def class_counts(self) -> pd.DataFrame:
        """Return each class's photos in the sample, and its mean share of their frames."""
        rows = [
            (n, share or np.nan) for sample in self.samples for n, share in sample.shares.items()
        ]
        shares = pd.DataFrame(rows, columns=["class", "share"]).groupby("class")["share"]
        counts = shares.agg(photos="count", share="mean").reset_index()
        return counts.sort_values("photos", ascending=False, kind="stable", ignore_index=True)


def preview_photos(workspace: Workspace, path: Path, classes_file: Path | None) -> Preview:
    """Find the data sets in `path`, and read up to `MAX_COUNTED` of their photos."""
    found = found_sources(
        workspace, [path], ImportOptions(classes_file=classes_file), Renaming({}), unnamed=True
    )
    with found as (sources, problems), threads() as workers:
        items = [item for source in sources for item in source.items]
        results = list(workers.map(_read_sample, _spread(items, MAX_COUNTED)))
    return _preview(
        workspace,
        [(source.name, source.format, len(source.items)) for source in sources],
        [*problems, *(message for source in sources for message in source.skipped), *results],
        [message for source in sources for message in source.notes],
    )


def preview_maps(
    workspace: Workspace, path: Path, classes_file: Path | None, datasets: Sequence[str]
) -> Preview:
    """Match the label maps in `path` to stored photos, and read up to `MAX_COUNTED` of them."""
    results: list[Sample | str] = []
    with unpacked(workspace, path) as folder:
        matches, problems = matched_maps(workspace, folder, classes_file, datasets)
        for match in _spread(matches, MAX_COUNTED):
            try:
                photo = decode_photo(workspace.pictures.get(match.photo.picture), match.path)
                results.append(_sample(match.path, photo.pixels, match.read(match.photo)))
            except InputError as error:
                results.append(str(error))
    return _preview(workspace, [(path.stem, FORMAT, len(matches))], [*problems, *results], [])


def _preview(
    workspace: Workspace,
    datasets: list[tuple[str, str, int]],
    results: Sequence[Sample | str],
    notes: list[str],
) -> Preview:
    samples = [result for result in results if isinstance(result, Sample)]
    problems = [result for result in results if isinstance(result, str)]
    return Preview(datasets, samples, as_given(workspace, problems), as_given(workspace, notes))


def _read_sample(item: Item) -> Sample | str:
    try:
        photo = item.entry.read_photo()
        return _sample(item.relative, photo.pixels, item.read_mask(photo))
    except InputError as error:
        return str(error)


def _sample(path: str, pixels: Pixels, mask: Mask | None) -> Sample:
    pixels = scaled(pixels, _SIDE)
    if mask is None:
        return Sample(path, pixels, None, {})
    return Sample(path, pixels, fitted(mask, pixels), mask.shares() if mask.looked_for else {})


def _spread(things: Sequence[Thing], most: int) -> list[Thing]:
    count = min(most, len(things))
    return [things[number * len(things) // count] for number in range(count)]
