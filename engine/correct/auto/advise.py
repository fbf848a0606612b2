"""`auto`: correct a photo only when it is much likelier to have a cast than not."""

from functools import cache
from pathlib import Path

import numpy as np

from engine.arrays import Pixels
from engine.correct.advice import Advice, cast_name
from engine.correct.auto.content import PURE_BLUE_SKY, Content, content_of
from engine.correct.auto.cues import measure, peak_image
from engine.correct.auto.network import Weights, forward, standardised
from engine.correct.correction import Correction
from engine.photos.read import working_image

PARAMETERS_PATH = Path(__file__).with_name("parameters.npz")

_LOG_ODDS_RAMP = (1.0, 2.5)
"""The log odds of a cast at which the strength leaves 0, and at which it reaches 1."""


def advise_auto(pixels: Pixels) -> Advice:
    """Choose a correction for a photo's stored pixels, with the built-in parameters."""
    return advise_with(read_parameters(PARAMETERS_PATH), pixels, content_of(pixels))


def advise_with(weights: Weights, pixels: Pixels, content: Content) -> Advice:
    """Choose a correction for a photo whose content is known."""
    cues = measure(working_image(pixels), peak_image(pixels), content)
    seen = forward(weights, *standardised(weights, cues.pixels[None], cues.whole[None]))
    strength = float(np.interp(seen.cast_log_odds[0], _LOG_ODDS_RAMP, (0, 1)))
    whole = Correction(seen.changes[0])
    correction = whole.scaled(strength)
    subjects = _subjects(content.names)
    if correction.is_none:
        saw = f"{subjects}, and no clear cast" if subjects else "no clear cast"
        return Advice(f"Saw {saw}, so the photo is left as it is.")
    cast = cast_name(whole) if strength == 1 else f"what may be {cast_name(whole)}"
    done = "removed it" if strength == 1 else "removed part of it"
    return Advice(f"Saw {subjects and f'{subjects} under '}{cast}, and {done}.", correction)


@cache
def read_parameters(path: Path) -> Weights:
    """Read a file that ``scripts/train_correction.py`` wrote."""
    with np.load(path, allow_pickle=False) as arrays:
        return dict(arrays)


def _subjects(names: list[str]) -> str:
    if PURE_BLUE_SKY in names:
        names = [f"a {PURE_BLUE_SKY}", *(name for name in names if not name.endswith("sky"))]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
