"""Judging a model as a forecast: each period by a model of earlier ones."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from .._core.data import Fold, as_counts
from .._core.types import Array
from .._labels import ComparedRows, check_same_length, refuse_lazy
from .._tables import POINT, column_of, read_dates
from ..metrics import Interval
from ..metrics._shared import observed_interval

_LEVEL = 0.975  # the upper end of a 95% interval


class Times(NamedTuple):
    """Each row's time as a number; for dates, in seconds since 1970."""

    values: Array
    are_dates: bool

    def shown(self, value: float) -> Any:
        return np.datetime64(round(value), "s") if self.are_dates else float(value)


def read_times(time: Any, n_rows: int) -> Times:
    """Dates of any type or spelling, or numbers."""
    refuse_lazy(time, "time")
    if np.ndim(time) != 1:
        raise ValueError(
            "time must hold a date or a number for every row. For a column of your "
            "table, pass table[name]."
        )
    is_series = hasattr(time, "to_frame")
    column = column_of(
        time.to_frame() if is_series else np.asarray(time)[:, None], 0, "time"
    )
    values, is_no_number, _ = column.numbers(POINT)
    if are_dates := column.is_date or bool(is_no_number.any()):
        values = read_dates(column)
    check_same_length("time", len(values), n_rows)
    for row in np.flatnonzero(~np.isfinite(values))[:1]:
        raise ValueError(
            f"time is missing or unreadable, first in row {row}. Give every row its "
            "date, or drop those rows."
        )
    return Times(values.astype(float), are_dates)


def forward_folds(periods: Array, units: Array) -> list[Fold]:
    """A fold for each period from 1. Earlier rows of a tested unit are left out."""
    folds = []
    for period in np.unique(periods[periods > 0]):
        test = np.flatnonzero(periods == period)
        is_known = (periods < period) & ~np.isin(units, units[test])
        folds.append(Fold(np.flatnonzero(is_known), test))
    return folds


def by_period(
    compared: ComparedRows, scores: Array, periods: Array, times: Times
) -> list[dict[str, Any]]:
    """A record for each tested period. Its AUC is NaN if labels are too few."""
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


def interval_or_nan(compared: ComparedRows, scores: Array) -> Interval:
    """Of the rows whose score is not NaN. The ends need two rows of either side."""
    compared, scores = compared.part(~np.isnan(scores)), np.nan_to_num(scores)
    sides = compared.sides()
    if all(sides) and min(rows.mass.sum() for rows in as_counts(sides)) > 1.001:
        return observed_interval(compared, scores)
    return Interval(compared.auc(scores), np.nan, np.nan)


def forecast_of(records: list[dict[str, Any]]) -> Interval:
    """The periods' mean AUC, and a 95% interval for that of the next period."""
    usable = [record for record in records if not np.isnan(record["low"])]
    if not usable:
        return Interval(np.nan, np.nan, np.nan)
    aucs, lows, highs, positives, rows = (
        np.array([record[name] for record in usable])
        for name in ("auc", "low", "high", "n_positives", "n_rows")
    )
    # A period with few positives says less. The root keeps any one from deciding.
    shares = np.sqrt(positives * np.maximum(1 - positives / rows, 1 / rows))
    shares /= shares.sum()
    mean, count = float(shares @ aucs), len(aucs)
    sampling = shares @ ((highs - lows) / (2 * ndtri(_LEVEL))) ** 2
    between = shares @ (aucs - mean) ** 2 * count / max(count - 1, 1)
    # The spread cannot be less than sampling noise, which is worth two more periods.
    reach = stdtrit(count + 1, _LEVEL) * np.sqrt(
        max(between, sampling) * (1 + 1 / count)
    )
    return Interval(mean, float(max(mean - reach, 0)), float(min(mean + reach, 1)))
