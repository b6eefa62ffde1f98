"""Telling a column of dates that look like numbers, such as 31012021, from numbers."""

import re
import time

import numpy as np

from .._core.data import thin
from .columns import Column
from .date_spellings import DOTTED_MONTH, PACKED
from .dates import USUAL_MIDDLE_YEAR, YEAR, DateStyle, by_pattern, from_counts

_TIME_NAME = re.compile(
    r"(?i:date|datum|time($|stamp|[^a-z](utc|ms)$)|epoch|(^|[^a-z])(month|period|when|day|ts|dt|"
    r"created|updated)$|[^a-z](at|on)$)|[a-z]At$"
)
_PROBED = 300
_FEW_VALUES = 10  # so few may fit by chance, unless the name agrees. Set by hand


def _distinct(column: Column) -> list[str]:
    some = column[thin(np.arange(len(column)), at_most=_PROBED)]
    return [t for t, key in zip(some.spellings[0], some.keys[0], strict=True) if key]


def patterns_that_fit(column: Column, patterns: tuple[str, ...] = PACKED) -> list[str]:
    """Those under which every cell that is probed is a date of 1900 to 2100."""
    texts = [] if column.is_date or column.is_duration else _distinct(column)

    def fits(text: str, pattern: str) -> bool:
        found = by_pattern(text, DateStyle(pattern=pattern))
        return found is not None and 1900 < 1970 + found.seconds / YEAR < 2100

    found = [p for p in patterns if texts and all(fits(text, p) for text in texts)]
    # 2023.01 to 2023.12 sort rightly as numbers, and 2023.1 may be a tenth of a year.
    has_months = any(re.search(r"\.1[012]$", text) for text in texts)
    is_unpadded = has_months and not any(".0" in text for text in texts)
    return [pattern for pattern in found if is_unpadded or pattern != DOTTED_MONTH]


def are_dates(column: Column, values: np.ndarray) -> bool:
    """Whether the column's numbers are packed dates or Unix time."""
    some = thin(values[np.isfinite(values)], at_most=_PROBED)
    is_named = _TIME_NAME.search(column.name)
    if column.is_duration or len(np.unique(some)) <= (1 if is_named else _FEW_VALUES):
        return False
    if is_named and some.min() > 1e8:
        seconds = from_counts(some.astype(float), USUAL_MIDDLE_YEAR)
        if np.median(seconds) < time.time() + YEAR:
            return True
    is_dotted = some.min() >= 1 and ((some % 1 > 0.19) & (some % 1 < 0.21)).all()
    return bool((is_dotted or some.min() > 1900) and patterns_that_fit(column))
