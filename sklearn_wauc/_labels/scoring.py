"""Checking that test labels mean what a model's training labels meant."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.exceptions import UndefinedMetricWarning

from .._core.types import Array
from .._utils.warn import warn
from .bags import columns_of
from .codes import NEGATIVE, POSITIVE, UNLABELED, are_codes, distinct_labels
from .record import Labels
from .reviewed import pool_negatives
from .values import as_array, show_values

# All set by hand. If a model was fitted without negatives, fewer test negatives than
# this count as unlabeled.
_FEWEST_NEGATIVES = 5
# A fold may lack negatives by chance if fewer than this many were expected.
_FEW_EXPECTED_NEGATIVES = 10
# Test rows are plausibly a fold if n_positives < factor * expected + slack.
_POSITIVES_FACTOR, _POSITIVES_SLACK = 2, 3


def _have_fixed_meaning(labels: Array) -> bool:
    return are_codes(labels) or labels.dtype == bool


def check_test_labels(estimator: Any, labels: Array) -> None:
    """Refuse test labels for which the model cannot tell which one is positive.

    Otherwise their sort order would decide. A model fitted on codes and tested on
    "fraud" and "ok" would then get 1 minus its true AUC.
    """
    known = getattr(estimator, "classes_", None)
    if known is None or len(known) < 2 or not is_classifier(estimator):
        return
    if _have_fixed_meaning(labels) and _have_fixed_meaning(np.asarray(known)):
        return
    if not set(labels.tolist()) <= set(np.asarray(known).tolist()):
        raise ValueError(
            f"y holds {show_values(labels)}, but the model was fitted on "
            f"{show_values(known)}, so it is unknown which is positive. Code y as it "
            "was for fit, for example with the same call of encode_labels."
        )


def read_test_labels(estimator: Any, y: Any) -> Array:
    """Return the checked distinct labels of y, or none if y cannot be parsed."""
    try:
        labels = distinct_labels(columns_of(y)[0])[0]
    except ValueError:  # the metric raises a clearer error later
        return np.zeros(0)
    if len(labels) <= 2 or are_codes(labels):
        check_test_labels(estimator, labels)
    return labels


def prior_for(estimator: Any, y: Any) -> float | None:
    """Return the model's ``unlabeled_prior``, or None if y has no unlabeled rows."""
    labels = read_test_labels(estimator, y)
    mixed = are_codes(labels) and UNLABELED in labels
    return estimator.unlabeled_prior if mixed else None


def last_step(estimator: Any) -> Any:
    """Return the final estimator inside any pipelines and fitted searches."""
    if hasattr(estimator, "best_estimator_"):
        return last_step(estimator.best_estimator_)
    return last_step(estimator[-1]) if hasattr(estimator, "steps") else estimator


def summary_of(labeled: Labels) -> dict[str, Any]:
    """Return the label summary stored as ``_ranked_`` for `labels_to_score`."""
    masses = [float(rows.mass.sum()) for rows in labeled.sets]
    sizes = dict(zip(labeled.codes, masses, strict=True))
    return {
        "shares": [sizes.get(code, 0) / sum(masses) for code in (-1, 0, 1)],
        "has_picked": labeled.looks_picked or labeled.verdicts is not None,
        "looks_picked": labeled.looks_picked,
        "open_rows": labeled.open_rows,
        "pooled_share": labeled.pooled_share,
    }


def as_fitted(estimator: Any, labeled: Labels) -> Labels:
    """Apply to the training labels the bias correction that the estimator chose."""
    ranked = getattr(last_step(estimator), "_ranked_", {})
    if len(labeled.sets) < 3 or not labeled.are_of_single_rows:
        return labeled
    if ranked.get("has_picked" if labeled.verdicts is None else "looks_picked"):
        return pool_negatives(labeled)
    return replace(labeled, pooled_share=ranked.get("pooled_share", 0.0))


def labels_to_score(estimator: Any, y: Any, reviewed: Any = None) -> Any:
    """Recode y so that the score compares the same sets as the fit did.

    Picked negatives would reward an inverted model, so they count as unlabeled unless
    ``reviewed`` marks them. If y lacks an outer set, the result is ``None``, because
    the score would compare different sets.
    """
    labels = read_test_labels(estimator, y)
    ranked = getattr(last_step(estimator), "_ranked_", None)
    if ranked is None or not (len(labels) > 1 and are_codes(labels) and 0 in labels):
        return y
    negative, _, positive = ranked["shares"]
    codes = np.asarray(columns_of(y)[0]).astype(int)
    if len(labels) == 3:
        is_stray = not negative and np.sum(codes == NEGATIVE) < _FEWEST_NEGATIVES
        is_marked = reviewed is not None and np.any(as_array(reviewed))
        pools = ranked.get("looks_picked" if is_marked else "has_picked") or is_stray
        return np.maximum(codes, 0) if pools and np.ndim(y) == 1 else y
    lacks = "positives" if POSITIVE not in labels and positive else None
    # A y of 0 and 1 is either a fold without negatives or fully labelled data. The
    # latter has many more ones than a fold would.
    if (
        NEGATIVE not in labels
        and 0 < negative * len(codes) < _FEW_EXPECTED_NEGATIVES
        and all(ranked["shares"])
    ):
        is_like_a_fold = (
            codes.sum() < _POSITIVES_FACTOR * positive * len(codes) + _POSITIVES_SLACK
        )
        lacks = "negatives" if is_like_a_fold and not ranked["has_picked"] else None
    if lacks:
        warn(
            f"The model was fitted to rank {lacks}, but these rows have none, so its "
            "score is undefined. Use fewer, stratified folds, or label more rows.",
            UndefinedMetricWarning,
        )
    return None if lacks else y
