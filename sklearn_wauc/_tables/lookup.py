"""An argument that is the name of a column, or else holds a value for each row."""

from typing import Any

import numpy as np

from .._core.types import Array
from .._labels import check_same_length
from .columns import Column, from_array
from .frames import as_table, column_of, from_series, names_of
from .reader import learn_schema, read_table
from .schema import NUMBER
from .spelling import find_columns


def column_given(X: Any, given: Any, name: str, n_rows: int) -> Column:
    if isinstance(given, Column):
        return given
    if isinstance(given, str):
        table = as_table(X)
        column = column_of(
            table, find_columns([given], names_of(table) or (), "X")[0], given
        )
    elif np.ndim(given) != 1:
        raise ValueError(f"{name} must name a column, or hold a value for every row.")
    elif hasattr(given, "to_frame") or hasattr(given, "type"):
        column = from_series(given, name)
    else:
        column = from_array(np.asarray(given), name)
    check_same_length(name, len(column), n_rows)
    return column


def read_amounts(X: Any, given: Any, n_rows: int, name: str = "value") -> Array:
    """Numbers in any spelling, with NaN for gaps."""
    column = column_given(X, given, name, n_rows)
    columns = {column.name: column}
    schema = learn_schema(columns, {column.name: {"kind": NUMBER}})
    return read_table(columns, schema, n_rows).values[column.name].astype(float)
