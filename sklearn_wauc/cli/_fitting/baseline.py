"""Logistic regression, as a careful user would fit it to weak labels."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, train_test_split
from threadpoolctl import threadpool_limits

from ..._core.types import Array, Matrix

_TUNING_ROWS, _TUNING_TEXTS, _LONG_ROW = 20_000, 2000, 200
_PENALTIES = np.array([1, 10, 100, 1000, 0.1])


# With both BLAS's and OpenMP's threads spinning, small fits take ten times as long.
@threadpool_limits.wrap(1)
def fit_logistic(X: Matrix, codes: Array, like: Any = None) -> Any:
    """Fit the highest set against the lowest, tuned or ``like`` an earlier fit."""
    rows = np.flatnonzero((codes == codes.min()) | (codes == codes.max()))
    X, y = X[rows], codes[rows] == codes.max()
    if like is not None:
        return clone(like).fit(X, y)
    model, sample = LogisticRegression(max_iter=1000), np.arange(len(y))
    n_tuning = _TUNING_ROWS
    if sparse.issparse(X) and X.nnz > _LONG_ROW * len(y):  # as texts are
        model.set_params(solver="liblinear", dual=True, tol=0.01, random_state=0)
        n_tuning = _TUNING_TEXTS
    if len(y) > 2 * n_tuning and min(y.sum(), (~y).sum()) > 1:
        sample = train_test_split(
            sample, train_size=n_tuning, stratify=y, random_state=0
        )[0]
    if np.bincount(y[sample], minlength=2).min() >= 3:
        search = GridSearchCV(
            model,
            # scikit-learn 1.10 replaced C by its reciprocal, alpha.
            {"alpha": _PENALTIES} if hasattr(model, "alpha") else {"C": 1 / _PENALTIES},
            scoring="roc_auc",
            cv=StratifiedKFold(3, shuffle=True, random_state=0),
            refit=False,
        )
        model.set_params(**search.fit(X[sample], y[sample]).best_params_)
    return model.fit(X, y)
