"""Average precision on weak labels."""

import numpy as np
from numpy.typing import ArrayLike

from .._core.data import RowSet
from .._core.types import Array
from .._labels import (
    UNLABELED,
    check_scores,
    needed_shares,
    prior_before_review,
    read_marked_labels,
)
from .._utils.alignment import pairs_rows


@pairs_rows
def weak_average_precision_score(
    y: ArrayLike,
    scores: ArrayLike,
    *,
    unlabeled_prior: float | None = None,
    sample_weight: ArrayLike | None = None,
    reviewed: ArrayLike | None = None,
) -> float:
    """The average precision that the scores have among the unlabeled rows.

    The labelled positives give the recall at any cut. The precision there is the
    prior times that recall, over the share of unlabeled rows above the cut; at most 1.
    That bound makes it a little low with few positives: by 0.04 with about 100.
    With no prior, or 0, it is scikit-learn's average precision of the outer sets.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        Labels as for :func:`weak_auc_score`.
    scores : array-like of shape (n_samples,)
        Higher means more likely positive.
    unlabeled_prior : float, default=None
        The share of positives among the unlabeled rows; needed if they stand in for
        one of the classes.
    sample_weight : array-like of shape (n_samples,), default=None
        A weight of k counts as k copies of the row.
    reviewed : array-like of bool of shape (n_samples,), default=None
        Rows that were labelled because a score picked them. They count as unlabeled,
        since ranking them as a random sample would reward an inverted model.

    Returns
    -------
    float
        The average precision.

    Examples
    --------
    >>> from sklearn_wauc.metrics import weak_average_precision_score
    >>> y, scores = [1, 1, 0, 0, 0, 0], [4, 5, 6, 1, 2, 3]
    >>> weak_average_precision_score(y, scores, unlabeled_prior=0.25)
    0.75
    """
    labeled = read_marked_labels(y, sample_weight, reviewed)
    values = check_scores(scores, labeled.n_rows).astype(float)
    high_share, low_share = needed_shares(labeled, unlabeled_prior)
    lower, higher = labeled.outer
    cuts = np.unique(values[np.r_[higher.rows, lower.rows]])[::-1]
    high, low = (_share_from(values, rows, cuts) for rows in (higher, lower))
    # Undo the mixing of the two sets.
    gap = high_share - low_share
    recall = ((1 - low_share) * high - (1 - high_share) * low) / gap
    false_rate = (high_share * low - low_share * high) / gap
    rate = higher.mass.sum() / (higher.mass.sum() + lower.mass.sum())
    if UNLABELED in labeled.codes and unlabeled_prior not in (None, 0, 1):
        rate = prior_before_review(labeled, float(unlabeled_prior))
    found = rate * np.maximum(recall, 0)
    flagged = found + (1 - rate) * np.maximum(false_rate, 0)
    precision = found / np.where(flagged > 0, flagged, 1)
    return float(np.clip(np.diff(recall, prepend=0) @ precision, 0, 1))


def _share_from(values: Array, rows: RowSet, cuts: Array) -> Array:
    """The share of a set that scores at least each of the falling cuts."""
    places = (-cuts).searchsorted(-values[rows.rows])
    return np.bincount(places, rows.shares, len(cuts)).cumsum()
