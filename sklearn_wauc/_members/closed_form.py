"""The members that minimise the square loss on a map of the columns."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.special import ndtr

from .._core.data import (
    BIN_CENTRES,
    Features,
    KernelRows,
    Moments,
    RowSet,
    Views,
    choose_landmarks,
    mean_noise,
    pool_moments,
    slices,
)
from .._core.linear import DirectRidge, LinearLearner, LinearSettings, Stopping
from .._core.losses import get_loss
from .._core.protocols import Comparison
from .._core.types import Array, Matrix
from .._core.weak import RowLabels, train
from .base import Member, Model, Scorer
from .problem import Problem

_MOST_WAVES, _MOST_ADDITIVE_FEATURES = 6, 600
_LANDMARKS, _LANDMARKS_IN_FOLDS = 600, 250
_FLAG_LENGTH = 1.5  # beside a numeric column's standard deviation of 1
_JITTER = 2e-3
_LONGEST_ROW = 2000  # squared distances then stay whole numbers in single precision


def _without_empty_sets(part: Comparison) -> Comparison:
    kept = [k for k, rows in enumerate(part.sets) if rows]
    terms = part.terms.changed(lambda weights: weights[np.ix_(kept, kept)])
    return Comparison([part.sets[k] for k in kept], terms)


def _solve(
    features: Features,
    part: Comparison,
    adaptive: bool = False,
    rescale: Callable[[Array], Array] | None = None,
) -> Array:
    """``rescale`` gives each feature's scale, from its squared t-value."""
    sets, terms = _without_empty_sets(part)
    moments = [features.moments(rows) for rows in sets]
    scales = np.ones(features.shape[1])
    if rescale is not None:
        scales = rescale(_squared_t(moments, Comparison(sets, terms)))
        moments = [own.project(scales) for own in moments]
    ridge = DirectRidge(features, pool_moments(moments), None, adaptive)
    return features.lift(scales * ridge.fit(sets, moments, terms).solution.coef)


def _squared_t(moments: list[Moments], part: Comparison) -> Array:
    gaps = part.terms.pull @ [own.mean for own in moments]
    return gaps**2 / (pool_moments(moments).variances + 1e-12) / mean_noise(*part)


class Linear(Member):
    """WSAUC's closed form, on the columns' normal scores."""

    def fit(self, problem: Problem, part: Comparison, seed: int, final: bool) -> Model:
        return {"coef": _solve(Features(problem.views.normal, 1), part, adaptive=True)}

    def scorer(self, model: Model) -> Scorer:
        return lambda views: Features(views.normal, 1).dot(model["coef"])


class Additive(Member):
    """A smooth curve for each column: a line and a few cosines of its quantile."""

    def fit(self, problem: Problem, part: Comparison, seed: int, final: bool) -> Model:
        views = problem.views
        curved, width = np.flatnonzero(~views.is_flag), len(views.is_flag)
        n_waves = np.clip(
            _MOST_ADDITIVE_FEATURES // max(len(curved), 1), 1, _MOST_WAVES
        )
        orders = np.arange(1, n_waves + 1)
        waves = np.cos(np.pi * np.outer(ndtr(BIN_CENTRES), orders)).astype(np.float32)
        bins = np.ascontiguousarray(views.bins[curved].T)

        def expand(rows: Array) -> Array:
            own = waves.take(bins[rows], axis=0).reshape(len(rows), -1)
            return np.hstack([views.normal[rows], own])

        def rescale(squared_t: Array) -> Array:
            # Columns that separate the sets, and slow waves, are penalised less.
            strengths = squared_t[:width].copy()
            strengths[curved] = (
                squared_t[width:].reshape(-1, n_waves) @ (1 / orders) / 1.5
            )
            eased = (1 + strengths) ** 0.25
            lines = eased * np.where(views.is_flag, 1, 0.4)
            return np.r_[lines, np.outer(eased[curved], 1 / orders).ravel()]

        n_features = width + len(curved) * n_waves
        numbers = np.arange(len(bins))[:, None]
        source = KernelRows(
            numbers, lambda rows: expand(rows[:, 0]), n_features, waves.dtype
        )
        coef = _solve(Features(source, 1, from_kernel=True), part, rescale=rescale)
        curves = coef[width:].reshape(-1, n_waves) @ waves.T
        return {"coef": coef[:width], "curves": curves.astype(np.float32)}

    def scorer(self, model: Model) -> Scorer:
        def score(views: Views) -> Array:
            total = Features(views.normal, 1).dot(model["coef"])
            for curve, bins in zip(
                model["curves"], views.bins[~views.is_flag], strict=True
            ):
                total += curve.take(bins)
            return total

        return score


