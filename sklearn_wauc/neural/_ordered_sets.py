"""NeuralUmAUC: a network from unlabeled sets with ordered shares of positives."""

from numpy.typing import ArrayLike
from torch import Tensor, nn

from .._base import SetRanker, shared_docs, with_parameters
from .._core.weak import ordered_auc
from .._labels import Labels
from ._base import NETWORK_CONSTRAINTS, NeuralRanker
from ._losses.saddle import UmAUCLoss
from ._network import Rows
from ._training import Objective


@shared_docs
@with_parameters
class NeuralUmAUC(SetRanker, NeuralRanker):
    """Train a network for AUC with no labels, from ordered sets.

    y is as for :class:`~sklearn_wauc.UmAUC`. The network has a head for each of the
    m - 1 cuts of the order, or one for all, and a row's score is the heads' mean.
    The warm-up trains that mean; then each head is trained on its own cut.

    Parameters
    ----------
    order : array-like, default=None
        The ids from the lowest share to the highest; needed if they are names.
    $network

    Attributes
    ----------
    sets_ : ndarray of shape (n_sets,)
        The ids, from the lowest share to the highest.
    $network_attributes

    References
    ----------
    Z. Xie, "Weakly Labeled AUC Optimization", thesis, Nanjing University, 2023,
    chapter 5.
    """

    _constraints = NETWORK_CONSTRAINTS

    order: ArrayLike | None = None

    def _objectives(self, labeled: Labels) -> tuple[Objective, Objective]:
        self.sets_ = labeled.values
        plain, main = (
            UmAUCLoss(len(self.sets_), follow=self._follow) for _ in range(2)
        )
        return Objective(plain, _mean_head), Objective(main)

    def _targets(self, labeled: Labels) -> tuple[list[int], int]:
        return list(range(len(labeled.sets))), len(labeled.sets) - 1

    def _judge(self, scorer: nn.Module, data: Rows, held: Labels) -> float:
        scores = self._scores_of(scorer, data, held.sets)
        return ordered_auc(scores, held.sets, self._pairing)


def _mean_head(scores: Tensor) -> Tensor:
    return scores.mean(dim=1)
