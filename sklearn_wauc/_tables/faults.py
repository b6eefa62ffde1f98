"""Refusing the cells that cannot be read as the rest of their column is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._core.types import Array
from .._utils.warn import warn
from .._utils.wording import either
from .columns import Column
from .numbers import COMMA
from .schema import DATE, ColumnFormat

#: The remedies, for Python and for the command line.
_REMEDIES = {
    "mark": (
        "Set TableEncoder's decimal to 'point' or 'comma'",
        "Pass --decimal point or --decimal comma",
    ),
    "day_first": (
        "Write the dates as YYYY-MM-DD, or set TableEncoder's day_first. If they are "
        "no dates, name the column in its categories",
        "Pass --day-first or --month-first, or --text if they are no dates",
    ),
    "zone": (
        "Write all times alike, or name the zone of those without one in "
        "TableEncoder's time_zone",
        "Write all times alike, or name the zone of those without one with --time-zone",
    ),
    "cell": (
        "Correct it or leave it blank, or set TableEncoder's errors='missing'",
        "Correct it or leave it blank",
    ),
    "units": (
        "Convert it, or if it is right, set TableEncoder's check_units=False",
        "Convert it, or if it is right, pass --any-units",
    ),
}


@dataclass(frozen=True)
class Faults:
    """What to do with faulty cells, and how to speak of them."""

    errors: str = "raise"
    #: For a file: where a column's row is, and what it holds.
    in_file: Callable[[str, int], str] | None = None
    advice: str = ""

    def refuse(self, found: str, remedy: str, otherwise: str) -> None:
        """Raise, unless the user asked to go on."""
        if self.errors != "raise":
            warn(f"{found}. {otherwise}.")
            return
        fix = either(*_REMEDIES[remedy]) if remedy else ""
        advice = self.advice * (remedy == "cell")
        raise ValueError(f"{found}. {fix}{advice}." if fix else f"{found}.")

    def without(
        self,
        column: Column,
        values: Array,
        is_faulty: Array,
        why: str,
        remedy: str = "",
    ) -> Array:
        """The values, with gaps for the faulty ones if those are not refused."""
        if not is_faulty.any():
            return values
        row, name = int(is_faulty.argmax()), column.name
        cell = (
            self.in_file(name, row)
            if self.in_file
            else f"In row {row}, column {name!r} holds {column.cell(row)}"
        )
        outcome = f"Such cells, {is_faulty.sum():,} in all, count as missing"
        self.refuse(f"{cell}, {why}", remedy, outcome)
        return np.where(is_faulty, np.nan, values)


STRICT = Faults()


def refuse_infinity(name: str, is_infinite: Any) -> None:
    for row in np.flatnonzero(is_infinite)[:1]:
        raise ValueError(
            f"Column {name!r} contains infinity, first in row {row}. Replace or clip "
            "the infinite values."
        )


def why_stray(known: ColumnFormat) -> str:
    if known["kind"] != DATE:
        mark = "comma" if known.get("mark") == COMMA else "point"
        return f"but it is read with a decimal {mark}. Use one decimal mark throughout"
    return (
        "so it has some dates with the day first and some with the month first. Write "
        "them all one way, best as YYYY-MM-DD"
    )


def why_unread(known: ColumnFormat) -> str:
    if known["kind"] == DATE:
        form = f" of the form {known['pattern']}" if known.get("pattern") else ""
        return f"but it should hold dates{form}"
    unit = f" in {known['unit']}" if known.get("unit") else ""
    return f"but it should hold numbers{unit}"
