"""Reading y, and the weights, scores and shares that come with it."""

from .bags import Bags, LabelsOnBags, columns_of, encode_bags, number_bags, read_bags
from .checks import check_same_length, check_scores, check_share, check_share_pair
from .checks import check_weights, refuse_lazy
from .codes import Labels, NEGATIVE, POSITIVE, SET_NAMES, UNLABELED, are_codes
from .codes import check_binary, codes_of, distinct_labels, group_by_label
from .codes import label_column, read_labels
from .flagged import with_flags
from .judging import ComparedRows, compared_rows
from .noted import marks_left_out, note_labels, was_fitted_on
from .origins import HeldOutRanker, has_unseen_channel, held_out_linear_scores
from .origins import unbiased_sides
from .outcomes import Outcomes, read_outcomes, warn_if_a_gap_is_a_class
from .periods import periods_of, rate_evening_weights
from .picked import HEDGE_SHARE, LEAST_REVIEW_CHANCE, PickedLabels, looks_picked
from .picked import scores_show_review, screen_labels, warn_if_stream_looks_picked
from .picked import warn_of_picked
from .probabilities import Calibration, ScoreSummary, calibrate, summarise_scores
from .probabilities import summarise_sets
from .reviewed import before_review, check_reviewed, earlier_codes, pool_negatives
from .reviewed import prior_before_review, weighed_verdicts
from .scoring import as_fitted, check_test_labels, labels_to_score, last_step
from .scoring import prior_for, read_test_labels, summary_of
from .sets import distinct_sets, order_of, read_rated_sets, read_sets, require_few_sets
from .shares import Interval, UNUSED_PRIOR, given_shares, needed_shares
from .shares import positive_shares, prior_interval_of, suspicion, trimmed_shares
from .shares import warn_of_missing_prior
from .streams import StreamLabels
from .values import as_array, check_declared_order, factorize, show_values
