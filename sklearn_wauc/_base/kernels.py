"""Kernel models: the linear model on a feature map of landmark rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from scipy.stats import rankdata
from sklearn.metrics import pairwise
from sklearn.utils import Tags

from .._core.data import (
    Features,
    RowSet,
    as_counts,
    choose_landmarks,
    pool_moments,
    without_strays,
)
from .._core.types import Array, Matrix
from .._labels import Labels
from .estimator import BaseRanker, midpoint_intercept
from .parameters import with_parameters
from .validation import random_generator

Kernel: TypeAlias = str | Callable[[Matrix, Matrix], Matrix]

_AUTO_LANDMARKS = 1500
# If the ranks on these counts correlate this well, the second will do. Chosen on the
# twelve design tables.
_TRIAL_LANDMARKS, _AGREEMENT = (250, 500), 0.999
# With more rows the two trial fits seldom agree, so trying them only wastes time.
_MOST_TRIAL_ROWS = 12_000
# The columns' means count toward gamma="scale" only while their variance is under this
# many times that within columns. Set by hand.
_MOST_OFFSET_VARIANCE = 10


@dataclass(frozen=True)
class Landmarks:
    """The kernel of any rows with the landmarks, fixed when the model was fitted."""

    kernel: Kernel
    indices: Array
    rows: Matrix = None
    options: tuple[float, int, float] = (1.0, 3, 1.0)

    def __call__(self, block: Matrix) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):
            values = self._values(block.astype(float, copy=False))
        values = values.toarray() if sparse.issparse(values) else values
        values = np.asarray(values, dtype=float)
        if values.shape != (block.shape[0], len(self.indices)):
            raise ValueError(
                f"The kernel returned shape {values.shape} for {block.shape[0]} and "
                f"{len(self.indices)} rows. As for SVC, it must take two matrices and "
                "return the kernel of every pair of their rows."
            )
        if not np.isfinite(values.sum()):
            raise ValueError("The kernel gave NaN or overflowed. Rescale X.")
        return values

    def _values(self, block: Matrix) -> Matrix:
        if callable(self.kernel):
            return self.kernel(block, self.rows)
        if self.kernel == "precomputed":
            return block[:, self.indices]
        gamma, degree, coef0 = self.options
        rows = self.rows
        if self.kernel == "poly":
            return pairwise.polynomial_kernel(block, rows, degree, gamma, coef0)
        if sparse.issparse(block) or sparse.issparse(rows):
            block, rows = _small_indices(block), _small_indices(rows)
        else:  # distances from dot products would cancel far from the origin
            block, rows = block - self._centre, rows - self._centre
            if self.kernel == "rbf":
                return _dense_rbf(block, rows, gamma)
        measure = (
            pairwise.rbf_kernel if self.kernel == "rbf" else pairwise.laplacian_kernel
        )
        return measure(block, rows, gamma)

    @property
    def _centre(self) -> Array:
        return np.median(self.rows[:9], axis=0)


def _dense_rbf(block: Array, rows: Array, gamma: float) -> Array:
    """One product gives the exponents, where scikit-learn makes five passes."""
    squares = [-gamma * np.einsum("ij,ij->i", side, side) for side in (block, rows)]
    left = np.c_[2 * gamma * block, squares[0], np.ones(len(block))]
    values = left @ np.c_[rows, np.ones(len(rows)), squares[1]].T
    return np.exp(np.minimum(values, 0, out=values), out=values)


def _small_indices(X: Matrix) -> Matrix:
    """CSR with the 32-bit indices that scikit-learn's sparse distances need."""
    X = sparse.csr_array(X)
    index = partial(np.asarray, dtype=np.int32)
    return sparse.csr_array((X.data, index(X.indices), index(X.indptr)), X.shape)


def _agree(first: Array, second: Array) -> bool:
    """Whether doubling the landmarks left the rows in their order.

    A few far rows can make the scores themselves correlate, while the rest move.
    """
    ranks = rankdata([first, second], axis=1) - (len(first) + 1) / 2
    lengths = np.linalg.norm(ranks, axis=1).prod()
    return bool(ranks[0] @ ranks[1] > _AGREEMENT * lengths)


