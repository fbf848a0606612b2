"""`auto`: correct a photo only when it is much likelier to have a cast than not."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from ...arrays import Pixels
from ...models.detectors.examples import PURE_BLUE_SKY
from ...models.model_file import ModelFile, read_model_file
from ...photos.read import working_image
from ..advice import Advice, cast_name
from ..correction import Correction
from .content import CLASSES, Content, content_of
from .cues import measure_cues, peak_image
from .network import Weights, forward, standardised

KIND = "auto"
PARAMETERS_PATH = Path(__file__).with_name("parameters.npz")
NETWORKS = {"with classes": True, "without classes": False}
"""The networks whose answers are averaged, and whether each sees the photo's `Content`."""

_LOG_ODDS_RAMP = (1.0, 2.5)  # of a cast: where the strength leaves 0, and where it reaches 1
_BLUE_SKY_RAMP = (0.5, 0.85)  # the detector's scores at which it leaves 1, and reaches 0
_LAWN_RAMP = (0.9, 0.98)  # likewise, the share of the frame that is vegetation or leaf green
_LEAF_GREEN_HSV = (30, 90, 0), (75, 255, 255)


def advise_auto(pixels: Pixels) -> Advice:
    """Choose a correction with the built-in networks.

    Parameters
    ----------
    pixels : uint8, shape (height, width, 3)
        An upright sRGB photo of any size.

    Returns
    -------
    Advice
        A sentence for the user, and the correction, which is none unless a cast is likely.
    """
    return advise_with(builtin_networks().values(), pixels, content_of(pixels))


def advise_with(networks: Iterable[Weights], pixels: Pixels, content: Content) -> Advice:
    """Choose a correction for a photo whose content is known."""
    working = working_image(pixels)
    cues = measure_cues(working, peak_image(pixels), content)
    batch = cues.pixels[None], cues.whole[None]
    passes = [forward(weights, *standardised(weights, *batch)) for weights in networks]
    whole = Correction(np.mean([result.changes[0] for result in passes], axis=0))
    log_odds = np.mean([result.cast_log_odds for result in passes])
    strength = min(
        float(np.interp(log_odds, _LOG_ODDS_RAMP, (0, 1))), _strength_limit(working, content)
    )
    correction = whole.scaled(strength)
    subjects = _subjects(content.names)
    if correction.is_none:
        saw = f"{subjects}, and no clear cast" if subjects else "no clear cast"
        return Advice(f"Saw {saw}, so the photo is left as it is.")
    cast = cast_name(whole) if strength == 1 else f"what may be {cast_name(whole)}"
    done = "removed it" if strength == 1 else "removed part of it"
    return Advice(f"Saw {subjects and f'{subjects} under '}{cast}, and {done}.", correction)


@cache
def builtin_networks() -> dict[str, Weights]:
    """Return each of `NETWORKS`, as ``scripts/train_correction.py`` wrote it."""
    return read_model_file(PARAMETERS_PATH, {KIND: _networks_in})


def _networks_in(file: ModelFile) -> dict[str, Weights]:
    networks: dict[str, Weights] = {name: {} for name in NETWORKS}
    for key, values in file.arrays.items():
        name, part = key.split(".")
        networks[name][part] = values
    return networks


def _strength_limit(working: Pixels, content: Content) -> float:
    """Return the most strength: 0 for nothing but blue sky or lawn, whose colour is its subject."""
    green = cv2.inRange(cv2.cvtColor(working, cv2.COLOR_RGB2HSV), *map(np.array, _LEAF_GREEN_HSV))
    lawn = max(np.mean(green > 0), content.maps[CLASSES.index("vegetation")].mean())
    limits = (content.pure_blue_sky, _BLUE_SKY_RAMP), (lawn, _LAWN_RAMP)
    return min(float(np.interp(value, ramp, (1, 0))) for value, ramp in limits)


def _subjects(names: list[str]) -> str:
    if PURE_BLUE_SKY in names:
        names = [f"a {PURE_BLUE_SKY}", *(name for name in names if not name.endswith("sky"))]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
