"""Checking that test labels mean what a model's training labels meant."""

from typing import Any

import numpy as np
from sklearn.base import is_classifier

from .._core.types import Array
from .bags import columns_of
from .codes import UNLABELED, are_codes, distinct_labels
from .values import show_values


def _speak_for_themselves(labels: Array) -> bool:
    return are_codes(labels) or labels.dtype == bool


def check_test_labels(estimator: Any, labels: Array) -> None:
    """Refuse distinct labels of which the model cannot know the positive one.

    Their sorted order would decide, so a model that was fitted on codes for "fraud"
    and "ok" would get one less its AUC.
    """
    known = getattr(estimator, "classes_", None)
    if known is None or len(known) < 2 or not is_classifier(estimator):
        return
    if _speak_for_themselves(labels) and _speak_for_themselves(np.asarray(known)):
        return
    if not set(labels.tolist()) <= set(np.asarray(known).tolist()):
        raise ValueError(
            f"y holds {show_values(labels)}, but the model was fitted on "
            f"{show_values(known)}, so it is unknown which is positive. Code y as it "
            "was for fit, for example with the same call of encode_labels."
        )


def read_test_labels(estimator: Any, y: Any) -> Array:
    """The checked distinct labels of rows or bags; none if y holds something else."""
    try:
        labels = distinct_labels(columns_of(y)[0])[0]
    except ValueError:  # for the metric to explain
        return np.zeros(0)
    if len(labels) <= 2 or are_codes(labels):
        check_test_labels(estimator, labels)
    return labels


def prior_for(estimator: Any, y: Any) -> float | None:
    """The model's own prior, unless the test rows are all labelled."""
    labels = read_test_labels(estimator, y)
    mixed = are_codes(labels) and UNLABELED in labels
    return estimator.unlabeled_prior if mixed else None
