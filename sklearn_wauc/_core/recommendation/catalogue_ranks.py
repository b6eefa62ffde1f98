"""Where a user's relevant items rank in the whole catalogue."""

from collections.abc import Callable, Iterator

import numpy as np

from ..data import slices
from ..types import Array, Matrix

_SCORED_FLOATS = 2**22


def user_blocks(shape: tuple[int, int]) -> Iterator[slice]:
    """Runs of users whose scores for all items take little memory."""
    return slices(shape[0], max(_SCORED_FLOATS // shape[1], 1))


def items_of(matrix: Matrix, user: int) -> Array:
    return matrix.indices[matrix.indptr[user] : matrix.indptr[user + 1]]


def best_unseen(scores: Array, seen: Array, k: int) -> Array:
    """Up to k items, best first; of equal ones, the first. Overwrites ``scores``."""
    scores[seen] = -np.inf
    if not (k := min(k, len(scores) - len(seen))):
        return seen[:0]
    rivals = np.flatnonzero(scores >= np.partition(scores, -k)[-k])
    return rivals[np.argsort(-scores[rivals], kind="stable")[:k]]


def _user_metrics(scores: Array, relevant: Array, seen: Array, k: int) -> list[float]:
    relevant_scores, pool = scores[relevant], np.delete(scores, seen)
    ordered, n = np.sort(pool), len(relevant_scores)
    below, through = (
        ordered.searchsorted(relevant_scores, side) for side in ("left", "right")
    )
    ranks = len(pool) - through + 1
    for j in np.flatnonzero(through - below > 1):  # equal items rank in column order
        ranks[j] += np.sum(
            pool[: relevant[j] - seen.searchsorted(relevant[j])] == relevant_scores[j]
        )
    ranks.sort()
    top, places = ranks[ranks <= k], np.arange(1, n + 1)
    return [
        len(top) / k,
        len(top) / n,
        np.sum(1 / np.log2(top + 1)) / np.sum(1 / np.log2(places[:k] + 1)),
        np.sum(places / ranks) / n,
        1 / ranks[0],
        (np.sum(below + through) - n**2) / (2 * n * (len(pool) - n)),
    ]


def rankable_users(relevant: Matrix, seen: Matrix, least: int) -> Array:
    """Those with ``least`` relevant items, and some other item to rank them over."""
    counts = np.diff(relevant.indptr)
    others = relevant.shape[1] - counts - np.diff(seen.indptr)
    return np.flatnonzero((counts >= least) & (others > 0))


def mean_metrics(
    score: Callable[[Array], Array],
    users: Array,
    relevant: Matrix,
    seen: Matrix,
    k: int,
) -> Array:
    """Precision, recall and NDCG at k, MAP, MRR and AUC of these users."""
    found = []
    for block in user_blocks((len(users), relevant.shape[1])):
        for user, scores in zip(users[block], score(users[block]), strict=True):
            sets = items_of(relevant, user), items_of(seen, user)
            found.append(_user_metrics(scores, *sets, k))
    return np.mean(found, axis=0)
