"""The AUC on weak labels."""

import numpy as np
from numpy.typing import ArrayLike

from .._evaluation import corrected_auc
from .._labels import (
    check_scores,
    positive_shares,
    read_marked_labels,
)
from .._utils.alignment import pairs_rows


@pairs_rows
def weak_auc_score(
    y: ArrayLike,
    scores: ArrayLike,
    *,
    unlabeled_prior: float | None = None,
    contamination: tuple[float, float] | None = None,
    sample_weight: ArrayLike | None = None,
    reviewed: ArrayLike | None = None,
    flagged: ArrayLike | None = None,
) -> float:
    """AUC of positives over negatives, or else of the two sets that are present.

    If the two sets hold true positives in the shares ``a > b``, their AUC is
    ``1/2 + (a - b) * (true AUC - 1/2)``. So it orders models as the true AUC does,
    with no shares known. Given the shares, the true AUC is estimated instead.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        +1 for positive, -1 for negative and 0 for unlabeled; or any two values, of
        which the greater is positive.
    scores : array-like of shape (n_samples,)
        Higher means more likely positive. A tie counts as half a correct pair.
    unlabeled_prior : float, default=None
        The share of positives among the unlabeled rows. It is not needed, and not
        used, when both positives and negatives are present.
    contamination : (float, float), default=None
        The share of wrong labels within the rows labelled positive, and within
        those labelled negative. These are not flip rates. Unlabeled rows stand in
        for a set that is absent, and `unlabeled_prior` must not contradict that.
    sample_weight : array-like of shape (n_samples,), default=None
        A weight of k counts as k copies of the row.
    reviewed : array-like of shape (n_samples,), default=None
        True for rows that were labelled because a score picked them. They count as
        unlabeled, since ranking them as a random sample would reward an inverted model.
        Given each row's chance of having been drawn instead, and five random verdicts
        of either kind, the true AUC is estimated from those.
    flagged : array-like of shape (n_samples,), default=None
        True for rows that an earlier rule singled out, or the name of what did. Rows
        are then compared only within the flagged, and within the unflagged.

    Returns
    -------
    float
        The AUC. An estimate of the true AUC is not clipped, so that it stays
        unbiased; it warns if it lies further outside [0, 1] than chance explains.

    Examples
    --------
    >>> from sklearn_wauc.metrics import weak_auc_score
    >>> y, scores = [1, 1, 0, 0, 0, 0], [4, 6, 5, 1, 2, 3]
    >>> weak_auc_score(y, scores)
    0.875
    >>> weak_auc_score(y, scores, unlabeled_prior=0.25)
    1.0
    """
    labeled = read_marked_labels(y, sample_weight, reviewed, flagged)
    compared = labeled.compared()
    observed = compared.auc(check_scores(scores, labeled.n_rows))
    if compared.is_audited:
        return observed
    gap = np.subtract(*positive_shares(labeled, unlabeled_prior, contamination))
    return corrected_auc(observed, gap, labeled)
