"""ROC curves: areas, their sampling error, and calibration."""

from .calibration import cuts_between, fit_log_ratio
from .delong import delong_variance, row_aucs, score_interval
from .probability import ProbabilityCurve, ratio_curves
from .ranks import auc, auc_of_terms, placements, sort_scores
from .roc_box import Box, share_above, true_rates
from .thresholds import budget_cut, cut_for, true_class_rates
from .delong import grouped_variance
from .probability import log_belief
