"""How sure an AUC is, and whether one model beats another."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from .._core.curves import delong_variance, score_interval
from .._core.data import RowSet, as_counts
from .._core.types import Array
from .._labels import (
    ComparedRows,
    Interval,
    Labels,
    before_review,
    check_share,
    compared_rows,
    positive_shares,
    read_bags,
    with_flags,
)
from ._auc import corrected_auc
from ._bags import by_bag


class AUCComparison(NamedTuple):
    """The first model's AUC less the second's, its interval and two-sided p-value."""

    difference: float
    low: float
    high: float
    p_value: float


def _gaps(labeled: Labels, prior: Any, contamination: Any) -> list[float]:
    """The sets' difference in purity: for the prior, or a range's middle and ends."""
    if compared_rows(labeled).is_audited:
        return [1.0]
    priors = [prior]
    if np.ndim(prior):
        ends = [check_share(end, "unlabeled_prior") for end in prior]
        if len(ends) != 2:
            raise ValueError(
                f"A range of unlabeled_prior is (low, high); got {prior!r}."
            )
        priors = [sum(ends) / 2, *ends]
    return [
        float(np.subtract(*positive_shares(labeled, p, contamination))) for p in priors
    ]


def _sides(compared: ComparedRows, confidence: float) -> tuple[RowSet, RowSet, float]:
    if not 0 < check_share(confidence, "confidence") < 1:
        raise ValueError("confidence must lie strictly between 0 and 1, such as 0.95.")
    higher, lower = as_counts(compared.sides())
    if min(higher.mass.sum(), lower.mass.sum()) < 1 + 1e-9:
        raise ValueError("An interval needs at least two rows, or bags, of each set.")
    return higher, lower, float(ndtri((1 + confidence) / 2))


def auc_interval(
    y: ArrayLike,
    scores: ArrayLike,
    *,
    unlabeled_prior: float | tuple[float, float] | None = None,
    contamination: tuple[float, float] | None = None,
    sample_weight: ArrayLike | None = None,
    confidence: float = 0.95,
    method: str = "score",
    pooling: str = "max",
    reviewed: ArrayLike | None = None,
    flagged: ArrayLike | None = None,
) -> Interval:
    """:func:`weak_auc_score` with a confidence interval.

    Parameters
    ----------
    y : array-like of shape (n_samples,) or (n_samples, 2)
        Labels as for :func:`weak_auc_score`, or [bag label, bag id]. Bags are scored
        and counted whole.
    scores : array-like of shape (n_samples,)
        From a model that was not trained on these rows.
    unlabeled_prior : float or (float, float), default=None
        As for :func:`weak_auc_score`. For a range, the estimate is for its middle
        and the interval covers all of it.
    contamination : (float, float), default=None
        As for :func:`weak_auc_score`.
    sample_weight : array-like of shape (n_samples,), default=None
        A weight of k counts as k copies of the row.
    confidence : float, default=0.95
        The chance that the interval covers the AUC.
    method : {"score", "delong"}, default="score"
        ``"delong"`` is the usual symmetric interval, which is too short near 1.
        ``"score"`` mends that, and agrees with it when rows are many.
    pooling : {"max", "mean"}, default="max"
        How a bag is scored.
    reviewed, flagged : array-like of shape (n_samples,), default=None
        As for :func:`weak_auc_score`.

    Returns
    -------
    Interval
        The named tuple ``(estimate, low, high)``. The interval stops at 0 and 1,
        unless the estimate lies beyond them.

    Examples
    --------
    >>> from sklearn_wauc.metrics import auc_interval
    >>> found = auc_interval([-1] * 20 + [1] * 20, range(40))
    >>> found.estimate, round(found.low, 2), found.high
    (1.0, 0.91, 1.0)
    """
    if method not in ("score", "delong"):
        raise ValueError(f"method must be 'score' or 'delong'; got {method!r}.")
    labeled, (values,) = by_bag(read_bags(y), [scores], pooling, sample_weight)
    labeled = with_flags(before_review(labeled, reviewed), flagged)
    return interval(labeled, values, unlabeled_prior, contamination, confidence, method)


def interval(
    labeled: Labels,
    values: Array,
    unlabeled_prior: Any,
    contamination: Any,
    confidence: float,
    method: str = "score",
) -> Interval:
    """`auc_interval`, for labels and scores that have been read."""
    auc, *ends = observed_interval(compared_rows(labeled), values, confidence, method)
    gaps = _gaps(labeled, unlabeled_prior, contamination)
    estimate = corrected_auc(auc, gaps[0], labeled)
    reach = 0.5 + np.outer(np.subtract(ends, 0.5), np.reciprocal(gaps))
    low, high = np.clip([reach.min(), reach.max()], min(estimate, 0), max(estimate, 1))
    return Interval(estimate, float(low), float(high))


def observed_interval(
    compared: ComparedRows,
    values: Array,
    confidence: float = 0.95,
    method: str = "score",
) -> Interval:
    """The interval of an AUC as it is observed."""
    higher, lower, z = _sides(compared, confidence)
    aucs = compared.row_aucs(values)
    auc = float(np.average(aucs[0], weights=higher.weights))
    variance = delong_variance(aucs, higher, lower)
    ends = auc - z * np.sqrt(variance), auc + z * np.sqrt(variance)
    if method == "score":
        ends = score_interval(auc, variance, higher.mass.sum(), lower.mass.sum(), z)
    return Interval(auc, *ends)


def observed_difference(
    compared: ComparedRows, first: Array, second: Array, confidence: float = 0.95
) -> AUCComparison:
    """DeLong's paired test of two AUCs as they are observed."""
    higher, lower, z = _sides(compared, confidence)
    a, b = map(compared.row_aucs, (first, second))
    steps = a[0] - b[0], a[1] - b[1]
    difference = float(higher.shares @ steps[0])
    deviation = np.sqrt(delong_variance(steps, higher, lower))
    p_value = 2 * ndtr(-abs(difference) / deviation) if deviation else not difference
    low, high = difference - z * deviation, difference + z * deviation
    return AUCComparison(difference, low, high, float(p_value))


