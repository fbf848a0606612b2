"""``python -m benchmarks.scale FOLDER COUNT...``: import and run on many photos.

The photos are seeded crops and flips of the real ones, with their masks, so no two files are the
same. They and one workspace for each count are left in FOLDER, for `benchmarks.pages`.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks.harness import DATA, ROOT


def write_variants(folder: Path, count: int, total: int, numbered: tuple[int, Path]) -> None:
    """Write this photo's share of `count` variants, there being `total` photos."""
    first, path = numbered
    dataset = path.parents[1]
    photo, mask = cv2.imread(str(path)), np.asarray(Image.open(dataset / f"masks/{path.stem}.png"))
    for number in range(first, count, total):
        random = np.random.default_rng(number)
        top, bottom, left, right = (random.uniform(0, 0.2, 4) * np.repeat(mask.shape, 2)).astype(
            int
        )
        crop = np.s_[top : mask.shape[0] - bottom, left : mask.shape[1] - right]
        flip = np.s_[:, :: random.choice([1, -1])]
        cv2.imwrite(str(folder / dataset.name / f"images/{number}.jpg"), photo[crop][flip])
        cv2.imwrite(str(folder / dataset.name / f"masks/{number}.png"), mask[crop][flip])


def make_photos(folder: Path, count: int) -> None:
    """Fill `folder` with data sets that hold `count` photos between them."""
    for dataset in (DATA / "photos").iterdir():
        for part in ("images", "masks"):
            (folder / dataset.name / part).mkdir(parents=True)
        shutil.copyfile(dataset / "classes.csv", folder / dataset.name / "classes.csv")
    paths = sorted(DATA.glob("photos/*/images/*"), key=lambda path: path.stem[::-1])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(partial(write_variants, folder, count, len(paths)), enumerate(paths)))


def timed(workspace: Path, *arguments: object) -> str:
    """Run a command, and return its seconds, processor seconds and peak memory."""
    started = time.perf_counter()
    command = [
        sys.executable,
        ROOT / "eigenregions.py",
        "--workspace",
        workspace,
        *map(str, arguments),
    ]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed")
    seconds, processor = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    return f"{seconds:.0f} s ({processor:.0f} s of processor), {usage.ru_maxrss / 1024:.0f} MB"


def kilobytes(path: Path) -> float:
    """Return the disk space of a file or a folder."""
    return sum(file.stat().st_blocks for file in (path, *path.rglob("*"))) / 2


def main() -> None:
    """Print a row of times, peak memory and disk space for each count."""
    parser = argparse.ArgumentParser("python -m benchmarks.scale", description=main.__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("counts", type=int, nargs="+")
    arguments = parser.parse_args()
    print("| Photos | Import | Run | kB per photo: pictures, cache, database |\n|---|---|---|---|")
    for count in arguments.counts:
        photos, workspace = (
            arguments.folder / f"{name}-{count}" for name in ("photos", "workspace")
        )
        if not photos.exists():
            make_photos(photos, count)
        shutil.rmtree(workspace, ignore_errors=True)
        steps = [timed(workspace, "import", photos), timed(workspace, "run")]
        times = " | ".join(steps)
        parts = ("pictures", "cache.sqlite", "workspace.duckdb")
        sizes = ", ".join(f"{kilobytes(workspace / part) / count:.1f}" for part in parts)
        print(f"| {count:,} | {times} | {sizes} |", flush=True)


if __name__ == "__main__":
    main()
