"""When each row arose: periods to forecast, and periods whose rates differ."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtrc

from .._core.data import RowSet, weighted_quantiles
from .._core.types import Array

# Set by hand: enough slices to see a late tail, each with enough of the rarer class.
_MOST_SLICES, _RARE_ROWS_IN_A_SLICE = 20, 15
_LEVEL = 0.01  # at which the slices' rates must differ before they are evened out
_PRIOR_ROWS = 1.0  # of the rarer class, added to every slice at the overall rate


class Times(NamedTuple):
    """Each row's time as a number; for dates, in seconds since 1970."""

    values: Array
    are_dates: bool

    def shown(self, value: float) -> Any:
        return np.datetime64(round(value), "s") if self.are_dates else float(value)


def periods_of(times: Array, weights: Array, count: int) -> Array:
    """Each row's period: 0 for the earlier half, then ``count`` of about equal size.

    Rows of one time share a period, so some periods may be empty.
    """
    edges = weighted_quantiles(times, weights, np.linspace(0.5, 1, count + 1)[:-1])
    later = times[(weights > 0) & (times > times[weights > 0].min())]
    if not len(later):
        raise ValueError(
            "time has only one value, so there is no earlier period to learn from. "
            "Give each row's own date, or leave time out."
        )
    return np.unique(np.maximum(edges, later.min())).searchsorted(times, "right")


def rate_evening_weights(times: Array, low: RowSet, high: RowSet) -> Array | None:
    """For each row, a weight for the low rows that gives every period the same odds.

    A period's rate says nothing of the order within a later one. And where positives
    are reported late, it would teach that recent rows are safe. ``None`` if the rates
    differ no more than chance explains.
    """
    both, rare = low + high, min(low.mass.sum(), high.mass.sum())
    count = int(np.clip(rare // _RARE_ROWS_IN_A_SLICE, 2, _MOST_SLICES))
    edges = weighted_quantiles(times[both.rows], both.mass, np.arange(1, count) / count)
    slices = np.unique(edges).searchsorted(times, "right")
    found = np.array([np.bincount(slices[s.rows], s.mass, count) for s in (low, high)])
    totals, is_used = found.sum(axis=1, keepdims=True), found.any(axis=0)
    expected = totals * found.sum(axis=0) / totals.sum()
    statistic = np.sum((found - expected)[:, is_used] ** 2 / expected[:, is_used])
    if is_used.sum() < 2 or chdtrc(is_used.sum() - 1, statistic) > _LEVEL:
        return None
    shares = (found + _PRIOR_ROWS * totals / rare) / totals
    return (shares[1] / shares[0])[slices]
