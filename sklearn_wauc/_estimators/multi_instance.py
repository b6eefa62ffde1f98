"""MultiInstanceAUC: ranking from labels on bags of rows."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._bag_labels import Bags, read_bag_ids, read_bags
from .._base import BinaryRanker
from .._convention import warn_if_swapped
from .._core.bags import balanced, keep_top_of_bags, top_rows
from .._core.features import Features
from .._core.losses.base import Loss
from .._core.sets import semi_supervised_terms
from .._core.types import Array, Matrix
from .._kernels import Kernel
from .._labels import LabeledSets, codes_of, group_by_label
from .._parameters import TRIM, shared_docs
from .._sklearn import StrOptions
from .._validation import check_same_length
from .._warn import warn
from ..metrics import bag_auc_score, bag_scores
from .learning import LearningRanker


@shared_docs
class MultiInstanceAUC(LearningRanker, BinaryRanker):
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
        "pooling": [StrOptions({"max", "mean"})],
        "trim_positive": [TRIM],
        "balance_bags": ["boolean"],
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

    def bag_decision_function(self, X: Matrix, bags: ArrayLike) -> Array:
        """Score bags, by `pooling` their rows' scores.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows.
        bags : array-like of shape (n_samples,) or (n_samples, 2)
            Their bag ids, or a y of [bag label, bag id].

        Returns
        -------
        ndarray of shape (n_bags,)
            In the order of ``numpy.unique`` of the ids.
        """
        return bag_scores(self.decision_function(X), bags, pooling=self.pooling)

    def deciding_rows(self, X: Matrix, bags: ArrayLike) -> Array:
        """Find each bag's highest-scored row.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows.
        bags : array-like of shape (n_samples,) or (n_samples, 2)
            Their bag ids, or a y of [bag label, bag id].

        Returns
        -------
        ndarray of shape (n_bags,)
            Row numbers in X, in the order of ``numpy.unique`` of the ids.
        """
        scores, (_, bag_of_row) = self.decision_function(X), read_bag_ids(bags)
        check_same_length("X", len(scores), len(bag_of_row))
        return top_rows(scores, bag_of_row)

    @shared_docs
    def score(
        self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return the AUC of the bags, warning if some were partly used in training.

        It is :func:`~sklearn_wauc.metrics.bag_auc_score` of `decision_function`.

        $score
        """
        scores = self.decision_function(X)
        auc = bag_auc_score(
            y, scores, pooling=self.pooling, sample_weight=sample_weight
        )
        self._warn_if_split(_roll_call(read_bags(y), scores))
        return auc

    def _read_labels(self, features: Features, y: Any, weights: Any) -> LabeledSets:
        self._bags_ = bags = read_bags(y)
        check_same_length("X", features.shape[0], len(bags.bag_of_row))
        labeled = group_by_label(
            bags.labels, bags.label_of_bag[bags.bag_of_row], weights
        )
        # A bag's rows are not independent, so the test takes one from each.
        firsts = np.unique(bags.bag_of_row, return_index=True)[1]
        sets = [rows[np.isin(rows.rows, firsts)] for rows in labeled.sets]
        if all(map(len, sets)):
            warn_if_swapped(features, LabeledSets(labeled.labels, sets, labeled.n_rows))
        if self.balance_bags and bags.ids is not None:
            return replace(labeled, sets=balanced(labeled.sets, bags.bag_of_row))
        return labeled

    def _fit(self, features: Features, labeled: LabeledSets) -> None:
        super()._fit(features, labeled)
        self._seen_ = _roll_call(self._bags_, self._scores(features))
        del self._bags_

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

    def _warn_if_split(self, tested: list[Array] | None) -> None:
        if tested is None or self._seen_ is None:
            return
        ids, *trained = self._seen_
        if (ids.dtype.kind in "biuf") != (tested[0].dtype.kind in "biuf"):
            return
        _, here, there = np.intersect1d(tested[0], ids, return_indices=True)
        labels, sizes, sums = (
            np.isclose(now[here], then[there])
            for now, then in zip(tested[1:], trained, strict=True)
        )
        # An id with another label means that the test bags were numbered afresh.
        if labels.all() and (n_split := np.sum(~(sizes & sums))):
            warn(
                f"{n_split} of these bags had other rows in the training data, which "
                "inflates the score. Keep bags whole, with "
                "cv=sklearn_wauc.model_selection.BagKFold(), and give different bags "
                "different ids."
            )


def _roll_call(bags: Bags, scores: Array) -> list[Array] | None:
    """Each bag's id, label, size and summed score: enough to know it again."""
    if bags.ids is None:
        return None
    return [
        bags.ids,
        np.take(codes_of(bags.labels), bags.label_of_bag),
        np.bincount(bags.bag_of_row),
        np.bincount(bags.bag_of_row, scores),
    ]
