"""Evaluating a forecast, in which each period is scored by a model of earlier ones."""

from typing import Any

import numpy as np
from scipy.special import ndtri, stdtrit

from .._core.types import Array
from .._labels import ComparedRows, Interval, Times
from .intervals import interval_or_nan

_LEVEL = 0.975  # the quantile at the upper end of a 95% interval


def by_period(
    compared: ComparedRows, scores: Array, periods: Array, times: Times
) -> list[dict[str, Any]]:
    """Return a record per forecast period. Its AUC is NaN if labels are too few."""
    records = []
    for period in np.unique(periods[periods > 0]):
        within = periods == period
        part = compared.part(within & ~np.isnan(scores))
        found = interval_or_nan(part, scores)
        records.append(
            {
                "start": times.shown(times.values[within].min()),
                "end": times.shown(times.values[within].max()),
                "n_rows": int(within.sum()),
                "n_positives": len(part.high),
                "auc": found.estimate,
                "low": found.low,
                "high": found.high,
            }
        )
    return records


def forecast_of(records: list[dict[str, Any]]) -> Interval:
    """Return the periods' weighted mean AUC, and a 95% prediction interval.

    The interval is for the AUC of the next period.
    """
    usable = [record for record in records if not np.isnan(record["low"])]
    if not usable:
        return Interval(np.nan, np.nan, np.nan)
    aucs, lows, highs, positives, rows = (
        np.array([record[name] for record in usable])
        for name in ("auc", "low", "high", "n_positives", "n_rows")
    )
    # A period with few positives is noisier, so it gets less weight. The square root
    # keeps any one period from dominating.
    shares = np.sqrt(positives * np.maximum(1 - positives / rows, 1 / rows))
    shares /= shares.sum()
    mean, count = float(shares @ aucs), len(aucs)
    sampling = shares @ ((highs - lows) / (2 * ndtri(_LEVEL))) ** 2
    between = shares @ (aucs - mean) ** 2 * count / max(count - 1, 1)
    # The variance between periods is at least the sampling variance. Knowing that bound
    # is counted as two more degrees of freedom.
    reach = stdtrit(count + 1, _LEVEL) * np.sqrt(
        max(between, sampling) * (1 + 1 / count)
    )
    return Interval(mean, float(max(mean - reach, 0)), float(min(mean + reach, 1)))
