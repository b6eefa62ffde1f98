"""Finding the copies of a row, which oversampling leaves and folds must not part."""

from typing import Any

import numpy as np
from scipy import sparse

from .._core.data import Features, are_common, deal_folds, hash_rows, linked_units
from .._core.types import Array
from .._labels import check_same_length, factorize, label_column
from ..preprocessing._shared import column_of


def _row_keys(X: Any) -> Array | None:
    """Equal numbers for equal rows; ``None`` if X's cells cannot be compared."""
    if sparse.issparse(X):
        X = sparse.csr_array(X)
    elif not hasattr(X, "columns"):
        X = np.asarray(X, dtype=None if hasattr(X, "dtype") else object)
        X = X.reshape(len(X), -1)
    if not hasattr(X, "columns") and X.dtype.kind in "biuf":
        return Features(X).map_rows(hash_rows, np.arange(X.shape[0]))
    keys = np.zeros(X.shape[0], np.uint64)
    for position in range(X.shape[1]):
        try:
            column = column_of(X, position, "")
        except TypeError:
            return None
        cells = column.places if column.values is None else column.values
        keys = keys * np.uint64(0x9E3779B97F4A7C15) + hash_rows(cells[:, None])
    return keys


def units_of(X: Any, strata: Array, groups: Any = None) -> Array:
    """One number for all the rows that are copies of each other, or share a group."""
    rows, keys = np.arange(len(strata)), None if X is None else _row_keys(X)
    copies = rows
    if keys is not None:
        check_same_length("X", len(keys), len(rows))
        copies = np.unique(keys, return_inverse=True)[1]
        cells = copies * (strata.max() + 1) + strata
        _, first, places, counts = np.unique(cells, True, True, True)
        copies = np.where(
            are_common(copies[first], counts)[places], len(rows) + rows, copies
        )
    if groups is None:
        return linked_units([copies])
    numbers = factorize(label_column(groups))[1]
    check_same_length("groups", len(numbers), len(rows))
    return linked_units([copies, numbers])


def dealt_splits(
    units: Array, strata: Array, n_folds: int
) -> list[tuple[Array, Array]]:
    """Stratified (training rows, test rows) that keep each unit whole."""
    folds = deal_folds(units, strata, n_folds)
    return [
        (np.flatnonzero(folds != k), np.flatnonzero(folds == k))
        for k in np.unique(folds)
    ]
