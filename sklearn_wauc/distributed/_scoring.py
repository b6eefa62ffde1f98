"""Scores that stay lazy, and their AUC."""

from functools import partial
from numbers import Integral
from typing import Any

import dask.array
import numpy as np
from dask import delayed
from dask.base import compute
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from .. import metrics
from .._base import BaseRanker
from .._core.data import slices
from .._core.types import Array
from .._estimators.auto import AutoAUC
from .._estimators.one_vs_rest import OneVsRestAUC
from .._labels import check_scores, last_step, read_labels
from ._chunks import (
    FAN_IN,
    ChunkLabels,
    Chunks,
    is_lazy,
    refuse_declared_order,
    refuse_shuffled,
    row_chunks,
)
from ._fit import check_columns
from ._reading import Reader
from ._spelling import with_one_spelling
from ._summaries import Sketch

QUANTILES = 2**17


def decision_function(estimator: Any, X: Any) -> Any:
    """Score rows lazily, a chunk at a time.

    Parameters
    ----------
    estimator : estimator
        Any fitted ranker of rows, or a pipeline that ends in one.
    X : Dask array or data frame of shape (n_samples, n_features)
        The rows.

    Returns
    -------
    Dask array of shape (n_samples,)
        The scores, chunked as X is. Nothing is computed yet.
    """
    check_is_fitted(estimator)
    if isinstance(last_step(estimator), OneVsRestAUC):
        raise ValueError(
            "distributed.decision_function does not take OneVsRestAUC. Pass one of its "
            "estimators_, or give its decision_function to Dask's map_partitions."
        )
    if not is_lazy(X):
        raise ValueError(
            "X is not a Dask collection. Call estimator.decision_function."
        )
    if (
        isinstance(estimator, BaseRanker)
        and not isinstance(estimator, AutoAUC)
        and X.ndim <= 2
    ):
        check_columns(estimator, X, reset=False)
    parts, lengths = row_chunks(X)
    model = with_one_spelling(estimator, X, parts)
    return dask.array.concatenate(
        [
            dask.array.from_delayed(delayed(_scores)(model, part), (length,), float)
            for part, length in zip(parts, lengths, strict=True)
        ]
    )


def _scores(estimator: Any, block: Any) -> Array:
    return estimator.decision_function(block) if block.shape[0] else np.zeros(0)


def top_k(scores: Any, k: int) -> tuple[Array, Array]:
    """The k highest scores, in one pass in which no worker sends more than k.

    Parameters
    ----------
    scores : Dask array or series of shape (n_samples,)
        Such as those of :func:`decision_function`. After a sort or a join, a row has
        a lasting position only if the frame was persisted.
    k : int
        How many to return.

    Returns
    -------
    rows : ndarray of shape (k,)
        Their positions, highest score first. Ties keep their order.
    scores : ndarray of shape (k,)
        The scores themselves.
    """
    check_scalar(k, "k", Integral, min_val=1)
    refuse_shuffled(scores, "scores")
    level = [delayed(_chunk_top)(part, k) for part in row_chunks(scores)[0]]
    while len(level) > 1:
        level = [
            delayed(_joint_top)(level[some], k) for some in slices(len(level), FAN_IN)
        ]
    return compute(level[0])[0][:2]


def _chunk_top(block: Any, k: int) -> tuple[Array, Array, int]:
    values = (
        check_scores(block, len(block)).astype(float) if len(block) else np.zeros(0)
    )
    return _joint_top([(np.arange(len(values)), values, len(values))], k)


def _joint_top(
    parts: list[tuple[Array, Array, int]], k: int
) -> tuple[Array, Array, int]:
    """From each stretch's best rows, their scores and its length, the same for all."""
    starts = np.cumsum([0, *(part[2] for part in parts)])
    rows = np.concatenate(
        [p[0] + start for p, start in zip(parts, starts, strict=False)]
    )
    values = np.concatenate([part[1] for part in parts])
    best = np.argsort(-values, kind="stable")[:k]
    return rows[best], values[best], int(starts[-1])


def weak_auc_score(
    y: Any,
    scores: Any,
    *,
    unlabeled_prior: float | None = None,
    contamination: tuple[float, float] | None = None,
) -> float:
    """:func:`sklearn_wauc.metrics.weak_auc_score` in one pass, to within 0.0001.

    Each set's scores are cut down to 131,072 quantiles in every chunk, and again at
    each merge of eight. So the error is at most ``(1 + ceil(log8(chunks))) / 131072``,
    and none if no set is that large. A prior or contamination divides the error by
    the gap between the sets' shares of positives.

    Parameters
    ----------
    y : Dask array or series, or array-like, of shape (n_samples,)
        The labels.
    scores : Dask array or series of shape (n_samples,)
        The scores, matched with y by position.
    unlabeled_prior : float, default=None
        The share of positives among the unlabeled rows.
    contamination : (float, float), default=None
        The shares of wrong labels within the two labelled sets.

    Returns
    -------
    float
        The AUC.
    """
    refuse_declared_order(y)
    found = Chunks(scores, ChunkLabels(y), "scores").summarise(
        partial(_sketches, QUANTILES)
    )
    labeled = read_labels(list(found)).require_two()
    sketches = [found[label] for label in labeled.values.tolist()]
    return metrics.weak_auc_score(
        labeled.values.repeat([len(sketch.values) for sketch in sketches]),
        np.concatenate([sketch.values for sketch in sketches]),
        unlabeled_prior=unlabeled_prior,
        contamination=contamination,
        sample_weight=np.concatenate([sketch.weights for sketch in sketches]),
    )


def _sketches(size: int, _: int, block: Any, y: Any) -> dict[Any, Sketch]:
    scores, sets = check_scores(block, len(y.y)), Reader().by_label(y)
    return {
        k: Sketch.of(scores[rows.rows], rows.mass, size) for k, rows in sets.items()
    }
