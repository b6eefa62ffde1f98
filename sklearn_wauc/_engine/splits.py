"""Split the distinct rows into folds, at random or by the user's splitter."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv

from .._core.data import Fold, are_common, deal_folds, linked_units
from .._core.types import Array
from .distinct import DistinctRows

_DEFAULT_FOLDS = 4
# A problem is large if its lowest and highest sets exceed these sizes: in total, and in
# the smaller of the two. Neither value was tuned.
_MANY_ROWS, _MANY_RARE_ROWS = 10_000, 500


def are_many(n_low: int, n_high: int) -> bool:
    """Return whether lowest and highest sets of these sizes make a large problem."""
    return n_low + n_high > _MANY_ROWS and min(n_low, n_high) >= _MANY_RARE_ROWS


@dataclass(frozen=True)
class Folding:
    """The recipe for the folds. Arrays index the user's rows unless noted."""

    #: A number of folds, or explicit train/test splits.
    cv: int | list[Fold]
    strata: Array
    #: Rows that share a number in any of these stay in one fold.
    groups: list[Array]
    #: For each row of the sample, an id that near-duplicates share.
    near_copies: Array | None = None
    #: Duplicates that differ in this id, such as their rules' votes, are not merged.
    details: Array | None = None

    def folds_of(
        self, distinct: DistinctRows, hashes: Array, random: np.random.Generator
    ) -> tuple[DistinctRows, list[Fold]]:
        """Return the distinct rows and their folds.

        Duplicates normally share a fold. But a very frequent row that occurs with
        several labels is a cell of a coarse table, which every fold must see. Unless
        there are groups, it is split into one distinct row per fold.
        """
        if isinstance(self.cv, list):
            return distinct, [_of_distinct(fold, distinct, hashes) for fold in self.cv]
        rows = distinct.sample.rows
        groups = [numbers[rows] for numbers in self.groups]
        if len(groups) > 1:
            groups = [linked_units(groups, may_give_up=False)]
        copies = [hashes] if self.near_copies is None else [self.near_copies, hashes]
        units = linked_units([linked_units(copies), *groups])[distinct.first]
        # Shuffle first, because rows with equal bins are adjacent. In that order each
        # bin's positives would be spread evenly over the folds, which would reward
        # trees for memorising bins.
        order = random.permutation(len(units))
        strata, dealt = self.strata[rows][distinct.first], np.empty_like(order)
        dealt[order] = deal_folds(units[order], strata[order], self.cv)
        if not groups:
            is_common = are_common(units, distinct.counts)
            distinct, dealt = _spread_out(distinct, dealt, is_common, self.cv, random)
        return distinct, [
            Fold(np.flatnonzero(dealt != k), np.flatnonzero(dealt == k))
            for k in range(self.cv)
        ]


def _spread_out(
    distinct: DistinctRows,
    dealt: Array,
    is_common: Array,
    n_folds: int,
    random: np.random.Generator,
) -> tuple[DistinctRows, Array]:
    """Assign the duplicates of frequent rows to random folds, and merge per fold."""
    places = distinct.places
    fold_of_copy, copies = dealt[places], np.flatnonzero(is_common[places])
    copies = copies[np.argsort(places[copies], kind="stable")]
    fold_of_copy[copies] = random.integers(n_folds, size=len(copies))
    parts, places = np.unique(places * n_folds + fold_of_copy, return_inverse=True)
    first = distinct.first[parts // n_folds]
    return DistinctRows(distinct.sample, first, places), parts % n_folds


def _of_distinct(split: Fold, distinct: DistinctRows, hashes: Array) -> Fold:
    """Convert a user's split to distinct rows. Duplicates follow the first of them."""
    _, leaders, places = np.unique(hashes, return_index=True, return_inverse=True)
    leaders = distinct.sample.rows[leaders[places][distinct.first]]
    is_train, is_test = (np.isin(leaders, rows) for rows in split)
    return Fold(np.flatnonzero(is_train & ~is_test), np.flatnonzero(is_test))


def splits_of(
    cv: Any, X: Any, y: Array, groups: Any, is_large: bool = False
) -> int | list[Fold]:
    """Convert an estimator's ``cv`` to a number of folds or to explicit splits.

    "auto" means 2 folds for a large problem, where half of the rows are enough to
    choose the ensemble weights, and otherwise 4.
    """
    if isinstance(cv, str):
        return 2 if is_large else _DEFAULT_FOLDS
    if cv is None or isinstance(cv, Integral):
        return int(cv or _DEFAULT_FOLDS)
    every = np.arange(len(y))
    return [
        Fold(every[train], every[test])
        for train, test in check_cv(cv, y, classifier=True).split(X, y, groups)
    ]
