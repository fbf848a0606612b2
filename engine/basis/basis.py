"""A basis of eigenregions: the principal components of coverages.

Fredembach, Estrada and Süsstrunk 2009, Eq. 3-5. Other modules here cite that paper as 2009.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..stats.moments import Moments

_NEGLIGIBLE_VARIANCE = 1e-11


@dataclass(frozen=True, eq=False)
class Basis:
    """Eigenregions, the most important first.

    Components beyond the sample's rank would be arbitrary, and are left out.

    Attributes
    ----------
    mean : ndarray of floats, shape (cells,)
        The mean coverage (Eq. 3), from 0 to 1.
    vectors : ndarray of floats, shape (rank, cells)
        The eigenvectors of the covariance (Eq. 5), as unit rows.
    variances : ndarray of floats, shape (rank,)
        Their eigenvalues, in descending order.
    """

    mean: Floats
    vectors: Floats
    variances: Floats

    @classmethod
    def of(cls, coverages: Floats, repeats: Ints | None = None) -> "Basis":
        """Return the basis of some coverages (Eq. 3-5).

        With fewer samples than cells, it is found from the samples' smaller Gram matrix.

        Parameters
        ----------
        coverages : ndarray of floats, shape (samples, cells)
            From 0 to 1.
        repeats : ndarray of ints, shape (samples,), optional
            How often each sample counts, as in a bootstrap draw.
        """
        if coverages.ndim != 2:
            raise InputError(f"Coverages have the shape (samples, cells), not {coverages.shape}.")
        counts = np.ones(len(coverages)) if repeats is None else repeats.astype(np.float64)
        taken = np.flatnonzero(counts)
        if not 1 < len(taken) < coverages.shape[1]:
            return cls.from_moments(Moments.of(coverages, repeats))
        samples, counts = coverages[taken], counts[taken]
        mean = counts @ samples / counts.sum()
        scaled = (samples - mean) * np.sqrt(counts / (counts.sum() - 1))[:, None]
        variances, sample_weights = _largest_first(scaled @ scaled.T)
        return cls(mean, sample_weights @ scaled / np.sqrt(variances)[:, None], variances)

    @classmethod
    def from_moments(cls, moments: Moments) -> "Basis":
        """Return the basis of summed coverages. Without two that differ, its rank is 0."""
        cells = len(moments.total)
        if moments.count == 0:
            return cls(np.zeros(cells), np.empty((0, cells)), np.empty(0))
        variances, vectors = _largest_first(moments.covariance)
        return cls(moments.mean, vectors, variances)

    @property
    def rank(self) -> int:
        """The number of eigenregions."""
        return len(self.variances)

    @property
    def variance_shares(self) -> Floats:
        """Each eigenregion's share of the variance. The running sum is the reconstruction rate."""
        shares: Floats = self.variances / self.variances.sum()
        return shares

    def signed(self, reference: "Basis | None" = None) -> "Basis":
        """Fix the arbitrary signs, for display.

        Each eigenregion points the way of the reference's of equal rank. Where there is none, its
        entry of greatest magnitude is positive.
        """
        orientation = self.vectors[
            np.arange(self.rank), np.abs(self.vectors).round(9).argmax(axis=1)
        ]
        if reference is not None:
            shared = min(self.rank, reference.rank)
            orientation[:shared] = np.vecdot(self.vectors[:shared], reference.vectors[:shared])
        return replace(
            self, vectors=np.where(orientation[:, None] < 0, -self.vectors, self.vectors)
        )

    def project(self, coverages: Floats, components: int) -> Floats:
        """Return coordinates on the first eigenregions: ``(x - mean) @ vectors.T``.

        Parameters
        ----------
        coverages : ndarray of floats, shape (..., cells)
        components : int

        Returns
        -------
        coordinates : ndarray of floats, shape (..., min(components, rank))
        """
        return (coverages - self.mean) @ self.vectors[:components].T

    def reconstruct(self, coverages: Floats, components: int) -> Floats:
        """Rebuild `coverages`, shape (..., cells), from the mean and the first eigenregions."""
        return self.mean + self.project(coverages, components) @ self.vectors[:components]


def _largest_first(matrix: Floats) -> tuple[Floats, Floats]:
    """Return the eigenvalues that are not negligible, and their eigenvectors as rows."""
    values, columns = np.linalg.eigh(matrix)
    rank = np.count_nonzero(values > _NEGLIGIBLE_VARIANCE)
    return values[::-1][:rank], columns.T[::-1][:rank]
