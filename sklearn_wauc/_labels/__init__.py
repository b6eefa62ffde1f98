"""Reading y, and the weights, scores and shares that come with it."""

from .bags import Bags, columns_of, encode_bags, number_bags, read_bags
from .checks import (
    check_same_length,
    check_scores,
    check_share,
    check_share_pair,
    check_weights,
    refuse_lazy,
)
from .codes import (
    NEGATIVE,
    POSITIVE,
    SET_NAMES,
    UNLABELED,
    LabeledSets,
    check_binary,
    classes_of,
    codes_of,
    distinct_labels,
    group_by_label,
    label_column,
    read_labels,
)
from .convention import warn_if_swapped
from .scoring import check_test_labels, prior_for, read_test_labels
from .sets import distinct_sets, read_sets, require_few_sets
from .shares import (
    UNUSED_PRIOR,
    given_shares,
    needed_shares,
    positive_shares,
    warn_of_missing_prior,
)
from .streams import StreamLabels
from .values import as_array, factorize, show_values
