"""SAMPURA: an ensemble over random halves of the unlabeled rows."""

import numpy as np

from .._base import (
    COUNT,
    BinaryRanker,
    IterativeKernelRanker,
    seeded_generator,
    shared_docs,
    with_parameters,
)
from .._core.data import Features, mean_scores, semi_supervised_terms, serial_blas
from .._core.linear import (
    MEMBER_TERMS,
    MemberSystems,
    Ridge,
    Solution,
    auto_alpha,
    draw_partitions,
    member_sets,
)
from .._core.types import Array
from .._labels import Labels

# The members have twice SAMULT's terms, and U's mean is a weak signal.
_ALPHA_FACTOR = 8  # trials favoured 4 to 16 times `noise_alpha`


@shared_docs
@with_parameters
class SAMPURA(IterativeKernelRanker, BinaryRanker):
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
    $scales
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

    n_estimators: int = 20
    alpha: float | str = "auto"
    tol: float = 1e-10

    def _takes_all_moments(self) -> bool:
        return self.kernel == "linear"

    def _learn(self, features: Features, labeled: Labels) -> tuple[Array, Array]:
        ridge = self._ridge(features, labeled.sets, self.alpha == "auto")
        terms = semi_supervised_terms(len(labeled.sets))
        if self.alpha == "auto":
            factor = _ALPHA_FACTOR if len(labeled.sets) == 3 else 1
            self.alpha_ = factor * auto_alpha(ridge.scaled_moments, terms)
        else:
            self.alpha_ = float(self.alpha)
        if len(labeled.sets) == 2:
            self.partitions_: Array = np.zeros((self.n_estimators, 0), dtype=bool)
            solution = ridge.solve(terms, self.alpha_, self._stopping())
        else:
            random = seeded_generator(self.random_state)
            self.partitions_ = draw_partitions(
                labeled.sets[1], self.n_estimators, random
            ).T
            solution = self._solve_together(ridge) or self._solve_each(ridge)
        self._record(solution)
        return solution.coef, mean_scores(ridge.moments, solution.coef)

    def _solve_together(self, ridge: Ridge) -> Solution | None:
        if ridge.space.is_wide:
            return None
        data = ridge.space, ridge.sets[1], ridge.scatters, self.partitions_.T
        with serial_blas():
            found = MemberSystems(*data, self.alpha_).solve(self._stopping())
        if found is None:
            return None
        return Solution(
            ridge.lift(found.coef.mean(axis=0)), found.n_iter, found.converged
        )

    def _solve_each(self, ridge: Ridge) -> Solution:
        total, n_iter, converged = np.zeros(ridge.space.shape[1]), 0, True
        for upper in self.partitions_:
            member = Ridge(ridge.space, member_sets(ridge.sets, upper))
            found = member.solve(MEMBER_TERMS, self.alpha_, self._stopping())
            total += found.coef
            n_iter, converged = max(n_iter, found.n_iter), converged and found.converged
        return Solution(ridge.lift(total / self.n_estimators), n_iter, converged)
