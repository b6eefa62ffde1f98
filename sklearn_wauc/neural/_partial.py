"""NeuralPartialAUC: a network for one corner of the ROC curve."""

from typing import Any

from torch import nn

from .._base import SHARE, BoxRanker, shared_docs
from .._core.curves import Box
from .._core.data import RowSet
from .._labels import UNLABELED, LabeledSets, needed_shares
from .._utils.sklearn_private import StrOptions
from ._base import NETWORK_CONSTRAINTS, NeuralRanker
from ._losses.partial import PartialAUCLoss, PartialAUCSaddleLoss
from ._network import Rows
from ._training import Objective


@shared_docs
class NeuralPartialAUC(BoxRanker, NeuralRanker):
    """Train a network for one-way or two-way partial AUC.

    It minimises :class:`PartialAUCLoss` after a warm-up on the whole AUC. Early
    stopping goes by the partial AUC, and may keep the warm-up's model.

    Parameters
    ----------
    max_fpr : float in (0, 1], default=0.1
        The highest false-positive rate of interest.
    min_tpr : float in [0, 1), default=0
        The lowest true-positive rate of interest; 0 gives the one-way partial AUC.
    weighting : {"hard", "poly", "exp"}, default="hard"
        How the hard rows are stressed; see :class:`PartialAUCLoss`.
    sharpness : float or "auto", default="auto"
        The strength of ``"poly"`` and ``"exp"`` weights.
    form : {"pairwise", "min_max"}, default="pairwise"
        ``"min_max"`` uses :class:`PartialAUCSaddleLoss`.
    $needed_prior
    $network

    Attributes
    ----------
    sharpness_ : float or None
        The sharpness used; ``None`` for hard weights.
    $network_attributes

    References
    ----------
    Z. Yang, "AUC Optimization in Complex Scenarios", talk, 2022.
    """

    _constraints = NETWORK_CONSTRAINTS | {
        "form": [StrOptions({"pairwise", "min_max"})],
        "unlabeled_prior": [SHARE, None],
    }

    def __init__(
        self,
        *,
        max_fpr: float = 0.1,
        min_tpr: float = 0.0,
        weighting: str = "hard",
        sharpness: float | str = "auto",
        form: str = "pairwise",
        unlabeled_prior: float | None = None,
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
        self.max_fpr = max_fpr
        self.min_tpr = min_tpr
        self.weighting = weighting
        self.sharpness = sharpness
        self.form = form
        self.unlabeled_prior = unlabeled_prior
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
        self._purity_ = needed_shares(labeled, self.unlabeled_prior)
        names = "max_fpr", "min_tpr", "weighting", "sharpness"
        options = {name: getattr(self, name) for name in names}
        # The unlabeled side's share, so that the loss does not warn a second time.
        options["unlabeled_prior"] = self._purity_[labeled.codes[0] == UNLABELED]
        pairwise = PartialAUCLoss(**options)
        self.sharpness_ = pairwise.sharpness or None
        if self.form == "pairwise":
            return self._plain(), Objective(pairwise)
        saddle = PartialAUCSaddleLoss(follow=self._follow, **options)
        return self._plain(), Objective(saddle)

    def _judge(self, scorer: nn.Module, data: Rows, sets: list[RowSet]) -> float:
        box = Box(self.max_fpr, self.min_tpr, self._purity_)
        area = box.area(self._scores_of(scorer, data, sets), sets[-1], sets[0])
        return area / (self.max_fpr * (1 - self.min_tpr))
