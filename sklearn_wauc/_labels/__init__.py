"""Reading y, and the weights, scores and shares that come with it."""

from .bags import Bags, LabeledBags, columns_of, encode_bags, number_bags, read_bags
from .checks import check_same_length, check_scores, check_share, check_share_pair
from .checks import check_weights, refuse_lazy
from .codes import LabeledSets, NEGATIVE, POSITIVE, SET_NAMES, UNLABELED, check_binary
from .codes import classes_of, codes_of, distinct_labels, group_by_label, label_column
from .codes import read_labels
from .convention import warn_if_swapped
from .scoring import check_test_labels, prior_for, read_test_labels
from .sets import distinct_sets, read_sets, require_few_sets
from .shares import UNUSED_PRIOR, given_shares, needed_shares, positive_shares
from .shares import suspicion, trimmed_shares, warn_of_missing_prior
from .streams import StreamLabels
from .values import as_array, factorize, show_values
from .picked import FEW_NEGATIVES_RATIO
from .picked import looks_picked, means_look_picked, warn_of_picked
from .reviewed import before_review, check_reviewed, pool_negatives
from .reviewed import prior_after_review, prior_before_review
from .scoring import labels_to_score, last_step, summary_of
from .shares import Interval, prior_interval_of
from .codes import are_codes
from .picked import scores_look_picked
from .values import check_declared_order
from .reviewed import earlier_codes
from .picked import could_be_picked, is_inverted
from .sets import order_of, read_rated_sets
from .flagged import with_flags
from .judging import Judged, judged_by
from .origins import Line, has_unseen_channel, held_out_line, unbiased_sides
from .picked import HEDGE_SHARE, Picked
from .reviewed import drawn_verdicts, weighed_verdicts
from .scoring import as_fitted
from .periods import evened_rates, periods_of
from .probabilities import Calibration, Evidence, calibrate, evidence_of, sets_in_brief
