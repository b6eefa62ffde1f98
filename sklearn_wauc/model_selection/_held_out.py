"""A held-out score for every row."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_classifier
from sklearn.model_selection import check_cv, cross_validate
from sklearn.utils import get_tags, indexable

from .._base import ranking_scores, rows_to_fit
from .._core.types import Array, Matrix
from .._utils.sklearn_private import take


def _no_score(*_: Any, **__: Any) -> float:
    return 0.0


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
        For a splitter that keeps groups whole.
    cv : int, splitter or iterable of splits, default=None
        Five folds by default, stratified for a classifier. Each row must be in
        exactly one test fold.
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
    X, y, groups = indexable(X, y, groups)
    splitter = check_cv(cv, y, classifier=is_classifier(estimator))
    splits = list(splitter.split(X, y, groups))
    n_rows = np.shape(y)[0]
    tested = np.concatenate([np.arange(n_rows)[test] for _, test in splits])
    if not np.array_equal(np.sort(tested), np.arange(n_rows)):
        raise ValueError(
            "cross_val_decision needs every row in exactly one test fold. Use a "
            "splitter such as StratifiedKFold for cv."
        )
    if (known := rows_to_fit(estimator, y)) is not None:
        splits = [(np.intersect1d(np.arange(n_rows)[a], known), b) for a, b in splits]
    models = cross_validate(
        estimator,
        X,
        y,
        cv=splits,
        scoring=_no_score,
        n_jobs=n_jobs,
        verbose=verbose,
        params=params,
        return_estimator=True,
        error_score="raise",
    )["estimator"]
    parts = []
    for model, (train, test) in zip(models, splits, strict=True):
        rows = take(X, test)
        if get_tags(estimator).input_tags.pairwise:
            rows = take(rows, train, axis=1)
        parts.append(ranking_scores(model, rows))
    return np.concatenate(parts)[tested.argsort()]
