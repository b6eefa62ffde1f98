"""Lengths of time, such as a horizon."""

import re
from datetime import timedelta
from numbers import Real
from typing import Any

import numpy as np

from .._tables import parse_number
from .._utils.wording import either

DAY = 86_400.0
SPAN = [str, Real, timedelta, np.timedelta64]
_UNITS = {"day": DAY, "hour": 3600.0, "minute": 60.0, "second": 1.0}


def read_span(given: Any, name: str, are_dates: bool) -> float:
    """In seconds, or in the log's own unit if its times are plain numbers."""
    if given is None:
        raise ValueError(
            "Say how far ahead a case counts, as in "
            + either(f"{name}='90d'.", f"--{name} 90d.")
        )
    text = str(given).strip()
    if isinstance(given, np.timedelta64):
        given = given.astype("m8[us]").item()
    is_bare = not isinstance(given, timedelta) and not re.search("[a-zA-Z:]", text)
    if is_bare == are_dates:
        form = "has no unit. Write it as '90d'" if is_bare else "must be a bare number"
        kind = "dates" if are_dates else "plain numbers"
        raise ValueError(f"The times are {kind}, and {name} {text!r} {form}.")
    if re.fullmatch(r"[\d. ]+[mM]", text):
        raise ValueError(f"{name} {text!r} is ambiguous. Write 'min' or 'months'.")
    found = (
        given.total_seconds()
        if isinstance(given, timedelta)
        else parse_number(re.sub("(?i)wks?$", "w", text), unit="s")
    )
    if found is None or not 0 < found < np.inf:
        raise ValueError(
            f"{name} must be a length of time above zero, such as '90d', '2 weeks' or "
            f"'12h'; got {text!r}."
        )
    return found


def unit_for(span: float, are_dates: bool) -> tuple[str, float]:
    """The largest unit that is no longer than the span, and its length."""
    units = _UNITS if are_dates else {"time unit": 1.0}
    return next((u for u in units.items() if u[1] <= span), [*units.items()][-1])


def in_words(span: float, are_dates: bool) -> str:
    name, size = unit_for(span, are_dates)
    return f"{span / size:.4g} {name}{'s' * (span != size)}"
