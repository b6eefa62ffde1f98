"""MultiInstanceAUC: ranking from labels on bags of rows."""

from typing import Any

from .._base import TRIM, BagRanker, LearningRanker, shared_docs, with_parameters
from .._core.data import Features, semi_supervised_terms
from .._core.losses import Loss
from .._core.types import Array
from .._core.weak import BagLabels, train


@shared_docs
@with_parameters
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

    _for_raw_tables = "AutoBagAUC"
    _constraints = {"trim_positive": [TRIM]}

    pooling: str = "max"
    trim_positive: float = 0.4
    balance_bags: bool = True
    supervised_weight: float = 0.9
    max_rounds: int = 4
    loss: str | Loss = "auto"

    def _learn(self, features: Features, labeled: Any) -> tuple[Array, Array]:
        terms = semi_supervised_terms(len(labeled.sets), self.supervised_weight)
        kept = 1 - self.trim_positive
        supervision = BagLabels(labeled.sets, terms, labeled.bags.bag_of_row, kept)
        learner = self._learner(features, supervision)
        training = train(supervision, learner, self.max_rounds, self._report)
        self.n_rounds_ = training.n_rounds
        return self._model(training.model)
