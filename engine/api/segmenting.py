"""`segment`: cutting one image into regions."""

from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Regions, SizeWH
from ..photos.read import working_image
from ..segmenters.labels import renumber
from ..segmenters.plugins import SegmenterFunction, checked_regions
from ..segmenters.segmenter import Segmenter
from ..segmenters.table import SEGMENTERS, SegmenterSpec
from .arguments import ImageLike, as_pixels, as_size, as_stored_pixels, as_text

if TYPE_CHECKING:
    import pandas as pd


def segment(
    image: ImageLike,
    segmenter: str | Segmenter | SegmenterFunction = "kmeans",
    *,
    working_size: SizeWH | None = None,
    **parameters: float,
) -> Regions:
    """Cut an image into regions.

    Parameters
    ----------
    image : array, Pillow image or path
        sRGB of shape (height, width, 3), RGBA or grey; uint8, uint16, or floats from 0 to 1.
    segmenter : str, Segmenter or function
        A name from `list_segmenters`, alone or with settings as in ``"kmeans:k=4"``. A function
        is as in `Workspace.run`, and gets `parameters` as keywords.
    working_size : (width, height), optional
        Segment a copy of this size, as a run does at (64, 48), and enlarge the regions.
        By default the image is segmented at its own size.
    **parameters
        The segmenter's parameters. Lengths and areas are in the pixels that it segments, and
        the defaults suit 64x48.

    Returns
    -------
    regions : ndarray of int32, shape (height, width)
        Each pixel's region, numbered from 0 in reading order, without gaps.

    Examples
    --------
    >>> image = np.zeros((20, 30, 3), np.uint8)
    >>> image[:10] = (90, 150, 230)
    >>> regions = er.segment(image, "felzenszwalb", k=200, sigma=0)
    >>> regions.shape, regions[[0, -1], 0].tolist()
    ((20, 30), [0, 1])
    """
    if working_size is None:
        pixels = stored = as_pixels(image)
    else:
        stored, (width, height) = as_stored_pixels(image)
        size_wh = as_size(working_size, "working_size")
        enough = size_wh[0] <= stored.shape[1] and size_wh[1] <= stored.shape[0]
        pixels = working_image(stored if enough else as_pixels(image), size_wh)
    if isinstance(segmenter, Segmenter):
        values = segmenter.checked_values(parameters)
        regions = checked_regions(
            segmenter.name, segmenter.function(pixels.copy(), **values), pixels
        )
    elif callable(segmenter):
        name = getattr(segmenter, "__name__", "function")
        regions = checked_regions(name, segmenter(pixels.copy(), **parameters), pixels)
    else:
        spec = SegmenterSpec.parse(as_text(segmenter, "segmenter"), parameters)
        regions = spec.segment(pixels, stored)
    if working_size is None:
        return regions
    rows = (2 * np.arange(height) + 1) * regions.shape[0] // (2 * height)
    columns = (2 * np.arange(width) + 1) * regions.shape[1] // (2 * width)
    return renumber(regions[np.ix_(rows, columns)])


def list_segmenters() -> "pd.DataFrame":
    """List the built-in segmenters and the installed plug-ins.

    Returns
    -------
    segmenters : DataFrame
        Indexed by name, with the columns ``summary`` and ``defaults`` (a dict of parameters).

    Examples
    --------
    >>> er.list_segmenters().loc["grid", "defaults"]
    {'columns': 4, 'rows': 3}
    """
    import pandas as pd

    rows = [(name, found.summary, found.checked_values({})) for name, found in SEGMENTERS.items()]
    return pd.DataFrame(rows, columns=["segmenter", "summary", "defaults"]).set_index("segmenter")
