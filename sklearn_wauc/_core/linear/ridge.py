"""The plain square-loss problem on given sets, by whichever solver fits its shape."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh

from ..data import DIRECT_LIMIT, Features, Moments, RowSet, Terms, row_space
from ..types import Array
from .closed_form import mean_gaps, midpoint_intercept, solve_square, within_covariance
from .iterative import Solution, Stopping, hessian_product, solve_square_iteratively


class SquareProblem:
    """Wide features get the dual form if ``dual`` (by default, if rows are few).

    ``moments`` are of the features given, and are variances only if those are wide.
    ``space`` holds the features that solvers work on, and ``lift`` maps coefs back.
    """

    def __init__(
        self, features: Features, sets: Sequence[RowSet], dual: bool | None = None
    ) -> None:
        self.sets, self.space = sets, features
        self.moments = [features.moments(s, diagonal=features.is_wide) for s in sets]
        self.lift: Callable[[Array], Array] = lambda coef: coef
        self._wide = features.is_wide
        if self._wide and (features.shape[0] <= DIRECT_LIMIT if dual is None else dual):
            self.space, self.lift = row_space(features)

    @cached_property
    def scatters(self) -> list[Moments]:
        """The sets' full moments in ``space``."""
        return (
            [self.space.moments(s) for s in self.sets] if self._wide else self.moments
        )

    def solve(self, terms: Terms, alpha: float, stopping: Stopping) -> Solution:
        """Minimise the terms' risk plus ``alpha * w @ w``."""
        if self.space.is_wide:
            problem = self.space, self.sets, self.moments, terms
            found = solve_square_iteratively(*problem, alpha, stopping)
            return Solution(self.lift(found.coef), found.n_iter, found.converged)
        return Solution(self.solve_directly(terms, alpha))

    def solve_directly(self, terms: Terms, alpha: float) -> Array:
        """`solve` by factorising, whatever the width."""
        within = within_covariance(self.scatters, terms.spread)
        return self.lift(solve_square(within, mean_gaps(self.scatters), terms, alpha))

    def least_curvature(self, terms: Terms) -> float:
        """The smallest eigenvalue of the unpenalised Hessian."""
        if self.space.is_wide:
            width = self.space.shape[1]
            product = hessian_product(self.space, self.sets, self.moments, terms, 0.0)
            hessian = LinearOperator((width, width), product, dtype=float)
            start = np.random.default_rng(0).standard_normal(width)
            return float(eigsh(hessian, 1, which="SA", v0=start, tol=1e-6)[0][0])
        gaps = mean_gaps(self.scatters)
        between = gaps.T @ terms.laplacian[1:, 1:] @ gaps
        within = within_covariance(self.scatters, terms.spread)
        return float(np.linalg.eigvalsh(within + between)[0])

    def intercept(self, coef: Array) -> float:
        return midpoint_intercept(self.moments, coef)
