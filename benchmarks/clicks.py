"""``python -m benchmarks.clicks``: the clicks that a new class costs on the Label page.

A simulated user labels photos that show the class, one after another. Each click gives the class
to a region, or takes it away: the one region, at any fineness, that raises the IoU with the known
mask most. At an IoU of 0.85 the user confirms, and the page learns from that imperfect mask.
Release 1.0.0 has the same regions and suggests nothing for a new class, so it starts from blank.
None of these classes guided the design.
"""

import shutil
import tempfile
import time
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.harness import DATA
from eigenregions.db.queries.catalogue import datasets
from eigenregions.db.queries.members import places
from eigenregions.db.workspace import Workspace
from eigenregions.engine.arrays import Bools, Regions, Truth
from eigenregions.engine.formats.planning import find_datasets
from eigenregions.engine.masks.edits import Edit
from eigenregions.engine.masks.legend import NO, YES
from eigenregions.engine.workflows.data.importing import import_paths
from eigenregions.engine.workflows.label.aids import FINENESS, draft, over_segment
from eigenregions.engine.workflows.label.labelling import Labeller

CLASSES = {
    "photos/objects": ("aeroplane", "bird", "book", "building", "cat", "dog", "flower", "sign"),
    "driving": ("pavement", "tree"),
}
GOAL = 0.85
PHOTOS, COUNTED_FROM = 14, 10
MOST_CLICKS = 100


def corrected(marked: Bools, truth: Truth, cuts: Sequence[Regions]) -> tuple[Bools, int]:
    """Click until the IoU reaches `GOAL` or no click raises it. Return the mask and the clicks."""
    marked, yes, no = marked.copy(), truth == YES, truth == NO
    for clicks in range(MOST_CLICKS):
        hit, union = np.sum(marked & yes), np.sum(yes | (marked & no))
        if hit >= GOAL * union:
            return marked, clicks
        choices = []
        for cut, regions in enumerate(cuts):
            for sign, changed in ((1, ~marked), (-1, marked)):
                more_hit, more_union = (
                    sign * np.bincount(regions[changed & side], minlength=regions.max() + 1)
                    for side in (yes, no)
                )
                after = (hit + more_hit) / (union + more_union)
                choices.append((after.max(), cut, after.argmax(), sign > 0))
        best, cut, region, gives = max(choices)
        if best <= hit / union:
            return marked, clicks
        marked[cuts[cut] == region] = gives
    return marked, MOST_CLICKS


def session(folder: Path, source: str, name: str) -> Iterator[tuple[int, int, float]]:
    """Yield, for each photo, the clicks from blank and from the draft, and the draft's seconds."""
    (dataset,), masks = find_datasets(DATA / source), {}
    (folder / "photos").mkdir()
    for entry in sorted(dataset.entries, key=lambda e: zlib.crc32(str(e.relative).encode())):
        mask = entry.read_mask(entry.read_photo())
        if mask.shares().get(name, 0) > 0.01:
            masks[Path(shutil.copy(entry.path, folder / "photos")).stem] = mask
        if len(masks) == PHOTOS:
            break
    import_paths(workspace := Workspace(folder / "workspace"), [folder / "photos"])
    with workspace.read() as cursor:
        ids = {p.name: p.photo_id for p in places(cursor, datasets(cursor)["photos"].dataset_id)}
    labeller = Labeller(workspace, "")
    for stem, mask in masks.items():
        pixels = labeller.open(ids[stem])[1]
        truth = mask.resized(pixels.shape[1::-1]).truth(name)
        cuts = [over_segment(pixels, fineness) for fineness in range(FINENESS[0], FINENESS[1] + 1)]
        started = time.process_time()
        suggested = draft(workspace, ids[stem], pixels, [name])[0] == 1
        seconds = time.process_time() - started
        marked, clicks = corrected(suggested, truth, cuts)
        labeller.apply(ids[stem], [Edit([((name,), marked)], {name: True})])
        yield corrected(np.zeros_like(marked), truth, cuts)[1], clicks, seconds


def main() -> None:
    """Print the mean clicks for each photo from the tenth on, by class and in all."""
    print("| Class | From blank | From the suggestion |\n|---|--:|--:|")
    sessions = []
    for source, names in CLASSES.items():
        for name in names:
            with tempfile.TemporaryDirectory() as folder:
                sessions.append(np.array(list(session(Path(folder), source, name))))
            blank, helped, _ = sessions[-1][COUNTED_FROM - 1 :].mean(0)
            print(f"| {name} | {blank:.1f} | {helped:.1f} |", flush=True)
    by_photo = np.mean(sessions, axis=0)
    blank, helped, seconds = by_photo[COUNTED_FROM - 1 :].mean(0)
    print(f"| all | {blank:.1f} | {helped:.1f} |\n")
    print(f"A suggestion takes {seconds:.2f} s of processor time.")
    print("Clicks from blank, photo by photo:", by_photo[:, 0].round(1))
    print("Clicks from the suggestion:", by_photo[:, 1].round(1))


if __name__ == "__main__":
    main()
