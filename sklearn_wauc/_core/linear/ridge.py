"""The front end of the square-loss solvers, which picks the one that suits X."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh

from ..data import (
    DIRECT_LIMIT,
    Features,
    Moments,
    RowSet,
    Terms,
    pool_moments,
    row_counts,
    row_space,
)
from ..types import Array
from .closed_form import mean_gaps, solve_moments, within_covariance
from .iterative import Solution, Stopping, hessian_product, solve_square_iteratively
from .ridge_direct import DirectRidge, deviations_of
from .ridge_wide import WideRidge, unit_scales


def even_scales(moments: Sequence[Moments]) -> Array:
    """Factors that give all columns one variance, the mean of those that they have."""
    counts = row_counts([m.size for m in moments])
    flat = [Moments(m.size, m.mean, m.variances * m.size.weight) for m in moments]
    pooled = pool_moments(
        [m.scaled(n / m.size.weight) for m, n in zip(flat, counts, strict=True)]
    )
    return _keeping_spread(1 / deviations_of(pooled), pooled)


def _keeping_spread(scales: Array, pooled: Moments) -> Array:
    """Multiply all the scales alike, so that they keep the columns' total variance.

    Where columns already share a unit, alpha then means what an explicit one does.
    """
    after = pooled.variances @ scales**2
    return scales * np.sqrt(pooled.variances.sum() / after) if after else scales


class Ridge:
    """The square loss on given sets of rows.

    Narrow features are solved from their moments. Wide ones get the dual form if
    ``dual`` (by default, if the rows are few), and otherwise conjugate gradients.
    Solvers work on the features ``space``, and ``lift`` maps their coefficients back.
    ``adaptive`` asks for WSAUC's penalty. With ``standardise``, any penalty applies to
    the columns times ``scales``, so that their units do not matter.
    """

    def __init__(
        self,
        features: Features,
        sets: Sequence[RowSet],
        *,
        adaptive: bool = False,
        dual: bool | None = None,
        standardise: bool = False,
    ) -> None:
        self.features, self.sets, self.space = features, sets, features
        self.lift: Callable[[Array], Array] = lambda coef: coef
        self._adaptive = adaptive and not features.from_kernel
        self._standardise = standardise and not features.from_kernel
        self.scales: Any = None
        if features.is_wide and (adaptive or standardise):
            self.scales = unit_scales(features, sets, pool_moments(self.moments))
            if standardise:
                self.scales = _keeping_spread(self.scales, pool_moments(self.moments))
        elif self._standardise:
            self.scales = even_scales(self.moments)
        self._is_dual = features.is_wide and (
            features.shape[0] <= DIRECT_LIMIT if dual is None else dual
        )
        if self._is_dual:
            self.space, self.lift = row_space(features, self.scales)
            self._adaptive = False
        elif self._standardise:
            self.space, self.lift = (
                features.scaled(self.scales),
                lambda coef: self.scales * coef,
            )

    @cached_property
    def scaled_moments(self) -> list[Moments]:
        """`moments` of the columns that a plain penalty applies to."""
        if not self._standardise:
            return self.moments
        return [m.project(self.scales) for m in self.moments]

    @cached_property
    def moments(self) -> list[Moments]:
        """The sets' moments in the given features; variances only if those are wide."""
        wide = self.features.is_wide
        return [self.features.moments(rows, diagonal=wide) for rows in self.sets]

    @cached_property
    def scatters(self) -> list[Moments]:
        """The sets' full moments in ``space``."""
        if not self.features.is_wide:
            return self.scaled_moments
        return [self.space.moments(rows) for rows in self.sets]

    def solve(self, terms: Terms, alpha: float, stopping: Stopping) -> Solution:
        """Minimise the terms' risk plus ``alpha * w @ w``."""
        if not self.space.is_wide:
            return Solution(self.solve_directly(terms, alpha))
        found = solve_square_iteratively(
            self.space, self.sets, self.scaled_moments, terms, alpha, stopping
        )
        return Solution(self.lift(found.coef), found.n_iter, found.converged)

    def solve_directly(self, terms: Terms, alpha: float) -> Array:
        """`solve` by factorising, whatever the width."""
        return self.lift(solve_moments(self.scatters, terms, alpha))

    def moments_of(self, sets: Sequence[RowSet]) -> list[Moments]:
        """What `solver` needs of any sets. Those of the given sets are reused."""
        wide = self.space.is_wide
        moments = self.moments if wide else self.scatters
        known = dict(zip(map(id, self.sets), moments, strict=True))
        find = (
            partial(self.space.moments, diagonal=True)
            if wide
            else self.space.rough_moments
        )
        return [known.get(id(rows)) or find(rows) for rows in sets]

    def solver(
        self, alpha: float | None, stopping: Stopping, pooled: Moments | None = None
    ) -> DirectRidge | WideRidge:
        """Fits reweighted sets in ``space``, and gives their held-out scores."""
        parts = [] if pooled else self.moments_of(self.sets)
        pooled = pooled or pool_moments(parts)
        if self.space.is_wide:
            return WideRidge(self.space, pooled, alpha, self.scales, stopping)
        return DirectRidge(
            self.space, pooled, alpha, self._adaptive, self._is_dual, parts
        )

    def least_curvature(self, terms: Terms) -> float:
        """The smallest eigenvalue of the unpenalised Hessian."""
        if self.space.is_wide:
            width = self.space.shape[1]
            product = hessian_product(
                self.space, self.sets, self.scaled_moments, terms, 0.0
            )
            hessian = LinearOperator((width, width), product, dtype=float)
            start = np.random.default_rng(0).standard_normal(width)
            return float(eigsh(hessian, 1, which="SA", v0=start, tol=1e-6)[0][0])
        gaps = mean_gaps(self.scatters)
        between = gaps.T @ terms.laplacian[1:, 1:] @ gaps
        within = within_covariance(self.scatters, terms.spread)
        return float(np.linalg.eigvalsh(within + between)[0])