class Kernel(Member):
    """The kernel ``exp(-distance / width)``, with telling columns stretched."""

    def fit(self, problem: Problem, part: Comparison, seed: int, final: bool) -> Model:
        views, part = problem.views, _without_empty_sets(part)
        squared_t = np.zeros(len(views.is_flag))
        sizes = KernelRows(views.normal, np.abs, len(squared_t), views.normal.dtype)
        # The distance from the median tells of columns that matter at both ends.
        for values, weight in (
            (views.normal, 1.0),
            (sizes, 0.5 * ~views.is_flag),
        ):
            moments = [Features(values, 1).moments(s, diagonal=True) for s in part.sets]
            squared_t += weight * _squared_t(moments, part)
        stretch = np.where(views.is_flag, _FLAG_LENGTH, 1) * (1 + squared_t) ** 0.22
        reach = np.linalg.norm(stretch * np.where(views.is_flag, 1, 4))
        stretch = (stretch * _LONGEST_ROW / reach).astype(np.float32)
        count = _LANDMARKS if final else _LANDMARKS_IN_FOLDS
        chosen = choose_landmarks(_disjoint(part), count, np.random.RandomState(seed))
        landmarks = np.rint(views.normal[chosen] * stretch)
        apart = _distances(landmarks, landmarks)
        width = 2 * float(np.median(apart[apart > 0])) if apart.any() else 1.0
        model = {
            "stretch": stretch,
            "landmarks": landmarks.astype(np.int16),
            "width": width,
        }
        kernel = _kernel_of(model)
        gram = np.exp(-apart.astype(float) / width) + _JITTER * np.eye(len(chosen))
        whitener = linalg.solve_triangular(linalg.cholesky(gram), np.eye(len(chosen)))
        source = KernelRows(views.normal, kernel, len(chosen), stretch.dtype)
        return model | {"coef": _solve(Features(source, 1, whitener, True), part)}

    def scorer(self, model: Model) -> Scorer:
        kernel, coef = _kernel_of(model), model["coef"].astype(np.float32)

        def score(views: Views) -> Array:
            # Not BLAS, whose rounding depends on which rows are scored together.
            blocks = slices(len(views.normal), 256)
            parts = [
                np.einsum("ij,j->i", kernel(views.normal[b]), coef) for b in blocks
            ]
            return np.concatenate(parts).astype(float)

        return score


def _disjoint(part: Comparison) -> list[RowSet]:
    """The sets, each without the rows of those before it."""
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


def _kernel_of(model: Model) -> Callable[[Array], Array]:
    """Rows are rounded to a fine grid, so that their distances are exact."""
    landmarks = model["landmarks"].astype(np.float32)

    def kernel(rows: Array) -> Array:
        values = _distances(np.rint(rows * model["stretch"]), landmarks)
        values *= np.float32(-1 / model["width"])
        return np.exp(values, out=values)

    return kernel


class Wide(Member):
    """A linear model of every column, for text and large categories."""

    needs_views = False

    def fit(self, problem: Problem, part: Comparison, seed: int, final: bool) -> Model:
        sets, terms = _without_empty_sets(part)
        features = Features(_without_gaps(problem.views.X), 1, widest_direct=0)
        settings = LinearSettings(
            get_loss("square"), None, True, False, Stopping(100, 1e-3)
        )
        learner = LinearLearner(features, sets, settings, dual=False)
        if final and len(sets) == 3:
            # Guessed labels teach the words that no labelled text has.
            fit: Any = train(
                RowLabels(sets, [0.0, "auto", 1.0], None), learner, 2
            ).model
        else:
            fit = learner.fit(learner.sets, terms)
        return {"coef": fit.coef}

    def scorer(self, model: Model) -> Scorer:
        return lambda views: Features(_without_gaps(views.X), 1).dot(model["coef"])


def _without_gaps(X: Matrix) -> Matrix:
    if not sparse.issparse(X):
        return np.nan_to_num(X) if np.isnan(X).any() else X
    return sparse.csr_array((np.nan_to_num(X.data), X.indices, X.indptr), X.shape)
