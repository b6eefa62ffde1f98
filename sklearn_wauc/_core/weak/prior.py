"""The unlabeled rows' share of positives, and how well held-out scores pin it down."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.special import betaincinv, expit, logit, ndtri

from ..curves import log_belief
from ..data import RowSet
from ..types import Array
from .mixture import GRID, histograms

_SHARES = expit(np.linspace(-6, 6, 31))
_CUTS = np.array([0.15, 0.3, 0.5, 0.7, 0.9, 0.99])  # shares of the labelled class
_STEPS = 10
# Of the line's slope and offset before any label. With a looser slope, a few positives
# at the very top pass for a large share. It was chosen on the 18 raw tables.
_LINE_VARIANCES = np.array([2.5, 100.0])


def share_interval(
    scores: Array,
    sets: Sequence[RowSet],
    known: Sequence[float | None],
    confidence: float = 0.95,
) -> tuple[float, float, float]:
    """The estimate and the interval of the share that is ``None`` in ``known``.

    The interval needs only that the labelled rows are a random sample of their class.
    One labelled class bounds it on one side alone, so the other end is then 0 or 1.
    """
    counts = histograms(scores, sets)[1]
    estimate = _likeliest(counts, known)
    if len(sets) == 3:
        low, high = _between(counts, confidence)
    elif known[0] is None:
        low, high = 0.0, _at_most(counts[:, ::-1], confidence)
    else:
        low, high = 1 - _at_most(counts[::-1], confidence), 1.0
    return float(np.clip(estimate, low, high)), low, high


def _at_most(counts: Array, confidence: float) -> float:
    """The greatest share of a class, from histograms of a mixed and a pure set.

    Both start at that class's end. Up to any cut, the mixed set has at least that share
    of what the pure one has.
    """
    mixed, pure = counts
    cuts = np.cumsum(pure).searchsorted(_CUTS * pure.sum())
    n, m = mixed.sum(), pure.sum()
    k, j = np.cumsum(mixed)[cuts], np.cumsum(pure)[cuts]
    most = betaincinv(k + 1, np.maximum(n - k, 1e-9), confidence)
    least = betaincinv(j, np.maximum(m - j, 0) + 1, 1 - confidence)
    return float(min(np.min(most / np.maximum(least, 1e-12)), 1))


def _between(counts: Array, confidence: float) -> tuple[float, float]:
    """Fieller's interval. The mean rank of U lies that share of the way from N to P."""
    sizes = counts.sum(axis=1)
    shares = counts / sizes[:, None]
    pooled = shares[[0, 2]].mean(axis=0)
    ranks = np.cumsum(pooled) - pooled / 2
    means = shares @ ranks
    # One row's worth of the greatest variance keeps a tiny set from seeming exact.
    variances = (shares @ ranks**2 - means**2 + 1 / 12 / sizes) / sizes
    tried = np.linspace(0, 1, 1001)
    parts = np.array([tried - 1, np.ones(len(tried)), -tried])
    z = abs(means @ parts) / np.sqrt(variances @ parts**2)
    fitting = tried[z <= ndtri((1 + confidence) / 2)]
    return (float(fitting[0]), float(fitting[-1])) if len(fitting) else (0.0, 1.0)


def _likeliest(counts: Array, known: Sequence[float | None]) -> float:
    """The median share, if the log odds of the true class are a line in the score.

    Each candidate share gets its best line, and is weighed by the likelihood of each
    row's set, and by what is believed of shares before any label.
    """
    starts = np.arange(0, len(GRID), 4)
    counts = np.add.reduceat(counts, starts, axis=1)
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
        best = np.maximum(best, found - (lines**2 / _LINE_VARIANCES).sum(axis=1) / 2)
        rise = shares * chance / density
        rise -= (fitted * rise).sum(axis=0)
        gradient = (counts[:, None] * rise).sum(
            axis=0
        ) @ design - lines / _LINE_VARIANCES
        information = totals * (fitted * rise**2).sum(axis=0)
        hessian = information[:, None] * design.T @ design + np.diag(
            1 / _LINE_VARIANCES
        )
        step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
        lines += step / np.maximum(np.abs(step).max(axis=1, keepdims=True) / 1.5, 1)
        lines[:, 0] = np.maximum(lines[:, 0], 0)
    fine = np.linspace(-6, 6, 1201)
    curve = CubicSpline(logit(_SHARES), best)(fine)
    curve += log_belief(expit(fine))
    running = np.exp(curve - curve.max()).cumsum()
    return float(expit(fine[running.searchsorted(running[-1] / 2)]))
