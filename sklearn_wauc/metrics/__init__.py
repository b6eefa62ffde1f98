"""Measures of a ranking that can be taken on weak labels."""

from ._auc import weak_auc_score
from ._partial import reversed_partial_auc_score
from ._scorer import make_auc_scorer

__all__ = ["make_auc_scorer", "reversed_partial_auc_score", "weak_auc_score"]
