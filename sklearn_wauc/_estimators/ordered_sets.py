"""UmAUC: ranking from unlabeled sets whose shares of positives are ordered."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._base import BaseRanker
from .._core.features import Features
from .._core.losses.base import Loss
from .._core.ordered_sets import (
    chance_of_no_order,
    mean_noise,
    ordered_auc,
    ordered_terms,
)
from .._core.types import Array, Matrix
from .._docstrings import shared_docs
from .._kernels import Kernel
from .._labels import LabeledSets
from .._set_labels import read_sets, require_few_sets
from .._sklearn import StrOptions
from .._validation import check_same_length
from .._warn import warn
from .learning import LearningRanker

_NO_ORDER = (
    "Held-out rows show no order among the sets: {}. The ranking may be noise. Check "
    "that a greater id, or a later place in order, means more positives; or add rows."
)


class SetRanker(BaseRanker):
    """Reads and scores ordered sets."""

    order: ArrayLike | None

    @property
    def _pairing(self) -> str:
        return getattr(self, "pairing", "cuts")

    @shared_docs
    def score(
        self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return how well the sets are put in order.

        It is :func:`~sklearn_wauc.metrics.set_auc_score` of `decision_function`.

        $score
        """
        scores = self.decision_function(X)
        labeled = read_sets(y, self.order, sample_weight)
        check_same_length("X", len(scores), labeled.n_rows)
        auc = ordered_auc(scores, labeled.sets, self._pairing)
        noise = mean_noise(labeled.sets, ordered_terms(labeled.sets, self._pairing))
        if auc - 0.5 < 1.645 * np.sqrt(noise / 12):  # one-sided, at the 5% level
            warn(_NO_ORDER.format(f"their AUC, {auc:.3f}, is not above chance"))
        return auc

    def _read_labels(self, features: Features, y: Any, weights: Any) -> LabeledSets:
        labeled = read_sets(y, self.order, weights)
        check_same_length("X", features.shape[0], labeled.n_rows)
        require_few_sets(len(labeled.sets), features.shape[1])
        return labeled

    def _classes(self, labeled: LabeledSets) -> Array:
        return np.array([-1, 1])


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
            warn(_NO_ORDER.format("their means differ no more than chance explains"))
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
