"""SAMULT: semi-supervised AUC maximisation in closed form."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from .._base import BinaryRanker
from .._core.features import Features
from .._core.iterative import Solution, solve_square_iteratively
from .._core.memory import require_memory
from .._core.moments import Moments
from .._core.ridge_path import auto_alpha
from .._core.row_space import row_space
from .._core.sets import Terms, semi_supervised_terms
from .._core.square import (
    DIRECT_LIMIT,
    mean_gaps,
    midpoint_intercept,
    solve_square,
    within_covariance,
)
from .._core.types import Array, Matrix
from .._labels import LabeledSets, classes_of
from .._parameters import shared_docs
from .._stream_labels import declared_labels, extend_labels
from .._validation import check_features


@shared_docs
class SAMULT(BinaryRanker):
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
    $iteration
    $n_jobs
    $verbose

    Attributes
    ----------
    alpha_ : float
        The penalty used.
    $attributes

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

    _labels_: Array

    def __init__(
        self,
        *,
        alpha: float | str = "auto",
        supervised_weight: float = 0.9,
        max_iter: int = 1000,
        tol: float = 1e-4,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.alpha = alpha
        self.supervised_weight = supervised_weight
        self.max_iter = max_iter
        self.tol = tol
        self.n_jobs = n_jobs
        self.verbose = verbose

    def partial_fit(
        self,
        X: Matrix,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Add rows. The model equals one `fit` on all the rows given so far.

        A chunk may be one row or one class. Until two sets have been seen, every
        score is zero. A refused chunk changes nothing.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The new rows.
        y : array-like of shape (n_samples,)
            Their labels, coded as in `fit`.
        classes : array-like, default=None
            Optionally, the labels to expect; any other is then refused.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight of k counts as k copies of the row.

        Returns
        -------
        self
            The updated estimator.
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
            if not first and not hasattr(self, "_moments_"):
                raise ValueError(
                    f"fit keeps no scatter matrices beyond {DIRECT_LIMIT} columns, so "
                    "partial_fit cannot go on from it. Give all the chunks to "
                    "partial_fit on a new SAMULT."
                )
            chunk = self._read_labels(features, y, sample_weight)
            declared = declared_labels(classes, getattr(self, "_declared_", None))
            seen = chunk.labels if first else self._labels_
            self._labels_ = extend_labels(seen, chunk.labels, declared)
            self._declared_ = declared
            self.classes_ = classes_of(
                self._labels_
                if declared is None or len(self._labels_) > 1
                else declared
            )
            if not len(self.classes_):
                chunk.require_two()
            self._absorb(features, chunk)
        return self

    def _takes_all_moments(self) -> bool:
        return True

    def _fit(self, features: Features, labeled: LabeledSets) -> None:
        n_rows, width = features.shape
        if width <= DIRECT_LIMIT:
            self._labels_ = labeled.labels
            self._absorb(features, labeled)
            return
        moments = [features.moments(rows, diagonal=True) for rows in labeled.sets]
        terms = self._choose(moments)
        if n_rows <= DIRECT_LIMIT:
            small, lift = row_space(features)
            dual = [small.moments(rows) for rows in labeled.sets]
            solution = Solution(lift(self._solve(dual, terms).coef))
        else:
            solution = solve_square_iteratively(
                features, labeled.sets, moments, terms, self.alpha_, self._stopping()
            )
        self._keep(solution, moments)

    def _absorb(self, features: Features, chunk: LabeledSets) -> None:
        """Merge the chunk into the kept moments, and solve."""
        kept: dict[object, Moments] = dict(getattr(self, "_moments_", {}))
        for label, rows in zip(chunk.labels.tolist(), chunk.sets, strict=True):
            new = features.moments(rows)
            kept[label] = kept[label] + new if label in kept else new
        self._moments_ = kept
        moments = [kept[label] for label in self._labels_.tolist()]
        if len(moments) < 2:
            self.n_iter_ = 0
            self._set_coef(np.zeros(features.shape[1]), 0.0)
        else:
            self._keep(self._solve(moments, self._choose(moments)), moments)

    def _choose(self, moments: list[Moments]) -> Terms:
        terms = semi_supervised_terms(len(moments), self.supervised_weight)
        self.alpha_ = (
            auto_alpha(moments, terms, len(moments[0].mean))
            if self.alpha == "auto"
            else float(self.alpha)
        )
        return terms

    def _solve(self, moments: list[Moments], terms: Terms) -> Solution:
        within = within_covariance(moments, terms.spread)
        return Solution(solve_square(within, mean_gaps(moments), terms, self.alpha_))

    def _keep(self, solution: Solution, moments: list[Moments]) -> None:
        self._record(solution)
        self._set_coef(solution.coef, midpoint_intercept(moments, solution.coef))
