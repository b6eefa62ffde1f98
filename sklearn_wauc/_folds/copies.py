"""Finding the copies and near copies of a row, and folds that do not part them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from .._core.data import (
    Features,
    Fold,
    are_common,
    deal_folds,
    hash_rows,
    join,
    linked_units,
)
from .._core.types import Array
from .._core.weak import pool
from .._labels import Labels, check_same_length, number_groups
from .._tables import Column, column_of, names_of

MOST_COLUMNS = 300  # of a table in which near copies are sought
# Set by hand. More rows than this with the same values are a kind of row, not copies.
_MOST_NEAR_COPIES = 5
_OVER_CHANCE = 3.0  # how many times likelier than chance a match must be
_MOST_MIXED = 0.2  # of the rarer class's copies, which may have a copy of the other


def _as_table(X: Any) -> Any:
    if sparse.issparse(X):
        return sparse.csr_array(X)
    if hasattr(X, "columns"):
        return X
    return np.asarray(X, dtype=None if hasattr(X, "dtype") else object).reshape(
        len(X), -1
    )


def columns_of_table(
    X: Any, positions: Sequence[int] | None = None
) -> list[Column] | None:
    """``None`` if X is sparse, or its cells cannot be compared."""
    if sparse.issparse(X := _as_table(X)):
        return None
    names = names_of(X) or [f"x{k}" for k in range(X.shape[1])]
    try:
        return [column_of(X, k, names[k]) for k in positions or range(len(names))]
    except TypeError:
        return None


def cell_keys(column: Column, position: int) -> Array:
    """Equal numbers for equal cells. Their sum over columns identifies a row."""
    return hash_rows(np.c_[column.codes]) * np.uint64(
        (0x9E3779B97F4A7C15 * (position + 1) ** 3 | 1) % 2**64
    )


def _row_keys(X: Any) -> Array | None:
    """Equal numbers for equal rows; ``None`` if X's cells cannot be compared."""
    X = _as_table(X)
    if not hasattr(X, "columns") and X.dtype.kind in "biuf":
        return Features(X).map_rows(hash_rows, np.arange(X.shape[0]))
    if (columns := columns_of_table(X)) is None:
        return None
    return _sum_of_keys(list(enumerate(columns)))


def _sum_of_keys(columns: list[tuple[int, Column]]) -> Array:
    keys = (cell_keys(column, position) for position, column in columns)
    return sum(keys, start=next(keys))


def equal_rows(X: Any) -> tuple[Array, float]:
    """One number for the rows that are equal but for ids, and the chance of that."""
    every = list(enumerate(columns_of_table(X) or ()))
    columns = [
        (k, column) for k, column in every if not _is_different_in_every_row(column)
    ]
    keys = _sum_of_keys(columns) if columns else _row_keys(X)
    chance = np.prod([chance_of_a_match(column.codes) for _, column in columns])
    return np.arange(X.shape[0]) if keys is None else keys, float(chance)


def near_copies(X: Any) -> Array | None:
    """One number for the rows that differ in a single column; ``None`` if none do.

    That is what a second export under another date leaves. Ids do not count as a
    difference, and nor do matches that chance or a common kind of row explains.
    """
    if not 2 < np.prod(np.shape(X)[1:]) <= MOST_COLUMNS:
        return None
    every = list(enumerate(columns_of_table(X) or ()))
    columns = [
        (k, column) for k, column in every if not _is_different_in_every_row(column)
    ]
    if len(columns) < 2:
        return None
    halves = _sum_of_keys(columns[::2]), _sum_of_keys(columns[1::2])
    _, first, places = np.unique(_sum_of_keys(every), True, True)
    if all(len(np.unique(half)) == len(first) for half in halves):
        return None  # rows that differ in one column agree in one of the halves
    whole = (halves[0] + halves[1])[first]
    cells = [cell_keys(column, position)[first] for position, column in columns]
    matches = np.array([chance_of_a_match(keys) for keys in cells])
    found = [
        _small_groups(whole - keys, np.delete(matches, k).prod())
        for k, keys in enumerate(cells)
    ]
    links = [groups[places] for groups in found if groups is not None]
    if not links:
        return None
    units = linked_units(links, may_give_up=False)
    # Matches through different columns can form a chain, which is no set of copies.
    is_chain = np.bincount(units[first])[units] > _MOST_NEAR_COPIES
    return np.where(is_chain, len(units) + places, units)


