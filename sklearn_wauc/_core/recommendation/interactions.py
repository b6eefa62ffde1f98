"""SFCML's loss over all (user, chosen item, other item) triples, without the triples.

Users and items are rows of unit length, and a score is twice their dot product.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..data import slices
from ..types import Array, Matrix

_GATHERED_FLOATS = 2**17  # so that gathered rows stay in the cache


def unit_rows(vectors: Array) -> Array:
    """Rows scaled to length one; a row of zeros stays so."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return vectors / np.where(lengths > 0, lengths, 1)[:, None]


def stored_products(chosen: Matrix, users: Array, items: Array) -> Array:
    """``users @ items.T`` at the stored entries of a CSR matrix."""
    owners = np.repeat(np.arange(len(users)), np.diff(chosen.indptr))
    products = np.empty(chosen.nnz, dtype=users.dtype)
    for part in slices(chosen.nnz, max(_GATHERED_FLOATS // users.shape[1], 1)):
        left = users.take(owners[part], axis=0)
        right = items.take(chosen.indices[part], axis=0)
        np.einsum("ij,ij->i", left, right, out=products[part])
    return products


@dataclass(frozen=True)
class Catalogue:
    """The items, with the two sums that stand in for a pass over all of them."""

    items: Array
    total: Array
    gram: Array

    @classmethod
    def of(cls, items: Array) -> "Catalogue":
        return cls(items, np.ones(len(items), items.dtype) @ items, items.T @ items)


class UserRisks:
    """Each user's loss, and the gradients of their sum.

    A user with no items, or with all, has no pairs and so no loss. The slope in any
    score is ``weight * (score + shift)``, plus a correction for the chosen items.
    """

    def __init__(
        self, chosen: Matrix, users: Array, catalogue: Catalogue, margin: float
    ) -> None:
        self._users, self._catalogue = users, catalogue
        counts = np.diff(chosen.indptr)
        others = chosen.shape[1] - counts
        paired = (counts > 0) & (others > 0)
        per_chosen, per_other = (
            (paired / np.maximum(n, 1)).astype(users.dtype) for n in (counts, others)
        )

        def stored(values: Array) -> Matrix:
            parts = values, chosen.indices, chosen.indptr
            return sparse.csr_array(parts, chosen.shape)

        scores = 2 * stored_products(chosen, users, catalogue.items)
        sums, squares = (stored(v).sum(axis=1) for v in (scores, scores**2))
        self._spread = users @ catalogue.gram
        all_squares = 4 * np.einsum("ij,ij->i", self._spread, users)
        high = per_chosen * sums
        low = per_other * (2 * (users @ catalogue.total) - sums)
        self.values = (
            per_chosen * squares
            + per_other * (all_squares - squares)
            - 2 * high * low
            + margin * paired * (margin - 2 * (high - low))
        )
        self._weights = 2 * per_other
        self._offsets = self._weights * (margin - high)
        slopes = np.repeat(2 * per_chosen - self._weights, counts)
        levels = np.repeat(2 * per_chosen * (low + margin) + self._offsets, counts)
        self._corrections = stored(slopes * scores - levels)

    def user_gradient(self) -> Array:
        gradient = self._corrections @ self._catalogue.items
        gradient += 2 * self._weights[:, None] * self._spread
        gradient += np.outer(self._offsets, self._catalogue.total)
        return 2 * gradient

    def item_gradient(self) -> Array:
        users = self._users
        gradient = self._corrections.T @ users
        gradient += self._catalogue.items @ (2 * (users.T * self._weights) @ users)
        gradient += self._offsets @ users
        return 2 * gradient
