"""The one reader: a table's columns as the numbers and dates that a schema names."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._core.data import thin
from .._core.types import Array
from .._utils.warn import warn
from .columns import Column, Parsed, Reading
from .dates import USUAL_MIDDLE_YEAR, DateStyle, middle_year_of
from .faults import Faults, refuse_infinity
from .numbers import POINT, find_unit, other_mark
from .schema import (
    CHOICES,
    DATE,
    MIXED,
    NUMBER,
    VECTOR,
    ColumnFormat,
    Schema,
    Spelling,
)
from .units import SECONDS

_PROBED = 2000
# Set by hand.
_CONFLICT_SHARE = 0.25  # of the telling dates in fitting, which need the other order
_FEWEST_SIZES, _OTHER_UNIT = 10, 30  # so many values, so many times too large or small
_SUMMER_TIME = 3600


def read_cells(column: Column, column_format: ColumnFormat) -> Reading:
    """A cell that only the other spelling can read takes that, unless one was given."""
    found = _parsed(column, column_format, False)
    strays = np.zeros(len(found.unread), dtype=bool)
    if not found.unread.any():
        return Reading(*found, strays)
    other = _parsed(column, column_format, True)
    strays = found.unread & ~other.unread
    if column_format.get("is_given") or not strays.any():
        return Reading(*found, strays)
    values, unread, offsets = (
        None if ours is None else np.where(strays, theirs, ours)
        for ours, theirs in zip(found, other, strict=True)
    )
    return Reading(values, unread, offsets, strays)  # type: ignore[arg-type]


def _parsed(column: Column, known: ColumnFormat, is_reversed: bool) -> Parsed:
    if known["kind"] == DATE:
        day_first = bool(known.get("day_first")) != is_reversed
        middle_year = known.get("middle_year", USUAL_MIDDLE_YEAR)
        return column.seconds(DateStyle(day_first, middle_year, known.get("pattern")))
    mark = known.get("mark") or POINT
    mark = other_mark(mark) if is_reversed else mark
    return column.numbers(mark, known.get("unit"), known.get("is_truth", False))


@dataclass(frozen=True)
class ReadTable:
    """A table that has been read, so that any of its rows can be encoded alone."""

    columns: dict[str, Column]
    #: Of the numbers, dates and vectors, and of embedded texts, with NaN for gaps.
    values: dict[str, Array]
    #: The dates by each row's own clock, for the columns where that counts.
    clocks: dict[str, Array]
    shape: tuple[int, int]

    def __getitem__(self, rows: slice | Array) -> Self:
        parts: tuple[dict[str, Any], ...] = self.columns, self.values, self.clocks
        columns, values, clocks = ({k: v[rows] for k, v in p.items()} for p in parts)
        chosen = range(self.shape[0])[rows] if isinstance(rows, slice) else rows
        return type(self)(columns, values, clocks, (len(chosen), self.shape[1]))


def read_table(columns: Mapping[str, Column], schema: Schema, n_rows: int) -> ReadTable:
    """Read a whole table by the schema, or by another spelling that it proves."""
    table = ReadTable(
        {}, _typed_numbers(columns, schema, n_rows), {}, (n_rows, len(columns))
    )
    spelling = Spelling({k: v for k, v in schema.items() if k not in table.values})
    spelling.notice(columns)
    for name, known in spelling.completed().items():
        if known["kind"] == VECTOR:
            table.values[name] = columns[name].as_vectors()
            refuse_infinity(name, np.isinf(table.values[name]).any(axis=1))
            continue
        if known["kind"] not in CHOICES:
            table.columns[name] = columns[name]
            continue
        reading = read_cells(columns[name], known)
        faults = Faults(name)
        faults.add(columns[name], known, reading)
        faults.tell()
        _warn_of_lost_unit(columns[name], known, reading.values)
        table.values[name] = reading.values
        if known["kind"] == MIXED:
            table.columns[name] = respelt(columns[name], reading.values, repr)
        if known.get("is_local") and reading.offsets is not None:
            table.clocks[name] = reading.values + np.nan_to_num(reading.offsets)
    return table


def _typed_numbers(
    columns: Mapping[str, Column], schema: Schema, n_rows: int
) -> dict[str, Array]:
    """In a small table, the columns that need no reading. They are checked at once."""
    if n_rows > _PROBED:
        return {}
    found = {
        name: column.values
        for name, column in columns.items()
        if column.values is not None
        and not (column.is_date or column.is_duration)
        and schema[name]["kind"] == NUMBER
        and "typical" not in schema[name]
    }
    return {} if np.isinf(list(found.values())).any() else found


def _typical(values: Array) -> float:
    sizes = np.abs(thin(values, at_most=_PROBED).astype(float))
    sizes = sizes[sizes > 0]
    return float(np.median(sizes)) if len(sizes) >= _FEWEST_SIZES else np.nan


def _warn_of_lost_unit(column: Column, known: ColumnFormat, values: Array) -> None:
    """A spreadsheet turns durations into days, and an export may drop a % sign."""
    if "typical" not in known or column.is_duration:
        return
    factor = _typical(values) / known["typical"]
    if factor > _OTHER_UNIT or factor < 1 / _OTHER_UNIT:
        warn(
            f"Column {column.name!r} had a unit or a % sign in fitting, and is now "
            f"about {factor:.2g} times that size. Write it as it was then."
        )


def respelt(column: Column, values: Array, spell: Any) -> Column:
    """A column of numbers and words, in which each number has one spelling."""
    texts, places = column.spellings
    is_number = np.isfinite(values)
    numbers, numbered = np.unique(values[is_number].astype(float), return_inverse=True)
    places = places.copy()
    places[is_number] = len(texts) + numbered
    return Column(column.name, cells=([*texts, *map(spell, numbers.tolist())], places))


def learn_schema(
    columns: Mapping[str, Column],
    given: Schema,
    check: Callable[[Spelling], None] = lambda spelling: None,
) -> Schema:
    """Complete each column's format from the training table.

    ``check`` sees the votes before anything is guessed.
    """
    schema = {
        name: known | _unit_of(columns[name], known) if name in columns else known
        for name, known in given.items()
    }
    spelling = Spelling(schema)
    spelling.notice(columns)
    check(spelling)
    for name, votes in spelling.votes.items():
        rarer = min(votes.telling[True], votes.telling[False])
        if rarer > _CONFLICT_SHARE * votes.telling.total():
            raise ValueError(
                f"Column {name!r} has some dates with the day first and some with the "
                "month first. Write them all one way, best as YYYY-MM-DD."
            )
    schema = spelling.completed()
    for name, known in schema.items():
        if known["kind"] not in CHOICES:
            continue
        column, votes_of = columns[name], spelling.votes.get(name)
        is_guess = votes_of is not None and not (votes_of.telling or votes_of.doubtful)
        if is_guess and (column.values is not None or known.get("mark") == POINT):
            known = known | {CHOICES[known["kind"]]: None}  # a later table may tell
        learn = _calendar_of if known["kind"] == DATE else truth_of
        schema[name] = known = known | learn(column, known)
        if known.get("unit") or column[:_PROBED].matching("%", 1)[1]:
            known["typical"] = _typical(read_cells(column[:_PROBED], known).values)
    return schema


def _unit_of(column: Column, known: ColumnFormat) -> ColumnFormat:
    if CHOICES.get(known["kind"]) != "mark" or "unit" in known:
        return {}
    if column.is_duration:
        return {"unit": SECONDS}
    unit = find_unit(column.matching(r"\d", _PROBED // 10)[0])
    return {"unit": unit} if unit else {}


def truth_of(column: Column, known: ColumnFormat) -> ColumnFormat:
    """Yes and no are 1 and 0 only where there is no other number."""
    values = read_cells(column[:_PROBED], known | {"is_truth": True}).values
    return {"is_truth": bool(np.isin(values[~np.isnan(values)], [0, 1]).all())}


def _calendar_of(column: Column, known: ColumnFormat) -> ColumnFormat:
    """The century of short years, and whether the rows come from several zones."""
    usual, earlier = (
        read_cells(column, known | {"middle_year": year})
        for year in (USUAL_MIDDLE_YEAR, USUAL_MIDDLE_YEAR - 400)
    )
    present = np.flatnonzero(np.isfinite(usual.values))
    if not len(present):
        return {}
    is_short = usual.values[present] != earlier.values[present]
    # Distinct ones, so that a placeholder such as 9999-12-31 counts once.
    dates = np.unique(usual.values[present[is_short] if is_short.any() else present])
    years = (
        thin(dates, at_most=_PROBED).astype("M8[s]").astype("M8[Y]").astype(int) + 1970
    )
    offsets = np.zeros(0) if usual.offsets is None else usual.offsets
    offsets = offsets[~np.isnan(offsets)]
    return {
        "middle_year": middle_year_of(column.name, years, bool(is_short.any())),
        "is_local": bool(len(offsets) and np.ptp(offsets) > _SUMMER_TIME),
    }


def read_dates(column: Column) -> Array:
    """The seconds of a column of dates that has no schema."""
    schema = learn_schema({column.name: column}, {column.name: {"kind": DATE}})
    return read_table({column.name: column}, schema, 0).values[column.name]
