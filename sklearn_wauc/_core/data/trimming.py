"""Keeping a share of a set by score. Tied rows share the boundary equally."""

import numpy as np

from ..types import Array
from .sets import RowSet


def top_fractions(scores: Array, weights: Array | None, share: float) -> Array:
    """How much of each row lies in the top ``share`` of the (signed) weight."""
    if share >= 1:
        return np.ones(len(scores))
    if weights is None:
        weights = np.ones(len(scores))
        place = max(len(scores) - 1 - int(share * len(scores)), 0)
        boundary = np.partition(scores, place)[place]
    else:
        order = scores.argsort()[::-1]
        running = weights[order].cumsum()
        boundary = scores[order[np.argmax(running >= share * running[-1])]]
    above, tied = scores > boundary, scores == boundary
    left = (share * weights.sum() - weights.sum(where=above)) / (
        weights.sum(where=tied) or 1
    )
    return above + tied * np.clip(left, 0, 1)


def keep_top(rows: RowSet, scores: Array, share: float) -> RowSet:
    """The highest-scored ``share`` of a set; ``scores`` covers all training rows."""
    return rows.scaled(top_fractions(scores[rows.rows], rows.weights, share))


def keep_bottom(rows: RowSet, scores: Array, share: float) -> RowSet:
    """The lowest-scored ``share`` of a set."""
    negated = -scores[rows.rows].astype(float)
    return rows.scaled(top_fractions(negated, rows.weights, share))


def weighted_quantiles(values: Array, weights: Array, shares: Array) -> Array:
    """As the quantiles of the values repeated: on a step, midway between its two."""
    order = values.argsort()
    running = weights[order].cumsum()
    lower, upper = (
        values[order[running[:-1].searchsorted((shares + nudge) * running[-1])]]
        for nudge in (-1e-12, 1e-12)
    )
    return lower / 2 + upper / 2
