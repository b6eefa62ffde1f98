"""Reading a table's columns as the kinds that fitting found them to be."""

from typing import Any

import numpy as np

from .._core.types import Array
from .._utils.warn import warn
from ._columns import Column
from ._dates import find_order
from ._kinds import DATE, MIXED
from ._numbers import find_mark

#: What fitting learnt of a column: "kind", and perhaps "mark", "day_first", "is_truth".
ColumnFormat = dict[str, Any]


def read_values(
    column: Column, column_format: ColumnFormat, learn: bool = False
) -> Array:
    """A column's numbers, or its dates in seconds, with NaN for gaps.

    A decimal mark or date order that the values show overrides ``column_format``.
    """
    texts = list(column.texts)
    if column_format["kind"] == DATE:
        detected = {
            "day_first": _day_first(column.name, texts, column_format.get("day_first"))
        }
        values, unread = column.seconds(bool(detected["day_first"]))
    else:
        detected = {"mark": find_mark(texts) or column_format.get("mark", ".")}
        values, unread = column.numbers(
            detected["mark"], column_format.get("is_truth", False)
        )
    if learn:
        truths = np.isin(values[:1000], [0, 1]) | np.isnan(values[:1000])
        column_format.update(detected, is_truth=bool(truths.all()))
    for row in np.flatnonzero(np.isinf(values))[:1]:
        raise ValueError(
            f"Column {column.name!r} contains infinity, first in row {row}. Replace "
            "or clip the infinite values."
        )
    if unread.any() and column_format["kind"] != MIXED:
        found = (
            f"Column {column.name!r} should hold {column_format['kind']}s, but in "
            f"{unread.sum():,} rows it does not, as in {column.cell(unread.argmax())}."
        )
        if unread.sum() > np.isfinite(values).sum():
            raise ValueError(f"{found} Correct them, or leave them blank.")
        warn(f"{found} They count as missing.")
    return values


def _day_first(name: str, texts: list[str], known: bool | None) -> Any:
    needed, doubtful = find_order(texts)
    if len(needed) == 2:
        raise ValueError(
            f"Column {name!r} has some dates with the day first and some with the "
            "month first. Write them all one way, best as YYYY-MM-DD."
        )
    if needed:
        return needed.pop()
    if doubtful is None or known is not None:
        return known
    guess = "/" not in doubtful
    warn(
        f"In column {name!r}, day and month are ambiguous: {doubtful!r} is read with "
        f"the {'day' if guess else 'month'} first. To settle it, write the dates as "
        "YYYY-MM-DD, or set day_first (--day-first or --month-first)."
    )
    return guess
