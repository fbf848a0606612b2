"""Pin the built-in `auto` after training it: ``python -m tests.releases.make_correction``."""

from dataclasses import astuple
from pathlib import Path

import numpy as np

import eigenregions as er
from eigenregions.engine.correct.learned.cues import measure_cues, peak_image
from eigenregions.engine.photos.read import working_image

PATH = Path(__file__).with_name("correction.npz")


def cues(pixels):
    measured = measure_cues(working_image(pixels), peak_image(pixels))
    return np.concatenate([np.ravel(part)[::7] for part in astuple(measured)])


if __name__ == "__main__":
    photo = np.load(PATH.with_name("v1_0_0") / "reference.npz")["photo"]
    np.savez_compressed(PATH, cues=cues(photo), corrected=er.correct(photo)[::8, ::8])
