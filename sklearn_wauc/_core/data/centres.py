"""Summaries that several rows share, so that a model need keep no single row."""

import numpy as np

from ..types import Array

#: The rows behind each landmark or knot that a model keeps.
ROWS_IN_A_CENTRE = 3


def centres_of(rows: Array) -> Array:
    """The means of groups of near rows. No row is in two, so none can be solved for."""
    return means_of_groups(rows, groups_of_near_rows(rows))


def means_of_groups(rows: Array, groups: Array) -> Array:
    """Of groups that are numbered from 0."""
    order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    sums = np.add.reduceat(rows[order].astype(float), np.cumsum(sizes) - sizes)
    return sums / sizes[:, None]


def groups_of_near_rows(rows: Array) -> Array:
    """Each row's group. Rows are halved again and again, across their longest side."""
    rows, groups = rows.astype(float), np.zeros(len(rows), dtype=int)
    squares, waiting, count = np.square(rows).sum(axis=1), [np.arange(len(rows))], 0
    while waiting:
        part = waiting.pop()
        if (n_groups := len(part) // ROWS_IN_A_CENTRE) < 2:
            groups[part], count = count, count + 1
            continue
        some, sizes = rows[part], squares[part]
        first = some[(sizes - 2 * some @ some[0]).round(6).argmax()]
        second = some[(sizes - 2 * some @ first).round(6).argmax()]
        part = part[(some @ (second - first)).round(6).argsort(kind="stable")]
        half = n_groups // 2 * ROWS_IN_A_CENTRE
        waiting += [part[:half], part[half:]]
    return groups


def shared_values(values: Array, counts: Array) -> tuple[Array, Array]:
    """Rising values with their counts, where runs of rare ones become their means.

    A count below `ROWS_IN_A_CENTRE` marks what is still too rare to keep.
    """
    is_rare = counts < ROWS_IN_A_CENTRE - 1e-6
    # A rare value goes with the others in its stretch of so many rows.
    stretch = (np.cumsum(counts) - counts + 1e-6) // ROWS_IN_A_CENTRE
    is_first = np.r_[True, (np.diff(stretch) > 0) | ~is_rare[1:] | ~is_rare[:-1]]
    groups = np.cumsum(is_first) - 1
    totals, lowest = np.bincount(groups, counts), values[is_first]
    offsets = np.bincount(groups, (values - lowest[groups]) * counts / totals[groups])
    return lowest + offsets, totals
