"""Importing and using the library leaves the process as it was. Run as a script, this checks it."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]


def test_importing_loads_no_library():
    check = (
        "import sys; before = set(sys.modules); import eigenregions;"
        "print(*{name.split('.')[0] for name in set(sys.modules) - before} "
        "- sys.stdlib_module_names)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", check], cwd=ROOT, text=True).split()
    assert sorted(loaded) == ["eigenregions", "lazy_loader"]


def test_using_the_library_changes_no_setting_of_the_process(tmp_path):
    for name in "db.py", "engine.py", "pages.py", "app.py":
        (tmp_path / name).write_text("raise SystemExit('the library imported a file of the user')")
    (tmp_path / "script.py").write_text(Path(__file__).read_text())
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    command = [sys.executable, "script.py"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert not Path(os.environ["EIGENREGIONS_WORKSPACE"]).exists()


def settings():
    import gc
    import locale
    import logging
    import multiprocessing
    import random
    import signal
    import threading
    import warnings

    import altair as alt
    import cv2
    import numba
    import numpy as np
    import pandas as pd
    import sklearn
    from PIL import Image, ImageFile, PngImagePlugin
    from threadpoolctl import threadpool_info

    Image.init()
    os.umask(umask := os.umask(0))
    return {
        "environment": dict(os.environ),
        "path": (list(sys.path), Path.cwd()),
        "process": (umask, os.nice(0), locale.setlocale(locale.LC_ALL)),
        "python": (sys.getrecursionlimit(), sys.getswitchinterval(), gc.get_threshold()),
        "hooks": (sys.excepthook, threading.excepthook, sys.stdout, sys.stdout.encoding),
        "signals": [signal.getsignal(number) for number in signal.valid_signals()],
        "threads": [thread.name for thread in threading.enumerate()],
        "start method": multiprocessing.get_start_method(allow_none=True),
        "warnings": (list(warnings.filters), warnings.showwarning),
        "logging": (logging.root.level, list(logging.root.handlers)),
        "random": (random.getstate(), np.random.get_state()[1].tolist()),  # noqa: NPY002
        "numpy": (np.geterr(), np.get_printoptions()),
        "thread pools": {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()},
        "opencv": (cv2.getNumThreads(), cv2.useOptimized(), cv2.utils.logging.getLogLevel()),
        "numba": (numba.config.NUMBA_NUM_THREADS, numba.config.CACHE_DIR),
        "pandas": repr(pd._config.config._global_config),
        "scikit-learn": sklearn.get_config(),
        "pillow": (
            Image.MAX_IMAGE_PIXELS,
            ImageFile.LOAD_TRUNCATED_IMAGES,
            ImageFile.MAXBLOCK,
            PngImagePlugin.MAX_TEXT_CHUNK,
            sorted(Image.OPEN),
            Image.core.get_block_size(),
            Image.core.get_blocks_max(),
        ),
        "altair": (
            alt.theme.active,
            alt.renderers.active,
            alt.data_transformers.active,
            dict(alt.data_transformers.options),
            alt.utils.schemapi.DEBUG_MODE,
        ),
    }


def use_the_library():
    import eigenregions as er

    for name in er.__all__:
        getattr(er, name)
    workspace = er.Workspace("ws")
    workspace.import_photos(er.write_scenes("scenes", 8))
    photo = "scenes/images/scene-000.jpg"
    er.segment(photo), er.correct(photo), er.classify(photo)._repr_html_()
    er.Eigenregions().fit(er.make_scenes(4)[1]["sky"]).plot()
    run = workspace.run(classes="sky", segmenters={"mine": er.segment, "grid": "grid"}, folds=2)
    run.figure("scores"), run._repr_html_(), workspace.sql("FROM scores")


if __name__ == "__main__":
    # What other libraries do when they are first imported is not the library's doing.
    import duckdb  # noqa: F401
    import filelock  # noqa: F401
    import rich.style  # noqa: F401
    import scipy.stats  # noqa: F401
    import sklearn.base  # noqa: F401

    settings()
    before, native_calls = settings(), []
    sys.addaudithook(
        lambda event, details: event == "ctypes.dlsym" and native_calls.append(details)
    )
    use_the_library()
    for name, value in settings().items():
        if value != before[name]:
            print(f"{name}: {before[name]} became {value}")
    if any(symbol in ("mallopt", "malloc_trim") for _, symbol in native_calls):
        print("malloc was steered")