def compare_auc(
    y: ArrayLike,
    scores_a: ArrayLike,
    scores_b: ArrayLike,
    *,
    unlabeled_prior: float | tuple[float, float] | None = None,
    contamination: tuple[float, float] | None = None,
    sample_weight: ArrayLike | None = None,
    confidence: float = 0.95,
    pooling: str = "max",
    reviewed: ArrayLike | None = None,
    flagged: ArrayLike | None = None,
) -> AUCComparison:
    """DeLong's paired test of two models' AUCs on the same rows.

    The p-value needs no shares; they only scale the difference and its interval.

    Parameters
    ----------
    y : array-like of shape (n_samples,) or (n_samples, 2)
        As for :func:`auc_interval`.
    scores_a, scores_b : array-like of shape (n_samples,)
        The two models' scores.
    unlabeled_prior, contamination, sample_weight, confidence, pooling
        As for :func:`auc_interval`.
    reviewed, flagged
        As for :func:`weak_auc_score`.

    Returns
    -------
    AUCComparison
        The named tuple ``(difference, low, high, p_value)``, for a less b.

    Examples
    --------
    >>> from sklearn_wauc.datasets import make_gaussian_ranking
    >>> from sklearn_wauc.metrics import compare_auc
    >>> X, y = make_gaussian_ranking(random_state=0)
    >>> compare_auc(y, X.sum(axis=1), X[:, 0]).p_value < 0.001
    True
    """
    labeled, both = by_bag(read_bags(y), [scores_a, scores_b], pooling, sample_weight)
    labeled = with_flags(before_review(labeled, reviewed), flagged)
    difference, *ends, p_value = observed_difference(
        compared_rows(labeled), both[0], both[1], confidence
    )
    gaps = _gaps(labeled, unlabeled_prior, contamination)
    reach = np.outer(ends, np.reciprocal(gaps))
    return AUCComparison(
        difference / gaps[0], float(reach.min()), float(reach.max()), p_value
    )
