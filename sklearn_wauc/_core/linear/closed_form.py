"""The square loss in closed form, from the moments of the sets."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg

from ..data import Moments, Terms
from ..types import Array


def within_covariance(moments: Sequence[Moments], spread: Array) -> Array:
    """The sets' covariances, summed with the weights ``spread``."""
    total = np.zeros_like(moments[0].scatter)
    for factor, set_moments in zip(spread, moments, strict=True):
        if factor:
            total += (factor / set_moments.size.weight) * set_moments.scatter
    return total


def mean_gaps(moments: Sequence[Moments]) -> Array:
    """A row for each set above the lowest: its mean minus the lowest set's."""
    return np.array([m.mean - moments[0].mean for m in moments[1:]])


def solve_square(within: Array, gaps: Array, terms: Terms, alpha: float) -> Array:
    """Minimise the square-loss risk plus ``alpha * w @ w``.

    The Hessian is ``within + alpha * I`` plus a rank-one update for each gap
    between means. The first part is factorised, and the updates are applied by
    the Sherman-Morrison-Woodbury formula.
    """
    laplacian, pull = terms.laplacian[1:, 1:], terms.pull[1:]
    base = within.copy()
    base.flat[:: len(base) + 1] += alpha
    if alpha > 0:
        try:
            factor = np.linalg.cholesky(base)
        except np.linalg.LinAlgError:
            pass  # alpha is lost in rounding
        else:
            solved = linalg.cho_solve((factor.T, False), gaps.T, check_finite=False)
            small = np.eye(len(gaps)) + laplacian @ (gaps @ solved)
            return solved @ np.linalg.solve(small, pull)
    hessian = base + gaps.T @ laplacian @ gaps
    # Equal diagonals make the rank decision independent of the columns' units.
    scale = np.sqrt(np.maximum(hessian.diagonal(), 0))
    scale[scale == 0] = 1
    hessian /= np.outer(scale, scale)
    return np.linalg.lstsq(hessian, pull @ gaps / scale, rcond=1e-13)[0] / scale


def scale_to_risk(coef: Array, within: Array, gaps: Array, terms: Terms) -> float:
    """The multiple of ``coef`` with the least square-loss risk."""
    means = gaps @ coef
    curvature = coef @ within @ coef + means @ terms.laplacian[1:, 1:] @ means
    return float(terms.pull[1:] @ means / curvature) if curvature > 0 else 0.0


def solve_moments(moments: Sequence[Moments], terms: Terms, alpha: float) -> Array:
    """`solve_square` from the sets' moments."""
    within = within_covariance(moments, terms.spread)
    return solve_square(within, mean_gaps(moments), terms, alpha)
