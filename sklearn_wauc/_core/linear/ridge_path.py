"""Choosing the L2 penalty from moments alone, so it works for streams too."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg

from ..data import DIRECT_LIMIT, Moments, Terms, row_counts
from ..types import Array
from .closed_form import mean_gaps, within_covariance

_LOG_STEPS = np.arange(-8, 6.1, 0.25)


def noise_alpha(moments: Sequence[Moments]) -> float:
    """A penalty the size of the sampling noise in the outer sets' mean gap.

    It is ``trace(cov_A + cov_B) * (1 / n_A + 1 / n_B) / 4``, and needs variances only.
    """
    low, high = moments[0], moments[-1]
    counts = row_counts([m.size for m in moments])[[0, -1]]
    spread = low.variances.sum() + high.variances.sum()
    # One-row sets have no spread; the gap then supplies the unit.
    spread = spread or np.square(high.mean - low.mean).sum() or 1.0
    return float(spread * (1 / counts).sum() / 4)


def eigen(matrix: Array, precision: type) -> tuple[Array, Array]:
    """``eigh`` as doubles. NumPy's own would work in doubles whatever it is given."""
    if precision is float:
        return np.linalg.eigh(matrix)
    values, vectors = linalg.eigh(
        matrix.astype(precision).T, driver="evd", overwrite_a=True, check_finite=False
    )
    return values.astype(float), vectors.astype(float)


class RidgePath:
    """Ridge solutions at any penalty, from one eigendecomposition.

    Vectors are in the eigenbasis, ``vectors``, of the within-set covariance.
    """

    def __init__(
        self, moments: Sequence[Moments], terms: Terms, precision: type = float
    ) -> None:
        self.moments, self.terms, self._precision = moments, terms, precision
        self.within = within_covariance(moments, terms.spread)
        values, self.vectors = eigen(self.within, precision)
        self._variances: dict[int, Array] = {}
        self.values = np.maximum(values, 0)
        self.gaps = mean_gaps(moments) @ self.vectors
        self.target = terms.pull[1:] @ self.gaps
        self.counts = row_counts([m.size for m in moments])

    def variances(self, side: int) -> Array:
        """A set's variance along each eigenvector."""
        side %= len(self.moments)
        if side not in self._variances:
            used, spread = np.flatnonzero(self.terms.spread).tolist(), self.terms.spread
            others = [s for s in used if s != side]
            if (
                self._precision is not float
                and side in used
                and {*others} <= {*self._variances}
            ):
                # They sum to the eigenvalues, which saves a product.
                rest = sum(spread[s] * self._variances[s] for s in others)
                variances = np.maximum(self.values - rest, 0) / spread[side]
            else:
                vectors: Array = self.vectors.astype(self._precision, copy=False)
                moments = self.moments[side]
                scatter: Array = moments.scatter.astype(self._precision, copy=False)
                variances = np.einsum("ij,ij->j", vectors, scatter @ vectors).astype(
                    float
                )
                variances /= moments.size.weight
            self._variances[side] = variances
        return self._variances[side]

    def inverses(self, alphas: Array) -> Array:
        """The penalised covariance's inverse eigenvalues, a column for each alpha."""
        floor = 1e-14 * self.values[-1] + 1e-300
        return 1 / np.maximum(self.values[:, None] + alphas, floor)

    def directions(self, alphas: Array) -> Array:
        """The solutions, up to scale, a column for each alpha."""
        return self.inverses(alphas) * self.target[:, None]

    def held_out_separation(self, alphas: Array) -> Array:
        """The gap between the outer sets' mean scores, in standard deviations.

        Every row is left out of its own fit, at its set's mean leverage.
        """
        directions = self.directions(alphas)
        separation, variance = self.gaps[-1] @ directions, np.zeros(len(alphas))
        coefs = self.vectors @ directions
        for side in (0, -1):
            moments = self.moments[side]
            variances = self.variances(side)
            leverage = variances @ self.inverses(alphas) / max(self.counts[side] - 1, 1)
            kept = np.maximum(1 - self.terms.spread[side] * leverage, 1e-6)
            separation -= abs(self.terms.pull[side]) * leverage / kept
            squares = np.einsum("ij,ij->j", coefs, moments.scatter @ coefs)
            variance += squares / (moments.size.weight * kept**2)
        return separation / np.sqrt(np.where(variance > 0, variance, np.inf))


def auto_alpha(moments: Sequence[Moments], terms: Terms) -> float:
    """The geometric mean of `noise_alpha` and the best held-out penalty.

    The held-out estimate is noisy on its own, and fails with more features than
    rows; there `noise_alpha` stands alone.
    """
    anchor = noise_alpha(moments)
    counts = row_counts([m.size for m in moments])[[0, -1]]
    width = len(moments[0].mean)
    if width > min(counts.sum(), DIRECT_LIMIT) or counts.min() < 2:
        return anchor
    alphas = anchor * np.exp(_LOG_STEPS)
    best = RidgePath(moments, terms).held_out_separation(alphas).argmax()
    return float(anchor * np.exp(_LOG_STEPS[best] / 2))
