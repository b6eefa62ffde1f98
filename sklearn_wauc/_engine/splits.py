"""Folds of the distinct rows: dealt here, or from the user's splitter."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv

from .._core.data import Fold, are_common, deal_folds, linked_units
from .._core.types import Array
from .distinct import DistinctRows

_DEFAULT_FOLDS = 4
# Set by hand. Past these, the outer sets are large: in all rows, and in the rarer's.
_MANY_ROWS, _MANY_RARE_ROWS = 10_000, 500


def are_many(n_low: int, n_high: int) -> bool:
    """Whether sets of so many rows make a large problem."""
    return n_low + n_high > _MANY_ROWS and min(n_low, n_high) >= _MANY_RARE_ROWS


@dataclass(frozen=True)
class Folding:
    """How to make folds. The arrays are about the user's rows."""

    #: A number of folds, or splits.
    cv: int | list[Fold]
    strata: Array
    #: Rows that share a number in any of these stay in one fold.
    groups: list[Array]
    #: For the rows of the sample, one number for all that are near copies.
    near_copies: Array | None = None
    #: Rows that differ in this number are never merged, though they are copies.
    details: Array | None = None

    def folds_of(
        self, distinct: DistinctRows, hashes: Array, random: np.random.Generator
    ) -> tuple[DistinctRows, list[Fold]]:
        """The rows, of which common ones may now be in several parts, and the folds."""
        if isinstance(self.cv, list):
            return distinct, [_of_distinct(fold, distinct, hashes) for fold in self.cv]
        rows = distinct.sample.rows
        groups = [numbers[rows] for numbers in self.groups]
        if len(groups) > 1:
            groups = [linked_units(groups, may_give_up=False)]
        copies = [hashes] if self.near_copies is None else [self.near_copies, hashes]
        units = linked_units([linked_units(copies), *groups])[distinct.first]
        # Rows with equal bins lie side by side. Dealt in that order, each bin's
        # positives would be spread evenly, and trees rewarded for memorising bins.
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
    """Give each copy of a common row a random fold, and that row a part in each."""
    places = distinct.places
    fold_of_copy, copies = dealt[places], np.flatnonzero(is_common[places])
    copies = copies[np.argsort(places[copies], kind="stable")]
    fold_of_copy[copies] = random.integers(n_folds, size=len(copies))
    parts, places = np.unique(places * n_folds + fold_of_copy, return_inverse=True)
    first = distinct.first[parts // n_folds]
    return DistinctRows(distinct.sample, first, places), parts % n_folds


def _of_distinct(split: Fold, distinct: DistinctRows, hashes: Array) -> Fold:
    """A user's split. All copies of a row go where its first one does."""
    _, leaders, places = np.unique(hashes, return_index=True, return_inverse=True)
    leaders = distinct.sample.rows[leaders[places][distinct.first]]
    is_train, is_test = (np.isin(leaders, rows) for rows in split)
    return Fold(np.flatnonzero(is_train & ~is_test), np.flatnonzero(is_test))


def splits_of(
    cv: Any, X: Any, y: Array, groups: Any, is_large: bool = False
) -> int | list[Fold]:
    """An estimator's ``cv`` as a number of folds, or as splits.

    Half of a large table is enough to weigh members by, so "auto" is then 2.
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
