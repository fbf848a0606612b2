"""Settings for a process that is ours alone. The library never applies them to its host."""

import atexit
import gc
import warnings
from pathlib import Path

LOADER = Path(__file__).parents[2] / "eigenregions.py"
"""The script with which a new process loads this very package, installed or not."""


def tune_process() -> None:
    """Set up the process of the command line, the dashboard or a worker."""
    warnings.filterwarnings("ignore", module=r"PIL\.")  # odd metadata; real faults are raised
    # Once glibc has freed a block this large, it keeps freed memory instead of handing it back to
    # the system after every photo and faulting it in again, which doubles the time of features.
    bytes(30_000_000)
    # Imports make a million lasting objects, which the collector would walk again and again.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
