"""Putting a table's parts together as a matrix, with the set-up done only once."""

from typing import Any

import numpy as np
from scipy import sparse

from .._core.data import slices
from .._core.types import Array, Matrix
from .parts import MEASURES, CategoryIndex, Part, block, raw_measure, width_of
from .reader import ReadTable
from .schema import CATEGORY, VECTOR

_DENSE_INDICATORS = 200
_CELLS_AT_ONCE = 2**16


class Assembler:
    """The parts are in the order of `fit_parts`."""

    def __init__(self, parts: list[Part]) -> None:
        self._measures = [part for part in parts if part["feature"] in MEASURES]
        self._categories = [part for part in parts if part["feature"] == CATEGORY]
        self._others = parts[len(self._measures) + len(self._categories) :]
        self._indexes = {
            part["columns"][0]: CategoryIndex(part["keys"]) for part in self._categories
        }
        self._is_gap = np.array([p["feature"] == "gap" for p in self._measures], bool)
        self._scaling = np.array(
            [
                [part.get("fill", 0), part.get("centre", 0), part.get("scale", 1)]
                for part in self._measures
            ]
        ).reshape(-1, 3, 1)
        self._starts = np.cumsum([0, *map(width_of, self._categories)])
        self.width = sum(map(width_of, parts))
        n_dense = len(self._measures)
        n_dense += sum(width_of(part) for part in parts if part["feature"] == VECTOR)
        #: Whether so many columns are mostly zero that the matrix should be sparse.
        self.is_wide = self.width - n_dense > _DENSE_INDICATORS

    def __call__(self, table: ReadTable, is_sparse: bool) -> Matrix:
        n_rows, n_measures = table.shape[0], len(self._measures)
        codes = {
            name: index.codes(table.columns[name])
            for name, index in self._indexes.items()
        }
        dense = np.zeros((n_measures if is_sparse else self.width, n_rows))
        for some in slices(n_measures, max(_CELLS_AT_ONCE // max(n_rows, 1), 1)):
            dense[:n_measures][some] = self._scaled(some, table, codes)
        rows, columns = self._ones(codes, n_rows)
        blocks = [block(part, table) for part in self._others]
        if is_sparse:
            shape = n_rows, self._starts[-1]
            flags = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape)
            return sparse.hstack([sparse.csr_array(dense.T), flags, *blocks], "csr")
        dense[n_measures + columns, rows] = 1
        start = n_measures + self._starts[-1]
        for entries in map(sparse.coo_array, blocks):
            dense[start + entries.col, entries.row] = entries.data
            start += entries.shape[1]
        return dense.T

    def _scaled(self, some: slice, table: ReadTable, codes: dict[str, Any]) -> Array:
        values = np.array(
            [raw_measure(part, table, codes) for part in self._measures[some]], float
        )
        fill, centre, scale = self._scaling[some].transpose(1, 0, 2)
        is_missing = np.isnan(values)
        scaled = (np.where(is_missing, fill, values) - centre) / scale
        return np.where(self._is_gap[some, None], is_missing, scaled)

    def _ones(self, codes: dict[str, Array], n_rows: int) -> tuple[Array, Array]:
        """The rows and the columns of the categories' ones."""
        by_row = np.array(list(codes.values()), np.int32).reshape(len(codes), n_rows).T
        rows, places = np.nonzero(by_row >= 0)
        columns = by_row[rows, places] + self._starts[places]
        return rows.astype(np.int32), columns.astype(np.int32)
