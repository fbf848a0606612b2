"""`Eigenregions`, `coverage` and `distance`: the 2009 paper on arrays."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from scipy.linalg import null_space
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ..arrays import Floats, SizeWH
from ..basis.basis import Basis
from ..basis.coverage import GRID_WH, MAX_CELLS, area_coverage
from ..basis.distance import distance as basis_distance
from ..errors import InputError
from ..photos.batch import find_photos
from .arguments import ImageLike, PathLike, as_array, as_integer, as_mask, as_path, as_size, shown

if TYPE_CHECKING:
    from ..figures.charts import Figure

Masks = Iterable[ImageLike] | PathLike


class Eigenregions(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """The principal components of where masks lie in the frame: a scikit-learn transformer.

    Each mask is reduced to its `coverage` of a grid, and the eigenregions are the PCA of the
    coverages (Fredembach, Estrada and Süsstrunk 2009, Eq. 2-5).

    Parameters
    ----------
    n_components : int, optional
        How many eigenregions to keep. It takes one mask more than that to fit them.
        By default, all along which the masks vary.
    grid : (width, height)
        The cells across and down.

    Attributes
    ----------
    components_ : ndarray of float64, shape (n_components_, cells)
        Orthonormal rows, the most important first, each with its largest entry positive.
        Cells run row by row, so ``.reshape(-1, height, width)`` gives pictures.
    explained_variance_, explained_variance_ratio_ : ndarray of float64, shape (n_components_,)
        Each eigenregion's variance, and its share of the whole.
    mean_ : ndarray of float64, shape (cells,)
        The mean coverage, from 0 to 1.
    n_components_, n_samples_, rank_ : int
        The eigenregions kept, the masks seen, and the directions in which those vary.
        Components past `rank_` have no variance, and are arbitrary.

    Examples
    --------
    >>> _, masks = er.make_scenes(20)
    >>> basis = er.Eigenregions(n_components=3).fit(masks["sky"])
    >>> basis.components_.shape, basis.transform(masks["sky"]).shape
    ((3, 48), (20, 3))
    """

    def __init__(self, n_components: int | None = None, *, grid: SizeWH = GRID_WH) -> None:
        self.n_components = n_components
        self.grid = grid

    def fit(self, X: Masks, y: object = None) -> Self:
        """Find the eigenregions of some masks.

        Parameters
        ----------
        X : sequence of masks, array of shape (masks, height, width), or folder
            Masks as `coverage` takes them, of any sizes. A folder's files go by name.
        y : ignored
        """
        self._fit(X)
        return self

    def fit_transform(self, X: Masks, y: object = None) -> Floats:
        """Do `fit` and then `transform`, reading the masks once."""
        return self._project(self._fit(X))

    def transform(self, X: Masks) -> Floats:
        """Return each mask's coordinates on the eigenregions, shape (masks, n_components_)."""
        check_is_fitted(self)
        return self._project(_coverages(X, self._grid_wh))

    def inverse_transform(self, X: Any) -> Floats:
        """Rebuild coverages from coordinates, as pictures of shape (masks, height, width).

        The pictures have the grid's size, and may stray a little outside 0 to 1.
        """
        check_is_fitted(self)
        coordinates = as_array(X, "X")
        if coordinates.shape[1:] != (self.n_components_,):
            raise InputError(
                f"X must have the shape (masks, {self.n_components_}), not {coordinates.shape}."
            )
        rebuilt: Floats = self.mean_ + coordinates @ self.components_
        return rebuilt.reshape(-1, *self._grid_wh[::-1])

    def plot(self, n_components: int = 10) -> "Figure":
        """Return an Altair chart of the mean coverage and the first eigenregions.

        Blue is positive and orange negative. Under each is its share of the variance.
        """
        import pandas as pd

        from ..figures.charts import unchecked_charts
        from ..figures.colours import ACCENT
        from ..figures.study.marks import coverage_tile, eigenregion_tile, tiles

        check_is_fitted(self)
        count = min(as_integer(n_components, "n_components"), self.n_components_, self.rank_)
        grid_wh, peak = self._grid_wh, self.mean_.max()
        cells = [
            ("", "mean", coverage_tile(self.mean_ / peak, grid_wh, ACCENT), f"peak {peak:.0%}")
        ]
        for index, share in enumerate(self.explained_variance_ratio_[:count]):
            tile = eigenregion_tile(self.components_[index], grid_wh)
            cells.append(("", str(index + 1), tile, f"{share:.1%}"))
        with unchecked_charts():
            return tiles(pd.DataFrame(cells, columns=["row", "column", "url", "note"]), grid_wh)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags

    def _fit(self, masks: Masks) -> Floats:
        """Set the fitted attributes, and return the coverages."""
        grid_wh, wanted = _as_grid(self.grid), self.n_components
        cells = grid_wh[0] * grid_wh[1]
        if wanted is not None:
            wanted = as_integer(wanted, f"With {cells} cells, n_components", most=cells)
        coverages = _coverages(masks, grid_wh)
        if len(coverages) <= (wanted or 1):
            raise InputError(
                f"Too few masks: n_components={wanted} needs at least {(wanted or 1) + 1}, and "
                f"got {len(coverages)}."
            )
        basis = Basis.of(coverages).signed()
        if not basis.rank:
            raise InputError("The masks all cover the grid alike, so they have no eigenregions.")
        count = wanted or basis.rank
        spare = null_space(basis.vectors).T if count > basis.rank else np.empty((0, cells))
        self._basis, self._grid_wh, self._n_features_out = basis, grid_wh, count
        self.n_components_, self.n_samples_, self.rank_ = count, len(coverages), basis.rank
        self.mean_: Floats = basis.mean
        self.components_: Floats = np.vstack([basis.vectors, spare])[:count]
        self.explained_variance_: Floats = np.pad(basis.variances, (0, len(spare)))[:count]
        self.explained_variance_ratio_: Floats = self.explained_variance_ / basis.variances.sum()
        return coverages

    def _project(self, coverages: Floats) -> Floats:
        return (coverages - self.mean_) @ self.components_.T


