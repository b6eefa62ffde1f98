"""Minimising SFCML's loss on the unit sphere."""

from dataclasses import dataclass

import numpy as np

from ..data import run_tasks, slices
from ..types import Array, Matrix
from .interactions import Catalogue, UserRisks, unit_rows

_PLACING_STEPS = 15
_PLACING_FLOATS = 2**18


@dataclass
class _Adagrad:
    vectors: Array
    squares: Array

    def step(self, rows: Array | slice, gradient: Array, rate: float) -> None:
        vectors = self.vectors[rows]
        # The radial part would only inflate Adagrad's sums: lengths are reset anyway.
        gradient -= np.einsum("ij,ij->i", gradient, vectors)[:, None] * vectors
        self.squares[rows] = squares = self.squares[rows] + gradient**2
        gradient *= rate / np.sqrt(squares)
        self.vectors[rows] = unit_rows(vectors - gradient)


class Embedding:
    """Users and items in training, in single precision."""

    def __init__(
        self, shape: tuple[int, int], width: int, random: np.random.Generator
    ) -> None:
        self._random = random
        self._users, self._items = (
            _Adagrad(
                unit_rows(random.standard_normal((n, width), dtype=np.float32)),
                np.full((n, width), 1e-12, dtype=np.float32),
            )
            for n in shape
        )
        self.users, self.items = self._users.vectors, self._items.vectors

    def epoch(self, chosen: Matrix, margin: float, rate: float, batch: int) -> float:
        """Visit each user once, and return their summed loss."""
        order, total = self._random.permutation(len(self.users)), 0.0
        for part in slices(len(order), batch):
            rows = np.sort(order[part])
            catalogue = Catalogue.of(self.items)
            risks = UserRisks(chosen[rows], self.users[rows], catalogue, margin)
            gradients = risks.user_gradient(), risks.item_gradient()
            self._users.step(rows, gradients[0], rate)
            self._items.step(slice(None), gradients[1], rate)
            total += float(risks.values.sum(dtype=float))
        return total


def place_users(
    chosen: Matrix, items: Array, margin: float, typical: Array, n_jobs: int | None
) -> Array:
    """Each user's best unit vector among fixed items; ``typical`` if it has no pairs.

    A fixed number of steps keeps a user's vector independent of the other users.
    """
    catalogue = Catalogue.of(items)
    users = np.empty((chosen.shape[0], items.shape[1]), dtype=items.dtype)

    def place(rows: slice) -> None:
        users[rows] = _descend(chosen[rows], catalogue, margin, typical)

    step = max(_PLACING_FLOATS // items.shape[1], 1)
    run_tasks(place, list(slices(len(users), step)), n_jobs)
    return users


def _descend(chosen: Matrix, items: Catalogue, margin: float, typical: Array) -> Array:
    counts = np.diff(chosen.indptr)[:, None]
    others = chosen.shape[1] - counts
    sums = chosen @ items.items
    high = sums / np.maximum(counts, 1)
    low = (items.total - sums) / np.maximum(others, 1)
    # The trace of the user's Hessian, so its inverse is always a safe step.
    curvature = 16 * np.maximum(1 - np.einsum("ij,ij->i", high, low), 1e-3)[:, None]
    users = ahead = unit_rows(high - low)
    for step in range(_PLACING_STEPS):
        gradient = UserRisks(chosen, ahead, items, margin).user_gradient()
        users, before = unit_rows(ahead - gradient / curvature), users
        ahead = users + step / (step + 3) * (users - before)  # Nesterov's momentum
    lost = (counts == 0) | (others == 0) | ~users.any(axis=1, keepdims=True)
    return np.where(lost, typical, users)
