"""Members that minimise the pairwise square loss on a feature map of the columns.

Several of them multiply each column by a power of ``1 + t²``, where t is its
t-statistic between the high and the low rows. Under a ridge penalty, that shrinks
informative columns less.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.special import ndtr
from sklearn.isotonic import isotonic_regression

from .._core.data import (
    BIN_CENTRES,
    ROWS_IN_A_CENTRE,
    Features,
    KernelRows,
    Moments,
    RowSet,
    Terms,
    Views,
    centres_of,
    choose_landmarks,
    mean_noise,
    pool_moments,
    slices,
)
from .._core.linear import DirectRidge, LinearLearner, LinearSettings, Stopping
from .._core.losses import get_loss
from .._core.protocols import Comparison, Fit
from .._core.types import Array, Matrix
from .._core.weak import RowLabels, train
from .._engine import Member

# The constants from here to `_FLAG_LENGTH` were not tuned. A *wave* is a cosine basis
# function of the additive member, and a *line* is a linear term.
_MOST_WAVES, _MOST_ADDITIVE_FEATURES = 6, 600
# The summed t² of a column's waves is divided by this, to be comparable to a flag's t².
_WAVES_PER_LINE = 1.5
# A numeric column's linear term is scaled down, as its waves capture most of the slope.
_LINE_BESIDE_WAVES = 0.4
# A column is scaled by 1 + t² to this power.
_ADDITIVE_EASING, _KERNEL_EASING = 0.25, 0.22
# The kernel adds this multiple of the t² of a column's distance from its median.
_WEIGHT_OF_BOTH_ENDS = 0.5
_LANDMARKS, _LANDMARKS_IN_FOLDS = 600, 250
_LINE_BESIDE_KERNEL = 0.15
# This is a flag's scale in the kernel's distance, where a numeric column has scale 1.
_FLAG_LENGTH = 1.5
# On the tuning tasks with rules, penalties from 1 to 10 ranked alike, and 0.3 worse.
_SMOOTH_PENALTY, _LEAST_DEVIATION = 3.0, 0.05

# This is added to the Gram matrix's diagonal, so equal landmarks leave it invertible.
_JITTER = 2e-3
_LARGEST_NORMAL_SCORE = 4
# With this bound on a row's norm, squared distances are integers below 2 ** 24, which
# single precision holds exactly.
_LONGEST_ROW = 2000


def without_empty_sets(part: Comparison) -> Comparison:
    kept = [k for k, rows in enumerate(part.sets) if rows]
    terms = part.terms.changed(lambda weights: weights[np.ix_(kept, kept)])
    return Comparison([part.sets[k] for k in kept], terms)


def solve(
    features: Features,
    part: Comparison,
    adaptive: bool = False,
    rescale: Callable[[Array], Array] | None = None,
    directions: Array | None = None,
) -> Array:
    """Return the ridge coefficients for the pairwise square loss.

    ``rescale`` maps the features' squared t-statistics to scale factors, and
    ``directions`` constrains the signs of the coefficients.
    """
    sets, terms = without_empty_sets(part)
    moments = [features.moments(rows) for rows in sets]
    scales = np.ones(features.shape[1])
    if rescale is not None:
        scales = rescale(_squared_t(moments, Comparison(sets, terms)))
        moments = [of_set.project(scales) for of_set in moments]

    def fit(is_kept: Array) -> Array:
        kept = moments if is_kept.all() else [m.project(1.0 * is_kept) for m in moments]
        ridge = DirectRidge(features, pool_moments(kept), None, adaptive)
        return scales * ridge.fit(sets, kept, terms).solution.coef

    return features.lift(_in_directions(fit, directions, len(scales)))


def _in_directions(
    fit: Callable[[Array], Array], directions: Array | None, width: int
) -> Array:
    """Fit repeatedly, dropping features of the wrong sign until none is left."""
    is_kept = np.ones(width, dtype=bool)
    while is_kept.any():
        coef = fit(is_kept) * is_kept
        if directions is None or (coef * directions >= 0).all():
            return coef
        is_kept &= coef * directions >= 0
    return np.zeros(width)


def _squared_t(moments: list[Moments], part: Comparison) -> Array:
    gaps = part.terms.pull @ [of_set.mean for of_set in moments]
    return gaps**2 / (pool_moments(moments).variances + 1e-12) / mean_noise(*part)


@dataclass(frozen=True)
class LinearFit(Fit):
    coef: Array

    def score(self, views: Views) -> Array:
        return Features(views.normal, 1).dot(self.coef)


class Linear(Member):
    """WSAUC's closed-form linear model, fitted on the columns' normal scores."""

    reads = ("normal",)
    keeps_directions = True

    def fit(self, sets: list[RowSet], terms: Terms) -> LinearFit:
        features, part = Features(self.views.normal, 1), Comparison(sets, terms)
        return LinearFit(
            solve(features, part, True, None, self.problem.view_directions)
        )


class Smooth(Member):
    """A linear model with a strong ridge penalty, for learning from rules.

    The penalty spreads weight over correlated columns, so the model also uses columns
    that the rules do not read.
    """

    reads = ("normal",)
    keeps_directions = True

    def fit(self, sets: list[RowSet], terms: Terms) -> LinearFit:
        sets, terms = without_empty_sets(Comparison(sets, terms))
        moments = [Features(self.views.normal, 1).moments(rows) for rows in sets]
        pooled = pool_moments(moments)
        scales = 1 / (np.sqrt(pooled.variances) + _LEAST_DEVIATION)
        correlations = pooled.project(scales).scatter / pooled.size.weight
        gaps = scales * (terms.pull @ [of_set.mean for of_set in moments])
        penalised = correlations + _SMOOTH_PENALTY * np.eye(len(scales))

        def fit(is_kept: Array) -> Array:
            coef, kept = np.zeros(len(gaps)), np.ix_(is_kept, is_kept)
            coef[is_kept] = linalg.solve(penalised[kept], gaps[is_kept], assume_a="pos")
            return scales * coef

        return LinearFit(_in_directions(fit, self.problem.view_directions, len(gaps)))


@dataclass(frozen=True)
class AdditiveFit(Fit):
    coef: Array
    #: For each column that is not a flag, the score that each of its bins adds.
    curves: Array

    def score(self, views: Views) -> Array:
        total = Features(views.normal, 1).dot(self.coef)
        for curve, bins in zip(self.curves, views.bins[~views.is_flag], strict=True):
            total += curve.take(bins)
        return total


class Additive(Member):
    """An additive model, with a smooth curve for each column.

    A curve is a linear term plus a few terms ``cos(pi * k * q)``, where q is the
    value's quantile. Under a monotonic constraint it is projected by isotonic
    regression.
    """

    reads = ("normal", "bins")
    keeps_directions = True

    def fit(self, sets: list[RowSet], terms: Terms) -> AdditiveFit:
        views = self.views
        curved, width = np.flatnonzero(~views.is_flag), len(views.is_flag)
        n_waves = np.clip(
            _MOST_ADDITIVE_FEATURES // max(len(curved), 1), 1, _MOST_WAVES
        )
        orders = np.arange(1, n_waves + 1)
        waves = np.cos(np.pi * np.outer(ndtr(BIN_CENTRES), orders)).astype(np.float32)
        bins = np.ascontiguousarray(views.bins[curved].T)

        def expand(rows: Array) -> Array:
            cosines = waves.take(bins[rows], axis=0).reshape(len(rows), -1)
            return np.hstack([views.normal[rows], cosines])

        def rescale(squared_t: Array) -> Array:
            # Informative columns and low frequencies are penalised less.
            strengths = squared_t[:width].copy()
            strengths[curved] = (
                squared_t[width:].reshape(-1, n_waves) @ (1 / orders) / _WAVES_PER_LINE
            )
            eased = (1 + strengths) ** _ADDITIVE_EASING
            lines = eased * np.where(views.is_flag, 1, _LINE_BESIDE_WAVES)
            return np.r_[lines, np.outer(eased[curved], 1 / orders).ravel()]

        n_features = width + len(curved) * n_waves
        numbers = np.arange(len(bins))[:, None]
        source = KernelRows(
            numbers, lambda rows: expand(rows[:, 0]), n_features, waves.dtype
        )
        features = Features(source, 1, from_kernel=True)
        directions = self.problem.view_directions
        of_flags = np.r_[directions * views.is_flag, np.zeros(n_features - width)]
        coef = solve(features, Comparison(sets, terms), False, rescale, of_flags)
        curves = coef[width:].reshape(-1, n_waves) @ waves.T
        for k in np.flatnonzero(directions[curved]):
            column, sizes = curved[k], np.bincount(bins[:, k], minlength=256) + 1e-6
            whole, coef[column] = curves[k] + coef[column] * BIN_CENTRES, 0
            curves[k] = isotonic_regression(
                whole, sample_weight=sizes, increasing=bool(directions[column] > 0)
            )
        return AdditiveFit(coef[:width], curves.astype(np.float32))


@dataclass(frozen=True)
class KernelFit(Fit):
    #: The scale factor of each column. The landmarks are already scaled and rounded.
    stretch: Array
    landmarks: Array
    width: float
    coef: Array
    #: Linear coefficients for the columns with a monotonic constraint, which are left
    #: out of the kernel.
    line: Array | None = None

    def kernel(self) -> Callable[[Array], Array]:
        """Return the function that maps rows to their kernel values at the landmarks.

        It rounds the scaled rows to integers, so that squared distances are exact.
        """
        landmarks = self.landmarks.astype(np.float32)

        def kernel(rows: Array) -> Array:
            values = _distances(np.rint(rows * self.stretch), landmarks)
            values *= np.float32(-1 / self.width)
            return np.exp(values, out=values)

        return kernel

    def score(self, views: Views) -> Array:
        kernel, coef = self.kernel(), self.coef.astype(np.float32)
        # Avoid BLAS, whose rounding depends on which rows are scored together.
        parts = [
            np.einsum("ij,j->i", kernel(views.normal[block]), coef)
            for block in slices(len(views.normal), 256)
        ]
        line = 0 if self.line is None else LinearFit(self.line).score(views)
        return np.concatenate(parts).astype(float) + line


def kernel_on(rows: Array, stretch: Array) -> tuple[KernelFit, Array]:
    """Return an unsolved fit with landmarks from these rows, and its whitener.

    The whitener is the inverse Cholesky factor of the landmarks' Gram matrix, as in the
    Nyström method.
    """
    landmarks = np.rint(centres_of(rows * stretch)).astype(np.float32)
    apart = _distances(landmarks, landmarks)
    width = 2 * float(np.median(apart[apart > 0])) if apart.any() else _LONGEST_ROW
    fit = KernelFit(stretch, landmarks.astype(np.int16), width, np.zeros(0))
    gram = np.exp(-apart.astype(float) / width) + _JITTER * np.eye(len(landmarks))
    whitener = linalg.solve_triangular(linalg.cholesky(gram), np.eye(len(landmarks)))
    return fit, whitener


def stretch_of(relevance: Array, views: Views) -> Array:
    """Return scale factors proportional to ``relevance``, within `_LONGEST_ROW`."""
    largest = np.where(views.is_flag, 1, _LARGEST_NORMAL_SCORE)
    reach = np.linalg.norm(relevance * largest) or 1
    return (relevance * _LONGEST_ROW / reach).astype(np.float32)


class Kernel(Member):
    """A Nyström model with the kernel ``exp(-distance / width)``.

    The distance is Euclidean, after informative columns have been scaled up.
    """

    reads: tuple[str, ...] = ("normal",)
    keeps_directions = True

    def fit(self, sets: list[RowSet], terms: Terms) -> KernelFit:
        normal, part = self.views.normal, without_empty_sets(Comparison(sets, terms))
        stretch = stretch_of(
            self._relevance(part) * (self.problem.view_directions == 0), self.views
        )
        count = _LANDMARKS if self.is_final else _LANDMARKS_IN_FOLDS
        random = np.random.RandomState(self.seed)
        chosen = choose_landmarks(_disjoint(part), count * ROWS_IN_A_CENTRE, random)
        fit, whitener = kernel_on(normal[chosen], stretch)
        if self.problem.view_directions.any():
            return self._with_line(fit, whitener, part)
        source = KernelRows(normal, fit.kernel(), len(whitener), stretch.dtype)
        return replace(fit, coef=solve(Features(source, 1, whitener, True), part))

    def _with_line(
        self, fit: KernelFit, whitener: Array, part: Comparison
    ) -> KernelFit:
        """Fit constrained columns linearly, since a kernel cannot be kept monotonic."""
        directions, kernel = self.problem.view_directions, fit.kernel()
        bound, count = np.flatnonzero(directions), len(whitener)
        source = KernelRows(
            self.views.normal,
            lambda rows: np.hstack([kernel(rows), rows[:, bound]]),
            count + len(bound),
            fit.stretch.dtype,
        )
        basis = linalg.block_diag(whitener, _LINE_BESIDE_KERNEL * np.eye(len(bound)))
        signs, line = (
            np.r_[np.zeros(count), directions[bound]],
            np.zeros(len(directions)),
        )
        coef = solve(Features(source, 1, basis, True), part, directions=signs)
        line[bound] = coef[count:]
        return replace(fit, coef=coef[:count], line=line)

    def _relevance(self, part: Comparison) -> Array:
        normal, is_flag = self.views.normal, self.views.is_flag
        squared_t = np.zeros(len(is_flag))
        sizes = KernelRows(normal, np.abs, len(squared_t), normal.dtype)
        # The distance from the median detects columns with a U-shaped effect.
        for values, weight in (normal, 1.0), (sizes, _WEIGHT_OF_BOTH_ENDS * ~is_flag):
            moments = [Features(values, 1).moments(s, diagonal=True) for s in part.sets]
            squared_t += weight * _squared_t(moments, part)
        return np.where(is_flag, _FLAG_LENGTH, 1) * (1 + squared_t) ** _KERNEL_EASING


def _disjoint(part: Comparison) -> list[RowSet]:
    """Return the sets, each without the rows that are in an earlier set."""
    seen, sets = np.zeros(0, dtype=int), []
    for rows in part.sets:
        sets.append(rows[~np.isin(rows.rows, seen)])
        seen = np.r_[seen, rows.rows]
    return [rows for rows in sets if rows]


def _distances(rows: Array, landmarks: Array) -> Array:
    squares = rows @ (-2 * landmarks.T)
    squares += np.einsum("ij,ij->i", rows, rows)[:, None]
    squares += np.einsum("ij,ij->i", landmarks, landmarks)
    return np.sqrt(squares, out=squares)


@dataclass(frozen=True)
class WideFit(Fit):
    coef: Array

    def score(self, views: Views) -> Array:
        return Features(_without_gaps(views.encoded), 1).dot(self.coef)


class Wide(Member):
    """A linear model of all encoded columns, for high-cardinality categories."""

    keeps_directions = True

    def fit(self, sets: list[RowSet], terms: Terms) -> WideFit:
        sets, terms = without_empty_sets(Comparison(sets, terms))
        features = Features(_without_gaps(self.views.encoded), 1, widest_direct=0)
        settings = LinearSettings(
            get_loss("square"), None, True, False, Stopping(100, 1e-3)
        )
        learner = LinearLearner(features, sets, settings, dual=False)
        has_unlabeled_middle = len(sets) == 3 and not terms.main.spread[1]
        if self.is_final and has_unlabeled_middle:
            # Self-training learns weights for words that occur in no labelled text.
            guessing = RowLabels(sets, [0.0, "auto", 1.0], None)
            fit: Any = train(guessing, learner, max_rounds=2).model
        else:
            fit = learner.fit(learner.sets, terms)
        directions = self.problem.directions
        is_kept = directions is None or fit.coef * directions >= 0
        return WideFit(fit.coef * is_kept)


def _without_gaps(X: Matrix) -> Matrix:
    if not sparse.issparse(X):
        return np.nan_to_num(X) if np.isnan(X).any() else X
    return sparse.csr_array((np.nan_to_num(X.data), X.indices, X.indptr), X.shape)
