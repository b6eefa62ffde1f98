"""SAMPURA: an ensemble over random halves of the unlabeled rows."""

from typing import Any

import numpy as np

from .._base import (
    COUNT,
    BinaryRanker,
    Kernel,
    KernelRanker,
    seeded_generator,
    shared_docs,
)
from .._core.data import Features, semi_supervised_terms, serial_blas
from .._core.linear import (
    MEMBER_TERMS,
    Members,
    Solution,
    SquareProblem,
    auto_alpha,
    draw_halves,
    member_sets,
)
from .._core.types import Array
from .._labels import LabeledSets

# The members have twice SAMULT's terms, and U's mean is a weak signal.
_ALPHA_FACTOR = 8


@shared_docs
class SAMPURA(KernelRanker, BinaryRanker):
    """Average square-loss rankers that each guess at the unlabeled rows at random.

    Each member splits U into halves U+ and U-, and minimises::

        R(P and U+, N) + R(P, N and U-) + alpha * ||w||^2

    with ``R`` as for :class:`SAMULT`. All members share one factorisation. With only
    two of the sets there is nothing to split, and the model is SAMULT's.

    Parameters
    ----------
    n_estimators : int, default=20
        The number of members.
    alpha : float >= 0 or "auto", default="auto"
        The L2 penalty. ``"auto"`` is eight times :class:`SAMULT`'s.
    $kernel
    max_iter : int, default=1000
        The most steps of the solver.
    tol : float, default=1e-10
        The solver stops once its residual has shrunk by this factor.
    $n_jobs
    $random_state
    $verbose

    Attributes
    ----------
    alpha_ : float
        The penalty used.
    partitions_ : ndarray of shape (n_estimators, n_unlabeled)
        For each member and unlabeled row of positive weight, whether the row is in
        U+; with whole-number weights, what fraction of its copies are. It has no
        columns unless all three sets are present.
    $attributes
    $kernel_attributes

    References
    ----------
    Z. Xie and M. Li, "Semi-Supervised AUC Optimization without Guessing Labels of
    Unlabeled Data", AAAI 2018.

    Examples
    --------
    >>> from sklearn_wauc import SAMPURA
    >>> X = [[2.0], [3.0], [0.5], [2.5], [0.0], [1.0]]
    >>> SAMPURA(random_state=0).fit(X, [1, 1, 0, 0, -1, -1]).predict([[0.2], [2.8]])
    array([-1,  1])
    """

    _constraints = {"n_estimators": [COUNT]}

    def __init__(
        self,
        *,
        n_estimators: int = 20,
        alpha: float | str = "auto",
        kernel: Kernel = "linear",
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 1.0,
        n_components: int | str | None = "auto",
        max_iter: int = 1000,
        tol: float = 1e-10,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.alpha = alpha
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.n_components = n_components
        self.max_iter = max_iter
        self.tol = tol
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def _takes_all_moments(self) -> bool:
        return self.kernel == "linear"

    def _learn(self, features: Features, labeled: LabeledSets) -> tuple[Array, float]:
        problem = SquareProblem(features, labeled.sets)
        terms = semi_supervised_terms(len(labeled.sets))
        if self.alpha == "auto":
            factor = _ALPHA_FACTOR if len(labeled.sets) == 3 else 1
            self.alpha_ = factor * auto_alpha(problem.moments, terms)
        else:
            self.alpha_ = float(self.alpha)
        if len(labeled.sets) == 2:
            self.partitions_: Array = np.zeros((self.n_estimators, 0), dtype=bool)
            solution = problem.solve(terms, self.alpha_, self._stopping())
        else:
            random = seeded_generator(self.random_state)
            self.partitions_ = draw_halves(labeled.sets[1], self.n_estimators, random).T
            solution = self._solve_together(problem) or self._solve_each(problem)
        self._record(solution)
        return solution.coef, problem.intercept(solution.coef)

    def _solve_together(self, problem: SquareProblem) -> Solution | None:
        if problem.space.is_wide:
            return None
        data = problem.space, problem.sets[1], problem.scatters, self.partitions_.T
        with serial_blas():
            found = Members(*data, self.alpha_).solve(self._stopping())
        if found is None:
            return None
        return Solution(
            problem.lift(found.coef.mean(axis=0)), found.n_iter, found.converged
        )

    def _solve_each(self, problem: SquareProblem) -> Solution:
        total, n_iter, converged = np.zeros(problem.space.shape[1]), 0, True
        for upper in self.partitions_:
            member = SquareProblem(problem.space, member_sets(problem.sets, upper))
            found = member.solve(MEMBER_TERMS, self.alpha_, self._stopping())
            total += found.coef
            n_iter, converged = max(n_iter, found.n_iter), converged and found.converged
        return Solution(problem.lift(total / self.n_estimators), n_iter, converged)