def coverage(mask: ImageLike, grid: SizeWH = GRID_WH) -> Floats:
    """Return the share of each cell of a grid that a mask covers (Fredembach et al. 2009, Eq. 2).

    Parameters
    ----------
    mask : array of shape (height, width), Pillow image or path
        Booleans, integers that are 0 and 1 or 0 and 255, or floats from 0 to 1. Any size will do:
        a pixel that straddles cells is shared between them by area.
    grid : (width, height)
        The cells across and down.

    Returns
    -------
    coverage : ndarray of float64, shape (cells,)
        From 0 to 1, row by row.

    Examples
    --------
    >>> er.coverage([[True, True, False]], grid=(2, 1)).round(3).tolist()
    [1.0, 0.333]
    """
    return area_coverage(as_mask(mask), _as_grid(grid))


def distance(reference: Eigenregions, other: Eigenregions) -> float:
    """Return the distance between two fitted bases (Fredembach et al. 2009, Eq. 6-8).

    It is the angle between eigenregions of equal rank, weighted by the reference's shares of
    variance, so it is not symmetric. All eigenregions count, whatever ``n_components`` keeps;
    one that `other` lacks counts as 90 degrees.

    Parameters
    ----------
    reference, other : Eigenregions
        Fitted on the same grid.

    Returns
    -------
    degrees : float
        From 0 (the same) to 90.

    Examples
    --------
    >>> top, left, empty = [[1, 1], [0, 0]], [[1, 0], [1, 0]], [[0, 0], [0, 0]]
    >>> one = er.Eigenregions(grid=(2, 2)).fit([top, empty])
    >>> round(er.distance(one, er.Eigenregions(grid=(2, 2)).fit([left, empty])))
    60
    """
    for name, basis in {"reference": reference, "other": other}.items():
        if not isinstance(basis, Eigenregions):
            raise InputError(f"{name} must be a fitted Eigenregions, not {shown(basis)}.")
        if not hasattr(basis, "components_"):
            raise InputError(f"{name} is not fitted yet. Call its fit(masks) first.")
    if reference._grid_wh != other._grid_wh:
        raise InputError(f"The grids differ: {reference._grid_wh} and {other._grid_wh}.")
    return basis_distance(reference._basis, other._basis)


def _as_grid(grid: object) -> SizeWH:
    width, height = as_size(grid, "grid")
    if not 2 <= width * height <= MAX_CELLS:
        raise InputError(f"The grid must have 2 to {MAX_CELLS} cells, not {width * height}.")
    return width, height


def _coverages(masks: Masks, grid_wh: SizeWH) -> Floats:
    if isinstance(masks, str | os.PathLike):
        masks = [photo.path for photo in find_photos([as_path(masks, "masks")])]
    if isinstance(masks, Mapping) or not isinstance(masks, Iterable):
        raise InputError(f"masks must be a sequence of masks, not {shown(masks)}.")
    if len(shape := getattr(masks, "shape", (0,))) not in (1, 3):
        raise InputError(
            f"masks must be a sequence of 2-D masks, not an array of shape {shape}. "
            "Put a single mask in a list."
        )
    rows = [area_coverage(as_mask(mask, f"masks[{i}]"), grid_wh) for i, mask in enumerate(masks)]
    if not rows:
        raise InputError("Too few masks: there are none.")
    return np.array(rows)
