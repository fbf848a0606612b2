"""Pretrained features beside transformers on PyTorch: the same pictures and layers, on one core.

The peer needs an environment of its own, named by ``DINOV2_PYTHON``: see `benchmarks.classify`.
"""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import ROOT, Result, race, working_images
from eigenregions.engine.arrays import Floats, Pixels
from eigenregions.engine.features.dinov2 import PATCH_PIXELS, Dinov2Options, dinov2_features

PEER = "transformers"
SIZES_WH = ((336, 252), (224, 168), (476, 364))
ROUNDS = 3


def _ask(peer: subprocess.Popen, pixels: Pixels) -> tuple[float, Floats]:
    """Return the peer's milliseconds, and its features of the patches."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "picture.npy"), pixels)
        print(path, file=peer.stdin, flush=True)
        return 1000 * float(peer.stdout.readline()), np.load(path)[1:]


def measure() -> Iterator[Result]:
    """Time the default size, a small one, and the full size of a stored photo."""
    if not (python := os.environ.get("DINOV2_PYTHON")):
        yield Result("dinov2 features", "photo", np.nan, note="set DINOV2_PYTHON")
        return
    command = [python, "-I", ROOT / "benchmarks" / "peers" / "dinov2_features.py"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as peer:
        for width, height in SIZES_WH:
            pictures = working_images(4, (width, height))
            options = Dinov2Options(patches=width * height // PATCH_PIXELS**2)
            ours = partial(dinov2_features, options=options)
            best = {"ours": np.inf, PEER: np.inf}
            for _ in range(ROUNDS):
                times, theirs = zip(*(_ask(peer, pixels) for pixels in pictures), strict=True)
                best[PEER] = min(best[PEER], np.mean(times))
                best["ours"] = min(best["ours"], race({"ours": ours}, pictures, rounds=1)["ours"])
            a = np.concatenate(theirs)
            b = np.reshape([ours(pixels).patches for pixels in pictures], a.shape)
            cosine = np.mean(np.vecdot(a, b) / np.sqrt(np.vecdot(a, a) * np.vecdot(b, b)))
            note = f"8-bit integers against float32; mean cosine of patches {cosine:.3f}"
            yield Result.of("dinov2 features", f"{width}x{height} photo", best, 3, note)
