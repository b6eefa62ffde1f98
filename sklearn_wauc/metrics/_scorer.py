"""Metrics as scorers for scikit-learn's model selection."""

from collections.abc import Callable
from inspect import signature
from typing import Any

from sklearn import config_context

from .._labels import labels_to_score
from .._utils.alignment import refuse_misaligned
from .._utils.sklearn_private import Scorer
from ._auc import weak_auc_score
from ._sets import set_auc_score


class _RankingScorer(Scorer):
    """scikit-learn's own takes scores only from classifiers, which UmAUC is not."""

    def _score(
        self, method_caller: Any, estimator: Any, X: Any, y_true: Any, **extra: Any
    ) -> float:
        refuse_misaligned(X=X, y=y_true, **extra)
        if hasattr(estimator, "decision_function"):
            scores = estimator.decision_function(X)
        else:
            scores = estimator.predict_proba(X)
            scores = scores[:, 1] if scores.shape[1] == 2 else scores
        if self._score_func is not set_auc_score:
            y_true = labels_to_score(estimator, y_true, extra.get("reviewed"))
            if y_true is None:
                return float("nan")
        return self._score_func(y_true, scores, **{**self._kwargs, **extra})


def make_auc_scorer(
    metric: Callable[..., float] = weak_auc_score, **options: Any
) -> Callable[..., float]:
    """Make a ``scoring=`` argument that gives a metric the ranking scores.

    ``scoring="roc_auc"`` cannot read three label codes, and a plain
    :func:`~sklearn.metrics.make_scorer` scores hard predictions.

    Parameters
    ----------
    metric : callable, default=weak_auc_score
        Called as ``metric(y, scores, **options)``; greater is better.
    **options
        Fixed arguments of the metric, such as ``unlabeled_prior``.

    Returns
    -------
    callable
        A scorer that uses ``decision_function``, or failing that ``predict_proba``.

    Examples
    --------
    >>> from sklearn_wauc import SAMULT
    >>> from sklearn_wauc.metrics import make_auc_scorer
    >>> X, y = [[0], [1], [2], [3]], [-1, 0, 0, 1]
    >>> make_auc_scorer()(SAMULT().fit(X, y), X, y)
    1.0
    """
    # A search would turn a misspelt option into NaN scores, so fail now.
    try:
        signature(metric).bind(None, None, **options)
    except TypeError as error:
        raise TypeError(
            f"Cannot call {getattr(metric, '__name__', metric)!r} as metric(y, scores, "
            f"**options): {error}. Pass a metric function and its own options."
        ) from None
    scorer = _RankingScorer(metric, 1, options, ("decision_function", "predict_proba"))
    routed = {"reviewed", "flagged"} & {*signature(metric).parameters} - {*options}
    if routed:
        with config_context(enable_metadata_routing=True):
            scorer.set_score_request(**dict.fromkeys(sorted(routed), True))
    return scorer
