"""The AUC of a linear model when an attacker may move every row."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from .._core.curves import placements, sort_scores
from .._core.data import RowSet, Size, row_counts
from .._core.types import Matrix
from .._evaluation import between_true_classes, read_attack, warn_if_impossible
from .._labels import check_scores, check_test_labels, needed_shares, read_labels
from .._utils.alignment import pairs_rows


@pairs_rows
def robust_auc_score(
    estimator: Any,
    X: Matrix,
    y: ArrayLike,
    *,
    epsilon: float,
    norm: str = "max",
    features: ArrayLike | None = None,
    unlabeled_prior: float | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The exact worst-case AUC of a linear model when every row may be moved.

    It can serve as ``scoring=functools.partial(robust_auc_score, epsilon=...)``.

    Parameters
    ----------
    estimator : fitted linear model
        With ``coef_`` and ``decision_function``, such as ``LogisticRegression``.
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The test rows.
    y : array-like of shape (n_samples,)
        Labels as for :func:`weak_auc_score`.
    epsilon : float
        How far a row may move, in the units of X.
    norm : {"max", "l2", "l1"}, default="max"
        The norm in which that is measured.
    features : array-like, default=None
        The columns that may change, by number, name or mask; by default all.
    unlabeled_prior : float, default=None
        The share of positives among the unlabeled rows; needed if they stand in for
        one of the classes.
    sample_weight : array-like of shape (n_samples,), default=None
        A weight of k counts as k copies of the row.

    Returns
    -------
    float
        The AUC once positives are pushed down and negatives up.

    Examples
    --------
    >>> from sklearn_wauc import SAMULT
    >>> from sklearn_wauc.metrics import robust_auc_score
    >>> X, y = [[0], [1], [2], [3]], [-1, -1, 1, 1]
    >>> robust_auc_score(SAMULT().fit(X, y), X, y, epsilon=0.6)
    0.75
    """
    check_is_fitted(estimator)
    if np.size(getattr(estimator, "coef_", [])) != estimator.n_features_in_:
        raise ValueError(
            f"{type(estimator).__name__} has no coef_ with one weight for each column, "
            "so its worst case is unknown. Pass a linear binary model; of a pipeline, "
            "pass the last step and the transformed rows."
        )
    attack = read_attack(estimator, epsilon, norm, features)
    labeled = read_labels(y, sample_weight).require_two()
    check_test_labels(estimator, labeled.values)
    purity = needed_shares(labeled, unlabeled_prior)
    scores = check_scores(estimator.decision_function(X), labeled.n_rows)
    shift = attack.loss_of_margin(np.ravel(estimator.coef_))

    def attacked(higher: RowSet, lower: RowSet) -> float:
        ranked, shares = sort_scores(scores, higher)
        wins = placements(ranked - shift, *sort_scores(scores, lower))
        auc = float(np.average(wins, weights=shares))
        count = row_counts([Size.of(higher)])[0]
        # Within one set, an attacked row's sure loss to itself is no pair.
        return (
            auc * count / (count - 1)
            if higher is lower and shift and count > 1
            else auc
        )

    found = between_true_classes(attacked, labeled.sets, purity)
    warn_if_impossible("worst-case AUC", found, purity[0] - purity[1], labeled)
    return found
