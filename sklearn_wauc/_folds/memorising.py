"""Noticing that held-out rows are scored by their twins in other folds."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .._core.curves import auc
from .._core.data import Fold, RowSet, Views, thin
from .._core.types import Array
from .._utils.warn import warn
from .copies import MOST_COLUMNS, cell_keys, columns_of_table

# All set by hand, so that copied noise is caught and ordinary tables are not.
_LEAST_VALUES = 50  # a column with fewer is a category whose values will come again
_LEAST_SEEN, _LEAST_SEEN_SHARE = 20, 0.15  # of the rows of each class that have a twin
_TELLING_AUC = 0.78  # of the twins' labels alone
_OVER_NEIGHBOURS = 0.15  # in AUC: what twins tell beyond rows that are merely similar
_CLOSE = 0.25  # a twin's distance, as a share of that of the tenth nearest row
_MOST_LEFT_OUT, _MOST_ROWS, _MOST_TESTED, _NEIGHBOURS = 30, 20_000, 200, 10

_USE_GROUPS = "pass groups= (--group), so that such rows stay in one fold."


def warn_of_memorised_column(X: Any, sides: Array, fold: Fold) -> bool:
    """Whether a value's training rows give away the labels of its test rows.

    ``sides`` is +1 for rows that should rank high, -1 for low ones, and else 0.
    """
    train, test = (rows[sides[rows] != 0] for rows in fold)
    for what, values in _keys_of(X, np.r_[train, test]):
        distinct, codes = np.unique(values, return_inverse=True)
        if not _LEAST_VALUES <= len(distinct) < len(values):
            continue
        known, new = np.split(codes, [len(train)])
        counts = np.bincount(known, minlength=len(distinct))
        sums = np.bincount(known, sides[train], len(distinct))
        beside_sums, beside_counts = (
            np.convolve(v, [1, 0, 1], "same") for v in (sums, counts)
        )
        twins, beside = (
            sums / np.maximum(counts, 1),
            beside_sums / np.maximum(beside_counts, 1),
        )
        # A gap, or a value that many rows have, is a kind of row and not one case.
        is_case = (
            (counts > 0)
            & (counts <= len(known) / _LEAST_VALUES)
            & (distinct == distinct)
        )
        if _is_given_away(sides[test], is_case[new], twins[new], beside[new]):
            warn(
                f"The held-out AUC may be too high: rows with the same {what} mostly "
                "share their label, and lie in several folds. If they are one case, or "
                f"one customer, and new rows will be of others, {_USE_GROUPS}"
            )
            return True
    return False


def _keys_of(X: Any, rows: Array) -> Iterator[tuple[str, Array]]:
    """What these rows may have in common: one column, or all but one."""
    columns = columns_of_table(X) if X.shape[1] <= MOST_COLUMNS else None
    for column in columns or ():
        yield f"value of column {column.name!r}", column.codes[rows]
    if columns and 2 < len(columns) <= _MOST_LEFT_OUT:
        keys = np.array(
            [cell_keys(column, k)[rows] for k, column in enumerate(columns)]
        )
        whole = keys.sum(axis=0)
        for column, left_out in zip(columns, keys, strict=True):
            yield f"values in all columns but {column.name!r}", whole - left_out


def warn_of_close_rows(views: Views, sides: Array, fold: Fold) -> None:
    """The same for rows that are nearly equal in every column's normal score."""
    train = thin(fold.train[sides[fold.train] != 0], at_most=_MOST_ROWS)
    by_side = (fold.test[sides[fold.test] == side] for side in (-1, 1))
    test = np.concatenate([thin(rows, at_most=_MOST_TESTED) for rows in by_side])
    if len(train) <= _NEIGHBOURS or len(test) < 2 * _LEAST_SEEN:
        return
    known, new = (
        Views(views.encoded[k], views.quantiles).normal for k in (train, test)
    )
    squares = np.einsum("ij,ij->i", known, known) - 2 * new @ known.T
    squares += np.einsum("ij,ij->i", new, new)[:, None]
    nearest = np.argpartition(squares, range(_NEIGHBOURS))[:, :_NEIGHBOURS]
    first, last = np.take_along_axis(squares, nearest[:, [0, -1]], axis=1).T
    labels = sides[train][nearest]
    further = labels[:, _NEIGHBOURS // 2 :].mean(axis=1)
    if _is_given_away(sides[test], first < _CLOSE**2 * last, labels[:, 0], further):
        warn(
            "The held-out AUC may be too high: many rows have a near copy, with the "
            f"same label, in another fold. Find what they share, and {_USE_GROUPS}"
        )


def _is_given_away(
    sides: Array, has_twin: Array, by_twins: Array, by_neighbours: Array
) -> bool:
    sets: Sequence[RowSet] = [
        RowSet(np.flatnonzero(has_twin & (sides == side))) for side in (1, -1)
    ]
    for rows, side in zip(sets, (1, -1), strict=True):
        if len(rows) < max(_LEAST_SEEN, _LEAST_SEEN_SHARE * np.sum(sides == side)):
            return False
    told = auc(by_twins, *sets)
    return told > max(_TELLING_AUC, auc(by_neighbours, *sets) + _OVER_NEIGHBOURS)
