"""The one reader: a table's columns as the numbers and dates that a schema names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .._core.data import thin
from .._core.types import Array
from .columns import Column, Parsed, Reading
from .compound import as_words, has_serials, has_tags, without_serials
from .date_spellings import DAY_FIRST, DOTTED_MONTH, MONTH_FIRST
from .dates import USUAL_MIDDLE_YEAR, DateStyle, middle_year_of
from .faults import STRICT, Faults, refuse_infinity, why_stray, why_unread
from .numbers import POINT, find_unit, other_mark
from .numeric_dates import patterns_that_fit
from .schema import (
    CATEGORY,
    CHOICES,
    DATE,
    MIXED,
    NUMBER,
    TEXT,
    VECTOR,
    ColumnFormat,
    Schema,
    Spelling,
)
from .units import SECONDS
from .zones import as_in_fitting, zones_of

_PROBED = 2000
_NO_SHARE = 5  # a column that reaches this holds no fractions of one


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


def checked_cells(column: Column, known: ColumnFormat, faults: Faults) -> Parsed:
    """`read_cells`, of which every faulty or doubtful cell is refused."""
    values, unread, offsets, strays = read_cells(column, known)
    is_date = known["kind"] == DATE
    if known.get("is_doubtful"):
        other = _parsed(column, known, True).values
        why = (
            "where day and month are ambiguous"
            if is_date
            else "where the mark could be decimal or set off thousands"
        )
        is_doubtful = abs(values - other) > 0
        values = faults.without(
            column, values, is_doubtful, why, CHOICES[known["kind"]]
        )
    if unread.any() or strays.any():
        values = faults.without(column, values, strays, why_stray(known))
        is_word = _has_no_digit(column) if known.get("has_words") else False
        is_faulty = unread & ~(strays | is_word | (known["kind"] == MIXED))
        values = faults.without(column, values, is_faulty, why_unread(known), "cell")
    if is_date:
        return as_in_fitting(column, Parsed(values, unread, offsets), known, faults)
    if (
        known.get("largest", 0) >= _NO_SHARE
        and not known.get("is_percent")
        and column.cells is not None
        and column[:100].matching("%", 1)[1]
    ):
        is_share = column.matches("%") & (abs(values) <= 1)
        why = "but fitting saw larger numbers, with no % sign"
        values = faults.without(column, values, is_share, why, "cell")
    why = "but infinity is no number"
    return Parsed(faults.without(column, values, np.isinf(values), why, "cell"), unread)


def _has_no_digit(column: Column) -> Array:
    texts, places = column.spellings
    return np.array([not re.search(r"\d", text) for text in texts])[places]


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


def read_table(
    columns: Mapping[str, Column], schema: Schema, n_rows: int, faults: Faults = STRICT
) -> ReadTable:
    """Read a whole table by the schema, or by another spelling that it proves."""
    table = ReadTable(
        {}, _typed_numbers(columns, schema, n_rows), {}, (n_rows, len(columns))
    )
    spelling = Spelling({k: v for k, v in schema.items() if k not in table.values})
    spelling.notice(columns)
    for name, known in spelling.settled().items():
        if known["kind"] == VECTOR:
            table.values[name] = columns[name].as_vectors()
            refuse_infinity(name, np.isinf(table.values[name]).any(axis=1))
            continue
        if known["kind"] not in CHOICES:
            column = as_words(columns[name]) if known.get("has_tags") else columns[name]
            table.columns[name] = (
                without_serials(column) if known.get("has_serials") else column
            )
            continue
        reading = checked_cells(columns[name], known, faults)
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
    }
    return {} if np.isinf(list(found.values())).any() else found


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
    faults: Faults = STRICT,
    hints_at_commas: bool = False,
) -> Schema:
    """Complete each column's format from the training table, or refuse a cell."""
    schema = {
        name: known | _form_of(columns[name], known, faults)
        if name in columns
        else known
        for name, known in given.items()
    }
    spelling = Spelling(schema, hints_at_commas)
    spelling.notice(columns)
    schema = spelling.settled()
    for name, known in schema.items():
        if known["kind"] not in CHOICES:
            continue
        column, votes = columns[name], spelling.votes.get(name)
        learn = _calendar_of if known["kind"] == DATE else _range_of
        schema[name] = known = known | learn(column, known)
        if known.pop("is_doubtful", False) and faults.errors == "raise":
            checked_cells(column, known | {"is_doubtful": True}, faults)
        if votes and not votes.telling and known.get("mark") == POINT:
            is_proven = any(other.telling for other in spelling.votes.values())
            known["mark"] = POINT if is_proven else None  # a later table may tell
    return schema


def _form_of(column: Column, known: ColumnFormat, faults: Faults) -> ColumnFormat:
    """What must be known before the cells can vote."""
    if known["kind"] == CATEGORY:
        return {"has_serials": True} if has_serials(column) else {}
    if known["kind"] == TEXT:
        return {"has_tags": True} if has_tags(column) else {}
    if known["kind"] == DATE:
        pattern = None if known.get("pattern") else _packing_of(column, known, faults)
        return {"pattern": pattern, "is_packed": True} if pattern else {}
    if known["kind"] not in CHOICES or "unit" in known:
        return {}
    if column.is_duration:
        return {"unit": SECONDS}
    unit = find_unit(column.matching(r"\d", _PROBED // 10)[0])
    return {"unit": unit} if unit else {}


def _packing_of(column: Column, known: ColumnFormat, faults: Faults) -> str | None:
    fitting = patterns_that_fit(column)
    if fitting == [DOTTED_MONTH] and column.values is not None:
        raise ValueError(
            f"Column {column.name!r} holds months as numbers, in which 2023.1 is both "
            "January and October. Read it as text, or write the months as 2023-01."
        )
    if fitting != [DAY_FIRST, MONTH_FIRST]:
        return fitting[0] if fitting else None
    if known.get("day_first") is None:
        found = f"In column {column.name!r}, day and month are ambiguous"
        replace(faults, errors="raise").refuse(found, "day_first", "")
    return DAY_FIRST if known["day_first"] else MONTH_FIRST


def _range_of(column: Column, known: ColumnFormat) -> ColumnFormat:
    """A rough size, which is no row's own value, and whether it is of percentages."""
    some = column[thin(np.arange(len(column)), at_most=_PROBED)]
    sizes = np.abs(read_cells(some, known).values.astype(float))
    sizes = sizes[np.isfinite(sizes)]
    largest = float(f"{np.quantile(sizes, 0.99):.0e}") if len(sizes) else 0.0
    found = {"largest": largest} | truth_of(column, known)
    return found | ({"is_percent": True} if some.matching("%", 1)[1] else {})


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
    is_short = abs(usual.values - earlier.values)[present] > 0
    # Distinct ones, so that a placeholder such as 9999-12-31 counts once.
    dates = np.unique(usual.values[present[is_short] if is_short.any() else present])
    years = (
        thin(dates, at_most=_PROBED).astype("M8[s]").astype("M8[Y]").astype(int) + 1970
    )
    is_word = usual.unread & _has_no_digit(column) if usual.unread.any() else [False]
    return zones_of(Parsed(*usual[:3]), known) | {
        "middle_year": middle_year_of(column.name, years, bool(is_short.any())),
        "has_words": bool(np.any(is_word)),  # such as "pending", which is then a gap
    }