class KernelRanker(BaseRanker):
    """Gives an estimator every kernel. Subclasses implement the linear ``_learn``."""

    kernel: Kernel
    gamma: float | str
    degree: int
    coef0: float
    n_components: int | str | None
    n_jobs: int | None
    random_state: Any
    _tries_fewer_landmarks = False

    def _learn(self, features: Features, labeled: Labels) -> tuple[Array, Array]:
        """Return a linear model's coefficients, and the sets' mean scores under it."""
        raise NotImplementedError

    def _fit(self, features: Features, labeled: Labels) -> None:
        if self.kernel == "linear":
            self._set_coef(*self._learn(features, labeled))
            return
        sets = as_counts(labeled.sets)
        auto = self.n_components == "auto"
        wanted: Any = _AUTO_LANDMARKS if auto else self.n_components
        landmarks = self._draw_landmarks(features, sets, wanted)
        can_stop = auto and self._tries_fewer_landmarks and self._is_rough()
        if can_stop and _AUTO_LANDMARKS < features.shape[0] <= _MOST_TRIAL_ROWS:
            probe, scores = Features(landmarks.rows, self.n_jobs), []
            for count in _TRIAL_LANDMARKS:
                indices, rows = features.draw_landmarks(
                    sets, count, random_generator(self.random_state)
                )
                fewer = replace(landmarks, indices=indices, rows=rows.astype(float))
                self._fit_on(fewer, features, labeled)
                scores.append(self._scores(probe))
            if _agree(*scores):
                return
        self._fit_on(landmarks, features, labeled)

    def _fit_on(
        self, landmarks: Landmarks, features: Features, labeled: Labels
    ) -> None:
        self._landmarks_, self.landmark_indices_ = landmarks, landmarks.indices
        self.n_components_ = len(landmarks.indices)
        self._report(f"mapping rows onto {self.n_components_:,} landmarks")
        mapped, whitener = features.kernel_space(landmarks, self._is_rough())
        coef, set_means = self._learn(mapped, labeled)
        self.dual_coef_ = (whitener @ coef)[None]
        self.intercept_ = midpoint_intercept(set_means)

    def _is_rough(self) -> bool:
        """Whether the kernel map may be kept in single precision.

        These kernels lie in [0, 1], and an automatic penalty outweighs the rounding.
        """
        is_auto = getattr(self, "alpha", 0) == "auto"
        return is_auto and self.kernel in ("rbf", "laplacian")

    def _scores(self, features: Features) -> Array:
        if not hasattr(self, "dual_coef_"):
            return super()._scores(features)
        values = features.kernel_values(self._landmarks_)
        return values.dot(self.dual_coef_[0]) + self.intercept_[0]

    def _draw_landmarks(
        self, features: Features, sets: list[RowSet], wanted: int | None
    ) -> Landmarks:
        random = random_generator(self.random_state)
        if self.kernel == "precomputed":
            if features.shape[0] != features.shape[1]:
                raise ValueError(
                    "With kernel='precomputed', X must be the square matrix of kernels "
                    f"between the training rows; got shape {features.shape}."
                )
            return Landmarks(self.kernel, choose_landmarks(sets, wanted, random))
        indices, rows = features.draw_landmarks(sets, wanted, random)
        landmarks = Landmarks(self.kernel, indices, rows.astype(float))
        if callable(self.kernel):
            return landmarks
        auto = isinstance(self.gamma, str)
        self.gamma_ = 1 / features.shape[1] if auto else float(self.gamma)
        if self.gamma == "scale":
            pooled = pool_moments([features.moments(s, diagonal=True) for s in sets])
            within, between = pooled.variances, pooled.mean.var()
            if features.is_narrow_input:
                within = without_strays(within, landmarks.rows)
            # An offset moves no distance, so it must not set their scale.
            counted = between if between < _MOST_OFFSET_VARIANCE * within.mean() else 0
            self.gamma_ /= float(within.mean() + counted) or 1.0
        return replace(landmarks, options=(self.gamma_, self.degree, self.coef0))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags


@with_parameters
class IterativeKernelRanker(KernelRanker):
    """Declares the parameters of the kernel and of an iterative solver."""

    kernel: Kernel = "linear"
    gamma: float | str = "scale"
    degree: int = 3
    coef0: float = 1.0
    n_components: int | str | None = "auto"
    max_iter: int = 1000
    tol: float = 1e-4
    n_jobs: int | None = None
    random_state: Any = None
    verbose: int = 0
