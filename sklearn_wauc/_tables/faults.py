"""Telling of the cells that could not be read as the rest of their column was."""

from typing import Any

import numpy as np

from .._utils.warn import warn
from .columns import Column, Reading
from .numbers import COMMA
from .schema import DATE, MIXED, ColumnFormat

# Set by hand. More unreadable cells than these, if they differ and are most of a
# column, show that it is another column.
_MANY_UNREAD = 20


def refuse_infinity(name: str, is_infinite: Any) -> None:
    for row in np.flatnonzero(is_infinite)[:1]:
        raise ValueError(
            f"Column {name!r} contains infinity, first in row {row}. Replace or clip "
            "the infinite values."
        )


class Faults:
    """One column's, counted over all its chunks."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._known: ColumnFormat = {}
        self._n_read = self._n_lost = self._n_strays = 0
        #: Examples, for messages.
        self._lost: list[str] = []
        self._stray = ""

    def add(self, column: Column, known: ColumnFormat, reading: Reading) -> None:
        values, unread, _, strays = reading
        refuse_infinity(self._name, np.isinf(values))
        lost = np.flatnonzero(unread & strays if known["kind"] == MIXED else unread)
        mended = np.flatnonzero(strays & ~unread)
        self._known = known
        self._n_read += int(np.isfinite(values).sum())
        self._n_lost += len(lost)
        self._n_strays += len(mended)
        self._lost = list(dict.fromkeys([*self._lost, *map(column.cell, lost[:50])]))[
            :2
        ]
        self._stray = self._stray or "".join(map(column.cell, mended[:1]))

    def tell(self) -> None:
        """Warn, or refuse what must be another column."""
        if self._n_strays:
            is_date = self._known["kind"] == DATE
            warn(
                f"In column {self._name!r}, {self._n_strays:,} row(s) have another "
                f"{'order of day and month' if is_date else 'decimal mark'} than the "
                f"rest, as in {self._stray}. They alone are read that way."
            )
        if not self._n_lost:
            return
        found = (
            f"Column {self._name!r} should hold {_expected(self._known)}, but in "
            f"{self._n_lost:,} rows it does not, as in {self._lost[0]}."
        )
        if self._n_lost > max(self._n_read, _MANY_UNREAD) and len(self._lost) > 1:
            raise ValueError(f"{found} Correct them, or leave them blank.")
        warn(f"{found} They count as missing.")


def _expected(known: ColumnFormat) -> str:
    is_given = known.get("is_given", False)
    if known["kind"] != DATE:
        mark = "comma" if known.get("mark") == COMMA else "point"
        unit = f" in {known['unit']}" if known.get("unit") else ""
        return f"numbers{unit}" + f" with a decimal {mark}" * is_given
    if known.get("pattern"):
        return f"dates of the form {known['pattern']}"
    first = "day" if known.get("day_first") else "month"
    return "dates" + f" with the {first} first" * is_given
