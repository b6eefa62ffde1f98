"""MultiInstanceAUC: ranking from labels on bags of rows."""

from typing import Any

import numpy as np

from .._base import TRIM, BagRanker, Kernel, LearningRanker, shared_docs
from .._core.data import Features, semi_supervised_terms
from .._core.losses import Loss
from .._core.types import Array
from .._core.weak import keep_top_of_bags
from .._labels import LabeledSets


@shared_docs
class MultiInstanceAUC(BagRanker, LearningRanker):
    """Maximise AUC when only bags of rows are labelled.

    A bag is positive if any of its rows is. So the rows of positive bags are ranked
    over the rows of negative ones; then each positive bag's lowest-scored rows are
    trimmed, and the fit repeated.

    y has two columns, [bag label, bag id], which :func:`encode_bags` builds; with
    one column, each row is a bag. Label 0 marks an unlabeled bag.
    `decision_function` and `predict` work on rows, and `score` on bags.

    Parameters
    ----------
    pooling : {"max", "mean"}, default="max"
        A bag's score is its rows' highest, or their mean.
    trim_positive : float in [0, 1), default=0.4
        The share of each positive bag to drop. Without positive bags, the unlabeled
        ones are trimmed.
    balance_bags : bool, default=True
        Whether every bag weighs the same in training, as it does in the AUC. If
        false, every row does, so large bags dominate.
    $supervised_weight
    max_rounds : int, default=4
        The most times to trim and fit again.
    $loss
    $penalty
    $kernel
    $iteration
    $n_jobs
    $random_state
    $verbose

    Attributes
    ----------
    n_rounds_ : int
        How many times it trimmed.
    $learner_attributes
    $attributes
    $kernel_attributes

    Examples
    --------
    >>> from sklearn_wauc import MultiInstanceAUC, encode_bags
    >>> X, ids = [[0.1], [3.0], [0.2], [0.0], [2.5], [0.3]], [7, 7, 8, 8, 9, 9]
    >>> model = MultiInstanceAUC().fit(X, encode_bags([1, 1, -1, -1, 1, 1], ids))
    >>> model.deciding_rows(X, ids)
    array([1, 2, 4])
    """

    _constraints = {
        "trim_positive": [TRIM],
    }

    def __init__(
        self,
        *,
        pooling: str = "max",
        trim_positive: float = 0.4,
        balance_bags: bool = True,
        supervised_weight: float = 0.9,
        max_rounds: int = 4,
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
        self.pooling = pooling
        self.trim_positive = trim_positive
        self.balance_bags = balance_bags
        self.supervised_weight = supervised_weight
        self.max_rounds = max_rounds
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
        learner = self._learner(features, labeled.sets)
        terms = semi_supervised_terms(len(labeled.sets), self.supervised_weight)
        *lower, higher = learner.sets
        bag_of_row, share = self._bags_.bag_of_row, 1 - self.trim_positive
        trims = share < 1 and np.bincount(bag_of_row[higher.rows]).max() > 1
        coef, self.alpha_, self.n_rounds_ = learner.alternate(
            learner.square(learner.sets, terms),
            terms,
            lambda scores: (
                [*lower, keep_top_of_bags(higher, scores, bag_of_row, share)],
                terms,
            ),
            self.max_rounds if trims else 0,
        )
        return self._model(learner, coef, features, labeled.sets)
