"""The AUC on part of each set."""

from numpy.typing import ArrayLike

from .._core.curves import Box, auc
from .._core.data import keep_bottom, keep_top
from .._evaluation import warn_if_impossible
from .._labels import (
    check_scores,
    check_share,
    needed_shares,
    read_labels,
    read_marked_labels,
)
from .._utils.alignment import pairs_rows


@pairs_rows
def partial_auc_score(
    y: ArrayLike,
    scores: ArrayLike,
    *,
    max_fpr: float = 1.0,
    min_tpr: float = 0.0,
    normalize: str = "box",
    unlabeled_prior: float | None = None,
    sample_weight: ArrayLike | None = None,
    reviewed: ArrayLike | None = None,
) -> float:
    """The area under the ROC curve where FPR <= `max_fpr` and TPR >= `min_tpr`.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        Labels as for :func:`weak_auc_score`, which also says what sets are compared.
    scores : array-like of shape (n_samples,)
        Higher means more likely positive.
    max_fpr : float in (0, 1], default=1.0
        The box's right edge.
    min_tpr : float in [0, 1), default=0.0
        Its lower edge; 0 gives one-way partial AUC.
    normalize : {"box", "area", "mcclish"}, default="box"
        The area as a share of the box's; as it is; or scaled so that chance is 0.5,
        as in ``roc_auc_score`` (one-way only). At ``max_fpr=0.2``, random scores
        give 0.1, 0.02 and 0.5.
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
        The partial AUC. An estimate from unlabeled rows is not clipped.

    Examples
    --------
    >>> from sklearn_wauc.metrics import partial_auc_score
    >>> partial_auc_score([-1, 1, -1, 1], [0, 1, 2, 3], max_fpr=0.5)
    0.5
    """
    box = check_share(max_fpr, "max_fpr") * (1 - check_share(min_tpr, "min_tpr"))
    if not box:
        raise ValueError("The box is empty. Use max_fpr above 0 and min_tpr below 1.")
    if normalize not in ("box", "area", "mcclish"):
        raise ValueError(
            f"normalize must be 'box', 'area' or 'mcclish'; got {normalize!r}."
        )
    if normalize == "mcclish" and min_tpr:
        raise ValueError("normalize='mcclish' needs min_tpr=0. Use 'box' instead.")
    labeled = read_marked_labels(y, sample_weight, reviewed)
    purity = needed_shares(labeled, unlabeled_prior)
    area = Box(max_fpr, min_tpr, purity).area(
        check_scores(scores, labeled.n_rows), labeled.sets[-1], labeled.sets[0]
    )
    warn_if_impossible("partial AUC", area, purity[0] - purity[1], labeled, box)
    if normalize == "mcclish":
        chance = max_fpr**2 / 2
        return (1 + (area - chance) / (box - chance)) / 2
    return area / box if normalize == "box" else area


@pairs_rows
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
