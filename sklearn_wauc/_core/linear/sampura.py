"""SAMPURA's members: each adds a random half of U to P, and the other half to N."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg

from ..data import Features, Moments, RowSet, Terms, slices
from ..types import Array
from .iterative import Solution, Stopping

#: Ranks (P and U+) over N, and P over (N and U-), for the sets of `member_sets`.
MEMBER_TERMS = Terms.of(4, [(1.0, 2, 0), (1.0, 3, 1)])


def draw_partitions(rows: RowSet, n_members: int, random: np.random.Generator) -> Array:
    """For each member (a column), the fraction of each row that joins the positives."""
    copies: Any = np.round(rows.counts)
    if len(rows) < copies.sum() < 1e9:
        # The copies of a row are dealt separately, as repeated rows would be.
        copies = copies.astype(np.int64)
        dealt = random.multivariate_hypergeometric(copies, copies.sum() // 2, n_members)
        return (dealt / copies).T
    partitions = np.zeros((n_members, len(rows)), dtype=bool)
    for half in partitions:
        half[random.choice(len(rows), len(rows) // 2, replace=False, shuffle=False)] = (
            True
        )
    return partitions.T


def member_sets(sets: Sequence[RowSet], upper: Array) -> list[RowSet]:
    """One member's sets, lowest first: N, N with U-, P with U+, P."""
    negative, unlabeled, positive = sets
    lower = 1.0 - upper
    return [
        negative,
        negative + unlabeled.scaled(lower),
        positive + unlabeled.scaled(upper),
        positive,
    ]


@dataclass(frozen=True)
class _RowWeights:
    """``mass * (parts * slope + offset)``, made for a block of rows at a time."""

    parts: Array
    mass: Array
    slope: Array | float
    offset: Array | float

    def __getitem__(self, rows: slice) -> Array:
        return self.mass[rows, None] * (self.parts[rows] * self.slope + self.offset)


class MemberSystems:
    """All members' systems, as updates of one factorised base.

    About U's mean, a member's Hessian is the base, plus a term of rank 3 from the
    sets' means, plus a remainder that is small because both halves of U scatter
    alike. Woodbury's formula inverts the first two, and that preconditions
    conjugate gradients on the whole, every member in one pass over X.
    """

    def __init__(
        self,
        features: Features,
        unlabeled: RowSet,
        moments: Sequence[Moments],
        partitions: Array,
        alpha: float,
    ) -> None:
        N, U, P = moments
        self.features, self.centre, self.moments = features, U.mean, moments
        parts = np.zeros((features.shape[0], partitions.shape[1]), partitions.dtype)
        parts[unlabeled.rows] = partitions
        mass = np.zeros(features.shape[0])
        mass[unlabeled.rows] = unlabeled.mass
        upper: Any = _RowWeights(parts, mass, 1.0, 0.0)
        joined: Any = sum(upper[rows].sum(axis=0) for rows in slices(len(mass), 2**15))
        a = 1 / (P.size.weight + joined)
        b = 1 / (N.size.weight + U.size.weight - joined)
        self._centred_a, self._centred_b = a - a.mean(), b - b.mean()
        shared = (a * joined + b * (U.size.weight - joined)).mean() / U.size.weight
        self.base = (
            P.covariance + N.covariance + a.mean() * P.scatter + b.mean() * N.scatter
        ) + shared * U.scatter
        self.base.flat[:: len(self.base) + 1] += alpha
        sums = features.tdot(upper).T - np.outer(joined, U.mean)
        self._remainder: Any = _RowWeights(parts, mass, a - b, b - shared)
        # Each member's three vectors: P's mean, N's mean, and the sum of U+.
        self.vectors = np.stack(
            np.broadcast_arrays(P.mean - U.mean, N.mean - U.mean, sums), 1
        )
        p, n, g = np.eye(3)
        high = a[:, None] * (P.size.weight * p + g)
        low = b[:, None] * (N.size.weight * n - g)
        self.couplings = (
            a[:, None, None] * P.size.weight * np.outer(p, p)
            + b[:, None, None] * N.size.weight * np.outer(n, n)
            + _outer(high - n)
            + _outer(p - low)
            - _outer(high)
            - _outer(low)
        )
        self.targets = np.einsum("tk,tkd->td", high - n + p - low, self.vectors)

    def solve(self, stopping: Stopping) -> Solution | None:
        """A row of coefficients for each member; ``None`` if the base cannot serve."""
        try:
            factor = np.linalg.cholesky(self.base).T, False
        except np.linalg.LinAlgError:
            return None

        def base_solve(rows: Array) -> Array:
            flat = rows.reshape(-1, rows.shape[-1])
            return linalg.cho_solve(factor, flat.T, check_finite=False).T.reshape(
                rows.shape
            )

        solved = base_solve(self.vectors)
        small = np.eye(3) + self.couplings @ self.vectors @ solved.swapaxes(1, 2)
        if np.linalg.eigvals(small).real.min() < 1e-6:
            return None
        correction = np.linalg.solve(small, self.couplings)

        def precondition(residual: Array) -> Array:
            return base_solve(residual) - _low_rank(solved, correction, residual)

        coefs, residual = np.zeros_like(self.targets), self.targets.copy()
        direction = precondition(residual)
        size = _dots(residual, direction)
        goal, n_iter = stopping.tol**2 * size, 0
        while (size > goal).any() and n_iter < stopping.max_iter:
            product = self._hessian_dot(direction)
            step = _ratio(size, _dots(direction, product))
            coefs += step * direction
            residual -= step * product
            update = precondition(residual)
            size, before = _dots(residual, update), size
            direction = update + _ratio(size, before) * direction
            n_iter += 1
            stopping.report(f"all members: step {n_iter}")
        return Solution(coefs, max(n_iter, 1), bool((size <= goal).all()))

    def _hessian_dot(self, coefs: Array) -> Array:
        N, _, P = self.moments
        return (
            coefs @ self.base
            + self._centred_a[:, None] * (coefs @ P.scatter)
            + self._centred_b[:, None] * (coefs @ N.scatter)
            + _low_rank(self.vectors, self.couplings, coefs)
            + self.features.scatter_dot(coefs.T, self._remainder, self.centre).T
        )


def _outer(rows: Array) -> Array:
    return rows[:, :, None] * rows[:, None, :]


def _low_rank(vectors: Array, middle: Array, rows: Array) -> Array:
    """For each member, ``V.T @ middle @ V @ row``."""
    return (vectors.swapaxes(1, 2) @ (middle @ (vectors @ rows[:, :, None])))[:, :, 0]


def _dots(first: Array, second: Array) -> Array:
    return np.einsum("td,td->t", first, second)[:, None]


def _ratio(top: Array, bottom: Array) -> Array:
    return top / np.where(bottom > 0, bottom, np.inf)
