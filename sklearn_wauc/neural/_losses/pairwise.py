"""Any loss of the NumPy core, with trimming, on a network's scores."""

from typing import Any

import numpy as np
from torch import Tensor

from ..._core.data import RowSet
from ..._core.losses import Loss, get_loss, risk_of_scores
from ..._core.types import Array
from ..._core.weak import class_part, split_terms
from ..._labels import check_share
from ..._utils.warn import warn
from .base import BatchLoss, like, read_batch, row_sets, to_numpy

_LARGEST = 1e15  # so that the exponential loss's squared slope fits a float32


class PairwiseAUCLoss(BatchLoss):
    """The mean loss over all pairs of a batch, after reversed-partial-AUC trimming.

    Call it as ``loss(scores, y, sample_weight=None)``, with y coded +1, -1 and 0.
    No pairs are listed: the scores go to the CPU, where the core gives their exact
    gradient, so there is no second derivative. With no pairs the loss is zero.

    Parameters
    ----------
    loss : str or Loss, default="square"
        As for :func:`~sklearn_wauc.losses.get_loss`.
    trim_positive, trim_negative : float in [0, 1), default=0
        The share to drop of the lowest-scored positives, and of the highest-scored
        negatives.
    unlabeled_prior : float in [0, 1], default=None
        The share of positives among the unlabeled rows. It is trimmed off their top
        where they rank low, and the rest off their bottom where they rank high.
    supervised_weight : float in [0, 1], default=0.9
        With all three sets, the weight of ranking positives over negatives.

    Examples
    --------
    >>> import torch
    >>> from sklearn_wauc.neural import PairwiseAUCLoss
    >>> PairwiseAUCLoss("hinge")(torch.tensor([2.0, 0.5, 0.0]), [1, 1, -1])
    tensor(0.2500)
    """

    def __init__(
        self,
        loss: str | Loss = "square",
        *,
        trim_positive: float = 0.0,
        trim_negative: float = 0.0,
        unlabeled_prior: float | None = None,
        supervised_weight: float = 0.9,
    ) -> None:
        super().__init__()
        self.loss = get_loss(loss)
        self.trim_positive = check_share(trim_positive, "trim_positive")
        self.trim_negative = check_share(trim_negative, "trim_negative")
        if 1 in (trim_positive, trim_negative):
            raise ValueError("Trimming a whole set leaves no pairs. Trim less than 1.")
        if unlabeled_prior is not None:
            check_share(unlabeled_prior, "unlabeled_prior")
        self.unlabeled_prior = unlabeled_prior
        self.supervised_weight = check_share(supervised_weight, "supervised_weight")

    def _of_batch(self, scores: Tensor, y: Any, sample_weight: Any) -> Tensor:
        columns, masses = read_batch(scores, y, sample_weight)
        values = to_numpy(columns).ravel()
        if not np.isfinite(values).all():
            return columns.sum() * np.nan
        sets, weight = self._trimmed(values, masses), self.supervised_weight
        weight, rest = (weight, 1 - weight) if masses.any(axis=1).all() else (1, 1)
        terms = split_terms(sets, weight, rest)
        value, slopes = risk_of_scores(values, sets, terms, self.loss)
        if value > _LARGEST:
            value, slopes = _LARGEST, slopes * (_LARGEST / value)
        moved = (columns - columns.detach()).ravel()
        return moved @ like(slopes, columns) + float(value)

    def _trimmed(self, scores: Array, masses: Array) -> list[RowSet]:
        """The negatives, U's lower and upper part, and the positives."""
        negative, unlabeled, positive = row_sets(masses)
        if self.trim_negative and positive and unlabeled and not negative:
            warn(
                "trim_negative has no effect on a batch with no rows coded -1. Rows "
                "labelled 0 are unlabeled: give unlabeled_prior, or label them -1."
            )
        return [
            class_part(negative, scores, self.trim_negative, positive=False),
            class_part(unlabeled, scores, self.unlabeled_prior, positive=False),
            class_part(unlabeled, scores, self.unlabeled_prior, positive=True),
            class_part(positive, scores, 1 - self.trim_positive, positive=True),
        ]
