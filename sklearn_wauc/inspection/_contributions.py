"""Shapley values of the user's own columns, by swapping them in one at a time."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._base import BaseRanker, ranking_scores, seeded_generator
from .._core.data import slices
from .._core.types import Array
from .._tables import names_of
from ._mixing import CellMixer, as_dense, as_rows

_CELLS_AT_ONCE = 2**22
_MOST_COLUMNS = 5000


def contributions(
    estimator: Any,
    X: Any,
    *,
    background: Any,
    n_permutations: int = 64,
    random_state: Any = None,
) -> Array:
    """Share out each row's score among the columns of X.

    These are Shapley values: a column's mean effect on the score as the row's values
    replace those of a background row, in random order. They are exact for a linear or
    additive model, with any encoder before it, and otherwise sampled.

    Parameters
    ----------
    estimator : estimator
        A fitted ranker or classifier, or a pipeline that ends in one.
    X : data frame, array-like or sparse matrix of shape (n_samples, n_features)
        The rows to explain.
    background : as X, of shape (n_background, n_features)
        Typical rows to compare with, such as 100 of the training rows.
    n_permutations : int, default=64
        The orders to try. Each row costs this many scores for every column.
    random_state : int, RandomState or None, default=None
        Seeds the orders.

    Returns
    -------
    ndarray of shape (n_samples, n_features)
        Each row sums to its score minus the background's mean score.

    Examples
    --------
    >>> from sklearn_wauc import SAMULT
    >>> from sklearn_wauc.inspection import contributions
    >>> X = [[0, 5], [1, 5], [2, 5], [3, 5]]
    >>> model = SAMULT().fit(X, [-1, -1, 1, 1])
    >>> contributions(model, [[3, 5]], background=X) > 0
    array([[ True, False]])
    """
    check_is_fitted(estimator)
    if not isinstance(n_permutations, Integral) or n_permutations < 2:
        raise ValueError(f"n_permutations must be 2 or more; got {n_permutations!r}.")
    X, background = as_rows(X), as_rows(background)
    same = background.shape[1] == X.shape[1] and names_of(X) == names_of(background)
    if not (same and background.shape[0]):
        raise ValueError(
            "background needs at least one row, with the columns of X in their order."
        )
    gaps = ranking_scores(estimator, X) - ranking_scores(estimator, background).mean()
    if isinstance(estimator, BaseRanker) and hasattr(estimator, "coef_"):
        centre = np.asarray(as_dense(background), dtype=float).mean(axis=0)
        return (np.asarray(as_dense(X), dtype=float) - centre) * estimator.coef_[0]
    if X.shape[1] > _MOST_COLUMNS:
        raise ValueError(
            f"X has {X.shape[1]:,} columns, and the limit for a model that is not "
            f"linear is {_MOST_COLUMNS:,}. Pass the pipeline and its raw columns."
        )
    X, background = as_dense(X), as_dense(background)
    random, width = seeded_generator(random_state), X.shape[1]
    starts = np.resize(random.permutation(background.shape[0]), n_permutations // 2)
    turns = np.array([random.permutation(width) for _ in starts])
    # Each order is also walked backwards, which is exact for effects of two columns.
    starts, turns = np.r_[starts, starts], np.r_[turns, width - 1 - turns]
    rows = CellMixer(estimator, background, X)
    explained = background.shape[0] + np.arange(X.shape[0])
    step = max(_CELLS_AT_ONCE // (len(starts) * width * (width + 1)), 1)
    parts = [_walk(rows, explained[k], starts, turns) for k in slices(X.shape[0], step)]
    found = np.concatenate(parts) + _sampling_error(rows, background.shape[0], starts)
    sizes = np.abs(found) + 1e-300
    left = gaps - found.sum(axis=1)
    return found + left[:, None] * sizes / sizes.sum(axis=1, keepdims=True)


def _walk(rows: CellMixer, explained: Array, starts: Array, turns: Array) -> Array:
    """Mean effects. On path p, column j changes at step ``turns[p, j]``."""
    n_rows, width = len(explained), turns.shape[1]
    total = np.zeros((n_rows, width))
    for paths in slices(len(starts), max(_CELLS_AT_ONCE // (n_rows * width**2), 1)):
        is_swapped_in = turns[paths, None, :] < np.arange(width + 1)[:, None]
        sources = np.where(
            is_swapped_in, explained[:, None, None, None], starts[paths, None, None]
        )
        scores = rows.scores(sources.reshape(-1, width))
        steps = np.diff(scores.reshape(sources.shape[:3]))
        total += np.take_along_axis(steps, turns[None, paths], axis=2).sum(axis=1)
    return total / len(starts)


def _sampling_error(rows: CellMixer, n_rows: int, starts: Array) -> Array:
    """Each column's effect in the paths' rows, less that in all the background."""
    excess = np.bincount(starts, minlength=n_rows) / len(starts) - 1 / n_rows
    errors, every = np.zeros(rows.width), np.arange(rows.width)
    if np.abs(excess).max() < 1e-12:
        return errors
    for some in slices(rows.width, max(_CELLS_AT_ONCE // (n_rows * rows.width), 1)):
        is_varied = every[some, None, None] == every
        sources = np.where(is_varied, np.arange(n_rows)[:, None], starts[0])
        errors[some] = (
            rows.scores(sources.reshape(-1, rows.width)).reshape(-1, n_rows) @ excess
        )
    return errors
