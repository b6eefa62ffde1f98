"""A held-out score for every row."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_classifier
from sklearn.model_selection import check_cv
from sklearn.utils import indexable

from .._base import ranking_scores
from .._core.types import Array, Matrix
from .._folds import dealt_splits, fit_folds, rows_for, units_of
from .._labels import columns_of, factorize, groups_for_splitter, label_column
from .._utils.alignment import pairs_rows, refuse_misaligned


@pairs_rows
def cross_val_decision(
    estimator: Any,
    X: Matrix,
    y: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    cv: Any = None,
    n_jobs: int | None = None,
    verbose: int = 0,
    params: dict[str, Any] | None = None,
) -> Array:
    """Score each row with a model that was fitted without it.

    :func:`~sklearn.model_selection.cross_val_predict` recodes y to 0, 1, 2 when
    asked for scores, which loses the meaning of the labels. This passes y as it is.

    Parameters
    ----------
    estimator : estimator
        A ranker of this package or any classifier, which is cloned. One with only
        ``predict_proba`` gives log odds. Of three label codes, a classifier is fitted
        on the labelled rows.
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The rows.
    y : array-like of shape (n_samples,)
        Their labels.
    groups : array-like of shape (n_samples,), default=None
        Rows with the same value stay in one fold, or go to the splitter.
    cv : int, splitter or iterable of splits, default=None
        Five folds by default, stratified for a classifier. A number of folds keeps
        bags, groups and the copies of a row whole. With a splitter, no row may be
        in two test folds. One that is in none, as the first rows of a
        :class:`~sklearn.model_selection.TimeSeriesSplit`, gets NaN.
    n_jobs : int, default=None
        The number of folds to fit at once.
    verbose : int, default=0
        If positive, print progress.
    params : dict, default=None
        Passed to ``fit``, such as ``sample_weight``.

    Returns
    -------
    ndarray of shape (n_samples,)
        The scores, in the order of the rows. Each fold has its own model, so
        scores from different folds are only roughly on one scale.

    Examples
    --------
    >>> from sklearn_wauc import SAMULT
    >>> from sklearn_wauc.model_selection import cross_val_decision
    >>> X, y = [[0], [1], [2], [3], [4], [5]], [-1, -1, 0, 0, 1, 1]
    >>> cross_val_decision(SAMULT(), X, y, cv=2).shape
    (6,)
    """
    refuse_misaligned(**{"X": X} | (params or {}))
    X, y, groups = indexable(X, y, groups)
    splits = _splits(cv, X, y, groups, is_classifier(estimator))
    n_rows = np.shape(y)[0]
    tested = np.concatenate([np.arange(n_rows)[test] for _, test in splits])
    if len(np.unique(tested)) < len(tested):
        raise ValueError(
            "cross_val_decision needs each row in at most one test fold. Use a "
            "splitter such as StratifiedKFold or TimeSeriesSplit for cv."
        )
    models = fit_folds(
        estimator, X, y, splits, n_jobs=n_jobs, verbose=verbose, params=params
    )
    parts = [
        ranking_scores(model, rows_for(model, X, test, train))
        for model, (train, test) in zip(models, splits, strict=True)
    ]
    scores = np.full((n_rows, *parts[0].shape[1:]), np.nan)
    scores[tested] = np.concatenate(parts)
    return scores


def _splits(cv: Any, X: Any, y: Any, groups: Any, stratify: bool) -> list[Any]:
    """scikit-learn's splits, unless a number of folds would part copies or groups."""
    labels, *bags = columns_of(y)
    if cv is None or isinstance(cv, Integral):
        strata = factorize(label_column(labels))[1].astype(int)
        units = units_of(X, strata, bags[0] if bags and groups is None else groups)
        if units.max() + 1 < len(units):
            return dealt_splits(units, strata, check_cv(cv).n_splits)
        groups = None
    groups = groups_for_splitter(groups, np.shape(y)[0])
    return list(check_cv(cv, y, classifier=stratify).split(X, y, groups))
