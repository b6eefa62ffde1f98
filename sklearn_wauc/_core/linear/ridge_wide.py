"""The same fit as `DirectRidge`, for data too wide for d x d moments."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ..data import (
    Features,
    Moments,
    RowSet,
    Terms,
    block_length,
    deal_folds,
    hash_rows,
    slices,
)
from ..types import Array
from .iterative import Solution, Stopping, solve_square_iteratively
from .ridge_direct import RidgeSolution, deviations_of, relevance
from .ridge_path import noise_alpha

_FOLDS = 3


def unit_scales(features: Features, sets: Sequence[RowSet], pooled: Moments) -> Array:
    """Factors that remove the columns' units without inflating rare columns."""
    X, weights = features.source, np.zeros(features.shape[0])
    for rows in sets:
        weights[rows.rows] = rows.mass
    if features.is_sparse:
        stored = sparse.csr_array((1.0 * (X.data != 0), X.indices, X.indptr), X.shape)
        present = stored.T @ weights
    else:
        blocks = slices(X.shape[0], block_length(X.shape[1]))
        present = sum(weights[rows] @ (X[rows] != 0) for rows in blocks)
    return np.sqrt(present / weights.sum()) / deviations_of(pooled)


class WideRidge:
    """Fits by conjugate gradients, from variances alone."""

    def __init__(
        self,
        features: Features,
        pooled: Moments,
        alpha: float | None,
        units: Array | None,
        stopping: Stopping,
    ) -> None:
        self.features, self.alpha, self.stopping = features, alpha, stopping
        self._units, self._deviations = units, deviations_of(pooled)

    def fit(
        self, sets: Sequence[RowSet], moments: Sequence[Moments], terms: Terms
    ) -> RidgeSolution:
        scales = np.ones(self.features.shape[1])
        if self._units is not None:
            scales = self._units * relevance(moments, self._deviations)
        scaled = [m.project(scales) for m in moments]
        alpha = noise_alpha(scaled) if self.alpha is None else self.alpha
        features = self.features.scaled(scales)
        found = solve_square_iteratively(
            features, sets, scaled, terms, alpha, self.stopping
        )
        variances = sum(
            c * m.variances for c, m in zip(terms.spread, scaled, strict=True)
        )
        return RidgeSolution(
            Solution(scales * found.coef, found.n_iter, found.converged),
            scales,
            found.coef,
            np.maximum(variances + alpha, 1e-300),
            alpha,
            lambda scores: self._cross_fit(sets, terms, scores),
        )

    def _cross_fit(self, sets: Sequence[RowSet], terms: Terms, scores: Array) -> Array:
        """Held-out scores by refitting, since leverages would need d x d matrices."""
        fold = np.arange(len(scores)) % _FOLDS
        keys = self.features.map_rows(hash_rows, np.arange(len(scores)))
        for rows in sets:  # copies of a row stay together
            set_keys = keys[rows.rows]
            fold[rows.rows] = deal_folds(
                set_keys, np.zeros(len(set_keys), dtype=int), _FOLDS
            )
        result = scores.copy()
        for k in range(_FOLDS):
            rest = [rows[fold[rows.rows] != k] for rows in sets]
            if not all(map(len, rest)):
                return scores
            moments = [self.features.moments(rows, diagonal=True) for rows in rest]
            new = self.features.dot(self.fit(rest, moments, terms).solution.coef)
            result[fold == k] = new[fold == k] - new[fold == k].mean()
        return result
