"""Evenly spaced samples, which need no random numbers."""

import math
from typing import Any, TypeVar

Rows = TypeVar("Rows", bound=Any)


def thin(rows: Rows, *, at_most: int) -> Rows:
    """Every k-th row from the first, with the least k that leaves ``at_most`` rows.

    ``rows`` may be a list, a `RowSet`, or a dense or sparse array.
    """
    n_rows = rows.shape[0] if hasattr(rows, "shape") else len(rows)
    return rows[:: max(math.ceil(n_rows / at_most), 1)]
