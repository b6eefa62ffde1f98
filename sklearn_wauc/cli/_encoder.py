"""The first step of a saved pipeline: from a table to a matrix."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pyarrow as pa
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._core.types import Array, Matrix
from ._spelling import MISSING, find_columns, value_key
from ._table import as_text

MOST_CATEGORIES = 1_000
_DENSE_CATEGORIES = 200


def _categories(column: Any, name: str) -> tuple[list[str], Array]:
    """The distinct spellings' categories, and each row's place among them."""
    encoded = as_text(column, name).dictionary_encode()
    keys = map(value_key, encoded.dictionary.to_pylist())
    return ["" if key in MISSING else key for key in keys], np.asarray(encoded.indices)


def _floats(column: Any, name: str) -> Array:
    try:
        return np.asarray(column.cast(pa.float64(), safe=False))
    except pa.ArrowException as error:
        raise ValueError(f"Column {name!r} must hold numbers. {error}") from None


class TableEncoder(TransformerMixin, BaseEstimator):
    """Imputes and scales numbers, and gives each category a column of 0 and 1.

    Its state is plain lists and arrays. scikit-learn's own transformers keep private
    state that changes between versions, and a model file must outlive those.

    Parameters
    ----------
    numbers, texts : list of str
        The columns of each kind, found by name in a pandas, polars or Arrow table.
    """

    def __init__(self, *, numbers: list[str], texts: list[str]) -> None:
        self.numbers = numbers
        self.texts = texts

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the medians, scales and categories."""
        found = np.zeros((len(self.numbers), 4))
        for own, (name, column) in zip(found, _named(X, self.numbers), strict=True):
            values = _floats(column, name)
            gaps = np.isnan(values)
            median = 0.0 if gaps.all() else np.median(values[~gaps])
            filled = np.where(gaps, median, values)
            scale = filled.std() if np.ptp(filled) else 1.0
            own[:] = median, filled.mean(), scale, gaps.any()
        self.medians_, self.means_, self.scales_ = found.T[:3].copy()
        self.flagged_ = found[:, 3] > 0
        self.categories_ = []
        for name, column in _named(X, self.texts):
            self.categories_.append(sorted(set(_categories(column, name)[0])))
            if (count := len(self.categories_[-1])) > MOST_CATEGORIES:
                raise ValueError(
                    f"Column {name!r} has {count:,} categories, and the limit is "
                    f"{MOST_CATEGORIES:,}. Name it with --drop or --id, or merge its "
                    "rare values."
                )
        return self

    def transform(self, X: Any) -> Matrix:
        """The numbers, flags for their gaps, then the categories; sparse if many."""
        return self._encode(X)[0]

    def _encode(self, X: Any) -> tuple[Matrix, Array]:
        """The matrix, and each text column's rows in a category that fitting lacked."""
        check_is_fitted(self)
        n_plain = len(self.numbers) + int(self.flagged_.sum())
        n_categories = sum(map(len, self.categories_))
        dense = n_categories <= _DENSE_CATEGORIES
        columns = np.zeros((n_plain + dense * n_categories, len(X)))
        flags = iter(columns[len(self.numbers) :])
        for k, (name, column) in enumerate(_named(X, self.numbers)):
            values = _floats(column, name)
            gaps = np.isnan(values)
            columns[k] = np.where(gaps, self.medians_[k], values) - self.means_[k]
            columns[k] /= self.scales_[k]
            if self.flagged_[k]:
                next(flags)[:] = gaps
        codes = self._codes(X)
        unseen = (codes < 0).sum(axis=1)
        places, rows = np.nonzero(codes >= 0)
        ones = codes[places, rows]
        if dense:
            columns[n_plain + ones, rows] = 1
            return columns.T, unseen
        shape = len(X), n_categories
        hot = sparse.csr_array((np.ones(len(rows)), (rows, ones)), shape)
        return sparse.hstack([sparse.csr_array(columns.T), hot], "csr"), unseen

    def _codes(self, X: Any) -> Array:
        codes, start = np.zeros((len(self.texts), len(X)), dtype=np.int32), 0
        for k, (name, column) in enumerate(_named(X, self.texts)):
            code_of = {key: start + j for j, key in enumerate(self.categories_[k])}
            keys, places = _categories(column, name)
            codes[k] = np.array([code_of.get(key, -1) for key in keys])[places]
            start += len(code_of)
        return codes


def _named(X: Any, wanted: list[str]) -> Iterator[tuple[str, Any]]:
    if not hasattr(X, "columns"):
        raise ValueError("This model finds its columns by name. Pass a data frame.")
    names = X.column_names if isinstance(X, pa.Table) else list(X.columns)
    positions = find_columns(wanted, list(map(str, names)), "The table")
    for name, position in zip(wanted, positions, strict=True):
        column = X[position if isinstance(X, pa.Table) else names[position]]
        if not isinstance(column, pa.ChunkedArray):
            column = (
                column.to_arrow() if hasattr(column, "to_arrow") else pa.array(column)
            )
        chunks = column if hasattr(column, "chunks") else [column]
        yield name, pa.chunked_array(chunks).combine_chunks()
