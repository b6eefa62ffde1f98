"""SAMULT: semi-supervised AUC maximisation in closed form."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.metaestimators import available_if

from .._base import (
    BinaryRanker,
    IterativeKernelRanker,
    check_features,
    shared_docs,
    with_parameters,
)
from .._core.data import (
    DIRECT_LIMIT,
    Features,
    Moments,
    Terms,
    mean_scores,
    require_memory,
    row_counts,
    semi_supervised_terms,
)
from .._core.linear import Solution, auto_alpha, even_scales, solve_moments
from .._core.streams import History, faded
from .._core.types import Array, Matrix
from .._labels import Labels, StreamLabels, refuse_picked_stream


def _is_linear(estimator: "SAMULT") -> bool:
    if estimator.kernel != "linear":
        raise AttributeError("partial_fit needs kernel='linear'; otherwise use fit.")
    return True


@shared_docs
@with_parameters
class SAMULT(IterativeKernelRanker, BinaryRanker):
    """Maximise AUC in closed form from positive, negative and unlabeled rows.

    With ``R(A, B)`` the mean of ``(1 - f(a) + f(b)) ** 2`` over all pairs of rows
    from the sets A and B, and ``g`` the `supervised_weight`, it minimises::

        g * R(P, N) + (1 - g) * (R(P, U) + R(U, N)) + alpha * ||w||^2

    With only two of the sets, their one term has weight 1. No class prior is
    needed. The penalty treats all columns alike, so standardise them first.

    Parameters
    ----------
    alpha : float >= 0 or "auto", default="auto"
        The L2 penalty. ``"auto"`` chooses it from the sets' means and covariances.
    $supervised_weight
    $half_life
    $kernel
    $iteration
    $n_jobs
    $random_state
    $verbose

    Attributes
    ----------
    alpha_ : float
        The penalty used.
    $scales
    $attributes
    $kernel_attributes

    References
    ----------
    Z. Xie and M. Li, "Semi-Supervised AUC Optimization without Guessing Labels of
    Unlabeled Data", AAAI 2018.

    Examples
    --------
    >>> from sklearn_wauc import SAMULT
    >>> X = [[2.0], [3.0], [0.5], [2.5], [0.0], [1.0]]
    >>> model = SAMULT().fit(X, [1, 1, 0, 0, -1, -1])
    >>> model.predict([[0.2], [2.8]])
    array([-1,  1])
    """

    alpha: float | str = "auto"
    supervised_weight: float = 0.9
    half_life: float | None = None
    # A stream saved in format 1 goes on by the rule that it began with.
    _evens_columns_ = False

    @available_if(_is_linear)
    @shared_docs
    def partial_fit(
        self,
        X: Matrix,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Add rows. The model equals one `fit` on all the rows given so far.

        $partial_fit
        """
        with self._transaction():
            first = not hasattr(self, "classes_")
            features = check_features(self, X, reset=first)
            width = features.shape[1]
            require_memory(
                10 * width**2,
                f"partial_fit on {width:,} columns",
                "Use fit, which needs no scatter matrix, or fewer columns.",
            )
            if not first and not hasattr(self, "_history_"):
                raise ValueError(
                    "partial_fit cannot go on from a fit with a kernel or on over "
                    f"{DIRECT_LIMIT} columns, which keeps no scatter matrices. Give "
                    "every chunk to partial_fit on a new SAMULT."
                )
            chunk = self._read_chunk(features, y, sample_weight)
            self._set_coef(*self._absorb(features, chunk, classes))
            if -1 in chunk.values.tolist():
                self._check_for_picked(len(chunk.sets[0]))
        return self

    def _check_for_picked(self, n_new_negatives: int) -> None:
        if len(moments := self._history_.moments(self._labels_.seen.tolist())) == 3:
            variances = moments[1].variances
            units = np.where(variances > 0, variances, np.inf) ** -0.5
            means = np.array([m.mean * units for m in moments])
            sizes = row_counts([m.size for m in moments])
            refuse_picked_stream(lambda: means, sizes, n_new_negatives)

    def _takes_all_moments(self) -> bool:
        return self.kernel == "linear"

    def _learn(self, features: Features, labeled: Labels) -> tuple[Array, Array]:
        if features.is_narrow_input:
            return self._absorb(features, labeled, None)
        sets = [faded(rows, self.half_life) for rows in labeled.sets]
        ridge = self._ridge(features, sets, self.alpha == "auto")
        terms = self._choose(ridge.scaled_moments)
        return self._finish(
            ridge.solve(terms, self.alpha_, self._stopping()), ridge.moments
        )

    def _absorb(
        self, features: Features, chunk: Labels, classes: Any
    ) -> tuple[Array, Array]:
        """Merge the chunk into the kept moments, and solve."""
        if not hasattr(self, "_history_"):
            self._labels_: StreamLabels = StreamLabels()
            self._history_: History = History()
            self._evens_columns_ = True
        self._labels_ = self._labels_.extend(chunk, classes)
        self.classes_ = self._labels_.classes
        self._history_ = self._history_.extend(
            features, chunk.values.tolist(), chunk.sets, self.half_life
        )
        moments = self._history_.moments(self._labels_.seen.tolist())
        if len(moments) < 2:
            return self._finish(Solution(np.zeros(features.shape[1]), 0), moments)
        scales = np.ones(features.shape[1])
        if self.alpha == "auto" and self._evens_columns_:
            scales = self.column_scales_ = even_scales(moments)
        scaled = [m.project(scales) for m in moments]
        coef = solve_moments(scaled, self._choose(scaled), self.alpha_)
        return self._finish(Solution(scales * coef), moments)

    def _choose(self, moments: list[Moments]) -> Terms:
        terms = semi_supervised_terms(len(moments), self.supervised_weight)
        auto = self.alpha == "auto"
        self.alpha_ = auto_alpha(moments, terms) if auto else float(self.alpha)
        return terms

    def _finish(
        self, solution: Solution, moments: list[Moments]
    ) -> tuple[Array, Array]:
        self._record(solution)
        return solution.coef, mean_scores(moments, solution.coef)
