"""Reading ``groups``: the rows that must stay in one fold."""

from typing import Any

import numpy as np

from .._core.types import Array
from .checks import check_same_length, refuse_lazy
from .codes import label_column
from .values import factorize


def number_groups(groups: Any, n_rows: int) -> Array | None:
    """Return each row's group number. A row with a missing id gets its own group."""
    if groups is None or groups is False:
        return None
    distinct, places = factorize(_one_column(groups))
    check_same_length("groups", len(places), n_rows)
    is_blank = np.array([value is None for value in distinct], dtype=bool)[places]
    return np.where(is_blank, len(distinct) + np.arange(n_rows), places)


def groups_for_splitter(groups: Any, n_rows: int) -> Any:
    """Return the groups to pass to a cross-validation splitter.

    A splitter may depend on the user's own values, so they are kept unless some are
    missing.
    """
    if groups is None or groups is False:
        return None
    has_blanks = None in factorize(_one_column(groups))[0]
    return number_groups(groups, n_rows) if has_blanks else groups


def _one_column(groups: Any) -> Array:
    refuse_lazy(groups, "groups")
    shape = [*getattr(groups, "shape", ())]
    if len(shape) > 1 and shape[1] > 1:
        raise ValueError(
            f"groups has {shape[1]} columns, but needs one id for each row. Join the "
            "columns into one."
        )
    return label_column(groups)
