"""Reading labels on rows, together with ``reviewed`` and ``flagged``."""

from typing import Any

import numpy as np

from .._core.data import split_rows
from .._core.types import Array
from .checks import check_weights
from .codes import check_binary, distinct_labels
from .flagged import with_flags
from .record import Labels
from .reviewed import before_review


def group_by_label(labels: Array, ranks: Array, sample_weight: Any) -> Labels:
    """Split the rows into one set per label. ``ranks`` indexes ``labels``."""
    weights = check_weights(sample_weight, len(ranks))
    sets = split_rows(ranks.astype(np.min_scalar_type(len(labels))), weights)
    for rows in sets.values() if weights is not None else ():
        if not 1e-50 < rows.mass.max() < 1e50:
            raise ValueError(
                f"A set's largest sample_weight is {rows.mass.max():.3g}, too extreme "
                "to square. Rescale the weights to be near 1."
            )
    return Labels(labels[list(sets)], list(sets.values()), len(ranks), weights=weights)


def read_labels(y: Any, sample_weight: Any = None) -> Labels:
    """Validate y, and split its rows into one set per label."""
    labels, ranks = distinct_labels(y)
    check_binary(labels)
    return group_by_label(labels, ranks, sample_weight)


def read_marked_labels(
    y: Any, sample_weight: Any = None, reviewed: Any = None, flagged: Any = None
) -> Labels:
    """Call `read_labels`, then separate the verdicts and record the channels."""
    return with_marks(read_labels(y, sample_weight), reviewed, flagged)


def with_marks(labels: Labels, reviewed: Any, flagged: Any) -> Labels:
    """Apply ``reviewed`` and ``flagged``. Refuse labels with nothing to rank."""
    return with_flags(
        before_review(labels.require_two(), reviewed).require_two(), flagged
    )


def earlier_codes(y: Any, reviewed: Any) -> Any:
    """Return the label codes from before the review, or y if ``reviewed`` is None."""
    return y if reviewed is None else before_review(read_labels(y), reviewed).row_codes
