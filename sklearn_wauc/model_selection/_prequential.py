"""Test-then-train evaluation of a stream."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import check_scalar, indexable

from .._core.data import slices
from .._core.types import Array, Matrix
from .._labels import check_weights, distinct_labels, read_labels
from .._utils.alignment import pairs_rows
from .._utils.sklearn_private import take
from ..metrics import weak_auc_score


@pairs_rows
def prequential_auc(
    estimator: Any,
    X: Matrix,
    y: ArrayLike,
    *,
    batch_size: int = 1,
    warm_up: int = 0,
    sample_weight: ArrayLike | None = None,
    return_scores: bool = False,
) -> float | tuple[float, Array]:
    """Score each batch of a stream before learning from it, and return the AUC.

    Parameters
    ----------
    estimator : estimator
        Anything with ``partial_fit`` and ``decision_function``. It is cloned.
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The rows, in the order in which they arrived.
    y : array-like of shape (n_samples,)
        Their labels.
    batch_size : int, default=1
        The rows scored between updates.
    warm_up : int, default=0
        How many rows to learn from before scoring any. Scoring also waits until two
        sets have been seen.
    sample_weight : array-like of shape (n_samples,), default=None
        Used in both learning and the AUC.
    return_scores : bool, default=False
        Whether to return the scores too.

    Returns
    -------
    auc : float
        :func:`~sklearn_wauc.metrics.weak_auc_score` of the scored rows.
    scores : ndarray of shape (n_samples,)
        Only with `return_scores`; NaN for the rows that were not scored.

    Examples
    --------
    >>> from sklearn_wauc import SOLA
    >>> from sklearn_wauc.datasets import make_gaussian_ranking
    >>> from sklearn_wauc.model_selection import prequential_auc
    >>> X, y = make_gaussian_ranking(2000, auc=0.9, random_state=0)
    >>> round(prequential_auc(SOLA(), X, y, batch_size=50), 1)
    0.9
    """
    check_scalar(batch_size, "batch_size", (int, np.integer), min_val=1)
    check_scalar(warm_up, "warm_up", (int, np.integer), min_val=0)
    if not hasattr(estimator, "partial_fit"):
        raise TypeError(
            f"{type(estimator).__name__} has no partial_fit. Use SOLA or a linear "
            "SAMULT, or evaluate it with TimeSeriesSplit."
        )
    X, y = indexable(X, y)
    sets = read_labels(y, sample_weight).require_two().sets
    classes, ranks = distinct_labels(y)
    labels, weights = classes[ranks], check_weights(sample_weight, len(ranks))
    start = max(warm_up, sorted(rows.rows[0] for rows in sets)[1] + 1)
    if start >= len(labels):
        raise ValueError(
            f"No rows are left to score after the first {start}. Lower warm_up, and "
            "give the rows in time order rather than sorted by label."
        )
    model, scores = clone(estimator), np.full(len(labels), np.nan)

    def learn(rows: Array) -> None:
        options = {} if weights is None else {"sample_weight": weights[rows]}
        model.partial_fit(take(X, rows), labels[rows], classes=classes, **options)

    learn(np.arange(start))
    for part in slices(len(labels) - start, batch_size):
        rows = np.arange(start + part.start, start + part.stop)
        scores[rows] = model.decision_function(take(X, rows))
        learn(rows)
    rest = None if weights is None else weights[start:]
    auc = weak_auc_score(labels[start:], scores[start:], sample_weight=rest)
    return (auc, scores) if return_scores else auc
