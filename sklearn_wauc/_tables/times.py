"""When each row arose: from the argument ``time``, or from a column of dates."""

import re
import warnings
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from .._core.data import thin
from .._core.types import Array
from .._labels import (
    AnyLabels,
    Times,
    check_same_length,
    refuse_lazy,
    with_late_outcomes,
    without_open_rows,
)
from .._utils.warn import warn
from .._utils.wording import either, setting
from .columns import Column
from .encoder import TableEncoder, schema_of
from .faults import STRICT, Faults
from .frames import column_of, names_of
from .kinds import has_pattern
from .numbers import POINT
from .numeric_dates import are_dates, patterns_that_fit
from .reader import learn_schema, read_cells, read_table
from .schema import DATE, NUMBER, ColumnFormat, with_settings

_PERIODS = 4  # to forecast, unless cv is a number
_PROBED = 5000
_NO_EVENT = re.compile(
    r"(?i)birth|born|geburt|naissance|nacimiento|(^|[^a-z])dob($|[^a-z])|expir|since"
)
_LONGEST_SPAN = 25 * 365.25 * 86_400  # of nine tenths of the rows; births span more


def with_time(
    labels: AnyLabels, time: Any, cv: Any, encoder: Any = None, known_at: Any = None
) -> AnyLabels:
    """The labels with any times, and with ``cv`` periods to forecast."""
    if known_at is not None and (time is None or time is False):
        raise ValueError(
            f"{setting('known_at')} needs {setting('time')} too, which says "
            "when each row arose."
        )
    if time is None:
        return labels
    if time is False:
        return replace(labels, is_timeless=True)
    if labels.no_auc_reason and not labels.are_classes:
        warn(f"{setting('time')} is unused until there are labels to forecast.")
        return labels
    times = labels.case_times(_read_times(time, labels.n_rows, encoder))
    if known_at is not None:
        column, settings = (
            _column_of(known_at, "known_at", labels.n_rows),
            _settings_in(encoder),
        )
        known = time_format_of(_column_of(time, "time", labels.n_rows), settings)
        labels = with_late_outcomes(
            labels, times, read_times(column, known, settings, may_lack=True)
        )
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
    are_years_last = (values > 10_000).all() and ends < starts
    if are_years_last and patterns_that_fit(column, ("%d%m%y", "%m%d%y")):
        raise ValueError(
            f"Column {column.name!r} holds {column.cell(0)}, which may be a date with "
            "a year of two digits. Write the dates as YYYY-MM-DD."
        )


def _column_of(time: Any, name: str, n_rows: int) -> Column:
    refuse_lazy(time, name)
    if np.ndim(time) != 1:
        raise ValueError(
            f"{name} must hold a date or a number for every row. For a column of your "
            "table, pass table[name]."
        )
    is_series = hasattr(time, "to_frame")
    column = column_of(
        time.to_frame() if is_series else np.asarray(time)[:, None], 0, name
    )
    check_same_length(name, len(column), n_rows)
    return column


def _read_times(time: Any, n_rows: int, encoder: Any) -> Times:
    column, settings = _column_of(time, "time", n_rows), _settings_in(encoder)
    known = time_format_of(column, settings)
    return Times(read_times(column, known, settings), known["kind"] == DATE)


def _settings_in(encoder: Any) -> TableEncoder:
    return encoder if isinstance(encoder, TableEncoder) else TableEncoder()


def time_format_of(
    column: Column, settings: TableEncoder, faults: Faults = STRICT
) -> ColumnFormat:
    """How a column of times is written: as dates in any spelling, or as numbers."""
    name, some = column.name, column[thin(np.arange(len(column)), at_most=_PROBED)]
    given = settings.date_format
    pattern = given.get(name) if isinstance(given, Mapping) else given
    pattern = pattern if pattern and has_pattern(some, pattern) else None
    if not (column.is_date or pattern):
        values, is_no_number, _ = some.numbers(POINT)
        if not (is_no_number.any() or are_dates(replace(some, name="time"), values)):
            refuse_short_dates(some, values[np.isfinite(values)])
            return {"kind": NUMBER}
    schema = with_settings({name: {"kind": DATE, "pattern": pattern}}, settings)
    return learn_schema({name: some if column.is_date else column}, schema, faults)[
        name
    ]


def read_times(
    column: Column,
    known: ColumnFormat,
    settings: TableEncoder,
    faults: Faults = STRICT,
    may_lack: bool = False,
) -> Array:
    """Seconds or plain numbers, by the format of this or another column of times."""
    name, schema = column.name, with_settings({column.name: known}, settings)
    if known.get("is_zoned") and not known.get("time_zone"):
        days = read_cells(column, schema[name]).values
        if not np.nan_to_num(days % 86_400).any():  # bare days have no zone to lack
            schema = {name: schema[name] | {"is_zoned": None}}
    values = read_table({name: column}, schema, len(column), faults).values[name]
    for row in () if may_lack else np.flatnonzero(~np.isfinite(values))[:1]:
        place = faults.in_file(name, row) if faults.in_file else f"first in row {row}"
        raise ValueError(
            f"{name} is missing or unreadable, {place}. Give every row its date, or "
            "drop those rows."
        )
    return values.astype(float, copy=False)


def refuse_log_as_bags(dates: Mapping[str, Times], bags: Array) -> None:
    """A bag of dated events also holds those after its outcome, which give it away."""
    first = np.unique(bags, return_index=True, return_inverse=True)
    for name, times in dates.items():
        if (
            np.mean(abs(times.values - times.values[first[1][first[2]]]) > 86_400)
            > 0.25
        ):
            raise ValueError(
                f"The rows of a bag have different dates in column {name!r}, as "
                "those of an event log do. Events after an outcome would give it "
                "away, and flatter the AUC. "
                + either(
                    "Use AutoEventAUC. If all rows precede their bag's label, pass "
                    "time=False.",
                    "Use --entity, --time, --cases and --horizon. If all rows "
                    "precede their bag's label, pass --no-time.",
                )
            )
