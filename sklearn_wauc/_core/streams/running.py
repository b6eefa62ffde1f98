"""Running means and deviations, which let every learner work on standardised rows."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy import sparse

from ..data import DIRECT_LIMIT, Terms, semi_supervised_terms
from ..types import Array, Matrix

#: A stream holds at most three sets. Each keeps the slot that it was first given.
N_SLOTS = 3


class Centred:
    """``X - centre``, left implicit if X is sparse."""

    def __init__(self, X: Matrix, centre: Array) -> None:
        self._sparse = sparse.issparse(X)
        self._rows, self._centre = (X if self._sparse else X - centre), centre

    def dot(self, coef: Array) -> Array:
        scores = self._rows @ coef
        return scores - self._centre @ coef if self._sparse else scores

    def tdot(self, values: Array) -> Array:
        """``values @ rows``, for a vector or a few of them."""
        total = values @ self._rows
        if self._sparse:
            total -= np.multiply.outer(values.sum(axis=-1), self._centre)
        return total

    def squares(self, weights: Array) -> Array:
        """The weighted sum of the squared rows."""
        X = self._rows
        if not self._sparse:
            return weights @ np.square(X)
        each, width = weights.repeat(np.diff(X.indptr)), X.shape[1]
        stored = np.bincount(
            X.indices, each * (X.data - self._centre[X.indices]) ** 2, width
        )
        full = np.bincount(X.indices, minlength=width) == X.shape[0]
        zeros = np.where(full, 0, weights.sum() - np.bincount(X.indices, each, width))
        return stored + zeros * self._centre**2


class Running:
    """Weighted statistics of all rows so far, and of each set's.

    Arrays are replaced, never changed, so a shallow copy is a snapshot.
    """

    def __init__(self, width: int, half_life: float | None) -> None:
        self.half_life = half_life
        self.n_rows, self.decay = 0, 1.0
        self.seen = np.zeros(N_SLOTS, dtype=bool)
        self.counts, self.weights = np.zeros(N_SLOTS), np.zeros(N_SLOTS)
        self.mean, self._scatter = np.zeros(width), np.zeros(width)
        #: Each set's mean less ``mean``.
        self.offsets = np.zeros((N_SLOTS, width))
        #: One over each column's deviation; zero while it is constant.
        self.scale = np.zeros(width)
        #: The total variance of the scaled columns.
        self.spread = float(width)
        self._stored = np.zeros(width) if width > DIRECT_LIMIT else None

    def add(self, X: Matrix, slots: Array, weights: Array) -> tuple[Centred, Array]:
        """Take in a block; return it about the earlier mean, and that mean's move."""
        if not self.n_rows:
            self.mean = (X[[0]].toarray() if sparse.issparse(X) else X)[0].astype(float)
        rows = Centred(X, self.mean)
        self.n_rows += len(slots)
        if self.half_life is not None:
            self.decay = 0.5 ** (len(slots) / self.half_life)
        member = slots == np.arange(N_SLOTS)[:, None]
        slot_weights = member * weights
        added, sums = slot_weights.sum(axis=1), rows.tdot(slot_weights)
        self.seen = self.seen | (added > 0)
        self.counts = self.decay * self.counts + member.sum(axis=1)
        self.weights = self.decay * self.weights + added
        total = self.weights.sum()
        move = sums.sum(axis=0) / total
        self._scatter = (
            self.decay * self._scatter + rows.squares(weights) - total * move**2
        )
        divisors = np.where(added > 0, self.weights, 1)[:, None]
        self.offsets = (
            self.offsets + (sums - added[:, None] * self.offsets) / divisors - move
        )
        self.mean = self.mean + move
        variances = self._scatter / total
        varies = variances > np.square(1e-13 * self.mean)
        self.scale = np.where(varies, variances, np.inf) ** -0.5
        if self._stored is not None:
            # Wide data are mostly rare words, which unit variance would inflate.
            self._stored = self.decay * self._stored + weights @ (X != 0)
            self.scale *= np.sqrt(self._stored / total)
            self.spread = float(self._stored @ varies / total) or 1.0
        return rows, move

    def terms(self, order: Sequence[int], supervised_weight: float) -> Terms | None:
        """The terms, over slots, of the sets seen so far; ``None`` before two are."""
        present = tuple(slot for slot in order if self.seen[slot])
        return _slot_terms(present, supervised_weight) if len(present) > 1 else None


@lru_cache(maxsize=64)
def _slot_terms(present: tuple[int, ...], supervised_weight: float) -> Terms:
    ranked = semi_supervised_terms(len(present), supervised_weight)
    return Terms.of(N_SLOTS, [(z, present[a], present[b]) for z, a, b in ranked])
