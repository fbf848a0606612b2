"""EDISON's mean shift, through pymeanshift. This file runs itself in that package's environment."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

EXACT, FASTEST = 0, 1
"""Speed-up levels. Level 2 is slower than either at these window sizes."""


def edison(workings: NDArray[np.uint8], level: int) -> tuple[NDArray[np.int32], float]:
    """Segment a stack of images. Return their regions, and processor milliseconds per image."""
    if "EDISON_PYTHON" not in os.environ:
        raise SystemExit("Set EDISON_PYTHON: benchmarks/requirements.txt says how.")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "stack.npy")
        np.save(file, workings)
        command = [os.environ["EDISON_PYTHON"], "-I", __file__, str(file), str(level)]
        ms = float(subprocess.check_output(command))
        return np.load(file), ms


def _serve(file: str, level: str) -> None:
    import pymeanshift

    workings = np.load(file)
    start = time.process_time()
    regions = [pymeanshift.segment(working, 6, 15, 20, int(level))[1] for working in workings]
    print(1000 * (time.process_time() - start) / len(workings))
    np.save(file, np.array(regions, np.int32))


if __name__ == "__main__":
    _serve(*sys.argv[1:])
