"""Validation tools that keep the meaning of weak labels."""

from .._evaluation import Evaluation
from ._evaluate import evaluate_fit
from ._held_out import cross_val_decision
from ._prequential import prequential_auc
from ._refit import one_standard_error
from ._splitters import BagKFold, SetKFold

__all__ = [
    "BagKFold",
    "Evaluation",
    "SetKFold",
    "cross_val_decision",
    "evaluate_fit",
    "one_standard_error",
    "prequential_auc",
]
