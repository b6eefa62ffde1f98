"""NeuralWSAUC: a network from clean, noisy, positive-only, few or bag labels."""

from typing import Any

import numpy as np
from torch import nn

from .._base import SHARE, BagRanker, shared_docs
from .._core.curves import auc
from .._core.data import RowSet, join
from .._core.losses import Loss
from .._core.types import Array
from .._core.weak import fit_mixture, pool
from .._estimators.wsauc import WSAUC
from .._labels import NEGATIVE, POSITIVE, UNLABELED, LabeledSets, given_shares
from ._base import NETWORK_CONSTRAINTS, NeuralRanker
from ._losses.pairwise import PairwiseAUCLoss
from ._network import Rows
from ._training import Objective, Trainer

_MOST_TRIMMED = 0.9


@shared_docs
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
        it at every epoch from the held-out rows, and trims only on clear evidence.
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
        The shares trimmed in the last epoch.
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

    def __init__(
        self,
        *,
        loss: str | Loss = "auto",
        trim_positive: float | str = "auto",
        trim_negative: float | str = "auto",
        unlabeled_prior: float | str | None = "auto",
        supervised_weight: float = 0.5,
        pooling: str = "max",
        balance_bags: bool = True,
        module: Any = None,
        scale: bool = True,
        optimizer: str = "adam",
        learning_rate: float | str = "auto",
        alpha: float | str = "auto",
        batch_size: int | str = "auto",
        max_iter: int = 100,
        warm_up: int = 2,
        compositional: bool = False,
        early_stopping: bool = True,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 10,
        tol: float = 1e-4,
        device: Any = "cpu",
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.loss = loss
        self.trim_positive = trim_positive
        self.trim_negative = trim_negative
        self.unlabeled_prior = unlabeled_prior
        self.supervised_weight = supervised_weight
        self.pooling = pooling
        self.balance_bags = balance_bags
        self.module = module
        self.scale = scale
        self.optimizer = optimizer
        self.learning_rate = learning_rate
        self.alpha = alpha
        self.batch_size = batch_size
        self.max_iter = max_iter
        self.warm_up = warm_up
        self.compositional = compositional
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.tol = tol
        self.device = device
        self.random_state = random_state
        self.verbose = verbose

    def _objectives(self, labeled: LabeledSets) -> tuple[Objective, Objective]:
        self.loss_ = "square" if self.loss == "auto" else self.loss
        shares = dict(
            zip(labeled.codes, given_shares(self, labeled.codes), strict=True)
        )
        if self._bags_.ids is not None and shares.get(NEGATIVE) == "auto":
            shares[NEGATIVE] = 0.0
        self._shares_, self._trusted_ = shares, self._bags_.ids is not None
        plain, own = (
            PairwiseAUCLoss(self.loss_, supervised_weight=self.supervised_weight)
            for _ in range(2)
        )
        return Objective(plain), Objective(own)

    def _units(self, rows: Array) -> Array:
        return self._bags_.bag_of_row[rows]

    def _judge(self, scorer: nn.Module, data: Rows, sets: list[RowSet]) -> float:
        if self._bags_.ids is None:
            return super()._judge(scorer, data, sets)
        rows, scores = join(sets).rows, self._scores_of(scorer, data, sets)
        pooled = pool(scores[rows], self._units(rows), self.pooling)
        high, low = (RowSet(np.unique(self._units(sets[k].rows))) for k in (-1, 0))
        return auc(pooled, high, low)

    def _prepare(
        self, objective: Objective, trainer: Trainer, sets: list[RowSet], epoch: int
    ) -> None:
        given = self._shares_
        shares = {code: s for code, s in given.items() if isinstance(s, float)}
        if "auto" in given.values() and len(sets) == len(given):
            scores = self._scores_of(trainer.scorer, trainer.data, sets)
            mixture = fit_mixture(scores, sets, [shares.get(code) for code in given])
            # The evidence fades as the network learns the wrong labels by heart.
            self._trusted_ |= mixture.shows_wrong_labels
            for code, found in zip(given, mixture.shares.tolist(), strict=True):
                if given[code] == "auto" and (self._trusted_ or code == UNLABELED):
                    low = 1 - _MOST_TRIMMED if code == POSITIVE else 0
                    high = 1 if code == POSITIVE else _MOST_TRIMMED
                    shares[code] = min(max(found, low), high)
        self.trim_positive_ = round(1 - shares.get(POSITIVE, 1.0), 15)
        self.trim_negative_ = shares.get(NEGATIVE, 0.0)
        self.unlabeled_prior_ = shares.get(UNLABELED)
        for name in "trim_positive", "trim_negative", "unlabeled_prior":
            setattr(objective.loss, name, getattr(self, f"{name}_"))
