"""Merge the sample's duplicate rows, and order the rest by their values alone."""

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
    """The mapping between the user's rows and the distinct rows."""

    sample: Sample
    #: For each distinct row, the position in the sample of its first duplicate.
    first: Array
    #: For each row of the sample, the index of its distinct row.
    places: Array

    @classmethod
    def unmerged(cls, sample: Sample) -> Self:
        """Return the identity mapping, in which every sampled row is distinct."""
        every = np.arange(len(sample.rows))
        return cls(sample, every, every)

    def __len__(self) -> int:
        return len(self.first)

    @property
    def counts(self) -> Array:
        """The number of observations that each distinct row represents."""
        return np.bincount(self.places, self.sample.counts)

    def gather(self, sets: list[RowSet]) -> list[RowSet]:
        """Convert sets of the user's rows to sets of distinct rows.

        The weights of duplicates are summed, and then rescaled by `as_counts`.
        """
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
        """Map values of distinct rows to the user's rows; NaN outside the sample."""
        scattered = np.full(self.sample.n_rows, np.nan)
        scattered[self.sample.rows] = values[self.places]
        return scattered


def find_distinct(
    sample: Sample, views: Views, hashes: Array, strata: Array, salt: int
) -> DistinctRows:
    """Merge the sample's rows that have equal ``hashes`` and ``strata``.

    The result is sorted by a hash of the rows' quantile bins. A hash of the values
    would make the order depend on the columns' units.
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
    """Return ranks by value, to order different rows that have equal bins."""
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
    """Return a 64-bit hash of each row of a matrix."""
    return Features(X).map_rows(hash_rows, np.arange(X.shape[0]))
