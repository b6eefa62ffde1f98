"""Reading the argument ``time``, which may be spelt as any column of dates is."""

from numbers import Integral
from typing import Any

import numpy as np

from .._labels import AnyLabels, Times, check_same_length, refuse_lazy
from .._utils.warn import warn
from .frames import column_of
from .numbers import POINT
from .reader import read_dates

_PERIODS = 4  # to forecast, unless cv is a number


def with_time(labels: AnyLabels, time: Any, cv: Any) -> AnyLabels:
    """The labels with any times, and with ``cv`` periods to forecast."""
    if time is None:
        return labels
    if labels.no_auc_reason and not labels.are_classes:
        warn("time is unused until there are labels to forecast.")
        return labels
    n_periods = int(cv) if isinstance(cv, Integral) else _PERIODS
    return labels.with_times(_read_times(time, labels.n_rows), n_periods)


def _read_times(time: Any, n_rows: int) -> Times:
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
