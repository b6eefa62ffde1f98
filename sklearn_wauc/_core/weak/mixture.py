"""How mixed each set is, from two Gaussians fitted to held-out scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, logit

from ..data import RowSet
from ..types import Array

_GRID = np.linspace(-5, 5, 161)
_LEAST_EVIDENCE = 2.0  # in log likelihood
_EM_STEPS = 100
_TINY = 1e-9


@dataclass(frozen=True)
class Mixture:
    """Equal-variance Gaussians for the true classes, and each set's positive share."""

    shares: Array
    #: The log likelihood ratio, positive to negative, of every row's score.
    log_ratios: Array
    #: The distance between the two Gaussians, in standard deviations.
    separation: float
    #: The log likelihood of the outer sets' labels, above that of clean labels.
    evidence: float

    @property
    def shows_wrong_labels(self) -> bool:
        return bool(
            self.shares[0] < self.shares[-1] and self.evidence > _LEAST_EVIDENCE
        )

    def log_odds(self, index: int, rows: RowSet) -> Array:
        """That each row of a set is truly positive."""
        return self.log_ratios[rows.rows] + logit(self.shares[index])


def fit_mixture(
    scores: Array, sets: Sequence[RowSet], known: Sequence[float | None]
) -> Mixture:
    """Fit by EM to `counted` sets, lowest first; ``known`` fixes positive shares."""
    low, high = sets[0], sets[-1]
    middle = (low.mean(scores) + high.mean(scores)) / 2
    squares = np.square(scores - middle)
    unit = np.sqrt((low.mean(squares) + high.mean(squares)) / 2)
    flat = unit <= 1e-12 * abs(middle)
    scores = np.zeros(len(scores)) if flat else (scores - middle) / unit
    counts = np.array([_histogram(scores[rows.rows], rows.mass) for rows in sets])
    sizes, fixed = counts.sum(axis=1), np.array(known, dtype=float)
    shares, slope, offset = np.linspace(0.2, 0.8, len(sets)), 4.0, 0.0
    for _ in range(_EM_STEPS):
        shares = np.clip(np.where(np.isnan(fixed), shares, fixed), _TINY, 1 - _TINY)
        positive = counts * expit(slope * _GRID + offset + logit(shares)[:, None])
        shares = positive.sum(axis=1) / sizes
        classes = np.array([(counts - positive).sum(axis=0), positive.sum(axis=0)])
        means = classes @ _GRID / (classes.sum(axis=1) + _TINY)
        variance = (classes * (_GRID - means[:, None]) ** 2).sum() / sizes.sum() + 1e-3
        slope = max(means[1] - means[0], 0) / variance
        offset = -slope * means.mean()
    shares = np.clip(np.where(np.isnan(fixed), shares, fixed), _TINY, 1 - _TINY)
    positive = expit(slope * _GRID + offset)
    lower, higher = (
        sizes[s] * (shares[s] * positive + (1 - shares[s]) * (1 - positive))
        for s in (0, -1)
    )
    outer = counts[[0, -1]]
    evidence = _likelihood(outer, np.log(higher / lower)) - _clean_likelihood(outer)
    return Mixture(shares, slope * scores + offset, slope * np.sqrt(variance), evidence)


def _histogram(scores: Array, weights: Array) -> Array:
    """Weight on the grid, each score shared between its two neighbours."""
    places = np.interp(scores, _GRID[[0, -1]], [0, len(_GRID) - 1])
    cells = np.minimum(places.astype(int), len(_GRID) - 2)
    upper = weights * (places - cells)
    return np.bincount(cells, weights - upper, len(_GRID)) + np.bincount(
        cells + 1, upper, len(_GRID)
    )


def _likelihood(counts: Array, log_odds: Array) -> float:
    return float(counts[0] @ log_expit(-log_odds) + counts[1] @ log_expit(log_odds))


def _clean_likelihood(counts: Array) -> float:
    """The best that a logistic curve does: overlapping classes, no wrong labels."""
    design, totals = np.c_[np.ones(len(_GRID)), _GRID], counts.sum(axis=0)
    coef, best = np.zeros(2), -np.inf
    for _ in range(20):
        chance = expit(design @ coef)
        hessian = design.T * (totals * chance * (1 - chance)) @ design + 1e-6 * np.eye(
            2
        )
        coef += np.linalg.solve(hessian, (counts[1] - totals * chance) @ design)
        best = max(best, _likelihood(counts, design @ coef))
    return best
