"""Sets of training rows, and the terms that rank one set above another."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..types import Array


@dataclass(frozen=True)
class RowSet:
    """Row numbers, with positive weights (``None`` when all are 1).

    ``copies`` is how many rows of the user's data each row stands for. It is set
    once weights are scaled, after which they no longer tell. Until then a weight of k
    is k copies, and one below 1 is a single row of less importance.
    """

    rows: Array
    weights: Array | None = None
    copies: Array | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, part: slice | Array) -> "RowSet":
        weights = None if self.weights is None else self.weights[part]
        copies = None if self.copies is None else self.copies[part]
        return RowSet(self.rows[part], weights, copies)

    def __add__(self, other: "RowSet") -> "RowSet":
        return join([self, other])

    def scaled(self, factors: Array | float) -> "RowSet":
        """Multiply the weights of a `as_counts` set, dropping rows left with none."""
        weights = self.mass * factors
        return RowSet(self.rows, weights, self.counts)[weights > 1e-100]

    @property
    def counts(self) -> Array:
        """The copies, always as an array."""
        return np.maximum(self.mass, 1) if self.copies is None else self.copies

    @property
    def copy_weights(self) -> Array:
        """The weight of one copy of each row."""
        return self.mass / self.counts

    @property
    def mass(self) -> Array:
        """The weights, always as an array."""
        return np.ones(len(self)) if self.weights is None else self.weights

    @cached_property
    def shares(self) -> Array:
        """The weights scaled to sum to 1."""
        return self.mass / self.mass.sum()

    def mean(self, values: Array) -> Array:
        """The set's mean of ``values``, which has an entry for every training row."""
        return self.shares @ values[self.rows]

    def deviation(self, values: Array) -> float:
        """The set's standard deviation of ``values``."""
        return float(
            np.sqrt(self.shares @ (values[self.rows] - self.mean(values)) ** 2)
        )


def join(sets: Sequence[RowSet]) -> RowSet:
    """The rows of several sets together."""
    rows = np.concatenate([part.rows for part in sets])
    if all(part.weights is None for part in sets):
        return RowSet(rows)
    copies = [part.counts for part in sets]
    return RowSet(
        rows, np.concatenate([part.mass for part in sets]), np.concatenate(copies)
    )


def split_rows(ids: Array, weights: Array | None) -> dict[int, RowSet]:
    """Group rows by their small integer id, lowest first, leaving out zero weights."""
    if weights is not None:
        ids = np.where(weights > 0, ids.astype(np.int32), -1)
    n_ids = int(ids.max(initial=0)) + 1
    if n_ids <= 3:  # quicker than a sort
        groups = [np.flatnonzero(ids == i) for i in range(n_ids)]
    else:
        order = np.argsort(ids, kind="stable")
        groups = np.split(order, ids[order].searchsorted(np.arange(n_ids)))[1:]
    return {
        int(ids[rows[0]]): RowSet(rows, None if weights is None else weights[rows])
        for rows in groups
        if len(rows)
    }


@dataclass(frozen=True)
class Terms:
    """The risk ``sum(weights[a, b] * R(a, b))`` over sets numbered lowest first.

    ``R(a, b)`` is the weighted mean of ``loss(f(x) - f(x'))`` over all ``x`` in set
    ``a`` and ``x'`` in set ``b``. For the square loss the risk of ``f(x) = x @ w``
    is, up to a constant and with ``m`` the sets' mean scores,
    ``spread @ variances + m @ laplacian @ m - 2 * pull @ m``.
    """

    weights: Array
    main_weights: Array | None = None

    @classmethod
    def of(cls, n_sets: int, terms: Sequence[tuple[float, int, int]]) -> "Terms":
        """Build from (weight, higher set, lower set) triples."""
        weights = np.zeros((n_sets, n_sets))
        for weight, higher, lower in terms:
            weights[higher, lower] += weight
        return cls(weights)

    def __iter__(self) -> Iterator[tuple[float, int, int]]:
        for higher, lower in np.argwhere(self.weights):
            yield self.weights[higher, lower], higher, lower

    @property
    def main(self) -> "Terms":
        """The terms that a model is judged by: none with U, if P and N are known."""
        return self if self.main_weights is None else Terms(self.main_weights)

    def changed(self, change: Callable[[Array], Array]) -> "Terms":
        """Apply one change to the weights of all terms, and of the main ones."""
        return Terms(change(self.weights), change(self.main.weights))

    @cached_property
    def spread(self) -> Array:
        """For each set, the summed weight of the terms that it is in."""
        return self.weights.sum(axis=0) + self.weights.sum(axis=1)

    @cached_property
    def laplacian(self) -> Array:
        return np.diag(self.spread) - self.weights - self.weights.T

    @cached_property
    def pull(self) -> Array:
        """For each set, its weight as the higher set less that as the lower."""
        return self.weights.sum(axis=1) - self.weights.sum(axis=0)


def semi_supervised_terms(n_sets: int, supervised_weight: float = 1.0) -> Terms:
    """The terms for sets (N, U, P), or the single term for any two sets."""
    if n_sets == 2:
        return Terms.of(2, [(1.0, 1, 0)])
    rest = 1 - supervised_weight
    every = Terms.of(3, [(supervised_weight, 2, 0), (rest, 2, 1), (rest, 1, 0)])
    return Terms(every.weights, Terms.of(3, [(1.0, 2, 0)]).weights)
