"""NeuralWSAUC: a network from clean, noisy, positive-only, few or bag labels."""

from typing import Any

import numpy as np
from torch import nn

from .._base import SHARE, BagRanker, shared_docs, with_parameters
from .._core.curves import auc
from .._core.data import RowSet, join
from .._core.losses import Loss
from .._core.weak import fit_mixture, pool
from .._estimators.wsauc import WSAUC
from .._labels import NEGATIVE, given_shares, trimmed_shares
from ._base import NETWORK_CONSTRAINTS, NeuralRanker
from ._losses.pairwise import PairwiseAUCLoss
from ._network import Rows
from ._training import Objective, Trainer

_MOST_TRIMMED = 0.9
# Correct rows, once trimmed, come to look wrong, so too high an estimate keeps rising.
_SHARE_OF_ESTIMATE = 0.75  # so only this much is trimmed; set by hand


@shared_docs
@with_parameters
class NeuralWSAUC(BagRanker, NeuralRanker):
    """Train a network for AUC on clean, noisy, positive-only, few or bag labels.

    After the warm-up, each batch drops the rows that look mislabelled, which
    maximises the reversed partial AUC. y is as for :class:`~sklearn_wauc.WSAUC`, or
    [bag label, bag id] as for :class:`~sklearn_wauc.MultiInstanceAUC`.

    Parameters
    ----------
    loss : str or Loss, default="auto"
        As for :func:`~sklearn_wauc.losses.get_loss`. ``"auto"`` is ``"square"``.
    trim_positive : float in [0, 1) or "auto", default="auto"
        The share of the positives to drop, lowest scores first. ``"auto"`` estimates
        it at every epoch from the held-out rows, and on clear evidence trims three
        quarters of that.
    trim_negative : float in [0, 1) or "auto", default="auto"
        The same for the negatives, highest scores first. Negative bags are trusted.
    unlabeled_prior : float in [0, 1], "auto" or None, default="auto"
        The share of positives among the unlabeled rows, by which they are trimmed.
        ``"auto"`` estimates it, and ``None`` leaves them whole.
    supervised_weight : float in [0, 1], default=0.5
        With all three sets, the weight of ranking positives over negatives. The rest
        goes to the two terms with the trimmed unlabeled rows.
    pooling : {"max", "mean"}, default="max"
        A bag's score is its rows' highest, or their mean.
    balance_bags : bool, default=True
        Whether every bag weighs the same in training.
    $network

    Attributes
    ----------
    loss_ : str or Loss
        The loss used.
    trim_positive_, trim_negative_ : float
        The shares given, or those estimated in the last epoch.
    unlabeled_prior_ : float or None
        The prior of the last epoch; ``None`` if none applies.
    $network_attributes

    References
    ----------
    Z. Xie, "Weakly Labeled AUC Optimization", thesis, Nanjing University, 2023,
    chapter 4.

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> from sklearn_wauc.datasets import flip_labels
    >>> from sklearn_wauc.neural import NeuralWSAUC
    >>> X, truth = make_circles(600, noise=0.1, factor=0.4, random_state=0)
    >>> y = flip_labels(truth, rate=0.2, random_state=0)
    >>> NeuralWSAUC(random_state=0).fit(X, y).score(X, truth) > 0.98
    True
    """

    _constraints = (
        NETWORK_CONSTRAINTS | WSAUC._constraints | {"supervised_weight": [SHARE]}
    )

    loss: str | Loss = "auto"
    trim_positive: float | str = "auto"
    trim_negative: float | str = "auto"
    unlabeled_prior: float | str | None = "auto"
    supervised_weight: float = 0.5
    pooling: str = "max"
    balance_bags: bool = True

    def _objectives(self, labeled: Any) -> tuple[Objective, Objective]:
        self.loss_ = "square" if self.loss == "auto" else self.loss
        shares = dict(
            zip(labeled.codes, given_shares(self, labeled.codes), strict=True)
        )
        self._shares_, self._trusted_ = shares, labeled.bags.ids is not None
        if labeled.bags.ids is not None and shares.get(NEGATIVE) == "auto":
            shares[NEGATIVE] = 0.0
        plain, main = (
            PairwiseAUCLoss(self.loss_, supervised_weight=self.supervised_weight)
            for _ in range(2)
        )
        return Objective(plain), Objective(main)

    def _judge(self, scorer: nn.Module, data: Rows, held: Any) -> float:
        if held.bags.ids is None:
            return super()._judge(scorer, data, held)
        rows, scores = join(held.sets).rows, self._scores_of(scorer, data, held.sets)
        pooled = pool(scores[rows], held.units(rows), self.pooling)
        low, high = (RowSet(np.unique(held.units(side.rows))) for side in held.outer)
        return auc(pooled, high, low)

    def _prepare(
        self, objective: Objective, trainer: Trainer, sets: list[RowSet], epoch: int
    ) -> None:
        codes, given, mixture = list(self._shares_), list(self._shares_.values()), None
        if "auto" in given and len(sets) == len(given):
            scores = self._scores_of(trainer.scorer, trainer.data, sets)
            mixture = fit_mixture(scores, sets, given)
            # The evidence fades as the network learns the wrong labels by heart.
            self._trusted_ |= mixture.shows_wrong_labels
        found = trimmed_shares(codes, given, mixture, self._trusted_, _MOST_TRIMMED)
        self.trim_positive_, self.trim_negative_, self.unlabeled_prior_ = found
        loss: Any = objective.loss
        loss.unlabeled_prior = self.unlabeled_prior_
        for name in "trim_positive", "trim_negative":
            factor = _SHARE_OF_ESTIMATE if getattr(self, name) == "auto" else 1
            setattr(loss, name, factor * getattr(self, f"{name}_"))
