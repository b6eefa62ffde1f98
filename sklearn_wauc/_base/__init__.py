"""The estimators' base classes, and the checks on X and on parameters."""

from .bags import BagRanker
from .docstrings import shared_docs
from .estimator import BaseRanker, BinaryRanker, Estimator, fit_from, midpoint_intercept
from .kernels import IterativeKernelRanker, Kernel, KernelRanker
from .learning import LearningRanker, chosen_loss
from .ordered_sets import NO_ORDER, SetRanker
from .parameters import AUTO, CONSTRAINTS, COUNT, POSITIVE_NUMBER, SHARE, TRIM
from .parameters import with_parameters
from .partial import BoxRanker
from .streams import StreamRanker
from .validation import check_features, check_finite, random_generator, seeded_generator
from .wrapped import params_for, requests_of, ranking_scores, rows_to_fit, takes_codes
from .validation import as_features
from .estimator import pools_picked_negatives
from .wrapped import bag_scores_by_row, bag_scores_of
from .wrapped import final_step
from .wrapped import last_step_and_input
from .flagged import FlaggedRanker
