"""Pair counting by sorting. A tie counts as half a win."""

from collections.abc import Sequence

import numpy as np

from ..data import RowSet, Terms
from ..types import Array


def sort_scores(scores: Array, rows: RowSet) -> tuple[Array, Array | None]:
    """A set's rising scores, with their shares of its weight unless all are equal."""
    values = scores[rows.rows]
    if rows.weights is None:
        values.sort()
        return values, None
    order = values.argsort()
    return values[order], rows.shares[order]


def placements(scores: Array, ranked: Array, shares: Array | None) -> Array:
    """The share of a sorted set that each score beats. Fastest if ``scores`` rise."""
    below = ranked.searchsorted(scores, side="left")
    through = below.copy()
    tied = np.flatnonzero(ranked[np.minimum(below, len(ranked) - 1)] == scores)
    through[tied] = ranked.searchsorted(scores[tied], side="right")
    if shares is None:
        return (below + through) / (2 * len(ranked))
    cumulative = np.concatenate([[0.0], shares.cumsum()])
    return (cumulative[below] + cumulative[through]) / (2 * cumulative[-1])


def auc(scores: Array, higher: RowSet, lower: RowSet) -> float:
    """The weighted share of (higher, lower) pairs that ``scores`` put in order."""
    ranked, shares = sort_scores(scores, higher)
    wins = placements(ranked, *sort_scores(scores, lower))
    return float(np.average(wins, weights=shares))


def auc_of_terms(scores: Array, sets: Sequence[RowSet], terms: Terms) -> float:
    """The weighted mean of the terms' AUCs; NaN if no term has rows on both sides."""
    found = [
        (auc(scores, sets[a], sets[b]), z) for z, a, b in terms if sets[a] and sets[b]
    ]
    aucs, weights = np.transpose(found or [(np.nan, 1.0)])
    return float(np.average(aucs, weights=weights))
