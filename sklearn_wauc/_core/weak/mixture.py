"""How mixed each set is, from two Gaussians fitted to held-out scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, log_expit, logit

from ..curves import fit_log_ratio
from ..data import RowSet, clip_outlying_scores
from ..types import Array

GRID = np.linspace(-5, 5, 161)
CLEAR_SEPARATION = 3.0  # in standard deviations; tuned on tabular data sets
_LEAST_EVIDENCE = 2.0  # in log likelihood; set by hand
_EM_STEPS = 100
_TINY = 1e-9
# The least and most wrong labels assumed, as shares of the smaller set. Set by hand.
_LEAST_WRONG, _MOST_WRONG = 0.02, 0.4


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
        """The log odds that each row of a set is truly positive."""
        return self.log_ratios[rows.rows] + logit(self.shares[index])


def fit_mixture(
    scores: Array, sets: Sequence[RowSet], known: Sequence[object]
) -> Mixture:
    """Fit by EM to sets `as_counts`, lowest first. Floats in ``known`` fix shares."""
    scores, counts = histograms(scores, sets)
    sizes = counts.sum(axis=1)
    fixed = np.array([k if isinstance(k, float) else np.nan for k in known])
    shares, slope, offset = np.linspace(0.2, 0.8, len(sets)), 4.0, 0.0
    for _ in range(_EM_STEPS):
        shares = np.clip(np.where(np.isnan(fixed), shares, fixed), _TINY, 1 - _TINY)
        positive = counts * expit(slope * GRID + offset + logit(shares)[:, None])
        shares = positive.sum(axis=1) / sizes
        classes = np.array([(counts - positive).sum(axis=0), positive.sum(axis=0)])
        means = classes @ GRID / (classes.sum(axis=1) + _TINY)
        variance = (classes * (GRID - means[:, None]) ** 2).sum() / sizes.sum() + 1e-3
        slope = max(means[1] - means[0], 0) / variance
        offset = -slope * means.mean()
    shares = np.clip(np.where(np.isnan(fixed), shares, fixed), _TINY, 1 - _TINY)
    positive = expit(slope * GRID + offset)
    lower, higher = (
        sizes[s] * (shares[s] * positive + (1 - shares[s]) * (1 - positive))
        for s in (0, -1)
    )
    outer = counts[[0, -1]]
    evidence = _likelihood(outer, np.log(higher / lower)) - _clean_likelihood(outer)
    return Mixture(shares, slope * scores + offset, slope * np.sqrt(variance), evidence)


def histograms(scores: Array, sets: Sequence[RowSet]) -> tuple[Array, Array]:
    """Standardised scores, and each set's weight at each point of `GRID`."""
    low, high, scores = sets[0], sets[-1], clip_outlying_scores(scores, sets)
    middle = (low.mean(scores) + high.mean(scores)) / 2
    squares = np.square(scores - middle)
    unit = np.sqrt((low.mean(squares) + high.mean(squares)) / 2)
    flat = unit <= 1e-12 * abs(middle)
    scores = np.zeros(len(scores)) if flat else (scores - middle) / unit
    counts = np.array([_histogram(scores[rows.rows], rows.mass) for rows in sets])
    return scores, counts


def _histogram(scores: Array, weights: Array) -> Array:
    """Weight on the grid, each score shared between its two neighbours."""
    places = np.interp(scores, GRID[[0, -1]], [0, len(GRID) - 1])
    cells = np.minimum(places.astype(int), len(GRID) - 2)
    upper = weights * (places - cells)
    return np.bincount(cells, weights - upper, len(GRID)) + np.bincount(
        cells + 1, upper, len(GRID)
    )


def _likelihood(counts: Array, log_odds: Array) -> float:
    return float(counts[0] @ log_expit(-log_odds) + counts[1] @ log_expit(log_odds))


def _clean_likelihood(counts: Array) -> float:
    """The highest log likelihood if the classes overlap but no label is wrong."""
    design, totals = np.c_[np.ones(len(GRID)), GRID], counts.sum(axis=0)
    coef, best = np.zeros(2), -np.inf
    for _ in range(20):
        chance = expit(design @ coef)
        hessian = design.T * (totals * chance * (1 - chance)) @ design + 1e-6 * np.eye(
            2
        )
        coef += np.linalg.solve(hessian, (counts[1] - totals * chance) @ design)
        best = max(best, _likelihood(counts, design @ coef))
    return best


def doubting_mixture(scores: Array, sets: Sequence[RowSet]) -> Mixture:
    """A mixture for ranking suspects, in which any set may hold wrong labels.

    Where the classes overlap, the two outer shares cannot be told apart, and errors in
    them would fill the list from one set. So both are then taken to hold the same
    number of wrong labels.
    """
    found = fit_mixture(scores, sets, ["auto"] * len(sets))
    if found.separation >= CLEAR_SEPARATION:
        return found
    sizes, shares = np.array([sets[k].mass.sum() for k in (0, -1)]), found.shares.copy()
    wrong = (shares[0] * sizes[0] + (1 - shares[-1]) * sizes[1]) / 2
    wrong = np.clip(wrong, _LEAST_WRONG * sizes.min(), _MOST_WRONG * sizes.min())
    shares[0], shares[-1] = wrong / sizes[0], 1 - wrong / sizes[1]
    scores = clip_outlying_scores(scores, sets)
    slope, offset = fit_log_ratio(scores, sets, shares.tolist())
    return replace(found, shares=shares, log_ratios=slope * scores + offset)
