"""NeuralAdversarialAUC: a network whose ranking withstands small changes to rows."""

from dataclasses import replace
from functools import partial
from numbers import Real

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from .._base import AUTO, COUNT, SHARE, BinaryRanker, shared_docs, with_parameters
from .._core.data import RowSet
from .._core.types import Array, Matrix
from .._core.weak import purified
from .._labels import Labels, earlier_codes, needed_shares, prior_for
from .._utils.sklearn_private import Interval
from ._attack import Threat, ascend, attacked_auc, attacked_auc_score
from ._base import NETWORK_CONSTRAINTS, NeuralRanker
from ._losses.base import to_numpy
from ._losses.saddle import SaddleAUCLoss
from ._network import Rows
from ._training import Batch, Objective, Trainer

_FROM_ZERO = Interval(Real, 0, None, closed="left")


@shared_docs
@with_parameters
class NeuralAdversarialAUC(BinaryRanker, NeuralRanker):
    """Train a network for AUC on rows that an adversary has moved (AdAUC).

    Each row is attacked by sign-gradient ascent on its own saddle loss, within
    `epsilon` in the max norm. Early stopping and `score` go by the AUC under attack.

    Parameters
    ----------
    epsilon : float, default=0.05
        How far each value may move, in the units of X.
    bounds : tuple of two floats, default=None
        The range that values must stay in, such as (0, 255) for pixels.
    n_steps : int, default=10
        The most steps of an attack in training.
    concavity : float, default=0
        The attack's loss has ``concavity * ||move||^2`` taken off, which makes its
        maximum unique, and the attack weaker.
    stationarity : float or "auto", default="auto"
        A row's attack stops once the loss could rise by only this much, to first
        order. ``"auto"`` is the first batch's mean after one step.
    stationarity_epochs : int, default=5
        The epochs over which that allowance falls to zero, so that attacks harden.
    $needed_prior
    $network

    Attributes
    ----------
    stationarity_ : float
        The first allowance.
    $network_attributes

    References
    ----------
    Z. Yang, "AUC Optimization in Complex Scenarios", talk, 2022.
    """

    _constraints = NETWORK_CONSTRAINTS | {
        "bounds": [None, tuple],
        "n_steps": [COUNT],
        "concavity": [_FROM_ZERO],
        "stationarity": [AUTO, _FROM_ZERO],
        "stationarity_epochs": [COUNT],
        "unlabeled_prior": [SHARE, None],
    }

    epsilon: float = 0.05
    bounds: tuple[float, float] | None = None
    n_steps: int = 10
    concavity: float = 0.0
    stationarity: float | str = "auto"
    stationarity_epochs: int = 5
    unlabeled_prior: float | None = None

    @shared_docs
    def score(
        self,
        X: Matrix,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        reviewed: ArrayLike | None = None,
    ) -> float:
        """Return the AUC under a 20-step attack: :func:`attacked_auc_score`.

        $reviewed_score
        """
        y = earlier_codes(y, reviewed)
        return attacked_auc_score(
            self,
            X,
            y,
            epsilon=self.epsilon,
            bounds=self.bounds,
            unlabeled_prior=prior_for(self, y),
            sample_weight=sample_weight,
        )

    @property
    def _threat(self) -> Threat:
        return Threat(self.epsilon, self.n_steps, self.bounds)

    def _objectives(self, labeled: Labels) -> tuple[Objective, Objective]:
        self._purity_ = needed_shares(labeled, self.unlabeled_prior)
        if self.stationarity != "auto":
            self.stationarity_ = float(self.stationarity)
        loss = SaddleAUCLoss(supervised_weight=1, follow=self._follow)
        return self._plain(), Objective(loss, torch.sigmoid)

    def _judge(self, scorer: nn.Module, data: Rows, held: Labels) -> float:
        return attacked_auc(scorer, data, held.sets, self._purity_, self._threat)

    def _prepare(
        self, objective: Objective, trainer: Trainer, sets: list[RowSet], epoch: int
    ) -> None:
        left = max(1 - epoch / self.stationarity_epochs, 0)
        objective.perturb = partial(self._attack, objective, left)

    def _attack(
        self, objective: Objective, left: float, scorer: nn.Module, batch: Batch
    ) -> Batch:
        scorer.eval()  # so that a row's loss depends on no other row
        with torch.no_grad():
            scores = scorer(batch.x)
            batch = self._purified(batch, to_numpy(scores).ravel())
            if not objective.loss._started:
                objective.of(scores, batch)

        def gain(x: Tensor) -> Tensor:
            """The sum of the rows' losses, with the loss's scalars held still."""
            return len(x) * objective.of(scorer(x), batch)

        objective.loss.eval()
        enough = left * getattr(self, "stationarity_", 0)
        x, gaps = ascend(gain, batch.x, self._threat, self.concavity, enough)
        objective.loss.train()
        if not hasattr(self, "stationarity_"):
            self.stationarity_ = float(gaps.mean())
        return replace(batch, x=x)

    def _purified(self, batch: Batch, scores: Array) -> Batch:
        """Without the unlabeled rows that seem to be of the labelled class."""
        if self._purity_ == (1, 0) or not np.isfinite(scores).all():
            return batch
        ends = (
            np.flatnonzero(batch.y == end) for end in (batch.y.min(), batch.y.max())
        )
        lower, higher = (RowSet(rows, batch.weights[rows]) for rows in ends)
        weights = np.zeros(len(scores))
        for rows in purified(lower, higher, scores, self._purity_):
            weights[rows.rows] = rows.mass
        return replace(batch, weights=weights)
