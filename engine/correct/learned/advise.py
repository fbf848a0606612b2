"""`auto` and `content`: correct a photo only when it is much likelier to have a cast than not."""

import cv2
import numpy as np

from ...arrays import Pixels
from ...names import PURE_BLUE_SKY
from ...photos.read import working_image
from ..advice import Advice, cast_hue_and_size, cast_name
from ..correction import Correction
from ..subjects import CLASSES, Subjects, subjects_of
from .model import AUTO, CONTENT, builtin_correction

# The features alone take some good faces for casts, so `content` also asks the networks of `auto`.
_MODEL_SHARES = {AUTO: {AUTO: 1.0}, CONTENT: {CONTENT: 2 / 3, AUTO: 1 / 3}}
_LOG_ODDS_RAMP = (2.0, 3.5)  # of a cast: where the strength leaves 0, and where it reaches 1
_BLUE_SKY_RAMP = (0.5, 0.85)  # the detector's scores between which the doubt rises
_LAWN_RAMP = (0.9, 0.98)  # likewise, the share of the frame that is vegetation or leaf green
_MEADOW_RAMP = (0.5, 0.85)  # and the share that is vegetation
_FACE_SHARE = 0.05  # of skin. With more, a warm photo is no meadow
_LEAF_GREEN_HSV = (30, 90, 0), (75, 255, 255)


def advise_learned(kind: str, pixels: Pixels) -> Advice:
    """Choose a correction with a built-in model.

    Parameters
    ----------
    kind
        `AUTO` or `CONTENT`.
    pixels : uint8, shape (height, width, 3)
        An upright sRGB photo of any size.

    Returns
    -------
    Advice
        A sentence for the user, and the correction, which is none unless a cast is likely.
    """
    whole, log_odds = _estimate(kind, pixels)
    seen = subjects_of(pixels)
    log_odds -= subject_doubt(whole, working_image(pixels), seen)
    strength = float(np.interp(log_odds, _LOG_ODDS_RAMP, (0, 1)))
    correction = whole.scaled(strength)
    subjects = _listed(seen.names)
    if correction.is_none:
        saw = f"{subjects}, and no clear cast" if subjects else "no clear cast"
        return Advice(f"Saw {saw}, so the photo is left as it is.")
    cast = cast_name(whole) if strength == 1 else f"what may be {cast_name(whole)}"
    done = "removed it" if strength == 1 else "removed part of it"
    return Advice(f"Saw {subjects and f'{subjects} under '}{cast}, and {done}.", correction)


def subject_doubt(correction: Correction, working: Pixels, seen: Subjects) -> float:
    """Return how far to lower the log odds of a cast whose hue the subject would explain.

    A frame of sky is blue, a lawn is green, and a meadow may be golden. A magenta lawn has a cast.
    """
    green = cv2.inRange(cv2.cvtColor(working, cv2.COLOR_RGB2HSV), *map(np.array, _LEAF_GREEN_HSV))
    vegetation, skin = (seen.maps[CLASSES.index(name)].mean() for name in ("vegetation", "skin"))
    meadow = vegetation if skin < _FACE_SHARE else 0
    hue = cast_hue_and_size(correction)[0]

    def near(middle: float, reach: float) -> float:
        return float(np.interp(abs((hue - middle + 180) % 360 - 180), (reach, reach + 20), (1, 0)))

    return max(
        near(170, 45) * float(np.interp(seen.pure_blue_sky, _BLUE_SKY_RAMP, (0, 10))),
        near(80, 55) * float(np.interp(max(np.mean(green > 0), vegetation), _LAWN_RAMP, (0, 20))),
        near(25, 35) * float(np.interp(meadow, _MEADOW_RAMP, (0, 5))),
    )


def _estimate(kind: str, pixels: Pixels) -> tuple[Correction, float]:
    change, log_odds = np.zeros((3, 3)), 0.0
    for name, share in _MODEL_SHARES[kind].items():
        correction, its_log_odds = builtin_correction(name).estimate(pixels)
        change += share * correction.change
        log_odds += share * its_log_odds
    return Correction(change), log_odds


def _listed(names: list[str]) -> str:
    if PURE_BLUE_SKY in names:
        names = [f"a {PURE_BLUE_SKY}", *(name for name in names if not name.endswith("sky"))]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
