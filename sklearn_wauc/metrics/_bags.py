"""Scores and the AUC of bags."""

from numpy.typing import ArrayLike

from .._core.curves import auc
from .._core.types import Array
from .._core.weak import pool
from .._labels import Bags, by_bag, check_scores, number_bags, read_bags
from .._utils.alignment import pairs_rows


@pairs_rows
def bag_scores(scores: ArrayLike, bags: ArrayLike, *, pooling: str = "max") -> Array:
    """Pool the scores of rows into one for each bag.

    Parameters
    ----------
    scores : array-like of shape (n_samples,)
        The rows' scores.
    bags : array-like of shape (n_samples,) or (n_samples, 2)
        The rows' bag ids, or a y of [bag label, bag id].
    pooling : {"max", "mean"}, default="max"
        A bag's score is its rows' highest, or their mean.

    Returns
    -------
    ndarray of shape (n_bags,)
        In the order in which the bags first appear.

    Examples
    --------
    >>> from sklearn_wauc.metrics import bag_scores
    >>> bag_scores([1.0, 5.0, 3.0], ["b", "a", "b"])
    array([3., 5.])
    """
    bag_of_row = number_bags(bags)
    return pool(check_scores(scores, len(bag_of_row)), bag_of_row, pooling)


@pairs_rows
def bag_auc_score(
    y: ArrayLike,
    scores: ArrayLike,
    *,
    pooling: str = "max",
    sample_weight: ArrayLike | None = None,
) -> float:
    """The AUC of bags, from the scores of their rows.

    Parameters
    ----------
    y : array-like of shape (n_samples, 2) or (n_samples,)
        [bag label, bag id] for each row; with one column, each row is a bag. Bags
        are compared as :func:`weak_auc_score` compares rows.
    scores : array-like of shape (n_samples,)
        The rows' scores.
    pooling : {"max", "mean"}, default="max"
        A bag's score is its rows' highest, or their mean.
    sample_weight : array-like of shape (n_samples,), default=None
        A weight of k counts as k copies of the row. Those lie in one bag, which
        still counts once, unless y has no ids.

    Returns
    -------
    float
        The AUC.

    Examples
    --------
    >>> from sklearn_wauc.metrics import bag_auc_score
    >>> bag_auc_score([[1, 7], [1, 7], [-1, 8]], [0.0, 3.0, 2.0])
    1.0
    """
    return bag_auc(read_bags(y), scores, pooling, sample_weight)


def bag_auc(
    bags: Bags, scores: ArrayLike, pooling: str, sample_weight: ArrayLike | None
) -> float:
    """`bag_auc_score`, for a y that has been read."""
    labeled, (pooled,) = by_bag(bags, [scores], pooling, sample_weight)
    return auc(pooled, labeled.sets[-1], labeled.sets[0])
