"""``python -m benchmarks.commands FOLDER``: time every command and every call of the library.

FOLDER is a data set that has the class sky and the splits train and val, such as CamVid. Each
command is a new process, timed from the start of Python. The calls share one process and a new
workspace, as in a notebook, so the first to need a library pays for loading it.

With ``--beside CHECKOUT``, any data will do: ``import`` and ``run`` take turns with its own.
"""

import argparse
import csv
import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]

# In an order in which each finds what it needs. `serve` is in pages.py; `download` needs the
# network, and `runs resume` and `runs cancel` an unfinished run.
COMMANDS = """
--help
import data --dry-run
import data
import data
classify photos
classify photos --maps maps --labels labels
import labels --as-segmenter net
datasets list
evaluate data labels
evaluate data net
evaluate data kmeans
evaluations list
evaluations show 1
evaluations rename 1 first
evaluations delete 2
audit
audit --leaks
shift train val
run
runs list
runs describe 1 --name first
results scores
results masks
results rates --by dataset
compare 1:kmeans 1:meanshift
pick --class sky --photos 3
tune --segmenter felzenszwalb --class sky
segment photos --out regions
correct photos --out corrected
assess
train --class sky
classify photos --model trained
report --out report.html
export masks --out masks
export masks --out coco --format coco
export tables --out tables
export figures --out figures
export manifest --out manifest.json
links create
links list
links revoke --all
backup backup.zip
--workspace restored restore backup.zip
run --analysis scores
runs add 2 subsets
runs delete 1
datasets rename data renamed
datasets remove renamed --yes
--workspace demo demo
""".strip().splitlines()

CALLS = """
import eigenregions as er
er.list_segmenters()
er.segment(photo)
er.classify(photo)
er.correct(photo)
images, masks = er.make_scenes(count)
er.write_scenes("scenes", count)
er.coverage(masks["sky"][0])
basis = er.Eigenregions(3).fit(masks["sky"])
places = basis.transform(masks["sky"])
basis.fit_transform(masks["sky"])
basis.inverse_transform(places)
basis.plot()
er.distance(basis, basis)
workspace = er.Workspace("library")
workspace.import_photos("data")
workspace.import_maps("labels", "net")
workspace.datasets()
er.evaluate("data", "labels")
workspace.evaluate("data", "net")
evaluation = workspace.open_evaluation()
evaluation.scores
evaluation.breakdown()
evaluation.error_eigenregions("net")
evaluation.plot_errors()
audit = workspace.audit()
audit.masks, audit.leaks
audit.mark_fine(photo.stem)
audit.leave_out(photo.stem)
audit.undo(photo.stem)
audit.group_leaks()
audit.ungroup_leaks()
shift = workspace.shift("train", "val")
shift.difference("sky")
shift.plot("sky")
workspace.run()
workspace.runs()
run = workspace.open_run()
run.table_names()
run.table("scores")
run.figure("scores")
run.pick("sky", 3)
run.write_report("library.html")
workspace.compare((run, "kmeans"), (run, "meanshift"))
workspace.sql("FROM masks")
workspace.tune("felzenszwalb", "sky")
workspace.train(classes="sky")
workspace.add_analyses(workspace.run(analyses="scores"), "subsets")
workspace.delete_run(run)
""".strip().splitlines()


def clocks(work: Callable[[], object]) -> tuple[float, float]:
    """Return the seconds of `work` by the clock, and in processors, with its child processes."""
    wall, processor = time.perf_counter(), sum(os.times()[:4])
    work()
    return time.perf_counter() - wall, sum(os.times()[:4]) - processor


