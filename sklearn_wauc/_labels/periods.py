"""Splitting time into periods to forecast, and slices with their own label rates."""

from typing import Any, NamedTuple

import numpy as np

from .._core.data import RowSet, as_counts, weighted_quantiles
from .._core.types import Array
from .._utils.wording import setting

# Set by hand. The slices must be short enough to reveal late reporting at the end, and
# long enough to hold several rows of the rarer class.
_MOST_SLICES, _RARE_ROWS_IN_A_SLICE = 20, 15


class Times(NamedTuple):
    """Each row's time as a number; for dates, in seconds since 1970."""

    values: Array
    are_dates: bool

    def shown(self, value: float) -> Any:
        return np.datetime64(round(value), "s") if self.are_dates else float(value)


def periods_of(times: Array, weights: Array, count: int) -> Array:
    """Return each row's period: 0 for the earlier half, then 1 to ``count``.

    The later periods have about equal weight. Rows with the same time share a period,
    so some periods may be empty.
    """
    edges = weighted_quantiles(times, weights, np.linspace(0.5, 1, count + 1)[:-1])
    later = times[(weights > 0) & (times > times[weights > 0].min())]
    if not len(later):
        raise ValueError(
            f"{setting('time')} has only one value, so there is no earlier "
            "period to learn from. Give each row's own date, or leave that "
            "setting out."
        )
    return np.unique(np.maximum(edges, later.min())).searchsorted(times, "right")


def slices_of(times: Array, low: RowSet, high: RowSet) -> Array:
    """Return each row's time slice. The rarer set's size decides their number."""
    both, rare = low + high, min(rows.mass.sum() for rows in as_counts([low, high]))
    count = int(np.clip(rare // _RARE_ROWS_IN_A_SLICE, 2, _MOST_SLICES))
    edges = weighted_quantiles(times[both.rows], both.mass, np.arange(1, count) / count)
    return np.unique(edges).searchsorted(times, "right")
