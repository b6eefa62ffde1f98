"""NeuralPartialAUC: a network for one corner of the ROC curve."""

from torch import nn

from .._base import SHARE, BoxRanker, shared_docs, with_parameters
from .._core.curves import Box
from .._labels import UNLABELED, Labels, needed_shares
from .._utils.sklearn_private import StrOptions
from ._base import NETWORK_CONSTRAINTS, NeuralRanker
from ._losses.partial import PartialAUCLoss, PartialAUCSaddleLoss
from ._network import Rows
from ._training import Objective


@shared_docs
@with_parameters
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

    max_fpr: float = 0.1
    min_tpr: float = 0.0
    weighting: str = "hard"
    sharpness: float | str = "auto"
    form: str = "pairwise"
    unlabeled_prior: float | None = None

    def _objectives(self, labeled: Labels) -> tuple[Objective, Objective]:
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

    def _judge(self, scorer: nn.Module, data: Rows, held: Labels) -> float:
        box = Box(self.max_fpr, self.min_tpr, self._purity_)
        area = box.area(self._scores_of(scorer, data, held.sets), *held.outer[::-1])
        return area / (self.max_fpr * (1 - self.min_tpr))
