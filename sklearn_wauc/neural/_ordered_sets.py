"""NeuralUmAUC: a network from unlabeled sets with ordered shares of positives."""

from typing import Any

from numpy.typing import ArrayLike
from torch import Tensor, nn

from .._base import SetRanker, shared_docs
from .._core.data import RowSet
from .._core.weak import ordered_auc
from .._labels import LabeledSets
from ._base import NETWORK_CONSTRAINTS, NeuralRanker
from ._losses.saddle import UmAUCLoss
from ._network import Rows
from ._training import Objective


@shared_docs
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

    def __init__(
        self,
        *,
        order: ArrayLike | None = None,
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
        self.order = order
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
        self.sets_ = labeled.labels
        plain, own = (UmAUCLoss(len(self.sets_), follow=self._follow) for _ in range(2))
        return Objective(plain, _mean_head), Objective(own)

    def _targets(self, labeled: LabeledSets) -> tuple[list[int], int]:
        return list(range(len(labeled.sets))), len(labeled.sets) - 1

    def _judge(self, scorer: nn.Module, data: Rows, sets: list[RowSet]) -> float:
        return ordered_auc(self._scores_of(scorer, data, sets), sets, self._pairing)


def _mean_head(scores: Tensor) -> Tensor:
    return scores.mean(dim=1)
