"""Networks that maximise AUC, and parts for your loop. Needs the extra ``torch``."""

from .._utils.extras import needs_extra

with needs_extra("torch", "sklearn_wauc.neural"):
    from ._adversarial import NeuralAdversarialAUC
    from ._attack import attacked_auc_score
    from ._losses.pairwise import PairwiseAUCLoss
    from ._losses.partial import PartialAUCLoss, PartialAUCSaddleLoss
    from ._losses.saddle import AUCMarginLoss, SaddleAUCLoss, UmAUCLoss
    from ._ordered_sets import NeuralUmAUC
    from ._partial import NeuralPartialAUC
    from ._pesg import PESG
    from ._sampler import SetBatchSampler
    from ._wsauc import NeuralWSAUC

__all__ = [
    "PESG",
    "AUCMarginLoss",
    "NeuralAdversarialAUC",
    "NeuralPartialAUC",
    "NeuralUmAUC",
    "NeuralWSAUC",
    "PairwiseAUCLoss",
    "PartialAUCLoss",
    "PartialAUCSaddleLoss",
    "SaddleAUCLoss",
    "SetBatchSampler",
    "UmAUCLoss",
    "attacked_auc_score",
]
