"""Kernel models: the linear model on a feature map of landmark rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.metrics import pairwise
from sklearn.utils import Tags

from .._core.data import (
    Features,
    KernelRows,
    RowSet,
    choose_landmarks,
    counted,
    kernel_features,
    require_memory,
)
from .._core.types import Array, Matrix
from .._labels import LabeledSets
from .estimator import BaseRanker
from .validation import random_generator

Kernel: TypeAlias = str | Callable[[Matrix, Matrix], Matrix]

_AUTO_LANDMARKS = 1500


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
        measure = (
            pairwise.rbf_kernel if self.kernel == "rbf" else pairwise.laplacian_kernel
        )
        return measure(block, rows, gamma)

    @property
    def _centre(self) -> Array:
        return np.median(self.rows[:9], axis=0)


def _small_indices(X: Matrix) -> Matrix:
    """CSR with the 32-bit indices that scikit-learn's sparse distances need."""
    X = sparse.csr_array(X)
    index = partial(np.asarray, dtype=np.int32)
    return sparse.csr_array((X.data, index(X.indices), index(X.indptr)), X.shape)


class KernelRanker(BaseRanker):
    """Gives an estimator every kernel. Subclasses implement the linear ``_learn``."""

    kernel: Kernel
    gamma: float | str
    degree: int
    coef0: float
    n_components: int | str | None
    random_state: Any

    def _learn(self, features: Features, labeled: LabeledSets) -> tuple[Array, float]:
        """Return the coefficients and intercept of a linear model on ``features``."""
        raise NotImplementedError

    def _fit(self, features: Features, labeled: LabeledSets) -> None:
        if self.kernel == "linear":
            self._set_coef(*self._learn(features, labeled))
            return
        sets, (n_rows, width) = counted(labeled.sets), features.shape
        if self.kernel == "precomputed" and n_rows != width:
            raise ValueError(
                "With kernel='precomputed', X must be the square matrix of kernels "
                f"between the training rows; got shape {features.shape}."
            )
        count = self._count_landmarks(sum(map(len, sets)))
        indices = choose_landmarks(sets, count, random_generator(self.random_state))
        rows = None if self.kernel == "precomputed" else features.take(indices)
        self._set_landmarks(indices, rows, features, sets)
        self._learn_mapped(
            *kernel_features(self._kernel_rows(features), indices), labeled
        )

    def _learn_mapped(
        self, mapped: Features, whitener: Array, labeled: LabeledSets
    ) -> None:
        coef, intercept = self._learn(mapped, labeled)
        self.dual_coef_ = (whitener @ coef)[None]
        self.intercept_ = np.array([intercept])

    def _scores(self, features: Features) -> Array:
        if not hasattr(self, "dual_coef_"):
            return super()._scores(features)
        return self._kernel_rows(features).dot(self.dual_coef_[0]) + self.intercept_[0]

    def _kernel_rows(self, features: Features) -> Features:
        rows = KernelRows(features.source, self._landmarks_, self.n_components_)
        return replace(features, source=rows, from_kernel=True)

    def _count_landmarks(self, n_rows: int) -> int:
        wanted = _AUTO_LANDMARKS if self.n_components == "auto" else self.n_components
        count = min(int(wanted or n_rows), n_rows)
        require_memory(
            16 * count**2,
            f"A kernel model on {count:,} landmarks",
            "Set n_components to fewer, such as 2000.",
        )
        return count

    def _set_landmarks(
        self, indices: Array, rows: Matrix, features: Features, sets: list[RowSet]
    ) -> None:
        self.landmark_indices_, self.n_components_ = indices, len(indices)
        self._report(f"mapping rows onto {self.n_components_:,} landmarks")
        rows = None if rows is None else rows.astype(float)
        self._landmarks_ = Landmarks(self.kernel, indices, rows)
        if rows is None or callable(self.kernel):
            return
        auto = isinstance(self.gamma, str)
        self.gamma_ = 1 / features.shape[1] if auto else float(self.gamma)
        if self.gamma == "scale":
            first, *others = (features.moments(own, diagonal=True) for own in sets)
            pooled = sum(others, start=first)
            self.gamma_ /= float(pooled.variances.mean() + pooled.mean.var()) or 1.0
        options = self.gamma_, self.degree, self.coef0
        self._landmarks_ = replace(self._landmarks_, options=options)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags
