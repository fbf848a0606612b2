"""`by-class`: the photo's class chooses among the classic corrections.

This is Figure 1 of Fredembach, Schröder and Süsstrunk (2003). The paper does not say which
correction suits which class, so that table is measured: see ``scripts/correction/choices.py``.
"""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

from ..arrays import Pixels
from ..models.model_file import ModelFile, read_model_file
from ..names import PURE_BLUE_SKY
from .advice import Advice
from .subjects import Subjects, subjects_of

KIND = "by-class"
PATH = Path(__file__).with_name("by_class.npz")

_PRECEDENCE = ("skin", "vegetation", "sky")
_NO_CLASS = "no known class"


def photo_class(subjects: Subjects) -> str:
    """Name a photo's one class, such as ``skin`` or ``vegetation under a bluish cast``."""
    names = subjects.names
    if PURE_BLUE_SKY in names:
        return PURE_BLUE_SKY
    subject = next((name for name in _PRECEDENCE if name in names), _NO_CLASS)
    return f"{subject} under a bluish cast" if subjects.bluish_cast > 0.5 else subject


def advise_by_class(classics: Mapping[str, Callable[[Pixels], Advice]], pixels: Pixels) -> Advice:
    """Apply the classic correction that left the least error on training photos of this class.

    Parameters
    ----------
    classics
        The classic methods by name.
    pixels : uint8, shape (height, width, 3)
        An upright sRGB photo of any size.
    """
    seen = photo_class(subjects_of(pixels))
    if seen == PURE_BLUE_SKY:  # section 6.1: every classic method would turn it grey
        return Advice(f"Saw a {seen}, so the photo is left as it is.")
    chosen = builtin_choices().get(seen, "")
    if chosen not in classics:
        return Advice(f"Saw {seen}, which no classic method improves, so it is left as it is.")
    correction = classics[chosen](pixels).correction
    if correction.is_none:
        return Advice(f"Saw {seen}, and chose {chosen}, which leaves the photo as it is.")
    return Advice(f"Saw {seen}, and applied {chosen}.", correction)


@cache
def builtin_choices() -> dict[str, str]:
    """Return the method for each `photo_class`, which may be ``uncorrected``."""
    return read_model_file(PATH, {KIND: _least_errors})


def _least_errors(file: ModelFile) -> dict[str, str]:
    best = file.arrays["errors"].argmin(axis=1)
    pairs = zip(file.about["classes"], best, strict=True)
    return {name: file.about["methods"][column] for name, column in pairs}
