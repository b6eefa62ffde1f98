"""Percentiles of scores among the training rows, which are stable across refits."""

from typing import Any

import numpy as np

from .._core.data import weighted_quantiles
from .._core.types import Array
from .._utils.wording import either

_LEVELS = np.linspace(0, 1, 1001)


def score_quantiles(scores: Array, weights: Array | None = None) -> Array | None:
    """Return the quantiles that a model stores for `percentiles_of`, ignoring NaN."""
    weights = np.ones(len(scores)) if weights is None else weights
    is_used = np.isfinite(scores) & (weights > 0)
    if not is_used.any():
        return None
    return weighted_quantiles(scores[is_used], weights[is_used], _LEVELS)


def percentiles_of(ranker: Any, scores: Array, outcome: int | None = None) -> Array:
    """Return percentiles from 0 to 100. Tied training scores get their mid-rank."""
    if not hasattr(ranker, "_score_quantiles_") and hasattr(ranker, "threshold_"):
        ranker, scores = ranker.estimator_, scores + ranker.threshold_
    quantiles: Any = getattr(ranker, "_score_quantiles_", None)
    if (
        outcome is not None
        and quantiles
        and any(each is not None for each in quantiles)
    ):
        # An outcome that had nothing to rank scores 0 everywhere.
        quantiles = np.zeros(2) if quantiles[outcome] is None else quantiles[outcome]
    if quantiles is None or isinstance(quantiles, list):
        raise ValueError(
            "This model lacks the held-out scores that percentiles need. "
            + either(
                "Fit an Auto estimator, such as AutoAUC.",
                "Fit it again with 'sklearn-wauc fit', without --folds 1.",
            )
        )
    distinct, first, counts = np.unique(
        quantiles, return_index=True, return_counts=True
    )
    middles = 100 * (first + (counts - 1) / 2) / (len(quantiles) - 1)
    return np.interp(scores, distinct, middles, left=0, right=100)
