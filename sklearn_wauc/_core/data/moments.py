"""Weight, mean and scatter of a set of rows. They merge exactly."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..types import Array, Matrix
from .sets import RowSet, Terms, join


@dataclass(frozen=True)
class Size:
    """The sum of a set's weights, and of the squared weights of its rows' copies."""

    weight: float
    squared_weight: float

    @classmethod
    def of(cls, rows: RowSet) -> "Size":
        weights = rows.weights
        if weights is None:
            return cls(len(rows), len(rows))
        return cls(float(weights.sum()), float(weights @ rows.copy_weights))

    def __add__(self, other: "Size") -> "Size":
        return Size(
            self.weight + other.weight, self.squared_weight + other.squared_weight
        )

    @property
    def rows_per_weight(self) -> float:
        """It is 1 if no weight is below 1."""
        return self.weight / self.squared_weight


def row_counts(sizes: Sequence[Size]) -> Array:
    """How many rows each set amounts to: the effective sample size of its copies."""
    return np.array([size.weight * size.rows_per_weight for size in sizes])


def with_importance(rows: RowSet, importance: Array | float) -> RowSet:
    """Rows whose weights are multiplied, but which count as the same evidence."""
    return RowSet(rows.rows, rows.mass * importance, rows.counts)


def as_counts(sets: Sequence[RowSet]) -> list[RowSet]:
    """The sets with weights that sum to their `row_counts`, as `scaled` needs."""
    return [
        rows
        if rows.weights is None or not rows
        else with_importance(rows, Size.of(rows).rows_per_weight)
        for rows in sets
    ]


def as_counts_together(sets: Sequence[RowSet]) -> list[RowSet]:
    """As `as_counts`, by one factor for all, so that the sets keep their shares."""
    factor = Size.of(join(sets)).rows_per_weight
    return [with_importance(rows, factor) for rows in sets]


@dataclass(frozen=True)
class Moments:
    """``scatter`` is the weighted sum of centred outer products, or its diagonal."""

    size: Size
    mean: Array
    scatter: Array

    @property
    def covariance(self) -> Array:
        return self.scatter / self.size.weight

    @property
    def variances(self) -> Array:
        diagonal = self.scatter if self.scatter.ndim == 1 else self.scatter.diagonal()
        return np.maximum(diagonal, 0) / self.size.weight

    def __add__(self, other: "Moments") -> "Moments":
        size = self.size + other.size
        step = other.mean - self.mean
        share = other.size.weight / size.weight
        scatter = _square(step, self.size.weight * share, self.scatter.ndim == 1)
        scatter += self.scatter
        scatter += other.scatter
        return Moments(size, self.mean + share * step, scatter)

    def scaled(self, factor: float) -> "Moments":
        """The moments had every weight been multiplied by ``factor``."""
        size = Size(self.size.weight * factor, self.size.squared_weight * factor**2)
        return Moments(size, self.mean, self.scatter * factor)

    def project(self, basis: Array) -> "Moments":
        """The moments of ``X @ basis``; a vector stands for a diagonal matrix."""
        if basis.ndim == 1:
            scatter = _square(basis, 1, self.scatter.ndim == 1)
            scatter *= self.scatter
            return Moments(self.size, self.mean * basis, scatter)
        scatter = basis.T @ self.scatter.astype(basis.dtype, copy=False) @ basis
        return Moments(self.size, self.mean @ basis, scatter.astype(float, copy=False))


def _square(vector: Array, factor: float, diagonal: bool) -> Array:
    return factor * vector**2 if diagonal else np.outer(factor * vector, vector)


def dense_moments(
    blocks: Iterable[tuple[Array, Array | None]],
    size: Size,
    probe: Array,
    diagonal: bool,
) -> Moments:
    """Moments of (rows, weights) blocks, which are overwritten.

    ``E[xx'] - mm'`` is all rounding error on features far from zero, so rows are
    first moved by the median of ``probe``, a few of them, unless that is small.
    """
    ranked = np.sort(probe, axis=0)
    shift, spread = ranked[len(ranked) // 2], ranked[-1] - ranked[0]
    far = (np.abs(shift) > spread).any()
    width = len(shift)
    total, scatter = np.zeros(width), np.zeros(width if diagonal else (width, width))
    for block, weights in blocks:
        if far:
            block -= shift
        roots = np.ones(len(block), block.dtype)
        if weights is not None:
            roots[:] = np.sqrt(weights)
            block *= roots[:, None]
        total += roots @ block
        scatter += np.einsum("ij,ij->j", block, block) if diagonal else block.T @ block
    mean = total / size.weight
    scatter -= _square(mean, size.weight, diagonal)
    return Moments(size, mean + far * shift, scatter)


def sparse_moments(block: Matrix, rows: RowSet, diagonal: bool) -> Moments:
    """Moments of ``block``, the CSR rows of a set."""
    size, weights = Size.of(rows), rows.mass
    mean, squares = _raw_moments(block, weights)
    block, shift = _shift_far_columns(block, weights, mean, squares)
    if shift.any():
        mean, squares = _raw_moments(block, weights)
    if not diagonal:
        squares = (block.T @ block.multiply(weights[:, None]).tocsr()).toarray()
    squares -= _square(mean, size.weight, diagonal)
    return Moments(size, mean + shift, squares)


def near_origin(X: Matrix) -> Matrix:
    """CSR rows translated so that their products do not cancel."""
    weights = np.ones(X.shape[0])
    return _shift_far_columns(X, weights, *_raw_moments(X, weights))[0]


def _raw_moments(X: Matrix, weights: Array) -> tuple[Array, Array]:
    """Column means, and weighted sums of uncentred squares."""
    squared = sparse.csr_array(
        (np.square(X.data, dtype=float), X.indices, X.indptr), X.shape
    )
    return X.T @ (weights / weights.sum()), squared.T @ weights


def _shift_far_columns(
    X: Matrix, weights: Array, mean: Array, squares: Array
) -> tuple[Matrix, Array]:
    # A column ten deviations from zero has hardly any zeros, so X stays sparse.
    far = weights.sum() * mean**2 > 0.99 * squares
    if not far.any():
        return X, np.zeros(())
    shift = far * X[[weights.argmax()]].toarray().astype(float)
    return X - sparse.csr_array(shift)[np.zeros(X.shape[0], dtype=int)], shift[0]


def mean_noise(sets: Sequence[RowSet], terms: Terms) -> float:
    """The variance of the terms' mean gap, for unit variance within the sets."""
    return float(terms.pull**2 @ (1 / row_counts([Size.of(rows) for rows in sets])))


def pool_moments(moments: Sequence[Moments]) -> Moments:
    """The moments of all the sets' rows together."""
    return sum(moments[1:], start=moments[0])


def mean_scores(moments: Sequence[Moments], coef: Array) -> Array:
    """Each set's mean score under a linear model."""
    return np.array([m.mean @ coef for m in moments])
