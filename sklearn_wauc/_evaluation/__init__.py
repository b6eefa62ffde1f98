"""Evaluating scores: AUCs and their intervals, class priors and probabilities.

The docstring of `sklearn_wauc._labels` defines terms such as *set* and *verdict*.
"""

from .attacks import NORMS, between_true_classes, read_attack
from .baseline import with_baseline
from .comparison import Comparison, compare_scores, periods_in, subgroups_of
from .decisions import calibrate_scores, clipped_scores, cut_by_rates
from .decisions import warn_of_unused_budget
from .intervals import NO_FIGURE, corrected_auc, interval_or_nan, observed_difference
from .intervals import purity_gaps, true_auc_interval, warn_if_impossible
from .percentiles import percentiles_of, score_quantiles
from .prior import label_suspicion, prior_interval_of, suspicion
from .probabilities import ScoreSummary, calibration_of, summarise_scores
from .record import Evaluation, HeldOut, basis_of, evaluate, evaluate_new_rows
from .record import evaluation_attributes, figure_of, remark_on_dates
from .stakes import risk_of, stakes_of
