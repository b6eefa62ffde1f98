"""The AUC on part of each set."""

from numpy.typing import ArrayLike

from .._core.ranks import auc
from .._core.trimming import keep_bottom, keep_top
from .._labels import read_labels
from .._validation import check_scores, check_share


def reversed_partial_auc_score(
    y: ArrayLike,
    scores: ArrayLike,
    *,
    trim_positive: float = 0.0,
    trim_negative: float = 0.0,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The AUC once the rows most likely to be mislabelled are dropped (rpAUC).

    It is a diagnostic. Do not tune on it: more trimming always scores higher.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        Labels as for :func:`weak_auc_score`, which also says what sets are compared.
    scores : array-like of shape (n_samples,)
        Higher means more likely positive.
    trim_positive : float in [0, 1), default=0.0
        The share of the higher set's weight to drop, lowest scores first.
    trim_negative : float in [0, 1), default=0.0
        The share of the lower set's weight to drop, highest scores first.
    sample_weight : array-like of shape (n_samples,), default=None
        A weight of k counts as k copies of the row.

    Returns
    -------
    float
        The AUC of what is kept.

    Examples
    --------
    >>> from sklearn_wauc.metrics import reversed_partial_auc_score
    >>> y, scores = [1, 1, 1, 1, -1, -1], [0, 3, 4, 5, 1, 2]
    >>> reversed_partial_auc_score(y, scores, trim_positive=0.25)
    1.0
    """
    labeled = read_labels(y, sample_weight).require_two()
    values = check_scores(scores, labeled.n_rows)
    top = 1 - check_share(trim_positive, "trim_positive")
    bottom = 1 - check_share(trim_negative, "trim_negative")
    if not (top and bottom):
        raise ValueError("Trimming a share of 1 leaves no rows. Use a share below 1.")
    higher, lower = labeled.sets[-1], labeled.sets[0]
    return auc(
        values, keep_top(higher, values, top), keep_bottom(lower, values, bottom)
    )
