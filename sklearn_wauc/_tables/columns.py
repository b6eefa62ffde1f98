"""A column of any table, read as numbers, dates, categories or text."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property
from itertools import count
from numbers import Real
from typing import Any, NamedTuple, Self
from uuid import UUID

import numpy as np

from .._core.data import hash_rows, thin
from .._core.types import Array
from .dates import DateStyle, from_counts, parse_date
from .numbers import POINT, parse_number
from .spelling import MISSING, TRUTHS, value_key
from .units import SECONDS, ratio
from .vectors import is_vector, parse_vector, stacked, vector_text

_SPELT_BY_STR = str, Real, Decimal, np.bool_, date, datetime, time, UUID


class Parsed(NamedTuple):
    """Each row's number or NaN, and the mask of the rows that hold something else."""

    values: Array
    unread: Array
    #: Of dates, how many seconds each row's own clock is ahead of UTC, or NaN.
    offsets: Any = None


class Reading(NamedTuple):
    """As `Parsed`, with the mask of the cells that need the other spelling."""

    values: Array
    unread: Array
    offsets: Any
    strays: Array


@dataclass(frozen=True)
class Column:
    """Either ``values``, a number for each row, or ``cells``, which are text."""

    name: str
    values: Any = None
    #: The distinct texts, and each row's place among them.
    cells: Any = None
    #: Whether the values are seconds since 1970, and then their `Parsed.offsets`.
    is_date: bool = False
    offsets: Any = None
    #: Whether the values are a duration's seconds.
    is_duration: bool = False
    #: Whether the frame's own type says that these are categories.
    is_declared_category: bool = False
    #: The mask of cells that were typed numbers, and so have a decimal point.
    typed: Any = None
    #: In place of values or cells: a row of numbers for each row, all NaN in a gap.
    vectors: Any = None

    @cached_property
    def spellings(self) -> tuple[list[str], Array]:
        """The distinct values as text, and each row's place among them."""
        if self.vectors is not None:
            _, first, places = np.unique(self.codes, True, True)
            return list(map(vector_text, self.vectors[first])), places
        if self.values is None:
            return self.cells
        distinct, places = np.unique(self.values, return_inverse=True)
        if self.is_date:
            distinct = np.round(distinct * 1e6).astype("M8[us]")
        return [_spelt(value, self.name) for value in distinct], places

    @cached_property
    def keys(self) -> tuple[list[str], Array]:
        """`spellings` as categories, of which several may be equal. Missing is ""."""
        texts, places = self.spellings
        return ["" if key in MISSING else key for key in map(value_key, texts)], places

    @property
    def is_missing(self) -> Array:
        """The mask of the rows that have no category among the `keys`."""
        keys, places = self.keys
        return np.array([not key for key in keys], dtype=bool)[places]

    @property
    def codes(self) -> Array:
        """A number for each row, which is equal where the cells are."""
        if self.vectors is not None:
            return hash_rows(np.nan_to_num(self.vectors))
        return self.spellings[1] if self.values is None else self.values

    def numbers(
        self, mark: str, unit: str | None = None, is_truth: bool = False
    ) -> Parsed:
        """As numbers in ``unit``. With ``is_truth``, yes is 1 and no is 0."""
        if self.values is not None and not self.is_date:
            size = ratio(SECONDS, unit) if self.is_duration else None
            values = self.values if size is None else self.values * size
            return Parsed(values, np.zeros(len(values), dtype=bool))
        found = self._parsed(mark, unit, is_truth)
        if self.typed is None or mark == POINT:
            return found
        typed = self._parsed(POINT, unit, is_truth)
        return Parsed(*(np.where(self.typed, typed[k], found[k]) for k in (0, 1)))

    def _parsed(self, mark: str, unit: str | None, is_truth: bool) -> Parsed:
        texts, places = self.spellings
        if is_truth:
            texts = [TRUTHS.get(value_key(text), text) for text in texts]
        parsed = [parse_number(text, mark, unit) for text in texts]
        unread = np.array([value is None for value in parsed], dtype=bool)
        return Parsed(np.array(parsed, dtype=float)[places], unread[places])

    def as_vectors(self) -> Array:
        """`vectors`, also where they are written as text."""
        if self.vectors is not None:
            return self.vectors
        (texts, places), keys = self.spellings, self.keys[0]
        parsed = list(map(parse_vector, texts))
        for place in np.unique(places):
            if keys[place] and parsed[place] is None:
                raise ValueError(
                    f"Column {self.name!r} should hold vectors, but it has "
                    f"{texts[place][:40]!r}. Correct that, or leave it blank."
                )
        return stacked(parsed, self.name)[places]

    def plain_numbers(self) -> Array | None:
        """The values, if it is quick to see that all are numbers and none a code."""
        return self.values

    def seconds(self, style: DateStyle) -> Parsed:
        """As `numbers`, for dates."""
        if self.is_date:
            return Parsed(self.values, np.zeros(len(self.values), bool), self.offsets)
        texts, places = self.spellings
        parsed = [parse_date(text, style) for text in texts]
        unread = np.array([moment is None for moment in parsed], dtype=bool)
        known = np.array([moment or (np.nan, np.nan) for moment in parsed])
        if not style.pattern and unread.any():
            counts = [parse_number(texts[k]) for k in np.flatnonzero(unread)]
            known[unread, 0] = from_counts(np.array(counts, float), style.middle_year)
            unread &= np.isnan(known[:, 0])
        return Parsed(known[places, 0], unread[places], known[places, 1])

    def matching(self, pattern: str, at_most: int) -> tuple[list[str], int]:
        """Some of the written cells that have the pattern, and the number of all."""
        if self.values is not None:
            return [], 0
        mask = self.matches(pattern)
        rows = np.flatnonzero(mask if self.typed is None else mask & ~self.typed)
        return self.texts_of(thin(rows, at_most=at_most)), len(rows)

    def matches(self, pattern: str) -> Array:
        (texts, places), search = self.spellings, re.compile(pattern).search
        return np.array([search(text) is not None for text in texts], bool)[places]

    def texts_of(self, rows: Sequence[int] | Array) -> list[str]:
        texts, places = self.spellings
        return [texts[place] for place in places[rows]]

    def cell(self, row: Any) -> str:
        """What a row holds, for a message."""
        return repr(self.texts_of([row])[0][:40])

    def __len__(self) -> int:
        arrays = self.values if self.vectors is None else self.vectors
        return len(self.cells[1] if arrays is None else arrays)

    def __getitem__(self, rows: slice | Array) -> Self:
        arrays = {
            name: getattr(self, name)
            for name in ("values", "offsets", "typed", "vectors")
        }
        sliced = {name: v[rows] for name, v in arrays.items() if v is not None}
        if self.cells is not None:
            sliced["cells"] = self._cells_of(rows)
        return replace(self, **sliced)

    def _cells_of(self, rows: slice | Array) -> Any:
        texts, places = self.cells
        used, places = np.unique(places[rows], return_inverse=True)
        return [texts[place] for place in used], places


