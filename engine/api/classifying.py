"""`classify`: finding classes in one image."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, SizeWH
from ..errors import InputError
from ..models.maps.files import Model, builtin_model, read_model
from ..models.maps.model import Prediction, label_legend
from .arguments import ImageLike, PathLike, as_path, as_stored_pixels


@dataclass(frozen=True, eq=False)
class Classification:
    """What `classify` found in an image.

    Attributes
    ----------
    scores : dict of str to float
        For each class, from 0 to 1. Above 0.5 when it seems to cover over 1% of the image.
    maps : dict of str to ndarray of float32, shape (height, width)
        Each class's probability at each pixel, at the image's own size. Classes may overlap.
    labels : ndarray of uint8, shape (height, width)
        The likeliest class at each pixel, at the image's own size.
    legend : dict of int to str
        What each value of `labels` means, as `evaluate` takes it in ``classes``. 0 is ``other``,
        and classes that overlap are joined: ``person + tie``.
    """

    scores: dict[str, float]
    _prediction: Prediction = field(repr=False)
    _size_wh: SizeWH = field(repr=False)

    @cached_property
    def maps(self) -> dict[str, Floats]:
        """Each class's probability at each pixel, computed when first asked for."""
        return {
            name: np.asarray(cv2.resize(plane, self._size_wh), np.float32).clip(0, 1)
            for name, plane in self._prediction.maps().items()
        }

    @cached_property
    def labels(self) -> NDArray[np.uint8]:
        """The likeliest class at each pixel, computed when first asked for."""
        return self._prediction.labels(self._size_wh)

    @property
    def legend(self) -> dict[int, str]:
        """What each value of `labels` means."""
        legend = label_legend(self._prediction.classes, self._prediction.combinations)
        return {value: " + ".join(names) for value, names in legend.items()}

    def _repr_html_(self) -> str:
        import pandas as pd

        from ..figures.maps import classes_overlay
        from .display import card_html

        found = {name: plane > 0.5 for name, plane in self._prediction.maps().items()}
        rows = [(name, score, f"{found[name].mean():.0%}") for name, score in self.scores.items()]
        table = pd.DataFrame(rows, columns=["class", "score", "share of the image"])
        return card_html("Classification", classes_overlay(self._prediction.pixels, found), table)


def classify(image: ImageLike, *, model: PathLike | None = None) -> Classification:
    """Find sky, vegetation and skin in an image, or the classes of your own model.

    Parameters
    ----------
    image : array, Pillow image or path
        As `segment` takes it.
    model : path, optional
        A model's file, such as the one that `Workspace.train` writes. By default the built-in
        model; no workspace is read. A model with pretrained features downloads their weights
        once.

    Returns
    -------
    result : Classification

    Examples
    --------
    >>> images, _ = er.make_scenes(1)
    >>> result = er.classify(images[0])
    >>> sorted(result.scores), result.maps["sky"].shape
    (['skin', 'sky', 'vegetation'], (240, 320))
    """
    pixels, size_wh = as_stored_pixels(image)
    chosen: Model
    if model is None or (isinstance(model, str) and model == "builtin"):
        chosen = builtin_model()
    elif (path := as_path(model, "model")).is_file():
        chosen = read_model(path).model
    else:
        raise InputError(f"There is no model file {path}. `Workspace.train` makes one.")
    prediction = chosen.predict(pixels)
    return Classification(prediction.scores(), prediction, size_wh)
