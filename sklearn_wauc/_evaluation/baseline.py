"""Baselines for a model: tuned logistic regression, and the best single column."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.stats import rankdata
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, train_test_split
from threadpoolctl import threadpool_limits

from .._core.data import Fold, cross_fit, join_folds, thin, yardsticks_of
from .._core.types import Array, Matrix
from .._core.weak import POOLINGS
from .._labels import Labels, has_bags
from .intervals import difference_or_nan
from .record import Evaluation, figure_of

_TUNING_ROWS, _TUNING_TEXTS, _LONG_ROW = 20_000, 2000, 200
_PENALTIES = np.array([1, 10, 100, 1000, 0.1])
_MOST_COLUMNS = 500  # candidates for the best single column
_MOST_ROWS = 50_000  # per class, for the logistic regression


def with_baseline(
    evaluation: Evaluation,
    X: Matrix,
    labels: Labels,
    folds: Sequence[Fold],
    names: Sequence[str],
) -> Evaluation:
    """Add the AUCs of both baselines, measured in the model's own folds."""
    if evaluation.scores is None or np.isnan(evaluation.auc.estimate) or not folds:
        return evaluation
    is_forecast = evaluation.periods is not None

    def of_cases(scores: Array) -> Array:
        if not has_bags(labels):
            return scores
        pooled = (labels.pooled(scores, pooling) for pooling in POOLINGS)
        return max(pooled, key=labels.compared().auc)

    best, ranks = _best_column(X, labels, folds)
    scores = of_cases(_held_out_scores(X, labels, folds))
    if np.isnan((baseline := figure_of(labels, scores, is_forecast)[0]).estimate):
        return evaluation
    difference = None
    if not is_forecast:
        difference = difference_or_nan(labels.compared(), evaluation.scores, scores)
    return replace(
        evaluation,
        baseline=baseline,
        difference=difference,
        best_column=names[best],
        best_column_auc=figure_of(labels, of_cases(ranks), is_forecast)[0],
    )


def _best_column(X: Matrix, labels: Labels, folds: Sequence[Fold]) -> tuple[int, Array]:
    """Return the column that most folds choose, and out-of-fold ranks.

    Each fold chooses a column on its training rows, and ranks its test rows by it.
    """
    filled = np.asarray((X != 0).sum(axis=0)).ravel()
    tried = np.sort(np.argsort(-filled, kind="stable")[:_MOST_COLUMNS])
    is_trained = [np.isin(np.arange(labels.n_rows), fold.train) for fold in folds]
    low, high = (thin(rows, at_most=_TUNING_ROWS) for rows in labels.two_sides)
    ranks = rankdata(_dense(X[(low + high).rows][:, tried]), axis=0)
    chosen, by_fold = [], []
    for fold, mask in zip(folds, is_trained, strict=True):
        lows, highs = (rows.mass * mask[rows.rows] for rows in (low, high))
        leads = np.r_[-lows / (lows.sum() or 1), highs / (highs.sum() or 1)] @ ranks
        chosen.append(best := int(abs(leads).argmax()))
        values = np.sign(leads[best]) * _dense(X[:, [tried[best]]])[fold.test, 0]
        by_fold.append((rankdata(values) - 0.5) / len(values))
    return int(tried[np.bincount(chosen).argmax()]), join_folds(
        by_fold, folds, labels.n_rows
    )


def _dense(X: Matrix) -> Array:
    return X.toarray() if sparse.issparse(X) else np.asarray(X)


def _held_out_scores(X: Matrix, labels: Labels, folds: Sequence[Fold]) -> Array:
    """Return out-of-fold logistic scores. The first fold tunes the penalty."""
    sides, draws = (
        np.zeros(labels.n_rows),
        np.random.default_rng(0).random(labels.n_rows),
    )
    for side, rows in zip((-1, 1), labels.two_sides, strict=True):
        sides[rows.rows] = side * (draws[rows.rows] < _MOST_ROWS / len(rows))
    folds = [fold for fold in folds if {-1, 1} <= {*sides[fold.train]}]
    weights = np.ones(labels.n_rows) if labels.weights is None else labels.weights
    model = None

    def fit_and_score(k: int, rows: Array) -> Array:
        nonlocal model
        train = folds[k].train[sides[folds[k].train] != 0]
        model = _fit_logistic(X[train], sides[train] > 0, weights[train], like=model)
        return model.decision_function(X[rows])

    yardsticks = yardsticks_of(folds, weights)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return cross_fit(fit_and_score, folds, yardsticks, labels.n_rows)


# When BLAS and OpenMP threads compete, small fits take ten times as long.
@threadpool_limits.wrap(1)
def _fit_logistic(X: Matrix, y: Array, weights: Array, like: Any) -> Any:
    """Fit logistic regression. Tune the penalty, or reuse that of ``like``."""
    weights = weights / weights.mean()
    if like is not None:
        return clone(like).fit(X, y, weights)
    model, sample = LogisticRegression(max_iter=1000), np.arange(len(y))
    n_tuning = _TUNING_ROWS
    if sparse.issparse(X) and X.nnz > _LONG_ROW * len(y):  # typical of text features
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
    return model.fit(X, y, weights)
