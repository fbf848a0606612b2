"""Sums from which a mean and a covariance follow, so that samples can be streamed and left out."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Moments:
    """The count, sum and sum of outer products of some samples.

    Moments add and subtract as their samples do: those of the training folds are the whole's
    less the held-out fold's.
    """

    count: float
    total: Floats
    products: Floats

    @classmethod
    def of(cls, samples: Floats, repeats: Ints | None = None) -> "Moments":
        """Sum `samples`, shape (n, d), each taken `repeats` times (once by default)."""
        if repeats is None:
            samples = np.asarray(samples, np.float64)
            return cls(len(samples), samples.sum(axis=0), samples.T @ samples)
        taken = np.flatnonzero(repeats)
        roots = np.sqrt(repeats[taken], dtype=np.float64)
        scaled = np.asarray(samples.take(taken, axis=0), np.float64)
        scaled *= roots[:, None]
        return cls(float(repeats.sum()), roots @ scaled, scaled.T @ scaled)

    @classmethod
    def empty(cls, dimensions: int) -> "Moments":
        """Return the moments of no samples."""
        return cls.of(np.empty((0, dimensions)))

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(
            self.count + other.count, self.total + other.total, self.products + other.products
        )

    def __sub__(self, other: "Moments") -> "Moments":
        return Moments(
            self.count - other.count, self.total - other.total, self.products - other.products
        )

    def select(self, columns: Ints) -> "Moments":
        """Return the moments of ``samples[:, columns]``."""
        return Moments(self.count, self.total[columns], self.products[np.ix_(columns, columns)])

    def transformed(self, matrix: Floats) -> "Moments":
        """Return the moments of ``samples @ matrix``."""
        return Moments(self.count, self.total @ matrix, matrix.T @ self.products @ matrix)

    @property
    def mean(self) -> Floats:
        """The samples' mean, shape (d,)."""
        return self.total / self.count

    @property
    def covariance(self) -> Floats:
        """The unbiased covariance, shape (d, d); zero for a single sample."""
        scatter: Floats = self.products - self.total[:, None] * self.mean
        return scatter / max(self.count - 1, 1)
