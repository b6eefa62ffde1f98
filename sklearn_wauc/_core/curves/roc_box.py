"""The area under the ROC curve inside a box."""

from dataclasses import dataclass

import numpy as np

from ..data import RowSet
from ..types import Array
from .ranks import sort_scores


@dataclass(frozen=True)
class Box:
    """FPR up to ``max_fpr`` and TPR from ``min_tpr``, on the true classes.

    ``purity`` is the share of true positives in the (higher, lower) set.
    """

    max_fpr: float
    min_tpr: float
    purity: tuple[float, float] = (1.0, 0.0)

    def area(self, scores: Array, higher: RowSet, lower: RowSet) -> float:
        """Exact for straight lines between the curve's points, ties included."""
        b = self.purity[1]
        curve = _curve(scores, higher, lower, self.max_fpr * (1 - b) + b)
        fpr, tpr = true_rates(*curve, self.purity)
        height = tpr - self.min_tpr
        run, rise = np.diff(fpr), np.diff(height)
        # The stretch of each segment, from 0 to 1, that is inside the box.
        start, stop = np.zeros(len(run)), np.ones(len(run))
        for room, slope in (self.max_fpr - fpr[:-1], -run), (height[:-1], rise):
            crossing = -room / np.where(slope == 0, 1, slope)
            start = np.where(slope > 0, np.maximum(start, crossing), start)
            stop = np.where(slope < 0, np.minimum(stop, crossing), stop)
            stop[(slope == 0) & (room < 0)] = 0
        middle = height[:-1] + rise * (start + stop) / 2
        return float(np.sum(run * np.maximum(stop - start, 0) * middle))


def true_rates(
    high: Array, low: Array, purity: tuple[float, float]
) -> tuple[Array, Array]:
    """(FPR, TPR) of the true classes, from the two sets' shares above each cut."""
    a, b = purity
    return (a * low - b * high) / (a - b), ((1 - b) * high - (1 - a) * low) / (a - b)


def share_above(scores: Array, rows: RowSet, cuts: Array) -> Array:
    """The share of a set that scores above each cut."""
    ranked, above = _tails(scores, rows)
    return above[ranked.searchsorted(cuts, side="right")]


def _curve(
    scores: Array, higher: RowSet, lower: RowSet, reach: float
) -> tuple[Array, Array]:
    """Both sets' shares above each threshold, until the lower one passes ``reach``."""
    (high, high_above), (low, low_above) = (_tails(scores, s) for s in (higher, lower))
    firsts = np.flatnonzero(np.r_[True, low[1:] != low[:-1], True])
    firsts = firsts[max(np.sum(low_above[firsts] > reach) - 1, 0) :]
    values = low[firsts[:-1]]
    tpr = np.c_[high.searchsorted(values, "left"), high.searchsorted(values, "right")]
    fpr = np.c_[firsts[:-1], firsts[1:]]
    ends = [1.0] if firsts[0] == 0 else []
    return (
        np.r_[0, high_above[tpr.ravel()[::-1]], ends],
        np.r_[0, low_above[fpr.ravel()[::-1]], ends],
    )


def _tails(scores: Array, rows: RowSet) -> tuple[Array, Array]:
    """Rising scores, and the share of the weight from each place on."""
    ranked, shares = sort_scores(scores, rows)
    if shares is None:
        return ranked, np.arange(len(ranked), -1, -1) / len(ranked)
    return ranked, np.r_[shares[::-1].cumsum()[::-1], 0]
