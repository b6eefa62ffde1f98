"""Finding the categories behind one-hot columns, whichever encoder made them."""

import numpy as np
from scipy import sparse

from ..types import Array, Matrix
from .memory import slices

_ROWS_AT_ONCE = 16_384


def find_categories(X: Matrix) -> Array:
    """For each column, the number of its category; -1 unless it is one-hot.

    A category is a run of columns of 0 and 1, of which no row has two ones.
    """
    width = X.shape[1]
    is_flag = np.ones(width, dtype=bool)
    for rows in slices(X.shape[0], _ROWS_AT_ONCE):
        block = X[rows]
        if sparse.issparse(block):
            is_flag[block.indices[(block.data != 0) & (block.data != 1)]] = False
        else:
            is_flag &= ((block == 0) | (block == 1)).all(axis=0)
    flags = np.flatnonzero(is_flag)
    last_clash = np.full(len(flags), -1)  # the nearest earlier flag that shares a row
    for rows in slices(X.shape[0], _ROWS_AT_ONCE) if len(flags) else ():
        row, column = sparse.csr_array(X[rows][:, flags]).sorted_indices().nonzero()
        is_same_row = row[1:] == row[:-1]
        np.maximum.at(last_clash, column[1:][is_same_row], column[:-1][is_same_row])
    categories, start, number = np.full(width, -1), 0, 0
    for k, column in enumerate(flags):
        if last_clash[k] >= start:
            start, number = k, number + 1
        categories[column] = number
    return categories


def category_codes(X: Matrix, categories: Array) -> Array:
    """For each row and category: which of its columns is 1, from 1 up; 0 if none is."""
    flags = np.flatnonzero(categories >= 0)
    numbers = categories[flags]
    sizes = np.bincount(numbers)
    places = 1 + np.arange(len(flags)) - (sizes.cumsum() - sizes)[numbers]
    adder = sparse.csr_array(
        (places, (np.arange(len(flags)), numbers)), (len(flags), len(sizes))
    )
    sums = X[:, flags] @ adder
    sums = np.nan_to_num(sums.toarray() if sparse.issparse(sums) else sums)
    # New rows may break the rule, and are then of no known kind.
    return np.where((sums >= 0) & (sums <= sizes), sums, 0).astype(np.int32)
