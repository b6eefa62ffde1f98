"""Many sets known only by their order: their terms and their AUC."""

from collections.abc import Sequence

import numpy as np

from ..curves import auc, placements, sort_scores
from ..data import (
    RowSet,
    Terms,
    join,
    semi_supervised_terms,
    split_rows,
    with_importance,
)
from ..protocols import Supervision
from ..types import Array

_LEAST_GAP = 1e-3  # so that a set at the mean is still in a fold, and is judged


class OrderedSets(Supervision):
    """Unlabeled sets whose shares of positives rise. No row is doubted."""

    has_many_sets = True

    def __init__(self, sets: list[RowSet], pairing: str) -> None:
        self.sets, self.terms = sets, ordered_terms(sets, pairing)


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


class ContrastedSets(Supervision):
    """Any number of ordered sets as two: those above their mean, and those below.

    A row weighs by how far its set's ``level`` lies from that mean, which is the
    contrast of least noise if the levels are the sets' shares of positives.
    """

    def __init__(self, sets: list[RowSet], levels: Array | None, n_rows: int) -> None:
        self._mass = np.zeros(n_rows)
        self.strata = self._set_of_row = np.zeros(n_rows, dtype=int)
        for number, rows in enumerate(sets):
            self._set_of_row[rows.rows], self._mass[rows.rows] = number, rows.mass
        sizes = np.array([rows.mass.sum() for rows in sets])
        if levels is None:
            levels = sizes.cumsum() - sizes / 2
        gaps = (levels - np.average(levels, weights=sizes)) / np.ptp(levels)
        weighed = [
            with_importance(rows, max(abs(gap), _LEAST_GAP))
            for rows, gap in zip(sets, gaps, strict=True)
        ]
        n_low = int(np.clip(np.sum(gaps < _LEAST_GAP), 1, len(sets) - 1))
        self.sets = [join(weighed[:n_low]), join(weighed[n_low:])]
        self.terms = semi_supervised_terms(2)

    def judge(self, sets: list[RowSet], scores: Array) -> float:
        rows = join(sets).rows
        present = split_rows(self._set_of_row[rows], self._mass[rows])
        if len(present) < 2:
            return float("nan")
        return ordered_auc(scores[rows], list(present.values()), "cuts")
