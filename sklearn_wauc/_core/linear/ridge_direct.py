"""The square-loss fit under WSAUC's penalties, with held-out scores for its rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from ..data import Features, Moments, RowSet, Terms, pool_moments, row_counts
from ..types import Array
from .closed_form import mean_gaps, scale_to_risk, solve_square
from .iterative import Solution
from .ridge_path import RidgePath, eigen

# Logs of the multiples of the noise level at which alpha is tried.
_LOG_STEPS = np.arange(-9, 6.1, 0.5)
_LEAST_DUAL_STEP = 0.0
# The prior on those steps, the weight of held-out separation against it, and the power
# of the correlation matrix in the adaptive penalty were tuned on tabular data sets.
_PRIOR_MEAN, _PRIOR_VARIANCE = 1.5, 4.0
_EVIDENCE_WEIGHT = 4
_CORRELATION_POWER = 0.25
# From this width an automatic penalty is far above the rounding of single precision.
_SINGLE_PRECISION_WIDTH = 600
# Below the first, rows get their set's mean leverage; below the second, one estimated
# from _GROUPS sums of eigenvectors. Set by hand.
_SMALL_LEVERAGE, _MODEST_LEVERAGE = 0.01, 0.1
_GROUPS = 200
# Keeps a held-out score finite where a row's leverage is near 1. Set by hand.
_LEAST_KEPT = 0.1


@dataclass(frozen=True)
class RidgeSolution:
    """A square-loss solution, ``coef = basis @ position``.

    The penalty is ``alpha * position @ position``, and ``curvature`` is the diagonal
    of the Hessian in those coordinates. A vector ``basis`` is a diagonal matrix.
    """

    solution: Solution
    basis: Array
    position: Array
    curvature: Array
    alpha: float
    #: Given every row's score, returns what it would be had the row been left out.
    held_out: Callable[[Array], Array]


def sampling_noise(moments: Sequence[Moments]) -> float:
    """``1 / n_A + 1 / n_B`` for the outer sets."""
    return float((1 / row_counts([m.size for m in moments])[[0, -1]]).sum())


def relevance(moments: Sequence[Moments], deviations: Array) -> Array:
    """How much to ease each column's penalty: ``sqrt(1 + t ** 2)`` for its t-value."""
    gap = (moments[-1].mean - moments[0].mean) / deviations
    return np.sqrt(1 + gap**2 / sampling_noise(moments))


def deviations_of(pooled: Moments) -> Array:
    """Standard deviations; infinite, to drop them, for columns that are constant."""
    deviations = np.sqrt(pooled.variances)
    return np.where(deviations > 1e-14 * np.abs(pooled.mean), deviations, np.inf)


@dataclass(frozen=True)
class HeldOut:
    """Turns the rows' scores into what they would be had each been left out.

    ``means`` are the sets' mean scores, needed if ``sets`` hold only some of the rows.
    """

    features: Features
    sets: Sequence[RowSet]
    moments: Sequence[Moments]
    terms: Terms
    basis: Array
    factors: Array
    values: Array
    means: Array | None = None
    #: Each set's variances along ``basis``, given for a fit in single precision.
    variances: Sequence[Array | None] | None = None

    def __call__(self, scores: Array) -> Array:
        result, terms = scores.copy(), self.terms
        for s in np.flatnonzero(terms.spread).tolist():
            if not (rows := self.sets[s]):
                continue
            leverage, pull = self._influence(rows, s)
            mean = rows.mean(scores) if self.means is None else self.means[s]
            offset = scores[rows.rows] - mean
            kept = np.maximum(1 - terms.spread[s] * leverage, _LEAST_KEPT)
            result[rows.rows] += (offset - terms.pull[s] * pull) / kept - offset
        return result

    def _influence(self, rows: RowSet, s: int) -> Array:
        """Each row's weighted ``x' diag(f) x``, for each column f of ``factors``."""
        basis, factors, values = self.basis, self.factors, self.values
        moments, known = self.moments[s], self.variances[s] if self.variances else None
        rest = np.maximum(moments.size.weight - rows.copy_weights, rows.copy_weights)
        shares = rows.copy_weights / rest
        typical = values @ factors[:, 0] * shares
        if typical.max() < _SMALL_LEVERAGE:
            # No row matters much, so the set's mean leverage saves a pass over X.
            if known is None:
                known = np.einsum("ij,ij->j", basis, moments.covariance @ basis)
            return np.outer(known @ factors, shares)
        forms = np.empty((len(rows), 2))
        is_light = (typical < _MODEST_LEVERAGE) & (known is not None)
        if known is not None:
            forms[:] = known @ factors
            if (is_modest := is_light & (typical >= _SMALL_LEVERAGE)).any():
                grouped, modest = _grouped(basis, factors, known), rows.rows[is_modest]
                forms[is_modest] = self._forms(modest, moments.mean, *grouped)
        if not is_light.all():
            heavy = rows.rows[~is_light]
            forms[~is_light] = self._forms(heavy, moments.mean, basis, factors)
        return forms.T * shares

    def _forms(self, rows: Array, mean: Array, basis: Array, factors: Array) -> Array:
        """``((x - mean) @ basis) ** 2 @ factors`` for each row x."""
        features = self.features
        if self.variances is None or features.basis is not None or features.is_sparse:
            full, centre = features.lift(basis), mean @ basis
            return features.map_rows(
                lambda block: np.square(block @ full - centre) @ factors, rows
            )
        units = np.abs(basis).max(axis=1)  # so that single precision can hold them
        single = (basis / np.where(units, units, 1)[:, None]).astype(np.float32)
        if features.from_kernel:
            mean, units = mean.astype(np.float32), units.astype(np.float32)

        def forms(block: Array) -> Array:
            offsets = ((block - mean) * units).astype(np.float32, copy=False)
            return np.square(offsets @ single) @ factors

        return features.map_rows(forms, rows)


