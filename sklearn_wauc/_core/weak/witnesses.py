"""Bags that may owe their label to a single row: which rows to learn it from."""

import numpy as np
from scipy.optimize import minimize

from ..curves import auc
from ..data import RowSet, Scale, Terms, join
from ..protocols import Comparison, Supervision, TrainingFit
from ..types import Array
from .bags import pool

POOLINGS = "max", "mean"
# A row's weight rises with this power of its own chance. On the twelve design tables,
# 0, 0.3 and 0.5 gained alike, and 1 less.
_SELF_TRUST = 0.25
# In log likelihood: how much better the rows' mean must explain the bags' labels before
# single rows are ruled out. Set by hand.
_LEAST_EVIDENCE = 3.0
_SLOPE_VARIANCE = 10.0  # keeps the slope finite when no bag is out of order


class WitnessedBags(Supervision):
    """Sets of the rows of bags, in which every bag weighs the same.

    If one row can make a bag positive, a row of a positive bag is weighed down where
    the bag's other rows already explain the label. In each bag, ``counts`` sum to its
    size.
    """

    def __init__(
        self,
        sets: list[RowSet],
        terms: Terms,
        bags: Array,
        counts: Array,
        outer_codes: tuple[int, int],
    ) -> None:
        self.sets, self.terms, self.outer_codes = sets, terms, outer_codes
        self.units, self._bags, self.counts = bags, bags, counts

    def aucs(self, sets: list[RowSet], scores: Array) -> dict[str, float]:
        """The AUC of the outer sets' bags, by each way of pooling."""
        low, high = (RowSet(np.unique(self._bags[sets[k].rows])) for k in (0, -1))
        if not (low and high):
            return dict.fromkeys(POOLINGS, float("nan"))
        counts = np.zeros(len(scores))
        for rows in sets[0].rows, sets[-1].rows:
            counts[rows] = self.counts[rows]
        return {
            pooling: auc(pool(scores, self._bags, pooling, counts), high, low)
            for pooling in POOLINGS
        }

    def judge(self, sets: list[RowSet], scores: Array) -> float:
        return max(self.aucs(sets, scores).values())

    def reweight(self, sets: list[RowSet], fit: TrainingFit) -> Comparison | None:
        both = join([sets[0], sets[-1]])
        bags = np.unique(self._bags[both.rows], return_inverse=True)[1]
        is_high, counts = np.arange(len(both)) >= len(sets[0]), self.counts[both.rows]
        if np.bincount(bags, counts).max() <= 1:
            return None
        scores = Scale.of(fit.held_out, both).standardise(fit.held_out)[both.rows]
        found = _hazards(scores, bags, counts, np.bincount(bags, is_high) > 0)
        if found is None:
            return None
        hazards, size_power = found
        # The chance that no other row of the bag is positive.
        unexplained = np.exp(hazards - np.bincount(bags, counts * hazards)[bags])
        typical = np.exp(-np.average(hazards, weights=counts))
        factors = unexplained / (1 - unexplained * typical)
        factors *= (-np.expm1(-hazards)) ** _SELF_TRUST
        # As far as more rows make a bag likelier to be positive, each row counts.
        by_size = np.bincount(bags, counts)[bags] ** size_power
        low = sets[0].scaled(by_size[~is_high])
        high = sets[-1].scaled(np.maximum(by_size * factors, 1e-12)[is_high])
        return Comparison([low, *sets[1:-1], high], self.terms)


def _hazards(
    scores: Array, bags: Array, counts: Array, is_positive: Array
) -> tuple[Array, float] | None:
    """Each row's ``-log(1 - chance)`` of making its bag positive, and a power.

    A bag's summed hazard grows as that power of its size. The result is ``None`` if the
    labels are clearly better explained by the mean of the bag's scores.
    """
    sizes = np.bincount(bags, counts)
    log_sizes = np.log(sizes)
    means, signs = np.bincount(bags, counts * scores) / sizes, 2 * is_positive - 1

    def hazards(point: Array) -> Array:
        slope, offset, power = point
        logs = slope * scores + offset + (power - 1) * log_sizes[bags]
        return np.logaddexp(0, np.maximum(logs, -30))

    def by_one_row(point: Array) -> float:
        total = np.bincount(bags, counts * hazards(point))
        losses = np.where(is_positive, -np.log(-np.expm1(-total)), total)
        return losses.sum() + point[0] ** 2 / (2 * _SLOPE_VARIANCE)

    def by_all_rows(point: Array) -> float:
        slope, offset, power = point
        losses = np.logaddexp(0, -signs * (slope * means + offset + power * log_sizes))
        return losses.sum() + slope**2 / (2 * _SLOPE_VARIANCE)

    bounds = [(0, None), (None, None), (0, 1)]
    one, every = (
        minimize(loss, [1.0, -1.0, 0.5], bounds=bounds)
        for loss in (by_one_row, by_all_rows)
    )
    if one.fun > every.fun + _LEAST_EVIDENCE:
        return None
    # Rounded, so that the optimiser's last digits cannot change a tree.
    point = one.x.round(2)
    return hazards(point), float(point[2])
