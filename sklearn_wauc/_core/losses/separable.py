"""Losses whose sum over pairs splits into a sum over each set: O(n)."""

import numpy as np

from ..types import Array
from .base import Loss, Risk

_LARGEST_EXPONENT = 200.0


class SquareLoss(Loss):
    """``(1 - z) ** 2``"""

    def evaluate(self, a: Array, b: Array, u: Array, v: Array, /) -> Risk:
        a_mean, b_mean = u @ a, v @ b
        a, b, short = a - a_mean, b - b_mean, 1 - (a_mean - b_mean)
        value = u @ a**2 + v @ b**2 + short**2
        return Risk(float(value), 2 * u * (a - short), 2 * v * (b + short))


class UnhingedLoss(Loss):
    """``1 - z``"""

    def evaluate(self, a: Array, b: Array, u: Array, v: Array, /) -> Risk:
        return Risk(float(1 - (u @ a - v @ b)), -u, v.copy())


class ExponentialLoss(Loss):
    """``exp(-z)``. A risk beyond ``exp(200)`` goes on linearly, to stay finite."""

    def evaluate(self, a: Array, b: Array, u: Array, v: Array, /) -> Risk:
        a_log, a_parts = _log_mean_exp(-a, u)
        b_log, b_parts = _log_mean_exp(b, v)
        slope = np.exp(min(a_log + b_log, _LARGEST_EXPONENT))
        value = slope * (1 + max(a_log + b_log - _LARGEST_EXPONENT, 0))
        return Risk(float(value), -slope * a_parts, slope * b_parts)


def _log_mean_exp(scores: Array, shares: Array) -> tuple[float, Array]:
    """``log(shares @ exp(scores))`` and its gradient."""
    top = scores.max(where=shares > 0, initial=-np.inf)
    parts = shares * np.exp(np.clip(scores - top, -700, 0))
    return top + np.log(parts.sum()), parts / parts.sum()