def _grouped(basis: Array, factors: Array, variances: Array) -> tuple[Array, Array]:
    """Sums of neighbouring eigenvectors, which give each leverage to about a tenth.

    A row's coordinates along them are uncorrelated, so the square of a sum is on
    average the sum of the squares. Every group has an equal part of the leverage.
    """
    parts = variances[:, None] * factors
    reached = parts[:, 0].cumsum() / (parts[:, 0].sum() or 1)
    starts = np.unique((_GROUPS * reached).astype(int), return_index=True)[1]
    totals = np.maximum(np.add.reduceat(variances, starts), 1e-300)
    return (
        np.add.reduceat(basis, starts, axis=1),
        np.add.reduceat(parts, starts) / totals[:, None],
    )


class DirectRidge:
    """Fits from d x d moments. ``pooled`` covers all rows, labelled or not.

    ``parts`` are the moments that it pools. A fit on just those saves two products.
    """

    def __init__(
        self,
        features: Features,
        pooled: Moments,
        alpha: float | None,
        adaptive: bool,
        is_dual: bool = False,
        parts: Sequence[Moments] = (),
    ) -> None:
        self.features, self.pooled, self.alpha = features, pooled, alpha
        self._root, self._is_dual = None, is_dual
        self._adaptive, self._parts = adaptive, parts
        self._precision: type = float
        is_large = alpha is None and len(pooled.mean) >= _SINGLE_PRECISION_WIDTH
        if is_large and not is_dual and (adaptive or features.from_kernel):
            self._precision = np.float32
        if alpha is None and not (adaptive or is_dual or features.from_kernel):
            # An automatic penalty must not depend on the columns' units.
            self._deviations, self._root = (
                deviations_of(pooled),
                np.eye(len(pooled.mean)),
            )
        elif adaptive:
            self._deviations = deviations_of(pooled)
            correlation = pooled.project(1 / self._deviations).scatter
            correlation /= pooled.size.weight
            values, vectors = eigen(correlation, self._precision)
            self._root = (
                vectors * np.where(values > 1e-12, values, 0) ** _CORRELATION_POWER
            )

    def fit(
        self, sets: Sequence[RowSet], moments: Sequence[Moments], terms: Terms
    ) -> RidgeSolution:
        pooled, projected = self.pooled, list(moments)
        is_whole = [*map(id, moments)] == [*map(id, self._parts)]
        if self._root is not None:
            relevances = relevance(moments, self._deviations) if self._adaptive else 1
            scales = relevances / self._deviations
            root: Array = self._root.astype(self._precision, copy=False)
            projected = [m.project(scales).project(root) for m in moments]
            if is_whole:
                pooled = pool_moments(projected)
            else:
                pooled = pooled.project(scales).project(root)
        path, gaps = RidgePath(projected, terms, self._precision), mean_gaps(projected)
        if self.alpha is None:
            alpha, gains = _average_over_alpha(path, pooled, self._is_dual)
            coef = path.vectors @ (gains * path.target)
            scale = scale_to_risk(coef, path.within, gaps, terms)
            coef, gains = scale * coef, scale * gains
            inverse = path.inverses(np.array([alpha]))[:, 0]
        else:
            alpha = self.alpha
            coef = solve_square(path.within, gaps, terms, alpha)
            inverse = path.inverses(np.array([alpha]))[:, 0]
            reach = path.target @ (inverse * path.target)
            gains = inverse * (terms.pull[1:] @ gaps @ coef / (reach or 1))
        position = coef @ path.vectors
        basis = path.vectors
        if self._root is not None:
            eigenvectors = root @ basis.astype(self._precision, copy=False)
            coef, basis = scales * (self._root @ coef), scales[:, None] * eigenvectors

        factors = np.c_[inverse, gains]
        held_out = HeldOut(
            self.features, sets, moments, terms, basis, factors, path.values
        )
        if self._precision is not float:
            known = [
                path.variances(s) if z else None for s, z in enumerate(terms.spread)
            ]
            held_out = replace(held_out, variances=known)
        return RidgeSolution(
            Solution(coef), basis, position, 1 / inverse, alpha, held_out
        )


def _average_over_alpha(
    path: RidgePath, pooled: Moments, is_dual: bool
) -> tuple[float, Array]:
    """The typical alpha, and the factors that turn ``path.target`` into the average.

    Each solution is scaled to unit score variance, and weighted by a broad prior
    times how well it would separate held-out rows. That beats the single best.
    """
    noise = sampling_noise(path.moments)
    # With more columns than rows, a small alpha fits the labels exactly. If rows
    # differ in leverage, as texts do, the held-out estimate mistakes that for skill.
    steps = _LOG_STEPS[_LOG_STEPS >= _LEAST_DUAL_STEP] if is_dual else _LOG_STEPS
    alphas = 2 * (pooled.variances.sum() or 1.0) * noise * np.exp(steps)
    separation = np.maximum(path.held_out_separation(alphas), 0)
    weights = softmax(
        _EVIDENCE_WEIGHT * np.log1p(separation**2 / 2) / noise
        - (steps - _PRIOR_MEAN) ** 2 / (2 * _PRIOR_VARIANCE)
    )
    coefs = path.vectors @ path.directions(alphas)
    variances = (
        np.einsum("ij,ij->j", coefs, pooled.scatter @ coefs) / pooled.size.weight
    )
    deviations = np.sqrt(np.where(variances > 0, variances, np.inf))
    gains = path.inverses(alphas) @ (weights / deviations)
    return float(np.exp(weights @ np.log(alphas))), gains
