"""Translate ``monotonic_cst`` from the user's columns to the encoded columns."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._core.types import Array
from .._tables import (
    CATEGORY,
    DATE,
    MIXED,
    NUMBER,
    TEXT,
    VECTOR,
    TableEncoder,
    find_columns,
    names_of,
)
from .._utils.wording import either


def encoded_directions(given: Any, X: Any, encoder: Any, width: int) -> Array | None:
    """Return each encoded column's constraint (1, -1 or 0); None if all are 0."""
    wanted = _by_position(given, X)
    if not wanted:
        return None
    directions = np.zeros(width, dtype=int)
    if encoder is None:
        directions[list(wanted)] = list(wanted.values())
        return directions
    if type(encoder) is not TableEncoder:
        raise ValueError(
            "monotonic_cst needs TableEncoder or no encoder, since another may turn a "
            "column round. Encode X first, and name the encoded columns."
        )
    outputs = encoder.get_feature_names_out().tolist()
    for position, direction in wanted.items():
        name, kind = list(encoder.kinds_.items())[position]
        if kind == NUMBER:
            directions[outputs.index(name)] = direction
        elif kind in (CATEGORY, DATE, MIXED, TEXT, VECTOR):
            raise ValueError(
                f"Only numbers can be increasing or decreasing, but column {name!r} "
                f"is read as {kind}. Recode it, or name it in "
                + either(
                    "TableEncoder's numbers=.",
                    "--number.",
                )
            )
    return directions


def _by_position(given: Any, X: Any) -> dict[int, int]:
    if given is None:
        return {}
    if isinstance(given, Mapping):
        if not (names := names_of(X)) or not all(isinstance(k, str) for k in given):
            raise ValueError(
                "A dict for monotonic_cst goes by the names of X's columns. For a "
                "matrix, give a list with 1, -1 or 0 for each column."
            )
        positions = find_columns(list(given), names, "X")
        values = list(given.values())
        if len({*zip(positions, values, strict=True)}) > len({*positions}):
            raise ValueError(
                "monotonic_cst names a column twice, but it cannot be both increasing "
                "and decreasing. Keep one."
            )
    else:
        values = np.asarray(given).tolist()
        positions = list(range(X.shape[1]))
        if len(values) != X.shape[1]:
            raise ValueError(
                f"monotonic_cst has {len(values)} entries, but X has {X.shape[1]} "
                "columns that are no rules. Give one for each, or a dict by name."
            )
    if wrong := [value for value in values if value not in (-1, 0, 1)]:
        raise ValueError(
            f"monotonic_cst holds {wrong[0]!r}. Write 1 for increasing, -1 for "
            "decreasing and 0 for neither."
        )
    return {k: int(value) for k, value in zip(positions, values, strict=True) if value}
