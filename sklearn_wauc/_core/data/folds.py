"""Folds that keep the copies of a row, and the rows of a group, together."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..types import Array

# Set by hand: oversampling seldom makes so many copies of one row.
_COMMON_ROWS, _COMMON_SHARE = 50, 0.01


def linked_units(keys: Sequence[Array], may_give_up: bool = True) -> Array:
    """Number the rows, with one number for all that any of the keys links.

    If that joins over a third of the rows and it ``may_give_up``, only the last key
    counts.
    """
    numbers = [np.unique(key, return_inverse=True)[1] for key in keys]
    if len(numbers) == 1:
        return numbers[0]
    starts = np.cumsum([0, *(by_key.max() + 1 for by_key in numbers)])
    linked = np.concatenate(
        [by_key + k for by_key, k in zip(numbers, starts, strict=False)]
    )
    edges = np.ones(len(linked)), (np.tile(numbers[0], len(numbers)), linked)
    graph = sparse.coo_array(edges, shape=(starts[-1], starts[-1]))
    units = connected_components(graph, directed=False)[1][numbers[0]]
    # Chance matches can chain most rows together, and leave nothing to hold out.
    is_chained = np.bincount(units).max() > max(len(units) / 3, _COMMON_ROWS)
    return numbers[-1] if is_chained and may_give_up else units


def deal_folds(units: Array, strata: Array, n_folds: int) -> Array:
    """Each row's fold. Units are dealt in turn, in the order of their first rows.

    A unit counts for the rarest of its rows' strata, so every fold gets its share.
    """
    _, first, unit_of_row = np.unique(units, return_index=True, return_inverse=True)
    _, strata, sizes = np.unique(strata, return_inverse=True, return_counts=True)
    rarity = np.argsort(sizes, kind="stable").argsort()[strata]
    rarest = np.full(len(first), len(sizes))
    np.minimum.at(rarest, unit_of_row, rarity)
    folds = np.empty(len(first), dtype=int)
    folds[np.lexsort([first, rarest])] = np.arange(len(first)) % n_folds
    return folds[unit_of_row]


def are_common(units: Array, mass: Array) -> Array:
    """Which distinct rows have values that very many rows share, under two labels.

    Those are no copies: the table is just coarse, and every fold must see its cells.
    """
    totals, n_labels = np.bincount(units, mass)[units], np.bincount(units)[units]
    return (totals >= max(_COMMON_ROWS, _COMMON_SHARE * mass.sum())) & (n_labels > 1)