def command(words: Sequence[object], workspace: Path, checkout: Path = ROOT) -> None:
    """Run a command of `checkout` in a new process, and raise its message if it fails."""
    (program,) = (p for name in ("eigenregions.py", "cli.py") if (p := checkout / name).exists())
    done = subprocess.run(
        [sys.executable, program, *map(str, words)],
        env=os.environ | {"EIGENREGIONS_WORKSPACE": str(workspace)},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise ValueError(done.stderr.strip().splitlines()[-1])


def lay_out(folder: Path, sample: int | None) -> list[Path]:
    """Copy `folder`, or a `sample` of it, to ./data, and its photos to ./photos. Return those."""
    listing = [sys.executable, ROOT / "eigenregions.py", "import", folder, "--dry-run", "--list"]
    rows = csv.DictReader(
        subprocess.check_output([*listing, "--format=csv"], text=True).split("\n")
    )
    photos = [folder / row["file"] for row in rows if row["role"] == "photo"]
    kept = photos[:: len(photos) // (sample or len(photos))][:sample]
    left_out = {path.stem for path in photos} - {path.stem for path in kept}
    shutil.copytree(
        folder, "data", ignore=lambda _, names: [n for n in names if Path(n).stem in left_out]
    )
    Path("photos").mkdir()
    return [Path(shutil.copy(path, "photos")) for path in kept]


def every_step(photos: Sequence[Path]) -> Iterator[tuple[str, Callable[[], object]]]:
    """Yield each command and call, as its text and a function that does it."""
    for line in COMMANDS:
        yield line, partial(command, line.split(), Path("workspace"))
    names = {"photo": photos[0], "count": len(photos)}
    for line in CALLS:
        yield line, partial(exec, line, names)


def time_all(folder: Path, sample: int | None, skip: Sequence[str]) -> None:
    """Print the seconds of each command and call whose text has none of the words `skip`."""
    photos = lay_out(folder, sample)
    print(f"| On {len(photos):,} photos | Clock, s | Processors, s |\n|---|--:|--:|")
    for line, work in every_step(photos):
        if not any(word in line for word in skip):
            try:
                print("| `{}` | {:.2f} | {:.2f} |".format(line, *clocks(work)), flush=True)
            except (ValueError, NameError) as error:  # refused, or what it needs was skipped
                print(f"| `{line}` | {str(error).splitlines()[0]} | |", flush=True)


def time_beside(folder: Path, other: Path, rounds: int, skip: Sequence[str]) -> None:
    """Print the median seconds of both checkouts, which take turns on new workspaces.

    Ours also runs on one core, in a copy of its workspace.
    """
    runs = [] if "run" in skip else ["run", "run --matching any"]
    steps = {"import": ["import", folder]} | {name: name.split() for name in runs}
    times: dict[tuple[str, int], list[tuple[float, float]]] = defaultdict(list)
    for number in range(rounds):
        for name, words in steps.items():
            if name == "run":
                alone = shutil.copytree(Path(f"{number}-0"), Path(f"{number}-alone"))
                times[name, 2].append(clocks(partial(command, ["run", "--jobs=1"], alone, ROOT)))
            for side, checkout in enumerate([ROOT, other]):
                work = partial(command, words, Path(f"{number}-{side}"), checkout)
                times[name, side].append(clocks(work))
    print("| Command | Beside | Clock, s | Theirs | Ratio | Processors, s | Theirs |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for name, side in (key for key in times if key[1]):
        ours, theirs = (list(map(median, zip(*times[name, s], strict=True))) for s in (0, side))
        cells = ours[0], theirs[0], ours[0] / theirs[0], ours[1], theirs[1]
        beside = other.name if side == 1 else "`--jobs 1`"
        print(f"| `{name}` | {beside} | {' | '.join(f'{cell:.2f}' for cell in cells)} |")


def main() -> None:
    """Print a Markdown table of seconds. Run it twice: kernels compile on their first use."""
    parser = argparse.ArgumentParser("python -m benchmarks.commands", description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--sample", type=int, metavar="N", help="use only N of the photos")
    parser.add_argument("--skip", action="append", default=[], metavar="WORD")
    parser.add_argument("--beside", type=lambda text: Path(text).resolve(), metavar="CHECKOUT")
    parser.add_argument("--rounds", type=int, default=3, help="with --beside")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch, chdir(scratch):
        if options.beside:
            time_beside(options.folder, options.beside, options.rounds, options.skip)
        else:
            time_all(options.folder, options.sample, options.skip)


if __name__ == "__main__":
    main()
