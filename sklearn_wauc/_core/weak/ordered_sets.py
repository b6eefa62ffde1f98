"""Many sets known only by their order: their terms, their AUC and their moments."""

from collections.abc import Sequence

import numpy as np

from ..curves import auc, placements, sort_scores
from ..data import RowSet, Terms, join
from ..types import Array


def ordered_terms(sets: Sequence[RowSet], pairing: str) -> Terms:
    """Equal weight on every cut of the order, or on every pair of sets."""
    m = len(sets)
    if pairing == "all_pairs":
        return Terms(np.tri(m, k=-1) / (m * (m - 1) / 2))
    sizes = np.array([rows.mass.sum() for rows in sets])
    below, above = sizes.cumsum()[:-1], sizes[::-1].cumsum()[-2::-1]
    passed = np.r_[0, (1 / (below * above)).cumsum()] / (m - 1)
    return Terms(np.tril(np.subtract.outer(passed, passed)) * np.outer(sizes, sizes))


def ordered_auc(scores: Array, sets: Sequence[RowSet], pairing: str) -> float:
    """The AUC of `ordered_terms`, without visiting every pair of sets."""
    if pairing == "all_pairs":
        even = [RowSet(rows.rows, rows.shares) for rows in sets]
        return _summed_auc(scores, even) / (len(sets) * (len(sets) - 1) / 2)
    everyone = join(sets)
    order = scores[everyone.rows].argsort()
    ranked, shares = sort_scores(scores, everyone)
    wins = np.empty(len(everyone))
    wins[order] = placements(ranked, ranked, shares)
    starts = np.cumsum([0, *map(len, sets[:-1])])
    sizes = np.add.reduceat(everyone.shares, starts)
    sums = np.add.reduceat(everyone.shares * wins, starts)
    above, above_sums = sizes[::-1].cumsum()[-2::-1], sums[::-1].cumsum()[-2::-1]
    return float(np.mean((above_sums - above**2 / 2) / (above * sizes.cumsum()[:-1])))


def _summed_auc(scores: Array, sets: Sequence[RowSet]) -> float:
    if len(sets) == 1:
        return 0.0
    low, high = sets[: len(sets) // 2], sets[len(sets) // 2 :]
    across = len(low) * len(high) * auc(scores, join(high), join(low))
    return across + _summed_auc(scores, low) + _summed_auc(scores, high)
