"""The estimators' base classes, and the checks on X and on parameters."""

from .bags import BagRanker
from .docstrings import shared_docs
from .estimator import BaseRanker, BinaryRanker, Estimator, TABLE_NOTES, fit_from
from .estimator import midpoint_intercept, pools_picked_negatives
from .flagged import FlaggedRanker
from .kernels import IterativeKernelRanker, Kernel, KernelRanker
from .learning import LearningRanker, chosen_loss
from .ordered_sets import NO_ORDER, SetRanker
from .parameters import AUTO, CONSTRAINTS, COUNT, POSITIVE_NUMBER, SHARE, TRIM
from .parameters import with_parameters
from .partial import BoxRanker
from .streams import StreamRanker
from .validation import as_features, check_features, check_finite, random_generator
from .validation import seeded_generator, warn_if_misaligned
from .wrapped import bag_scores_by_row, bag_scores_of, final_step, last_step_and_input
from .wrapped import params_for, ranking_scores, requests_of, rows_to_fit, takes_codes
