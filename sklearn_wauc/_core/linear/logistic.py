"""Logistic regression, which heeds the top of the list more than the square loss."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.special import expit

from ..data import Features, Moments, RowSet, join
from ..types import Array, Matrix
from .descent import apply, descend
from .iterative import Solution, Stopping
from .ridge_direct import RidgeSolution, deviations_of

_SHARE_OF_PENALTY = 0.25  # of the square-loss fit's alpha; set by hand


def logistic_start(
    features: Features,
    lower: RowSet,
    higher: RowSet,
    ridge: RidgeSolution,
    stopping: Stopping,
) -> RidgeSolution:
    """Logistic regression under the square-loss fit's kind of penalty."""
    penalty = _SHARE_OF_PENALTY * ridge.alpha
    position = _minimise(
        features, lower, higher, ridge.basis, ridge.curvature, penalty, stopping
    )
    return replace(
        ridge, solution=Solution(apply(ridge.basis, position)), position=position
    )


def plain_logistic(
    features: Features,
    lower: RowSet,
    higher: RowSet,
    pooled: Moments,
    stopping: Stopping,
) -> Array:
    """With a standard normal prior on a deviation of each column, or on a flag's step.

    So a rare flag is penalised more than if it were standardised.
    """

    def ends(block: Matrix) -> Array:
        block = block.toarray() if sparse.issparse(block) else block
        return np.array([block.min(axis=0), block.max(axis=0)])

    found = features.map_rows(ends, np.r_[lower.rows, higher.rows])
    low, high = found.min(axis=0), found.max(axis=0)
    # Only a column of two values has the most variance that its ends and mean allow.
    is_flag = pooled.variances > 0.999 * (high - pooled.mean) * (pooled.mean - low)
    deviations = deviations_of(pooled)
    scales = 1 / np.where(is_flag, np.maximum(high - low, deviations), deviations)
    values, vectors = np.linalg.eigh(pooled.project(scales).covariance)
    penalty = 1 / lower.mass.sum() + 1 / higher.mass.sum()
    basis, curvature = scales[:, None] * vectors, np.maximum(values, 0) + penalty
    return basis @ _minimise(
        features, lower, higher, basis, curvature, penalty, stopping
    )


def _minimise(
    features: Features,
    lower: RowSet,
    higher: RowSet,
    basis: Array,
    curvature: Array,
    alpha: float,
    stopping: Stopping,
) -> Array:
    """The position, in ``basis``, with the least penalised logistic loss."""
    both, steps = join([lower, higher]), curvature**-0.5
    is_high = np.arange(len(both)) >= len(lower)
    share = both.shares @ is_high
    spread = share * (1 - share)

    def objective(point: Array) -> tuple[float, Array]:
        position = steps * point[1:]
        scores = features.dot(apply(basis, position))[both.rows]
        odds = scores - both.shares @ scores + point[0]
        errors, slopes = (
            both.shares * (expit(odds) - is_high),
            np.zeros(features.shape[0]),
        )
        slopes[both.rows] = errors - both.shares * errors.sum()
        gradient = apply(basis.T, features.tdot(slopes)) / spread
        value = both.shares @ (np.logaddexp(0, odds) - is_high * odds) / spread
        penalty = alpha * position
        return value + penalty @ position / 2, np.r_[
            errors.sum() / spread, steps * (gradient + penalty)
        ]

    start = np.r_[np.log(share / (1 - share)), np.zeros(len(steps))]
    return steps * descend(objective, start, stopping).coef[1:]
