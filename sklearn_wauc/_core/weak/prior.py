"""The unlabeled rows' share of positives, and how well held-out scores pin it down."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.special import expit, logit

from ..data import RowSet
from ..types import Array
from .mixture import GRID, histograms

_SHARES = expit(np.linspace(-6, 6, 31))
_STEPS = 10
_SLOPE_VARIANCE = 100.0


def share_interval(
    scores: Array,
    sets: Sequence[RowSet],
    known: Sequence[float | None],
    confidence: float = 0.95,
) -> tuple[float, float, float]:
    """The median and interval of the share that is ``None`` in ``known``.

    The log odds of the true class are taken to be a line in the score. Each candidate
    share gets its best line, and is weighed by the likelihood of each row's set.
    """
    starts = np.arange(0, len(GRID), 4)
    counts = np.add.reduceat(histograms(scores, sets)[1], starts, axis=1)
    used = counts.any(axis=0)
    counts, design = counts[:, used], np.c_[GRID[starts[used]], np.ones(used.sum())]
    shares = np.array(
        [_SHARES if k is None else np.full(len(_SHARES), k) for k in known]
    )
    sizes, totals = counts.sum(axis=1), counts.sum(axis=0)
    lines, best = np.tile([1.5, 0.0], (len(_SHARES), 1)), np.full(len(_SHARES), -np.inf)
    shares = shares[..., None]
    for _ in range(_STEPS):
        chance = expit(lines @ design.T)
        density = shares * chance + (1 - shares) * (1 - chance) + 1e-12
        fitted = sizes[:, None, None] * density
        fitted /= fitted.sum(axis=0)
        found = np.einsum("sg,skg->k", counts, np.log(fitted))
        best = np.maximum(best, found - (lines**2).sum(axis=1) / (2 * _SLOPE_VARIANCE))
        rise = shares * chance / density
        rise -= (fitted * rise).sum(axis=0)
        gradient = (counts[:, None] * rise).sum(
            axis=0
        ) @ design - lines / _SLOPE_VARIANCE
        information = totals * (fitted * rise**2).sum(axis=0)
        hessian = information[:, None] * design.T @ design + np.eye(2) / _SLOPE_VARIANCE
        step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
        lines += step / np.maximum(np.abs(step).max(axis=1, keepdims=True) / 1.5, 1)
        lines[:, 0] = np.maximum(lines[:, 0], 0)
    fine = np.linspace(-6, 6, 1201)
    curve = CubicSpline(logit(_SHARES), best)(fine)
    likelihood = np.exp(curve - curve.max())
    running = (likelihood * np.sqrt(expit(fine) * expit(-fine))).cumsum()
    levels = np.array([1, 1 - confidence, 1 + confidence]) / 2
    middle, low, high = expit(fine[running.searchsorted(levels * running[-1])]).tolist()
    return middle, low, high
