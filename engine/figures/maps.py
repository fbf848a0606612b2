"""Pictures of what a map model sees in a photo, and the sentence that sums them up."""

from collections.abc import Iterable, Mapping, Sequence

import cv2
import numpy as np
from PIL.ImageColor import getrgb

from ..arrays import Bools, Floats, Pixels
from .colours import class_colour
from .markdown import bold, listed, plain
from .overlays import tinted

_MOST_NAMED = 8


def classes_overlay(pixels: Pixels, found: Mapping[str, Bools]) -> Pixels:
    """Return the photo in grey, with each class tinted in its own colour where it was found."""
    grey = cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    picture = np.asarray(grey, np.uint8)
    for name, where in found.items():
        picture = tinted(picture, where, class_colour(name, found))
    return picture


def map_picture(name: str, chances: Floats, among: Iterable[str] = ()) -> Pixels:
    """Return a class's map: black where it is surely absent, its own colour where surely there."""
    return np.asarray(chances[..., None] * getrgb(class_colour(name, among)), np.uint8)


def named_classes(classes: Sequence[str]) -> str:
    """List a model's classes in Markdown, or count them if they are many."""
    return (
        listed(map(bold, classes)) if len(classes) <= _MOST_NAMED else f"its {len(classes)} classes"
    )


def photo_answer(photo: str, scores: Mapping[str, float], maps: Mapping[str, Floats]) -> str:
    """Say which classes a photo shows, and how much of it they cover, in Markdown."""
    shares = {name: (maps[name] > 0.5).mean() for name, score in scores.items() if score > 0.5}
    if not shares:
        return f"The model finds none of {named_classes(list(scores))} in {plain(photo)}."
    found = [f"{bold(name)} on {max(share, 0.01):.0%}" for name, share in shares.items()]
    return f"The model finds {listed(found)} of {plain(photo)}."
