"""UmAUC: ranking from unlabeled sets whose shares of positives are ordered."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._base import NO_ORDER, Kernel, LearningRanker, SetRanker, shared_docs
from .._core.data import Features
from .._core.linear import chance_of_no_order
from .._core.losses import Loss
from .._core.types import Array
from .._core.weak import ordered_terms
from .._labels import LabeledSets
from .._utils.sklearn_private import StrOptions
from .._utils.warn import warn


@shared_docs
class UmAUC(SetRanker, LearningRanker):
    """Maximise AUC with no labels, from sets with different shares of positives.

    y is each row's set, and a greater id means a greater share of positives. Only
    the order is used, so known rates can serve as ids. It warns if rows, left out
    of the fit or given to `score`, show no such order.

    Parameters
    ----------
    order : array-like, default=None
        The ids from the lowest share to the highest; needed if they are names.
    pairing : {"cuts", "all_pairs"}, default="cuts"
        ``"cuts"`` ranks the rows above each of the m - 1 cuts of the order over those
        below it. ``"all_pairs"`` gives every pair of sets the same weight.
    $loss
    $penalty
    $kernel
    $iteration
    $n_jobs
    $random_state
    $verbose

    Attributes
    ----------
    sets_ : ndarray of shape (n_sets,)
        The ids, from the lowest share to the highest.
    set_scores_ : ndarray of shape (n_sets,)
        Each set's mean training score, which should rise.
    $learner_attributes
    $attributes
    $kernel_attributes

    References
    ----------
    Z. Xie, "Weakly Labeled AUC Optimization", thesis, Nanjing University, 2023,
    chapter 5.

    Examples
    --------
    >>> from sklearn_wauc import UmAUC
    >>> from sklearn_wauc.datasets import make_gaussian_ranking, make_sets
    >>> X, truth = make_gaussian_ranking(4000, auc=0.9, random_state=0)
    >>> rows, rates, _ = make_sets(X, truth, priors=[0.2, 0.4, 0.7], random_state=0)
    >>> round(UmAUC().fit(rows, rates).score(X, truth), 1)
    0.9
    """

    _constraints = {
        "pairing": [StrOptions({"cuts", "all_pairs"})],
    }
    # Any other loss visits every pair of sets at every step.
    _tabular_loss = "square"

    def __init__(
        self,
        *,
        order: ArrayLike | None = None,
        pairing: str = "cuts",
        loss: str | Loss = "auto",
        penalty: str = "adaptive",
        alpha: float | str = "auto",
        damp_outliers: bool | str = "auto",
        kernel: Kernel = "linear",
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 1.0,
        n_components: int | str | None = "auto",
        max_iter: int = 1000,
        tol: float = 1e-4,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.order = order
        self.pairing = pairing
        self.loss = loss
        self.penalty = penalty
        self.alpha = alpha
        self.damp_outliers = damp_outliers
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

    def _learn(self, features: Features, labeled: LabeledSets) -> tuple[Array, float]:
        terms = ordered_terms(labeled.sets, self.pairing)
        learner = self._learner(features, labeled.sets, terms)
        if (
            learner.collapsed
            and chance_of_no_order(learner.pooled, learner.collapsed, features.is_table)
            > 0.01
        ):
            warn(NO_ORDER.format("their means differ no more than chance explains"))
        ridge = learner.square(learner.sets, terms)
        solution = learner.result(learner.finish(learner.sets, terms, ridge))
        self._record(solution)
        scores = features.dot(solution.coef)
        means = np.array([rows.mean(scores) for rows in labeled.sets])
        intercept = -float(means[0] + means[-1]) / 2
        self.sets_ = labeled.labels
        self.set_scores_ = means + intercept
        self.alpha_ = ridge.alpha
        return solution.coef, intercept
