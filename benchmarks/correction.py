"""Colour correction: its speed and memory at 12 MP, and the errors of every method.

``python -m benchmarks correction`` gives the speed. ``python -m benchmarks.correction [TABLE...]``
gives the memory and the errors, in a few minutes. OpenCV's balancers need ``requirements.txt``.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from PIL import Image
from scipy.stats import ttest_1samp

from benchmarks.correction_data import (
    BLOCK,
    BSDS,
    CAMERA_CASTS,
    MSRC,
    SEALED,
    camera_cast,
    faces,
    folder_photos,
    lit_scenes,
    photos,
    without_square,
)
from benchmarks.harness import ROOT, Result, race, sample_photos
from eigenregions.engine.arrays import Floats, Pixels
from eigenregions.engine.correct.correction import Correction
from eigenregions.engine.correct.error import CASTS, colour_error, method_errors, sample
from eigenregions.engine.correct.table import METHODS
from eigenregions.engine.photos.colour import cast, srgb_to_lab
from eigenregions.engine.photos.read import read_photo, working_image
from scripts.correction.views import with_skin_tone

_PEAK_MEMORY = """
import re, sys
from pathlib import Path
from eigenregions.engine.correct.table import METHODS
from eigenregions.engine.workflows.apply.correcting import correct_files
def peak():
    return int(re.search(r"VmHWM:\\s+(\\d+)", Path("/proc/self/status").read_text())[1]) * 1024
small, large, out = map(Path, sys.argv[1:])
list(correct_files([small], out, METHODS["auto"]))
before = peak()
assert next(correct_files([large], out, METHODS["auto"])).changed
print(peak() - before)
"""


def large_photo() -> Pixels:
    """Return a 12 MP photo with a warm cast and a camera's grain."""
    enlarged = cv2.resize(read_photo(sample_photos(2)[1]).pixels, (4000, 3000))
    grain = np.random.default_rng(0).integers(0, 4, enlarged.shape, np.uint8)
    return cast(np.asarray(cv2.add(enlarged, grain), np.uint8), CASTS["warm"])


def balancers() -> dict[str, Callable[[Pixels], Pixels]]:
    """Return OpenCV's balancers, which take BGR; none without opencv-contrib."""
    if not hasattr(cv2, "xphoto"):
        return {}
    names = "GrayworldWB", "SimpleWB", "LearningBasedWB"
    return {name: getattr(cv2.xphoto, f"create{name}")().balanceWhite for name in names}


def measure() -> Iterator[Result]:
    """Time applying a correction, each contender on one thread and into a new array."""
    cv2.setNumThreads(1)
    photo = large_photo()
    correction = METHODS["auto"].advise(working_image(photo, (480, 360))).correction
    runners: dict[str, Callable[[Pixels], object]] = {"ours": correction.apply, "copy": np.copy}
    runners |= {name: run for name, run in balancers().items() if name == "GrayworldWB"}
    times = race(runners, [photo], rounds=25)
    note = f"{times['ours'] / times.pop('copy'):.2f} times the time of copying the array"
    yield Result.of("apply a correction", "12 MP photo", times, target=2, note=note)


def memory() -> pd.DataFrame:
    """Return how far correcting a 12 MP file raises peak memory, in decoded photos (Linux)."""
    photo, rows = large_photo(), []
    deep = photo * np.uint16(257)
    for suffix, pixels in (".jpg", photo), (".png", photo), (".png", deep), (".tif", deep):
        with tempfile.TemporaryDirectory() as folder:
            small, large = Path(folder, "small.png"), Path(folder, "large" + suffix)
            Image.fromarray(working_image(photo, (480, 360))).save(small)
            cv2.imwrite(large, pixels[..., ::-1])
            command = [sys.executable, "-c", _PEAK_MEMORY, small, large, Path(folder, "out")]
            added = int(subprocess.check_output(list(map(str, command)), cwd=ROOT))
        rows.append((f"{8 * pixels.itemsize}-bit {suffix}", added / pixels.nbytes))
    return pd.DataFrame(rows, columns=["file", "peak over the decoded size"]).set_index("file")


def all_errors(wrong: Pixels, right: Pixels) -> dict[str, float]:
    """Return the error of each method, and of OpenCV's."""
    bgr = np.asarray(cv2.cvtColor(wrong, cv2.COLOR_RGB2BGR), np.uint8)
    return method_errors(wrong, right, METHODS) | {
        name: colour_error(sample(balance(bgr))[..., ::-1], sample(right))
        for name, balance in balancers().items()
    }


