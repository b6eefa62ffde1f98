"""Parsing y and its metadata, and correcting for how the labels were obtained.

These terms recur throughout the package:

- A *set* is the rows that share a label: negative (N), unlabeled (U) or positive (P).
  Sets are listed lowest first, and the *outer* sets are the lowest and the highest.
- A *term* is one part of the objective: the loss of ranking one set above another.
- A *verdict* is a label that came from reviewing a row. The row is *confirmed* if it
  proved positive, and *refuted* if it proved negative.
- A *channel* is the source that flagged a row, such as an old rule.
- Labels are *picked* if a score or a rule selected their rows (selection bias).
- A *hedge* is a second model that ranks the positives above all other rows.
- A row is *open* if it is too recent for its outcome to be known.
- The *design tables* are the benchmark datasets on which constants were tuned.
"""

from .bags import Bags, columns_of, encode_bags, number_bags, read_bags
from .checks import check_same_length, check_scores, check_share, check_share_pair
from .checks import check_weights, refuse_lazy
from .codes import NEGATIVE, POSITIVE, SET_NAMES, UNLABELED, are_codes, check_binary
from .codes import codes_of, distinct_labels, label_column
from .corrections import SUPERVISED_WEIGHT, corrected_labels, positives_over_the_rest
from .corrections import with_hedge_as_a_term
from .flagged import channels_of, with_flags
from .groups import groups_for_splitter, number_groups
from .judging import ComparedRows
from .noted import note_labels, refuse_lost_marks, refuse_other_labels, was_fitted_on
from .on_bags import LabelsOnBags, by_bag, has_bags, read_labels_on_bags, shares_in_bags
from .on_sets import LabelsOnSets, read_labels_on_sets
from .open_rows import with_late_outcomes, with_open_rows, without_open_rows
from .origins import held_out_linear_scores
from .outcomes import Outcomes, read_outcomes, refuse_gaps_as_classes
from .outcomes import refuse_unlike_classes
from .periods import Times
from .picked import PickedLabels, looks_picked, refuse_picked, refuse_picked_stream
from .picked import scores_show_review, screen_labels
from .record import AnyLabels, Labels
from .reviewed import before_review, check_reviewed, drawn_verdicts, has_only_verdicts
from .reviewed import prior_after_review, prior_before_review, weighed_verdicts
from .reviewed import without_picked_auc
from .rows import earlier_codes, read_labels, read_marked_labels, with_marks
from .scoring import as_fitted, check_test_labels, labels_to_score, last_step
from .scoring import prior_for, read_test_labels, summary_of
from .sets import distinct_sets, order_of, read_sets, require_few_sets
from .shares import Interval, unused_prior, given_shares, needed_shares
from .shares import positive_shares, trimmed_shares, warn_of_missing_prior
from .streams import StreamLabels
from .values import as_array, check_declared_order, factorize, show_values
