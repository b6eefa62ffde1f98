"""A column of any data frame or array, read as numbers, dates, categories or text."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property
from itertools import count
from numbers import Real
from typing import Any
from uuid import UUID

import numpy as np

from .._core.types import Array
from ._dates import parse_date
from ._numbers import parse_number
from ._spelling import MISSING, TRUTHS, value_key

_SPELT_BY_STR = str, Real, Decimal, np.bool_, date, datetime, time, UUID


@dataclass(frozen=True)
class Column:
    """Either ``values``, a number for each row, or ``texts`` and each row's place."""

    name: str
    values: Any = None
    texts: Sequence[str] = ()
    places: Any = None
    #: Whether the values are seconds since 1970.
    is_date: bool = False
    #: Whether the frame's own type says that these are categories.
    is_declared_category: bool = False

    @cached_property
    def spellings(self) -> tuple[list[str], Array]:
        """The distinct values as text, and each row's place among them."""
        if self.values is None:
            return list(self.texts), self.places
        distinct, places = np.unique(self.values, return_inverse=True)
        if self.is_date:
            distinct = (distinct * 1e6).astype("M8[us]")
        return [_spelt(value, self.name) for value in distinct], places

    @cached_property
    def keys(self) -> tuple[list[str], Array]:
        """`spellings` as categories, of which several may be equal. Missing is ""."""
        texts, places = self.spellings
        return ["" if key in MISSING else key for key in map(value_key, texts)], places

    def numbers(self, mark: str, is_truth: bool = False) -> tuple[Array, Array]:
        """Each row's number or NaN, and the mask of rows that hold something else."""
        if self.values is not None and not self.is_date:
            return self.values.astype(float), np.zeros(len(self.values), dtype=bool)
        texts, places = self.spellings
        if is_truth:
            texts = [TRUTHS.get(value_key(text), text) for text in texts]
        return _spread([parse_number(text, mark) for text in texts], places)

    def seconds(self, day_first: bool) -> tuple[Array, Array]:
        """As `numbers`, for dates."""
        if self.is_date:
            return self.values, np.zeros(len(self.values), dtype=bool)
        texts, places = self.spellings
        return _spread([parse_date(text, day_first) for text in texts], places)

    def cell(self, row: Any) -> str:
        """What a row holds, for a message."""
        texts, places = self.spellings
        return repr(texts[places[row]][:40])


def _spread(parsed: list[float | None], places: Array) -> tuple[Array, Array]:
    unread = np.array([value is None for value in parsed], dtype=bool)
    return np.array(parsed, dtype=float)[places], unread[places]


def names_of(X: Any) -> list[str] | None:
    """A frame's column names; ``None`` if it has only positions."""
    names = getattr(X, "column_names", None)
    if not isinstance(names, list):
        names = list(getattr(X, "columns", ()))
    has_text = any(isinstance(name, str) for name in names)
    return list(map(str, names)) if has_text else None


def column_of(X: Any, position: int, name: str) -> Column:
    """A column of a pandas, polars or Arrow table, or of a 2-d array."""
    if isinstance(X, np.ndarray):
        return _from_array(X[:, position], name)
    if hasattr(X, "iloc"):
        return _from_pandas(X.iloc[:, position], name)
    if hasattr(X, "to_series"):
        return _from_polars(X.to_series(position), name)
    return from_arrow(X.column(position).combine_chunks(), name)


def _from_pandas(series: Any, name: str) -> Column:
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _from_array(series.to_numpy(), name)
    if dtype.kind == "f":
        return Column(name, series.to_numpy(f"f{dtype.itemsize}", na_value=np.nan))
    if dtype.kind == "M" and getattr(dtype, "tz", None):
        return _from_array(series.dt.tz_convert(None).to_numpy(), name)
    try:
        places, distinct = series.factorize()
    except (TypeError, NotImplementedError):  # for `_spelt` to explain
        return _from_objects(series.tolist(), name)
    texts = [_spelt(value, name) for value in distinct.tolist()] + [""]
    return Column(name, None, texts, places % len(texts), False, dtype == "category")


def _from_polars(series: Any, name: str) -> Column:
    kind = str(series.dtype)
    plain = kind.startswith(("Int", "UInt", "Boolean")) and not series.null_count()
    if plain or kind.startswith(("Float", "Date", "Duration")):
        return _from_array(series.to_numpy(), name)
    return _from_objects(series.to_list(), name, kind.startswith(("Categ", "Enum")))


def from_arrow(array: Any, name: str) -> Column:
    """A column that is one Arrow array."""
    kind = str(array.type)
    plain = kind.startswith(("int", "uint", "bool")) and not array.null_count
    if plain or kind.startswith(("float", "double", "date", "timestamp", "duration")):
        return _from_array(array.to_numpy(zero_copy_only=False), name)
    if "string" not in kind or "list" in kind or "struct" in kind:
        return _from_objects(array.to_pylist(), name, kind.startswith("dictionary"))
    encoded = array.dictionary_encode()
    texts = [text or "" for text in encoded.dictionary.to_pylist()] + [""]
    places = np.asarray(encoded.indices.cast("int64").fill_null(len(texts) - 1))
    return Column(name, None, texts, places, False, kind.startswith("dictionary"))


def _from_array(values: Array, name: str) -> Column:
    kind = values.dtype.kind
    if kind in "Mm":
        since = (
            values.astype("M8[us]") - np.datetime64(0, "s") if kind == "M" else values
        )
        return Column(name, since / np.timedelta64(1, "s"), is_date=kind == "M")
    if kind in "biuf":
        return Column(name, values.astype(np.int8) if kind == "b" else values)
    return _from_objects(values.tolist(), name)


def _from_objects(values: list[Any], name: str, declared: bool = False) -> Column:
    numbering: dict[Any, int] = defaultdict(count().__next__)
    try:
        places = np.fromiter(map(numbering.__getitem__, values), np.intp, len(values))
    except TypeError:
        return _from_objects([_spelt(value, name) for value in values], name)
    texts = [_spelt(value, name) for value in numbering]
    return Column(name, None, texts, places, False, declared)


def _spelt(value: Any, name: str) -> str:
    if isinstance(value, str):
        return value
    if value is None or str(value) in ("nan", "NaT", "<NA>"):
        return ""
    if isinstance(value, timedelta):
        return str(value.total_seconds())
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, np.datetime64):
        return str(value.item())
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
