"""Merging identical rows into one row of their summed weight."""

import numpy as np
from scipy import sparse

from ..types import Array, Matrix
from .features import Features
from .sets import RowSet


def merge_duplicates(features: Features, rows: RowSet) -> RowSet:
    """Rows are compared by a 64-bit hash, and come back in its order."""
    keys = features.map_rows(hash_rows, rows.rows)
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    return RowSet(rows.rows[first], np.bincount(group, rows.mass))


def hash_rows(block: Matrix) -> Array:
    """A 64-bit hash of each row, which trailing zeros do not change."""
    if not sparse.issparse(block):
        return _scramble(block, np.arange(block.shape[1])).sum(axis=1)
    running = np.zeros(block.nnz + 1, dtype=np.uint64)
    _scramble(block.data, block.indices).cumsum(out=running[1:])
    return np.diff(running[block.indptr])


def _scramble(values: Array, columns: Array) -> Array:
    """Zero stays zero, so that stored and absent zeros agree."""
    bits = np.add(values, 0.0, dtype=float, order="C").view(np.uint64)  # no -0.0
    return _mix(
        _mix(bits) * (_mix(columns.astype(np.uint64) + np.uint64(1)) | np.uint64(1))
    )


def _mix(bits: Array) -> Array:
    for shift in 32, 29:
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(0x9E3779B97F4A7C15)
    return bits ^ (bits >> np.uint64(32))
