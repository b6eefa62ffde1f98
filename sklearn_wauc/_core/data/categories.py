"""Finding the categories behind one-hot columns, whichever encoder made them."""

import numpy as np
from scipy import sparse

from ..types import Array, Matrix
from .memory import slices

_ROWS_AT_ONCE = 16_384


def find_categories(X: Matrix, numbers: Array | None = None) -> Array:
    """For each column, the number of its category; -1 unless it is one-hot.

    A category is a run of columns of 0 and 1, of which no row has two ones. The mask
    ``numbers`` has columns that are known to be none.
    """
    width = X.shape[1]
    is_flag = np.ones(width, dtype=bool) if numbers is None else ~numbers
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


class CategoryReader:
    """Reads rows by the result of `find_categories`."""

    def __init__(self, categories: Array) -> None:
        self._flags = np.flatnonzero(categories >= 0)
        numbers = categories[self._flags]
        self._sizes = sizes = np.bincount(numbers)
        self._starts, each = sizes.cumsum() - sizes, np.arange(len(numbers))
        self._places = 1 + each - self._starts[numbers]
        shape = len(numbers), len(sizes)
        self._adder = sparse.csr_array((self._places, (each, numbers)), shape)

    def __call__(self, X: Matrix) -> Array:
        """For each row and category: which of its columns is 1, from 1 up; or 0."""
        flags = X[:, self._flags]
        if sparse.issparse(flags):
            sums = (flags @ self._adder).toarray()
        else:
            sums = np.add.reduceat(flags * self._places, self._starts, axis=1)
        # New rows may break the rule, and are then of no known kind.
        return np.where((sums >= 0) & (sums <= self._sizes), sums, 0).astype(np.int32)
