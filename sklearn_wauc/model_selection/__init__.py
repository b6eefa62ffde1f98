"""Validation tools that keep the meaning of weak labels."""

from ._held_out import cross_val_decision
from ._prequential import prequential_auc
from ._refit import one_standard_error
from ._splitters import BagKFold, SetKFold

__all__ = [
    "BagKFold",
    "SetKFold",
    "cross_val_decision",
    "one_standard_error",
    "prequential_auc",
]
