"""The sample's distinct rows, in an order that depends only on their values."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from .._core.data import Features, RowSet, Views, as_counts, hash_rows
from .._core.types import Array
from .sample import Sample, without_scale

_COLUMNS_TO_ORDER = 64


@dataclass(frozen=True)
class DistinctRows:
    """Leads from the user's rows to the distinct ones, and back."""

    sample: Sample
    #: For each distinct row, the first of its copies in the sample.
    first: Array
    #: For each row of the sample, its distinct row.
    places: Array

    @classmethod
    def unmerged(cls, sample: Sample) -> Self:
        """Every row of the sample, in its own order, as if none had a copy."""
        every = np.arange(len(sample.rows))
        return cls(sample, every, every)

    def __len__(self) -> int:
        return len(self.first)

    @property
    def counts(self) -> Array:
        """How many of the user's rows each distinct row is evidence of."""
        return np.bincount(self.places, self.sample.counts)

    def gather(self, sets: list[RowSet]) -> list[RowSet]:
        """Sets of the user's rows as sets of distinct rows, weighted `as_counts`."""
        in_sample = np.full(self.sample.n_rows, -1)
        in_sample[self.sample.rows] = np.arange(len(self.places))
        merged = [
            self._merge(rows[in_sample[rows.rows] >= 0], in_sample) for rows in sets
        ]
        if all((rows.copy_weights == 1).all() for rows in merged):
            merged = [RowSet(rows.rows, rows.weights) for rows in merged]
        counted = iter(as_counts([rows for rows in merged if rows]))
        return [next(counted) if rows else rows for rows in merged]

    def _merge(self, rows: RowSet, in_sample: Array) -> RowSet:
        members = in_sample[rows.rows]
        importance = rows.mass / self.sample.given[members]
        importance = without_scale(importance, importance.max(initial=1e-300))
        mass, copies = (
            np.bincount(self.places[members], values, len(self))
            for values in (
                importance * self.sample.weights[members],
                self.sample.counts[members],
            )
        )
        return RowSet(np.arange(len(self)), mass, copies)[mass > 0]

    def scatter(self, values: Array) -> Array:
        """The distinct rows' values for the user's rows; NaN outside the sample."""
        scattered = np.full(self.sample.n_rows, np.nan)
        scattered[self.sample.rows] = values[self.places]
        return scattered


def find_distinct(
    sample: Sample, views: Views, hashes: Array, strata: Array, salt: int
) -> DistinctRows:
    """Merge the sample's rows that have equal ``hashes`` and ``strata``.

    They are ordered by a hash of their bins, which unlike the values have no unit.
    """
    views.prepare(["bins"])
    by_bins = hash_of_rows(views.bins.T) * np.uint64(2 * salt + 1)
    keys = np.array([hashes, strata.astype(np.uint64), by_bins])
    order = np.lexsort([hashes, _ranks_within_bins(views, keys), *keys[1:]])
    is_first = np.r_[True, (np.diff(keys[:, order]) != 0).any(axis=0)]
    places = np.empty(len(order), dtype=int)
    places[order] = is_first.cumsum() - 1
    return DistinctRows(sample, order[is_first], places)


def _ranks_within_bins(views: Views, keys: Array) -> Array:
    """Orders the different rows that share their bins by their values, in any unit."""
    order, ranks = np.lexsort(keys), np.zeros(keys.shape[1], np.uint64)
    is_new = np.diff(keys[:, order]) != 0
    cells = np.r_[0, is_new[1:].any(axis=0).cumsum()]
    is_tied = np.isin(cells, cells[1:][is_new[0] & (np.diff(cells) == 0)])
    if len(rows := order[is_tied]):
        values = views.encoded[rows][:, views.quantiles["columns"][:_COLUMNS_TO_ORDER]]
        values = values.toarray() if sparse.issparse(values) else values
        ranks[rows] = np.unique(np.nan_to_num(values), axis=0, return_inverse=True)[
            1
        ].ravel()
    return ranks


def hash_of_rows(X: Array) -> Array:
    """A 64-bit number for each row of a matrix, equal for equal rows."""
    return Features(X).map_rows(hash_rows, np.arange(X.shape[0]))