def from_array(values: Array, name: str) -> Column:
    """A column that is a NumPy array."""
    kind = values.dtype.kind
    if kind in "Mm":
        since = values.astype(f"{kind}8[us]", copy=False).view("m8[us]")
        seconds = since / np.timedelta64(1, "s")
        return Column(name, seconds, is_date=kind == "M", is_duration=kind == "m")
    if kind in "biuf":
        return Column(name, values.astype(np.int8) if kind == "b" else values)
    return from_objects(values.tolist(), name)


def from_objects(values: list[Any], name: str, declared: bool = False) -> Column:
    """A column of Python's own values. ``declared`` says that they are categories."""
    numbering: dict[Any, int] = defaultdict(count().__next__)
    try:
        places = np.fromiter(map(numbering.__getitem__, values), np.intp, len(values))
    except TypeError:
        numbering = {}
    if not numbering or any(isinstance(value, tuple) for value in numbering):
        is_tags = any(isinstance(x, str) for v in values if is_vector(v) for x in v[:1])
        if any(map(is_vector, values)) and not is_tags:
            return Column(name, vectors=stacked(values, name))
        if values:
            return from_objects([_spelt(value, name) for value in values], name)
    texts = [_spelt(value, name) for value in numbering]
    typed = np.array([isinstance(v, float | np.floating | Decimal) for v in numbering])
    typed &= np.array(list(map(bool, texts)))
    return Column(
        name,
        cells=(texts, places),
        is_declared_category=declared,
        typed=typed[places] if typed.any() else None,
    )


def duration_text(duration: timedelta) -> str:
    """As pandas spells it. Python's own spelling could be a time of day."""
    return f"{duration.days} days {(datetime.min + duration % timedelta(1)).time()}"


def _spelt(value: Any, name: str) -> str:
    if isinstance(value, str):
        return value
    if is_vector(value) or isinstance(value, set | frozenset):  # of tags
        return ", ".join(sorted(_spelt(tag, name) for tag in value))
    if value is None or str(value) in ("nan", "NaT", "<NA>"):
        return ""
    if isinstance(value, np.timedelta64):
        value = value.astype("m8[us]").item()
    if isinstance(value, timedelta):
        return duration_text(timedelta(value.days, value.seconds, value.microseconds))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, np.datetime64):
        return str(value.astype("M8[us]").item())
    # pandas' intervals and periods are spelt well too.
    if isinstance(value, _SPELT_BY_STR) or type(value).__name__ in (
        "Interval",
        "Period",
    ):
        return str(value)
    raise TypeError(
        f"Column {name!r} holds a {type(value).__name__}, but each cell of the "
        "argument must be a string, a date or a number. Convert or drop the column."
    )
