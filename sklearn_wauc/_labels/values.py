"""Columns of values of any type: labels, ids and names."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from .._core.types import Array
from .checks import from_tensor, refuse_lazy


def as_array(values: Any) -> Array:
    """Convert to an array, without letting NumPy turn [1, "a"] into strings."""
    refuse_lazy(values, "y")
    array = np.asarray(from_tensor(values))
    if array.dtype.kind in "US" and isinstance(values, Sequence):
        return np.asarray(values, dtype=object)
    return array


def is_missing(value: Any) -> bool:
    """Whether ``value`` is None, NaN, NaT, NA or blank text."""
    if isinstance(value, str | bytes):
        return not value.strip()
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas.NA has no truth value
        return True


def show_values(values: Iterable[Any], most: int = 8) -> str:
    """Format the first ``most`` values as a list for a message."""
    plain = [v.item() if isinstance(v, np.generic) else v for v in values]
    more = f" and {len(plain) - most:,} more" if len(plain) > most else ""
    return f"{plain[:most]}{more}"


def factorize(values: Array) -> tuple[list[Any], Array]:
    """Return the distinct values, of any mix of types, and each entry's index.

    All missing values are returned as ``None``.
    """
    places: Array
    if values.dtype.kind in "biuf":
        codes = (-1, 0, 1)
        with np.errstate(invalid="ignore"):
            small = values.astype(np.int8)
        # Label codes, the usual case, need no sort.
        if (
            len(values)
            and small.min() >= -1
            and small.max() <= 1
            and (small == values).all()
        ):
            present = [code for code in codes if (small == code).any()]
            places = np.searchsorted(present, codes).astype(np.int8)
            return np.array(present, values.dtype).tolist(), places.take(small + 1)
    if values.dtype == object:
        seen: dict[Any, int] = {}
        places = np.array([seen.setdefault(v, len(seen)) for v in values], dtype=int)
        distinct = list(seen)
    else:
        unique, places = np.unique(values, return_inverse=True)
        distinct = unique.tolist()
    return [None if is_missing(value) else value for value in distinct], places


def sorted_values(values: Array, name: str, fix: str) -> tuple[Array, Array]:
    """Return the sorted distinct values and each entry's index.

    Missing values are refused, with ``fix`` as the advice in the message.
    """
    if values.dtype.kind in "iuf" and np.abs(values[:1000]).max(initial=0) > 1:
        unique, ranks = np.unique(values, return_inverse=True)
        if unique[-1] == unique[-1]:  # no NaN (it sorts last), so skip the slow path
            return unique, ranks
    distinct, places = factorize(values)
    if None in distinct:
        row = np.argmax(places == distinct.index(None))
        raise ValueError(
            f"{name} contains missing values (NaN, None, NA or empty text), first in "
            f"row {row}. {fix}"
        )
    if values.dtype != object:
        return np.array(distinct, dtype=values.dtype), places
    if all(isinstance(value, Real | Decimal | np.bool_) for value in distinct):
        found = np.array([float(v) if isinstance(v, Decimal) else v for v in distinct])
    elif len({isinstance(value, str) for value in distinct}) == 1:
        found = np.array(distinct, dtype=object)
    else:
        raise ValueError(
            f"{name} mixes text with other values: {show_values(distinct)}. {fix}"
        )
    order = found.argsort()
    return found[order], order.argsort()[places]


def check_declared_order(column: Any, found: Array, fix: str) -> None:
    """Refuse a pandas or polars categorical whose order is not its sort order."""
    if len(getattr(column, "columns", ())) == 1:
        column = column[column.columns[0]]
    dtype: Any = getattr(column, "dtype", None)
    if not (getattr(dtype, "ordered", False) or type(dtype).__name__ == "Enum"):
        return
    declared, present = list(dtype.categories), set(found.tolist())
    if len(declared) > 2:  # check both of two, as a stream's chunk may hold only one
        declared = [value for value in declared if value in present]
    if len({isinstance(v, str) for v in declared}) == 1 and declared != sorted(
        declared
    ):
        raise ValueError(
            f"y declares the order {show_values(declared)}, but its values sort as "
            f"{show_values(sorted(declared))}, which scikit-learn goes by. {fix}"
        )
