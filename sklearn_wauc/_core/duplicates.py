"""Merging identical rows into one row of their summed weight."""

import numpy as np
from scipy import sparse

from .features import Features
from .sets import RowSet
from .types import Array, Matrix


def merge_duplicates(features: Features, rows: RowSet) -> RowSet:
    """Rows are compared by a 64-bit hash, and come back in its order."""
    width = features.source.shape[1]
    salts = (
        np.random.default_rng(0).integers(2**63, size=width, dtype=np.uint64) * 2 + 1
    )

    def hashes(block: Matrix) -> Array:
        if not sparse.issparse(block):
            return _scramble(block, salts).sum(axis=1)
        running = np.zeros(block.nnz + 1, dtype=np.uint64)
        _scramble(block.data, salts[block.indices]).cumsum(out=running[1:])
        return np.diff(running[block.indptr])

    keys = features.map_rows(hashes, rows.rows)
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    return RowSet(rows.rows[first], np.bincount(group, rows.mass))


def _scramble(values: Array, salts: Array) -> Array:
    """Zero stays zero, so that stored and absent zeros agree."""
    bits = np.add(values, 0.0, dtype=float, order="C").view(np.uint64)  # no -0.0
    bits ^= bits >> np.uint64(32)
    bits *= salts
    bits ^= bits >> np.uint64(29)
    return bits
