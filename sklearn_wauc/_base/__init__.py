"""The estimators' base classes, and the checks on X and on parameters."""

from .bags import BagRanker, bag_sketch, sketch_of
from .docstrings import shared_docs
from .estimator import BaseRanker, BinaryRanker, Estimator, TABLE_NOTES
from .estimator import check_parameters, fit_from, midpoint_intercept
from .estimator import pools_picked_negatives, report_progress
from .flagged import FlaggedRanker
from .kernels import IterativeKernelRanker, Kernel, KernelRanker
from .learning import LearningRanker, chosen_loss
from .ordered_sets import NO_ORDER, SetRanker, warn_unless_ordered
from .parameters import AUTO, CONSTRAINTS, COUNT, POSITIVE_NUMBER, SHARE, TRIM
from .parameters import with_parameters
from .partial import BoxRanker
from .streams import StreamRanker
from .unused import cannot_take
from .validation import as_features, check_features, check_finite, random_generator
from .validation import seeded_generator
from .wrapped import bag_scores_by_row, bag_scores_of, case_scores, encoder_of
from .wrapped import final_step, labels_for, params_for, ranking_scores, requests_of
from .wrapped import rows_to_fit, takes_codes