def cast_errors(rights: Iterable[Pixels]) -> pd.DataFrame:
    """Return each method's error on photos as they are, and with each simulated cast."""
    rows = {}
    for number, right in enumerate(rights):
        versions = {kind: cast(right, gains) for kind, gains in CASTS.items()}
        versions |= {kind: camera_cast(right, gains) for kind, gains in CAMERA_CASTS.items()}
        rows |= {(number, kind): all_errors(wrong, right) for kind, wrong in versions.items()}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["photo", "cast"])


def scene_errors(scenes: Iterable[dict[str, Pixels]]) -> pd.DataFrame:
    """Return each method's error on real scenes, under each of the camera's balances."""
    rows = {
        (number, "untouched" if kind == "right" else kind): all_errors(wrong, scene["right"])
        for number, scene in enumerate(scenes)
        for kind, wrong in scene.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["photo", "cast"])


ERRORS: dict[str, Callable[[], pd.DataFrame]] = {
    "sealed": lambda: cast_errors(folder_photos(SEALED)),
    "lighting": lambda: scene_errors(lit_scenes(held_out=True)),
    "no-square": lambda: scene_errors(map(without_square, lit_scenes(held_out=True))),
    "bsds": lambda: cast_errors(folder_photos(BSDS)),
    "msrc": lambda: cast_errors(folder_photos(MSRC)[::6]),
    "faces": lambda: cast_errors(faces()),
}


def show_errors(title: str, table: pd.DataFrame, block: int = 1) -> None:
    """Print the errors by cast, and what `content` gains over `auto`.

    Its interval is Student's, over the means of each `block` of neighbouring photos.
    """
    by_photo = table.drop("untouched", level="cast").groupby("photo").mean()
    by_cast = table.groupby("cast", sort=False).mean().T
    _show(f"{title} ({len(by_photo)})", by_cast.assign(casts=by_photo.mean()))
    gains = (by_photo["auto"] - by_photo["content"]).groupby(by_photo.index // block).mean()
    low, high = ttest_1samp(gains, 0).confidence_interval()
    print(f"On casts, content gains {gains.mean():.2f} over auto; 95%: {low:.2f} to {high:.2f}")


def skin_tones() -> pd.DataFrame:
    """Return the error and the Lab of skin, in held-out people as they are and made darker."""
    rows = []
    for name in "people", "portraits":
        for pixels, (_, _, skin) in photos(name, held_out=True):
            for depth in (0, 0.5, 1) if sample(skin).mean() >= 0.02 else ():
                right = with_skin_tone(pixels, skin, depth)
                rows += [row | {"darkened": depth > 0} for row in _skin_rows(right, skin)]
    table = pd.DataFrame(rows)
    table["skin L*"] = pd.cut(table["L"], [0, 35, 50, 65, 100])
    return table.groupby(["darkened", "skin L*"], observed=True).agg(
        photos=("untouched", "count"),
        **{name: (name, "mean") for name in ("untouched", "cast", "corrected", "dL", "da", "db")},
    )


def _skin_rows(right: Pixels, skin: Floats) -> Iterator[dict[str, float]]:
    where = sample(skin) > 0.5
    wanted = sample(right)[where][None]
    lab = srgb_to_lab(wanted).mean(axis=(0, 1))
    for kind, gains in CASTS.items():
        wrong = cast(right, gains)
        given = sample(wrong)[where][None]
        got = _auto(wrong).apply(given)
        if kind == "untouched":
            yield {"L": lab[0], "untouched": colour_error(got, wanted)}
        else:
            shift = zip(("dL", "da", "db"), srgb_to_lab(got).mean(axis=(0, 1)) - lab, strict=True)
            before, after = colour_error(given, wanted), colour_error(got, wanted)
            yield {"L": lab[0], "cast": before, "corrected": after, **dict(shift)}


def _auto(pixels: Pixels) -> Correction:
    return METHODS["auto"].advise(pixels).correction


def _show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.to_string(float_format='{:.2f}'.format)}", flush=True)


def main() -> None:
    """Print the tables of ``docs/correction.md``: those that are named, or all."""
    others = {"skin": skin_tones, "memory": memory}
    for name in sys.argv[1:] or [*ERRORS, *others]:
        if name in others:
            _show(name, others[name]())
        else:
            show_errors(name, ERRORS[name](), BLOCK if name in ("lighting", "no-square") else 1)


if __name__ == "__main__":
    main()
