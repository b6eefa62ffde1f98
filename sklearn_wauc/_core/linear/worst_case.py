"""Linear rankers under attack. Every margin shrinks by 2 * epsilon * dual norm of w."""

from dataclasses import dataclass

import numpy as np

from ..data import Features, RowSet
from ..losses import Loss
from ..types import Array
from .descent import descend
from .iterative import Solution, Stopping

_DUAL = {np.inf: 1, 2: 2, 1: np.inf}


@dataclass(frozen=True)
class Attack:
    """Each row's ``movable`` columns may move by ``epsilon``, in the given norm."""

    epsilon: float
    norm: float
    movable: Array

    def loss_of_margin(self, coef: Array) -> float:
        moved = coef[self.movable]
        return (
            2 * self.epsilon * float(np.linalg.norm(moved, _DUAL[self.norm]))
            if len(moved)
            else 0.0
        )

    def largest_usable(self, gap: Array) -> float:
        """The epsilon from which w = 0 is best, given the gap between the means."""
        if gap[~self.movable].any():
            return np.inf
        return float(np.linalg.norm(gap, self.norm)) / 2


class _Coordinates:
    """Coordinates in which the dual norm is smooth, within simple bounds.

    For the 1-norm, w is its positive part less its negative part. For the max norm,
    w is a size times entries from -1 to 1.
    """

    def __init__(self, attack: Attack, scales: Array, start: Array) -> None:
        self.dual = _DUAL[attack.norm]
        self.movable = attack.movable
        self.scales = scales
        free, self.bounds = np.full(len(start), np.inf), None
        self.start = start / scales
        if self.dual == 1:
            self.start = np.maximum(np.r_[self.start, -self.start], 0)
            self.bounds = np.c_[np.zeros(2 * len(start)), np.r_[free, free]]
        elif self.dual == np.inf:
            self.unit = np.abs(start[self.movable]).max(initial=0) or 1.0
            limits = np.where(self.movable, self.unit / scales, np.inf)
            self.start = np.r_[self.start, 1]
            self.bounds = np.c_[np.r_[-limits, 0], np.r_[limits, np.inf]]

    def coef_and_norm(self, point: Array) -> tuple[Array, float]:
        if self.dual == 1:
            plus, minus = self.scales * point.reshape(2, -1)
            return plus - minus, float(self.movable @ (plus + minus))
        if self.dual == 2:
            coef = self.scales * point
            return coef, float(np.linalg.norm(coef[self.movable]))
        sizes = np.where(self.movable, point[-1], 1)
        return self.scales * point[:-1] * sizes, point[-1] * self.unit

    def gradient(self, point: Array, of_coef: Array, of_norm: float) -> Array:
        scaled, movable = self.scales * of_coef, self.movable
        if self.dual == 1:
            extra = of_norm * movable * self.scales
            return np.r_[extra + scaled, extra - scaled]
        if self.dual == 2:
            coef, norm = self.coef_and_norm(point)
            return scaled + of_norm * self.scales * movable * coef / (norm or 1)
        of_size = (scaled * point[:-1]) @ movable + of_norm * self.unit
        return np.r_[scaled * np.where(movable, point[-1], 1), of_size]


def minimise_worst_case(
    features: Features,
    lower: RowSet,
    higher: RowSet,
    loss: Loss,
    attack: Attack,
    alpha: Array,
    variances: Array,
    start: Array,
    stopping: Stopping,
) -> Solution:
    """Minimise a non-increasing loss of attacked margins, plus ``alpha @ w**2``."""
    features, (lower, higher) = features.restricted_to([lower, higher])
    curvature = variances + alpha + attack.movable * attack.epsilon**2
    space = _Coordinates(attack, np.where(curvature > 0, curvature, 1) ** -0.5, start)

    def objective(point: Array) -> tuple[float, Array]:
        coef, norm = space.coef_and_norm(point)
        scores, slopes = features.dot(coef), np.zeros(features.shape[0])
        attacked = scores[higher.rows] - 2 * attack.epsilon * norm
        risk = loss.evaluate(attacked, scores[lower.rows], higher.shares, lower.shares)
        slopes[higher.rows], slopes[lower.rows] = risk.higher, risk.lower
        of_coef = features.tdot(slopes) + 2 * alpha * coef
        of_norm = -2 * attack.epsilon * risk.higher.sum()
        return risk.value + float(alpha * coef @ coef), space.gradient(
            point, of_coef, of_norm
        )

    found = descend(objective, space.start, stopping, space.bounds)
    return Solution(space.coef_and_norm(found.coef)[0], found.n_iter, found.converged)
