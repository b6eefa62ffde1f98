"""Rows that are nearly equal in every column, as repeated measurements are."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import NearestNeighbors

from .._core.curves import auc
from .._core.data import Fold, RowSet, Views, openmp_threads, thin
from .._core.types import Array
from .entities import Entities, grouping_finding

# All set by hand, so that copied noise is caught and ordinary tables are not.
_LEAST_SEEN, _LEAST_SEEN_SHARE = 15, 0.15  # of the rows of each class that have a twin
_TELLING_AUC, _OVER_NEIGHBOURS = 0.75, 0.15  # of the twins' labels, and beyond the next
_JUMP = 0.6  # the last twin's distance, as a share of that of the next row
_MOST_TWINS, _BEYOND, _MOST_ROWS, _MOST_TESTED = 40, 5, 20_000, 200


def find_close_rows(views: Views, sides: Array, fold: Fold) -> Entities | None:
    """Groups of the views' rows, if a fold's test rows are told by their twins.

    ``sides`` is +1 for rows that should rank high, -1 for low ones, and else 0.
    """
    train = thin(fold.train[sides[fold.train] != 0], at_most=_MOST_ROWS)
    by_side = [fold.test[sides[fold.test] == side] for side in (-1, 1)]
    if len(train) <= 2 * _MOST_TWINS or min(map(len, by_side)) < _LEAST_SEEN:
        return None
    test = np.concatenate([thin(rows, at_most=_MOST_TESTED) for rows in by_side])
    known, new = (Views(views.encoded[k], views.quantiles).plain for k in (train, test))
    if not known.shape[1]:
        return None
    nearest, n_twins = _neighbours(known, new)
    sets = [RowSet(np.flatnonzero((n_twins > 0) & (sides[test] == s))) for s in (1, -1)]
    for rows, side in zip(sets, (1, -1), strict=True):
        if len(rows) < max(
            _LEAST_SEEN, _LEAST_SEEN_SHARE * np.sum(sides[test] == side)
        ):
            return None
    labels, beyond = sides[train][nearest], n_twins[:, None] + np.arange(_BEYOND)
    told = auc(labels[:, 0], *sets)
    by_next = auc(np.take_along_axis(labels, beyond, axis=1).mean(axis=1), *sets)
    if told < max(_TELLING_AUC, by_next + _OVER_NEIGHBOURS):
        return None
    views.prepare(["plain"])
    nearest, n_twins = _neighbours(views.plain, None)
    own, places = np.nonzero(np.arange(nearest.shape[1]) < n_twins[:, None])
    edges = np.ones(len(own)), (own, nearest[own, places])
    graph = sparse.coo_array(edges, shape=(len(sides), len(sides)))
    groups = connected_components(graph, directed=False)[1]
    if np.bincount(groups).max() > len(groups) / 3:
        return None  # a chain, which would leave nothing to hold out
    what = "Rows that are nearly equal in every column"
    return Entities(groups, [grouping_finding("near copies", None, told, what)])


def _neighbours(known: Array, new: Array | None) -> tuple[Array, Array]:
    """The nearest rows, and how many lie before the last jump in their distances."""
    search = NearestNeighbors(n_neighbors=_MOST_TWINS + _BEYOND, algorithm="brute")
    with openmp_threads(None):  # which is safe in a forked child
        distances, nearest = search.fit(known).kneighbors(new)
    is_jump = distances[:, :_MOST_TWINS] < _JUMP * distances[:, 1 : _MOST_TWINS + 1]
    return nearest, (is_jump * np.arange(1, _MOST_TWINS + 1)).max(axis=1)
