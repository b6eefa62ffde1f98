"""Finding the shares that the other metrics ask for."""

import numpy as np
from numpy.typing import ArrayLike

from .._core.data import as_counts
from .._evaluation import prior_interval_of
from .._labels import (
    UNLABELED,
    Interval,
    check_scores,
    check_share,
    check_share_pair,
    read_marked_labels,
)
from .._utils.alignment import pairs_rows


@pairs_rows
def prior_interval(
    y: ArrayLike,
    scores: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    reviewed: ArrayLike | None = None,
    confidence: float = 0.95,
) -> Interval:
    """Estimate the share of positives among the unlabeled rows, with an interval.

    It assumes that the labelled rows are a random sample of their class, and that the
    log odds of the true class are a line in the score. Where the classes overlap, the
    interval is wide. :func:`~sklearn_wauc.review.audit` needs neither assumption.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        0 for unlabeled rows, with +1 or -1 or both for the others.
    scores : array-like of shape (n_samples,)
        Held-out values of ``decision_function``, not probabilities; see
        :func:`~sklearn_wauc.model_selection.cross_val_decision`.
    sample_weight : array-like of shape (n_samples,), default=None
        A weight of k counts as k copies of the row.
    reviewed : array-like of bool of shape (n_samples,), default=None
        Rows that were labelled because a score picked them. They count as unlabeled,
        since ranking them as a random sample would reward an inverted model.
    confidence : float, default=0.95
        The chance that the interval covers the share.

    Returns
    -------
    Interval
        The named tuple ``(estimate, low, high)``.
    """
    labeled = read_marked_labels(y, sample_weight, reviewed)
    if UNLABELED not in labeled.codes:
        raise ValueError("y has no unlabeled rows. Code them as the number 0.")
    values = check_scores(scores, labeled.n_rows).astype(float)
    if np.isinf(values).any():
        raise ValueError("scores contains infinity. Pass finite scores.")
    sets = as_counts(labeled.sets)
    return prior_interval_of(
        labeled, sets, values, check_share(confidence, "confidence")
    )


@pairs_rows
def estimate_prior(
    y: ArrayLike,
    scores: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    reviewed: ArrayLike | None = None,
) -> float:
    """The estimate of :func:`prior_interval` alone.

    Parameters
    ----------
    y, scores, sample_weight, reviewed
        As for :func:`prior_interval`.

    Returns
    -------
    float
        The share of positives among the unlabeled rows.
    """
    return prior_interval(y, scores, sample_weight=sample_weight, reviewed=reviewed)[0]


def contamination_from_flips(
    rate: float | tuple[float, float],
    *,
    positive_share: float | None = None,
    observed_share: float | None = None,
) -> tuple[float, float]:
    """Convert the rates at which labels flip into ``contamination``.

    Parameters
    ----------
    rate : float or (float, float)
        The chance that a true positive, and a true negative, gets the wrong label.
    positive_share : float, default=None
        The share of rows that are truly positive.
    observed_share : float, default=None
        Instead, the share that are labelled positive.

    Returns
    -------
    (float, float)
        The share of wrong labels within the rows labelled positive, and negative.

    Examples
    --------
    >>> from sklearn_wauc.metrics import contamination_from_flips
    >>> [round(v, 2) for v in contamination_from_flips(0.2, positive_share=0.1)]
    [0.69, 0.03]
    """
    lost, gained = check_share_pair(rate, "rate")
    if lost + gained >= 1:
        raise ValueError("The two flip rates must sum to less than 1.")
    if (positive_share is None) == (observed_share is None):
        raise ValueError("Give exactly one of positive_share and observed_share.")
    if positive_share is None:
        share = (check_share(observed_share, "observed_share") - gained) / (
            1 - lost - gained
        )
    else:
        share = check_share(positive_share, "positive_share")
    if not 0 < share < 1:
        raise ValueError(
            f"These figures mean that a share of {share:.3g} is truly positive. Check "
            "the rates and the share."
        )
    observed = share * (1 - lost) + (1 - share) * gained
    return (1 - share) * gained / observed, share * lost / (1 - observed)
