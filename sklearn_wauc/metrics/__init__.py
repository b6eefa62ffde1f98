"""Measures of a ranking that can be taken on weak labels."""

from ._auc import weak_auc_score
from ._bags import bag_auc_score, bag_scores
from ._partial import partial_auc_score, reversed_partial_auc_score
from ._robust import robust_auc_score
from ._scorer import make_auc_scorer
from ._sets import set_auc_score

__all__ = [
    "bag_auc_score",
    "bag_scores",
    "make_auc_scorer",
    "partial_auc_score",
    "reversed_partial_auc_score",
    "robust_auc_score",
    "set_auc_score",
    "weak_auc_score",
]
