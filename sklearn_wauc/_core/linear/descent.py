"""Any pairwise loss, by L-BFGS from the square-loss solution."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import OptimizeResult, minimize

from ..curves import auc
from ..data import Features, RowSet, Size, Terms, row_counts, serial_blas, thin
from ..losses import Loss, risk_of_scores
from ..types import Array
from .iterative import Solution, Stopping
from .ridge_direct import RidgeSolution

Objective = Callable[[Array], tuple[float, Array]]

NEARBY_ROWS = 150_000  # of each set; more would hardly change the model
# How fast a bounded loss falls at margin zero, per standard deviation of the scores.
_STEEPNESS = 1.5  # set by hand
# The pull back to the square-loss solution grows with its error and with the width.
# It doubles at _WIDTH columns. All three were set by hand.
_PULL_BACK, _LEAST_ERROR, _WIDTH = 8.0, 0.02, 20


def descend(
    objective: Objective, start: Array, stopping: Stopping, bounds: Array | None = None
) -> Solution:
    """L-BFGS, until the gradient has shrunk by ``tol`` or progress stalls."""
    norms: list[float] = []

    def watched(point: Array) -> tuple[float, Array]:
        value, gradient = objective(point)
        norms.append(float(np.linalg.norm(gradient)))
        return value, gradient

    def check(intermediate_result: OptimizeResult) -> None:
        stopping.report(f"objective {intermediate_result.fun:.8g}")
        if norms[-1] <= stopping.tol * norms[0]:
            raise StopIteration

    options = {
        "maxiter": stopping.max_iter,
        "maxfun": 50 * stopping.max_iter,
        "maxls": 40,
        "ftol": stopping.tol**2,
        "gtol": 1e-12,
    }
    with serial_blas():
        result = minimize(
            watched,
            start,
            jac=True,
            method="L-BFGS-B",
            bounds=bounds,
            callback=check,
            options=options,
        )
    # A failed line search means a kink or rounding at the minimum, not a short run.
    return Solution(result.x, max(result.nit, 1), result.status != 1)


def apply(basis: Array, vector: Array) -> Array:
    """``basis @ vector``, where a vector ``basis`` is a diagonal matrix."""
    return basis * vector if basis.ndim == 1 else basis @ vector


class Rotations:
    """Whitened coordinates that change the direction of ``start``, not its length."""

    def __init__(self, ridge: RidgeSolution, start: Array) -> None:
        self._basis = ridge.basis
        self._start = start
        self._steps = ridge.curvature**-0.5
        along = ridge.position / self._steps
        self._along = along / (np.linalg.norm(along) or 1)

    def coef(self, point: Array) -> Array:
        return self._start + apply(self._basis, self._steps * self._across(point))

    def gradient(self, of_coef: Array) -> Array:
        return self._across(self._steps * apply(self._basis.T, of_coef))

    def _across(self, vector: Array) -> Array:
        return vector - self._along * (self._along @ vector)


def minimise_penalised(
    features: Features,
    sets: Sequence[RowSet],
    terms: Terms,
    loss: Loss,
    ridge: RidgeSolution,
    stopping: Stopping,
) -> Solution:
    """Minimise the risk plus ``ridge``'s penalty, in coordinates that it whitens."""
    features, sets = _used(features, sets, terms)
    steps = ridge.curvature**-0.5

    def objective(point: Array) -> tuple[float, Array]:
        position = steps * point
        scores = features.dot(apply(ridge.basis, position))
        value, slopes = risk_of_scores(scores, sets, terms, loss)
        gradient = apply(ridge.basis.T, features.tdot(slopes))
        penalty = ridge.alpha * position
        return value + float(penalty @ position), steps * (gradient + 2 * penalty)

    found = descend(objective, ridge.position / steps, stopping)
    return Solution(
        apply(ridge.basis, steps * found.coef), found.n_iter, found.converged
    )


def minimise_nearby(
    features: Features,
    sets: Sequence[RowSet],
    terms: Terms,
    loss: Loss,
    ridge: RidgeSolution,
    start: Array,
    stopping: Stopping,
) -> Solution:
    """Minimise a bounded loss near ``start``, at a fixed scale of the scores.

    Such a loss is close to the AUC itself, but has no natural scale and many local
    minima. So only the direction of ``start`` changes, and the fewer or noisier the
    labels, the less.
    """
    sets = [thin(rows, at_most=NEARBY_ROWS) for rows in sets]
    features, sets = _used(features, sets, terms)
    noise = (1 / row_counts([Size.of(sets[0]), Size.of(sets[-1])])).sum()
    scores = features.dot(start)
    deviation = (sets[0] + sets[-1]).deviation(scores)
    zero, one = np.zeros(1), np.ones(1)
    slope = -loss.evaluate(zero, zero, one, one).higher[0]
    if not (deviation > 0 and slope > 0):
        return Solution(start)
    start, sharpness = start / deviation, _STEEPNESS / slope
    error = 1 - auc(scores, sets[-1], sets[0])
    relative_error = (error + _LEAST_ERROR) / max(1 - 2 * error, _LEAST_ERROR)
    pull_back = _PULL_BACK * noise * relative_error * (1 + features.shape[1] / _WIDTH)
    rotations = Rotations(ridge, start)

    def objective(point: Array) -> tuple[float, Array]:
        scores = sharpness * features.dot(rotations.coef(point))
        value, slopes = risk_of_scores(scores, sets, terms, loss)
        gradient = sharpness * rotations.gradient(features.tdot(slopes))
        return value + pull_back * point @ point, gradient + 2 * pull_back * point

    found = descend(objective, np.zeros(len(ridge.position)), stopping)
    return Solution(
        sharpness * rotations.coef(found.coef), found.n_iter, found.converged
    )


def _used(
    features: Features, sets: Sequence[RowSet], terms: Terms
) -> tuple[Features, list[RowSet]]:
    pairs = zip(sets, terms.spread, strict=True)
    return features.restricted_to(
        [rows if spread else rows[:0] for rows, spread in pairs]
    )
