"""UmAUC: ranking from unlabeled sets whose shares of positives are ordered."""

from numpy.typing import ArrayLike

from .._base import (
    NO_ORDER,
    LearningRanker,
    SetRanker,
    midpoint_intercept,
    shared_docs,
    with_parameters,
)
from .._core.data import Features
from .._core.linear import chance_of_no_order
from .._core.losses import Loss
from .._core.types import Array
from .._core.weak import OrderedSets, train
from .._labels import Labels
from .._utils.sklearn_private import StrOptions
from .._utils.warn import warn

_NO_ORDER_LEVEL = 0.01  # a greater p-value earns the warning; set by hand


@shared_docs
@with_parameters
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

    _constraints = {"pairing": [StrOptions({"cuts", "all_pairs"})]}
    # Any other loss visits every pair of sets at every step.
    _narrow_input_loss = "square"

    order: ArrayLike | None = None
    pairing: str = "cuts"
    loss: str | Loss = "auto"

    def _learn(self, features: Features, labeled: Labels) -> tuple[Array, Array]:
        supervision = OrderedSets(labeled.sets, self.pairing)
        learner = self._learner(features, supervision)
        collapsed = learner.collapsed
        if (
            collapsed
            and chance_of_no_order(collapsed, features.is_narrow_input)
            > _NO_ORDER_LEVEL
        ):
            warn(NO_ORDER.format("their means differ no more than chance explains"))
        fit = train(supervision, learner, max_rounds=0).model
        coef, set_means = self._model(fit, outer_only=False)
        self.sets_ = labeled.values
        self.set_scores_ = set_means + midpoint_intercept(set_means)
        return coef, set_means
