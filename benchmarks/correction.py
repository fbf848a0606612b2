"""Colour correction: its speed and memory at 12 MP, and the errors of every method.

``python -m benchmarks correction`` gives the speed. ``python -m benchmarks.correction`` gives the
memory and the errors, in about three minutes. OpenCV's balancers need ``requirements.txt`` here.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.correction_data import (
    NEVER_TRAINED_ON,
    TRAINED_ON,
    lit_scenes,
    photos,
    without_square,
)
from benchmarks.harness import ROOT, Result, race, sample_photos
from eigenregions.engine.arrays import Floats, Pixels
from eigenregions.engine.correct.auto.advise import advise_with, builtin_networks
from eigenregions.engine.correct.auto.content import content_of
from eigenregions.engine.correct.correction import NO_CORRECTION, Correction
from eigenregions.engine.correct.error import CASTS, UNCORRECTED, colour_error, errors, sample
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
    """Return the error of each method, of OpenCV's, and of each network of `auto` alone."""
    content = content_of(wrong)
    corrections = {UNCORRECTED: NO_CORRECTION}
    corrections |= {n: m.advise(wrong).correction for n, m in METHODS.items() if n != "auto"}
    corrections["auto"] = advise_with(builtin_networks().values(), wrong, content).correction
    for name, network in builtin_networks().items():
        corrections[f"network {name}"] = advise_with([network], wrong, content).correction
    bgr = np.asarray(cv2.cvtColor(wrong, cv2.COLOR_RGB2BGR), np.uint8)
    return errors(corrections, wrong, right) | {
        name: colour_error(sample(balance(bgr))[..., ::-1], sample(right))
        for name, balance in balancers().items()
    }


def held_out_errors() -> pd.DataFrame:
    """Return each method's error on every photo and scene that `auto` did not learn from."""
    rows = {}
    for name in (*TRAINED_ON, NEVER_TRAINED_ON):
        for number, (right, _) in enumerate(photos(name, held_out=True)):
            for kind, gains in CASTS.items():
                rows[name, number, kind] = all_errors(cast(right, gains), right)
    for number, scene in enumerate(lit_scenes(held_out=True)):
        for name, versions in ("lighting", scene), ("no square", without_square(scene)):
            for kind, wrong in versions.items():
                rows[name, number, kind] = all_errors(wrong, versions["right"])
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["set", "photo", "cast"])


def close_ups() -> pd.DataFrame:
    """Return how much `auto` changes held-out crops of nothing but blue sky, or vegetation."""
    rows = []
    for name in "scenes", NEVER_TRAINED_ON:
        for pixels, (sky, vegetation, _) in photos(name, held_out=True):
            for kind, plane in ("blue sky", sky), ("vegetation", vegetation):
                filled = cv2.blur(plane, (96, 64), anchor=(0, 0), borderType=cv2.BORDER_CONSTANT)
                top, left = np.unravel_index(filled.argmax(), filled.shape)
                crop = pixels[top : top + 64, left : left + 96]
                blue = np.median(srgb_to_lab(crop)[..., 2]) < -10
                if filled.max() > 0.99 and (blue or kind == "vegetation"):
                    rows.append((kind, colour_error(_auto(crop).apply(crop), crop)))
    changes = pd.DataFrame(rows, columns=["crop", "change"])
    return changes.groupby("crop")["change"].agg(["count", "mean"])


def skin_tones() -> pd.DataFrame:
    """Return the error and the Lab of skin, in held-out people as they are and made darker."""
    rows = []
    for name in "people", "portraits", NEVER_TRAINED_ON:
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
    """Print the tables of ``docs/correction.md``."""
    table = held_out_errors()
    groups = {"photos": [*TRAINED_ON, NEVER_TRAINED_ON], "sources trained on": list(TRAINED_ON)}
    groups |= {name: [name] for name in (NEVER_TRAINED_ON, "lighting", "no square")}
    for title, names in groups.items():
        part = table.loc[names]
        by_photo = part.groupby(["set", "photo"]).mean()
        by_cast = part.groupby("cast", sort=False).mean().T
        _show(f"{title} ({len(by_photo)})", by_cast.assign(mean=by_photo.mean()))
        gains = np.array(by_photo["network without classes"] - by_photo["network with classes"])
        margin = 1.96 * gains.std(ddof=1) / len(gains) ** 0.5
        print(f"Classes lower the error by {gains.mean():.3f} +- {margin:.3f}")
    _show("Untouched close-ups", close_ups())
    _show("Skin", skin_tones())
    _show("Memory", memory())


if __name__ == "__main__":
    main()
