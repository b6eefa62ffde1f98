"""Scoring made-up rows, each of whose cells comes from some row of a real table."""

import sys
from typing import Any

import numpy as np
from scipy import sparse

from .._base import ranking_scores
from .._core.data import hash_rows, slices
from .._core.types import Array
from .._tables import column_of

_BYTES_AT_ONCE = 2**20  # of cells; the n-grams of a text take forty times its size


class CellMixer:
    """The rows of some tables of one kind, numbered in turn, and a model of them."""

    def __init__(self, estimator: Any, *tables: Any) -> None:
        self._estimator, self._rows = estimator, _stacked(tables)
        self.width: int = self._rows.shape[1]
        row_bytes = _size_of(self._rows) / max(self._rows.shape[0], 1)
        self._rows_at_once = max(int(_BYTES_AT_ONCE / (row_bytes + 1)), 1)
        self._leaders = np.transpose([self._equals(k) for k in range(self.width)])

    def scores(self, sources: Array) -> Array:
        """Of rows whose cell in column j is that of row ``sources[:, j]``.

        Swapping a cell for an equal one changes nothing, so many rows are alike.
        """
        sources = np.take_along_axis(self._leaders, sources, axis=0)
        hashes = hash_rows(sources.astype(float))
        _, first, places = np.unique(hashes, return_index=True, return_inverse=True)
        # In their first order, a block of rows has few different texts.
        order, scores = np.argsort(first), np.empty(len(first))
        for block in slices(len(first), self._rows_at_once):
            mixed = _mixed(self._rows, sources[first[order[block]]])
            scores[order[block]] = ranking_scores(self._estimator, mixed)
        return scores[places]

    def _equals(self, position: int) -> Array:
        """For each row, the first that has the same cell in a column."""
        try:
            codes = column_of(self._rows, position, "").codes
        except (TypeError, ValueError):  # cells that only the user's own encoder reads
            return np.arange(self._rows.shape[0])
        _, first, places = np.unique(codes, return_index=True, return_inverse=True)
        return first[places]


def as_rows(X: Any) -> Any:
    if hasattr(X, "shape"):
        return X
    array = np.asarray(X)
    return array if array.dtype.kind in "biuf" else np.array(X, dtype=object)


def as_dense(X: Any) -> Any:
    return X.toarray() if sparse.issparse(X) else X


def _size_of(X: Any) -> float:
    """In bytes, for an array or any kind of frame."""
    if hasattr(X, "memory_usage"):
        return X.memory_usage(deep=True).sum()
    return X.estimated_size() if hasattr(X, "estimated_size") else X.nbytes


def _library(frame: Any) -> Any:
    return sys.modules[type(frame).__module__.partition(".")[0]]


def _stacked(tables: tuple[Any, ...]) -> Any:
    first = tables[0]
    if len(tables) == 1:
        return first
    if isinstance(first, np.ndarray):
        return np.concatenate(tables)
    if hasattr(first, "column_names"):
        return _library(first).concat_tables(tables, promote_options="permissive")
    options = {} if hasattr(first, "iloc") else {"how": "vertical_relaxed"}
    return _library(first).concat(list(tables), **options)


def _mixed(X: Any, sources: Array) -> Any:
    if isinstance(X, np.ndarray):
        return np.take_along_axis(X, sources, axis=0)
    pairs = zip(getattr(X, "column_names", X.columns), sources.T.copy(), strict=True)
    if hasattr(X, "column_names"):
        return _library(X).table({name: X[name].take(rows) for name, rows in pairs})
    if hasattr(X, "iloc"):
        return type(X)({n: X[n].iloc[rows].reset_index(drop=True) for n, rows in pairs})
    return type(X)({name: X[name].gather(rows) for name, rows in pairs})
