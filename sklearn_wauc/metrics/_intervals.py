"""How sure an AUC is, and whether one model beats another."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._evaluation import observed_difference, purity_gaps, true_auc_interval
from .._labels import (
    Interval,
    Labels,
    by_bag,
    number_groups,
    read_bags,
    with_marks,
)
from .._utils.alignment import pairs_rows


class AUCComparison(NamedTuple):
    """The first model's AUC less the second's, its interval and two-sided p-value."""

    difference: float
    low: float
    high: float
    p_value: float


@pairs_rows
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
    groups: ArrayLike | None = None,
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
    groups : array-like of shape (n_samples,), default=None
        Rows with the same value, such as one customer's, count as one piece of
        evidence. A blank is a group of its own.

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
    labeled = _in_groups(with_marks(labeled, reviewed, flagged), y, groups)
    return true_auc_interval(
        labeled, values, unlabeled_prior, contamination, confidence, method
    )


@pairs_rows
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
    groups: ArrayLike | None = None,
) -> AUCComparison:
    """DeLong's paired test of two models' AUCs on the same rows.

    The p-value needs no shares; they only scale the difference and its interval.

    Parameters
    ----------
    y : array-like of shape (n_samples,) or (n_samples, 2)
        As for :func:`auc_interval`.
    scores_a, scores_b : array-like of shape (n_samples,)
        The two models' scores.
    unlabeled_prior, contamination, sample_weight, confidence, pooling, groups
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
    labeled = _in_groups(with_marks(labeled, reviewed, flagged), y, groups)
    difference, *ends, p_value = observed_difference(
        labeled.compared(), both[0], both[1], confidence
    )
    gaps = purity_gaps(labeled, unlabeled_prior, contamination)
    reach = np.outer(ends, np.reciprocal(gaps))
    return AUCComparison(
        difference / gaps[0], float(reach.min()), float(reach.max()), p_value
    )


def _in_groups(labeled: Labels, y: ArrayLike, groups: ArrayLike | None) -> Labels:
    """``labeled`` has a row for each bag of y, which is in its last row's group."""
    bag_of_row = read_bags(y).bag_of_row
    if (numbers := number_groups(groups, len(bag_of_row))) is None:
        return labeled
    of_bags = np.zeros(labeled.n_rows, dtype=int)
    of_bags[bag_of_row] = numbers
    return replace(labeled, groups=of_bags)
