"""Folds that read bags or sets from y."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from .._base import random_generator
from .._core.types import Array
from .._folds import units_of
from .._labels import columns_of, encode_bags, factorize, label_column, read_bags
from .._utils.warn import warn


class _DealtKFold(BaseCrossValidator):
    """Deals units to the folds in turn, one stratum after another."""

    _units: str
    _joins_copies = False  # so that a splitter saved in format 1 keeps its folds
    n_splits: int
    shuffle: bool
    random_state: Any

    def __init__(
        self, n_splits: int = 5, *, shuffle: bool = False, random_state: Any = None
    ) -> None:
        if not isinstance(n_splits, int | np.integer) or n_splits < 2:
            raise ValueError(
                f"n_splits must be a whole number from 2; got {n_splits!r}."
            )
        if random_state is not None and not shuffle:
            raise ValueError("random_state has no effect unless you set shuffle=True.")
        self.n_splits = n_splits
        self.shuffle = shuffle
        self.random_state = random_state
        self._joins_copies = True

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of folds; the arguments are ignored."""
        return self.n_splits

    def _strata(self, X: Any, y: Any, groups: Any) -> tuple[Array, Array]:
        """Each unit's stratum, and each row's unit."""
        raise NotImplementedError

    def _iter_test_masks(
        self, X: Any = None, y: Any = None, groups: Any = None
    ) -> Iterator[Array]:
        strata, unit_of_row = self._strata(X, y, groups)
        counts = np.sort(np.bincount(strata, minlength=2))
        if counts[-2] < self.n_splits:
            raise ValueError(
                f"Every fold needs {self._units}, but there are enough for only "
                f"{counts[-2]} of n_splits={self.n_splits}. Use fewer splits."
            )
        units = np.arange(len(strata))
        if self.shuffle:
            random_generator(self.random_state).shuffle(units)
        folds = np.empty_like(units)
        folds[units[strata[units].argsort(kind="stable")]] = (
            np.arange(len(units)) % self.n_splits
        )
        for fold in range(self.n_splits):
            yield (folds == fold)[unit_of_row]


class BagKFold(_DealtKFold):
    """K folds of whole bags, stratified by the bags' labels, which it reads from y.

    y is [bag label, bag id]. With only labels in y, ``groups`` gives the ids.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds.
    shuffle : bool, default=False
        Whether to deal the bags at random, rather than in the order of their ids.
    random_state : int, RandomState or None, default=None
        Seeds the shuffle.

    Examples
    --------
    >>> from sklearn_wauc.model_selection import BagKFold
    >>> y = [[1, 0], [1, 0], [1, 1], [-1, 2], [-1, 3]]
    >>> [test.tolist() for _, test in BagKFold(2).split(y, y)]
    [[0, 1, 3], [2, 4]]
    """

    _units = "bags of two labels"
    __metadata_request__split = {"groups": True}

    def _strata(self, X: Any, y: Any, groups: Any) -> tuple[Array, Array]:
        if groups is not None and len(columns_of(y)) == 1:
            y, groups = encode_bags(y, groups), None
        bags = read_bags(y)
        if groups is not None:
            warn("BagKFold ignores groups, because y holds the bags' ids.")
        return bags.label_of_bag, bags.bag_of_row


class SetKFold(_DealtKFold):
    """K folds that each hold a part of every set, for set ids of any type.

    The copies of a row stay in one fold.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds.
    shuffle : bool, default=False
        Whether to deal each set's rows at random, rather than in turn.
    random_state : int, RandomState or None, default=None
        Seeds the shuffle.

    Examples
    --------
    >>> from sklearn_wauc.model_selection import SetKFold
    >>> y = [0.1, 0.1, 0.4, 0.4]
    >>> [test.tolist() for _, test in SetKFold(2).split(y, y)]
    [[0, 2], [1, 3]]
    """

    _units = "rows of two sets"

    def _strata(self, X: Any, y: Any, groups: Any) -> tuple[Array, Array]:
        if groups is not None:
            warn("SetKFold ignores groups. To keep them whole, use GroupKFold.")
        places = factorize(label_column(y))[1]
        units = units_of(X if self._joins_copies else None, places.astype(int))
        _, first, units = np.unique(units, return_index=True, return_inverse=True)
        if np.sort(np.bincount(places[first], minlength=2))[-2] < self.n_splits:
            return places, np.arange(len(places))  # X is only a stand-in
        return places[np.sort(first)], first.argsort().argsort()[units]
