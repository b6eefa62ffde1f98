"""When each row arose: from the argument ``time``, or from a column of dates."""

import re
import warnings
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from .._labels import (
    AnyLabels,
    Times,
    check_same_length,
    refuse_lazy,
    without_open_rows,
)
from .._utils.warn import warn
from .columns import Column
from .encoder import TableEncoder, schema_of
from .faults import Faults
from .frames import column_of, names_of
from .numbers import POINT
from .numeric_dates import are_dates, patterns_that_fit
from .reader import learn_schema, read_table
from .schema import DATE, with_settings

_PERIODS = 4  # to forecast, unless cv is a number
_NO_EVENT = re.compile(
    r"(?i)birth|born|geburt|naissance|nacimiento|(^|[^a-z])dob($|[^a-z])|expir|since"
)
_LONGEST_SPAN = 25 * 365.25 * 86_400  # of nine tenths of the rows; births span more


def with_time(labels: AnyLabels, time: Any, cv: Any, encoder: Any = None) -> AnyLabels:
    """The labels with any times, and with ``cv`` periods to forecast."""
    if time is None:
        return labels
    if time is False:
        return replace(labels, is_timeless=True)
    if labels.no_auc_reason and not labels.are_classes:
        warn("time is unused until there are labels to forecast.")
        return labels
    times = labels.case_times(_read_times(time, labels.n_rows, encoder))
    return without_open_rows(labels, times, None).with_times(times, _count_periods(cv))


def along(labels: AnyLabels, dates: Times, cv: Any) -> AnyLabels:
    """The labels, to be judged by a forecast along a column that was found."""
    timed = labels.with_times(labels.case_times(dates), _count_periods(cv))
    return replace(timed, are_times_found=True)


def _count_periods(cv: Any) -> int:
    return int(cv) if isinstance(cv, Integral) else _PERIODS


def event_dates(encoder: Any, table: Any) -> dict[str, Times]:
    """The date columns that could say when each row arose, as a birth does not."""
    found, spans = {}, {}
    for name, kind in getattr(encoder, "kinds_", {}).items():
        if kind == DATE and not _NO_EVENT.search(name):
            values = dates_in(encoder, table, name).values
            early, middle, late = np.quantile(values, [0.05, 0.5, 0.95])
            if values.min() < middle and late - early < _LONGEST_SPAN:
                found[name], spans[name] = Times(values, True), (late - early, middle)
    # A date that mostly lies long before another is that of a sign-up or a licence.
    return {
        name: found[name]
        for name, (span, middle) in spans.items()
        if not any(
            span > 2 * other and middle < later for other, later in spans.values()
        )
    }


def dates_in(encoder: Any, table: Any, name: str) -> Times:
    """A column of the training table. Its gaps count as the earliest date."""
    names = names_of(table) or list(encoder.kinds_)
    column = column_of(table, names.index(name), name)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # said already
        schema = {name: schema_of(encoder)[name]}
        read = read_table({name: column}, schema, len(column), Faults(encoder.errors))
    values = read.values[name]
    return Times(np.nan_to_num(values, nan=np.nanmin(values)), True)


def refuse_short_dates(column: Column, values: Any) -> None:
    """As numbers, dates such as 310121 would not be in the order of time."""
    starts, ends = (len(np.unique(part)) for part in (values // 10_000, values % 100))
    are_years_last = values.min() > 10_000 and ends < starts
    if are_years_last and patterns_that_fit(column, ("%d%m%y", "%m%d%y")):
        raise ValueError(
            f"Column {column.name!r} holds {column.cell(0)}, which may be a date with "
            "a year of two digits. Write the dates as YYYY-MM-DD."
        )


def _read_times(time: Any, n_rows: int, encoder: Any) -> Times:
    """Dates of any type or spelling, under the encoder's settings; or numbers."""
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
    if is_dated := column.is_date or bool(
        is_no_number.any() or are_dates(column, values)
    ):
        settings = encoder if isinstance(encoder, TableEncoder) else TableEncoder()
        columns, schema = (
            {"time": column},
            with_settings({"time": {"kind": DATE}}, settings),
        )
        values = read_table(columns, learn_schema(columns, schema), 0).values["time"]
    else:
        refuse_short_dates(column, values)
    check_same_length("time", len(values), n_rows)
    for row in np.flatnonzero(~np.isfinite(values))[:1]:
        raise ValueError(
            f"time is missing or unreadable, first in row {row}. Give every row its "
            "date, or drop those rows."
        )
    return Times(values.astype(float), is_dated)