def _is_different_in_every_row(column: Column) -> bool:
    """As an id is. Fractions are left in, since a measurement is no id."""
    cells = column.codes
    is_whole = cells.dtype.kind != "f" or column.is_date
    return is_whole and len(np.unique(cells)) == len(cells)


def chance_of_a_match(keys: Array) -> float:
    """That two rows drawn at random have one key."""
    counts = np.unique(keys, return_counts=True)[1]
    return float(counts @ (counts - 1.0) / max(len(keys) * (len(keys) - 1.0), 1))


def _small_groups(keys: Array, chance: float) -> Array | None:
    """Number the rows by their keys, if most matches are few and beyond ``chance``."""
    _, groups, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    is_small = sizes[groups] <= _MOST_NEAR_COPIES
    n_pairs = np.sum(sizes[groups][is_small] - 1) / 2
    expected = chance * len(keys) * (len(keys) - 1) / 2
    if n_pairs <= _OVER_CHANCE * (expected + 1) or np.sum(~is_small) > n_pairs:
        return None
    return np.where(is_small, groups, len(sizes) + np.arange(len(keys)))


def units_of(X: Any, strata: Array, groups: Any = None) -> Array:
    """One number for all the rows that are copies of each other, or share a group."""
    rows, keys = np.arange(len(strata)), None if X is None else _row_keys(X)
    copies = rows
    if keys is not None:
        check_same_length("X", len(keys), len(rows))
        copies = np.unique(keys, return_inverse=True)[1]
        cells = copies * (strata.max() + 1) + strata
        _, first, places, counts = np.unique(cells, True, True, True)
        copies = np.where(
            are_common(copies[first], counts)[places], len(rows) + rows, copies
        )
        if (near := near_copies(X)) is not None:
            copies = linked_units([near, copies])
    if (numbers := number_groups(groups, len(rows))) is None:
        return linked_units([copies])
    return linked_units([copies, numbers])


def dealt_splits(
    units: Array, strata: Array, n_folds: int
) -> list[tuple[Array, Array]]:
    """Stratified (training rows, test rows) that keep each unit whole."""
    folds = deal_folds(units, strata, n_folds)
    return [
        (np.flatnonzero(folds != k), np.flatnonzero(folds == k))
        for k in np.unique(folds)
    ]


def forward_folds(periods: Array, units: Array) -> list[Fold]:
    """A fold for each period from 1. Earlier rows of a tested unit are left out."""
    folds = []
    for period in np.unique(periods[periods > 0]):
        test = np.flatnonzero(periods == period)
        is_known = (periods < period) & ~np.isin(units, units[test])
        folds.append(Fold(np.flatnonzero(is_known), test))
    return folds


def evidence_of(labels: Labels, copies: Array, groups: Array | None) -> Array | None:
    """One number for the rows that an interval must count as one; or ``None``.

    Equal rows that often differ in their labels are no copies: the table is just
    coarse.
    """
    cases = join(labels.per_case().sets)
    cells = np.unique(copies[cases.rows], return_inverse=True)[1]
    sets, counts = (
        labels.per_case().set_of_row[cases.rows],
        np.bincount(cells, cases.counts),
    )
    is_mixed = pool(sets, cells, "max") > -pool(-sets, cells, "max")
    is_high = sets == sets.max()
    rare = is_high if is_high.mean() < 0.5 else ~is_high
    repeated = rare & (counts[cells] > 1)
    are_copies = counts.max() > 1 and (
        not repeated.any()
        or np.average(is_mixed[cells[repeated]], weights=cases.counts[repeated])
        < _MOST_MIXED
    )
    links = [copies] if are_copies else []
    links += [] if groups is None else [groups]
    return linked_units(links).astype(np.int32) if links else None
