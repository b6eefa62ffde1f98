"""Measures of a ranking that can be taken on weak labels."""

from .._labels import Interval
from ._auc import weak_auc_score
from ._bags import bag_auc_score, bag_scores
from ._intervals import AUCComparison, auc_interval, compare_auc
from ._partial import partial_auc_score, reversed_partial_auc_score
from ._precision import weak_average_precision_score
from ._robust import robust_auc_score
from ._scorer import make_auc_scorer
from ._sets import set_auc_score
from ._shares import contamination_from_flips, estimate_prior, prior_interval

__all__ = [
    "AUCComparison",
    "Interval",
    "auc_interval",
    "bag_auc_score",
    "bag_scores",
    "compare_auc",
    "contamination_from_flips",
    "estimate_prior",
    "make_auc_scorer",
    "partial_auc_score",
    "prior_interval",
    "reversed_partial_auc_score",
    "robust_auc_score",
    "set_auc_score",
    "weak_auc_score",
    "weak_average_precision_score",
]
