"""Labels on bags: pooling and trimming within bags, with no loop over them."""

from collections.abc import Sequence

import numpy as np

from ..data import RowSet, Terms, as_counts
from ..protocols import Comparison, Supervision, TrainingFit
from ..types import Array


class BagLabels(Supervision):
    """Sets of bags' rows. Each bag of the highest set keeps its top ``share``."""

    def __init__(self, sets: list[RowSet], terms: Terms, bags: Array, share: float):
        self.sets, self.terms, self._bags, self._share = sets, terms, bags, share

    def trim(self, sets: list[RowSet], fit: TrainingFit) -> Comparison | None:
        *lower, higher = sets
        if self._share == 1 or np.bincount(self._bags[higher.rows]).max() == 1:
            return None
        kept = keep_top_of_bags(higher, fit.scores, self._bags, self._share)
        return Comparison([*lower, kept], self.terms)


def pool(
    scores: Array, bags: Array, pooling: str, weights: Array | None = None
) -> Array:
    """Each bag's score. Bags are numbered from 0; rows of zero weight are absent."""
    n_bags = bags.max() + 1
    if weights is not None:
        scores, bags, weights = (v[weights > 0] for v in (scores, bags, weights))
    if pooling == "max":
        pooled = np.full(n_bags, -np.inf)
        np.maximum.at(pooled, bags, scores.astype(float, copy=False))
        return pooled
    if pooling != "mean":
        raise ValueError(f"pooling must be 'max' or 'mean'; got {pooling!r}.")
    # Averaging the shortfall from the top keeps bags of equal scores exactly tied.
    top = pool(scores, bags, "max") if len(bags) else np.zeros(0)
    top = np.r_[np.where(np.isfinite(top), top, 0), np.zeros(n_bags - len(top))]
    short = scores - top[bags]
    sums = np.bincount(bags, short if weights is None else weights * short, n_bags)
    return top + sums / np.maximum(np.bincount(bags, weights, n_bags), 1e-300)


def top_rows(scores: Array, bags: Array) -> Array:
    """Each bag's first row with its highest score."""
    best = np.flatnonzero(scores == pool(scores, bags, "max")[bags])
    return best[np.unique(bags[best], return_index=True)[1]]


def balanced(sets: Sequence[RowSet], bags: Array) -> list[RowSet]:
    """The sets with their weights scaled so that every bag weighs the same."""
    return [
        rows.scaled(1 / np.bincount(bags[rows.rows], rows.mass)[bags[rows.rows]])
        for rows in as_counts(sets)
    ]


def keep_top_of_bags(rows: RowSet, scores: Array, bags: Array, share: float) -> RowSet:
    """The highest-scored ``share`` of each bag's weight; ties share the boundary."""
    ranked, bag = scores[rows.rows], bags[rows.rows]
    order = np.lexsort([-ranked, bag])
    ranked, bag, mass = ranked[order], bag[order], rows.mass[order]
    new_bag = np.r_[True, bag[1:] != bag[:-1]]
    # Equal rows may differ in their last bits, by where BLAS met them.
    new_tie = new_bag | np.r_[True, -np.diff(ranked) > 1e-12 * np.abs(ranked[1:])]
    bag, tie = new_bag.cumsum() - 1, new_tie.cumsum() - 1
    before = mass.cumsum() - mass
    above = before[new_tie][tie] - before[new_bag][bag]
    room = share * np.bincount(bag, mass)[bag] - above
    fractions = np.empty(len(order))
    fractions[order] = np.clip(room / np.bincount(tie, mass)[tie], 0, 1)
    return rows.scaled(fractions.round(12))
