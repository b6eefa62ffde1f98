"""Reading y, and the weights, scores and shares that come with it."""

from .bags import Bags, LabeledBags, columns_of, encode_bags, number_bags, read_bags
from .checks import check_same_length, check_scores, check_share, check_share_pair
from .checks import check_weights, refuse_lazy
from .codes import LabeledSets, NEGATIVE, POSITIVE, SET_NAMES, UNLABELED, are_codes
from .codes import check_binary, codes_of, distinct_labels, group_by_label
from .codes import label_column, read_labels
from .convention import warn_if_swapped
from .flagged import with_flags
from .judging import Judged, judged_by
from .noted import marks_left_out, note_labels, was_fitted_on
from .origins import Line, has_unseen_channel, held_out_line, unbiased_sides
from .outcomes import Outcomes, read_outcomes, warn_if_a_gap_is_a_class
from .periods import evened_rates, periods_of
from .picked import FEW_NEGATIVES_RATIO, HEDGE_SHARE, LEAST_REVIEW_CHANCE, Picked
from .picked import could_be_picked, is_inverted, looks_picked, means_look_picked
from .picked import scores_look_picked, warn_of_picked
from .probabilities import Calibration, Evidence, calibrate, evidence_of, sets_in_brief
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
