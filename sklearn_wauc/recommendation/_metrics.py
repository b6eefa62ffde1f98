"""Ranking metrics over the whole catalogue, with no sampled negatives."""

from collections.abc import Callable
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils import check_scalar

from .._core.recommendation import mean_metrics, rankable_users
from .._core.types import Array, Matrix
from ._matrix import positives


class RankingMetrics(NamedTuple):
    """Means over the `n_users` users that were not skipped; the first three at k."""

    precision: float
    recall: float
    ndcg: float
    map: float
    mrr: float
    auc: float
    n_users: int


def ranking_metrics(
    X_true: Matrix,
    scores: Any,
    *,
    seen: Matrix | None = None,
    k: int = 10,
    min_relevant: int = 1,
) -> RankingMetrics:
    """Precision, recall and NDCG at k, and MAP, MRR and AUC over all items.

    Equal scores count as half in the AUC, and otherwise rank in column order.

    Parameters
    ----------
    X_true : {array-like, sparse matrix} of shape (n_users, n_items)
        Its positive entries are each user's relevant items.
    scores : array-like, fitted estimator or callable
        Scores of shape (n_users, n_items), or (n_items,) if all users share them.
        To save memory, a fitted :class:`~sklearn_wauc.SFCML`, which is given blocks
        of `seen`; or a function from an array of row numbers to those rows' scores.
    seen : {array-like, sparse matrix} of shape (n_users, n_items), default=None
        Items to leave out of each user's ranking, normally the training items. They
        are left out even if they are relevant.
    k : int, default=10
        The length of the list. Precision is always divided by it.
    min_relevant : int, default=1
        Users with fewer relevant items are skipped, as are those who have no other
        item to rank them over. Raising it raises precision, so report it.

    Returns
    -------
    RankingMetrics
        The named tuple ``(precision, recall, ndcg, map, mrr, auc, n_users)``.

    Examples
    --------
    >>> from sklearn_wauc.recommendation import ranking_metrics
    >>> found = ranking_metrics([[0] * 18 + [1, 1]], range(20), k=10)
    >>> found.precision, found.recall
    (0.2, 1.0)
    """
    check_scalar(k, "k", Integral, min_val=1)
    check_scalar(min_relevant, "min_relevant", Integral, min_val=1)
    relevant = positives(X_true, "X_true")
    if seen is None and hasattr(scores, "decision_function"):
        raise ValueError("A model scores users by their items. Pass those as seen.")
    seen = positives(sparse.csr_array(relevant.shape) if seen is None else seen, "seen")
    relevant = without(relevant, seen, "X_true", "seen")
    users = rankable_users(relevant, seen, min_relevant)
    if not len(users):
        raise ValueError(
            f"No user has {min_relevant} unseen relevant items and another item to "
            "rank them over. Hold out more items, or lower min_relevant."
        )
    means = mean_metrics(_by_rows(scores, seen), users, relevant, seen, k)
    return RankingMetrics._make([*means.tolist(), len(users)])


def without(relevant: Matrix, seen: Matrix, *names: str) -> Matrix:
    """The relevant items that were not seen."""
    if relevant.shape != seen.shape:
        raise ValueError(
            f"{names[0]} has shape {relevant.shape} and {names[1]} {seen.shape}. Give "
            "both the same users and items, as split_interactions does."
        )
    return positives(relevant > seen, names[0])


def _by_rows(scores: Any, seen: Matrix) -> Callable[[Array], Array]:
    if not (callable(scores) or hasattr(scores, "decision_function")):
        table = np.asarray(scores)
        if table.shape not in (seen.shape, seen.shape[1:]):
            raise ValueError(
                f"scores has shape {table.shape}. Give a dense array of shape "
                f"{seen.shape}, or one score for each item."
            )
        scores = np.broadcast_to(table, seen.shape).__getitem__

    def checked(users: Array) -> Array:
        block = (
            scores(users) if callable(scores) else scores.decision_function(seen[users])
        )
        block = np.asarray(block, dtype=float)
        if block.shape != (len(users), seen.shape[1]) or np.isnan(block).any():
            raise ValueError(
                f"scores must give a number, not NaN, for each of {seen.shape[1]} "
                f"items; for {len(users)} users it gave shape {block.shape}."
            )
        return block

    return checked
