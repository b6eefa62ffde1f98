"""Fitting and scoring with an estimator that a user gave, ours or not."""

from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.base import is_classifier
from sklearn.utils.validation import has_fit_parameter

from .._core.types import Array
from .estimator import BaseRanker

_SUREST = 1e-3


def takes_codes(estimator: Any) -> bool:
    """Whether it is a ranker of ours, alone or in a pipeline or a search."""
    inner = estimator.get_params().values() if hasattr(estimator, "get_params") else ()
    return any(isinstance(own, BaseRanker) for own in (estimator, *inner))


def rows_to_fit(estimator: Any, y: Any) -> Array | None:
    """The labelled rows, if a classifier would take unlabeled for a third class."""
    y = np.asarray(y)
    if y.ndim != 1 or y.dtype.kind not in "if" or takes_codes(estimator):
        return None
    has_three_codes = np.array_equal(np.unique(y), [-1, 0, 1])
    return np.flatnonzero(y) if has_three_codes and is_classifier(estimator) else None


def ranking_scores(estimator: Any, X: Any) -> Array:
    """Its ``decision_function``, or else the log odds of its probabilities."""
    if hasattr(estimator, "decision_function"):
        return estimator.decision_function(X)
    chances = np.asarray(estimator.predict_proba(X), dtype=float)
    chances = chances[:, 1] if chances.shape[1] == 2 else chances
    # Squeezed, not clipped, so that 0 and 1 are finite and no order is lost.
    return logit(_SUREST + (1 - 2 * _SUREST) * chances)


def fit_names(estimator: Any, name: str = "sample_weight") -> list[str]:
    """What ``fit`` calls a parameter; in a pipeline, for each step that takes it."""
    if hasattr(estimator, "steps"):
        found = [
            [f"{step_name}__{own}" for own in fit_names(step, name)]
            for step_name, step in estimator.steps
        ]
        return [own for names in found for own in names] if found[-1] else []
    is_search = hasattr(estimator, "refit") and hasattr(estimator, "estimator")
    if is_search:
        return fit_names(estimator.estimator, name)
    return (
        [name]
        if hasattr(estimator, "fit") and has_fit_parameter(estimator, name)
        else []
    )
