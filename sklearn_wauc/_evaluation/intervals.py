"""Confidence intervals for an AUC, and for the difference between two AUCs."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from .._core.curves import delong_variance, grouped_variance, score_interval
from .._core.data import RowSet, Size, as_counts, row_counts
from .._core.types import Array
from .._labels import ComparedRows, Interval, Labels, check_share, positive_shares
from .._utils.warn import warn
from .._utils.wording import either

NO_FIGURE = Interval(np.nan, np.nan, np.nan)
# An AUC this many standard errors from 0.5 counts as half signal and half noise. Set by
# hand.
_CLEAR_Z = 4.0
# Set by hand. More rows than these would only slow the jackknife.
_JACKKNIFE_PARTS, _JACKKNIFE_ROWS = 20, 20_000


def interval_or_nan(compared: ComparedRows, scores: Array) -> Interval:
    """Return the AUC and its 95% interval, ignoring rows whose score is NaN.

    The ends are NaN unless each side has at least two rows.
    """
    compared, scores = compared.part(~np.isnan(scores)), np.nan_to_num(scores)
    if not _has_two_of_each(compared):
        return Interval(compared.auc(scores), np.nan, np.nan)
    if compared.is_of_two_sets:
        return observed_interval(compared, scores)
    estimate, low, high = _jackknife(
        compared, lambda part: part.auc(scores), len(scores)
    )
    return Interval(estimate, max(low, 0.0), min(high, 1.0))


def difference_or_nan(compared: ComparedRows, first: Array, second: Array) -> Interval:
    """Return the first AUC minus the second, on the rows that have both scores."""
    compared = compared.part(~np.isnan(first + second))
    first, second = np.nan_to_num(first), np.nan_to_num(second)
    if not _has_two_of_each(compared):
        return NO_FIGURE
    if compared.is_of_two_sets:
        return Interval(*observed_difference(compared, first, second)[:3])
    return _jackknife(compared, lambda p: p.auc(first) - p.auc(second), len(first))


def _has_two_of_each(compared: ComparedRows) -> bool:
    sides = compared.sides()
    return all(sides) and min(rows.mass.sum() for rows in as_counts(sides)) > 1.001


def _jackknife(
    compared: ComparedRows, measure: Callable[[ComparedRows], float], n_rows: int
) -> Interval:
    """Return a 95% interval for any measure, by a delete-a-group jackknife."""
    rows = np.random.default_rng(0).permutation((compared.low + compared.high).rows)
    drawn, parts = rows[:_JACKKNIFE_ROWS], np.full(n_rows, -1)
    units = np.arange(len(drawn))
    if compared.groups is not None:
        units = np.unique(compared.groups[drawn], return_inverse=True)[1]
    count = max(min(_JACKKNIFE_PARTS, units.max() + 1), 2)
    parts[drawn] = units % count
    sample = compared.part(parts >= 0)
    values = [measure(sample.part(parts != k)) for k in range(count)]
    variance = (count - 1) * np.var(values)
    variance *= len(drawn) / len(rows) if compared.groups is None else 1
    estimate = measure(compared)
    reach = float(stdtrit(count - 1, 0.975) * np.sqrt(variance))
    return Interval(estimate, estimate - reach, estimate + reach)


def true_auc_interval(
    labeled: Labels,
    values: Array,
    unlabeled_prior: Any,
    contamination: Any,
    confidence: float,
    method: str = "score",
) -> Interval:
    """Compute `auc_interval` from labels and scores that are already validated."""
    auc, *ends = observed_interval(labeled.compared(), values, confidence, method)
    gaps = purity_gaps(labeled, unlabeled_prior, contamination)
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
    """Return the AUC and its interval, not corrected for label noise or a prior."""
    higher, _, z = _sides(compared, confidence)
    aucs = compared.row_aucs(values)
    auc = float(np.average(aucs[0], weights=higher.weights))
    variance, sizes, freedom = _variance(compared, aucs)
    z = float(stdtrit(freedom, ndtr(z)))
    if compared.is_cross_fitted:
        z *= _cross_fitting_factor(auc, variance, sizes, compared)
    ends = auc - z * np.sqrt(variance), auc + z * np.sqrt(variance)
    if method == "score":
        ends = score_interval(auc, variance, sizes[0], sizes[1], z)
    return Interval(auc, *ends)


def observed_difference(
    compared: ComparedRows, first: Array, second: Array, confidence: float = 0.95
) -> tuple[float, float, float, float]:
    """Run DeLong's paired test on two uncorrected AUCs.

    The result is (difference, low, high, p-value), the fields of ``compare_auc``.
    """
    higher, _, z = _sides(compared, confidence)
    a, b = map(compared.row_aucs, (first, second))
    steps = a[0] - b[0], a[1] - b[1]
    difference = float(higher.shares @ steps[0])
    variance, _, freedom = _variance(compared, steps)
    deviation, z = np.sqrt(variance), float(stdtrit(freedom, ndtr(z)))
    t = abs(difference) / deviation if deviation else np.inf if difference else 0
    p_value = 2 * stdtr(freedom, -t)
    low, high = difference - z * deviation, difference + z * deviation
    return difference, low, high, float(p_value)


def _variance(
    compared: ComparedRows, aucs: tuple[Array, Array]
) -> tuple[float, Array, float]:
    """Return the variance, each side's effective size, and the degrees of freedom."""
    higher, lower = as_counts(compared.sides())
    variance = delong_variance(aucs, higher, lower)
    sizes = np.array([higher.mass.sum(), lower.mass.sum()])
    if compared.groups is None:
        return variance, sizes, np.inf
    grouped, n_groups = grouped_variance(aucs, higher, lower, compared.groups)
    worth = (
        np.clip(sizes * variance / grouped, n_groups, sizes) if grouped else n_groups
    )
    return grouped, worth, max(n_groups.min() - 1, 1)


def _cross_fitting_factor(
    auc: float, variance: float, sizes: Array, compared: ComparedRows
) -> float:
    """Return the factor that widens the interval of grouped out-of-fold scores.

    Each fold's labels also influence the other folds' scores. That doubles the variance
    if the model has learnt only noise, and adds less as the signal grows.
    """
    repeated = 1 - sizes.sum() / sum(s.mass.sum() for s in as_counts(compared.sides()))
    noise_share = (
        _CLEAR_Z**2 * variance / (_CLEAR_Z**2 * variance + (auc - 0.5) ** 2 or 1)
    )
    return float(np.sqrt(1 + max(repeated, 0) * noise_share))


def purity_gaps(labeled: Labels, prior: Any, contamination: Any) -> list[float]:
    """Return the outer sets' difference in their share of positives, as a list.

    A single prior gives one value. A range gives three: for its midpoint and its ends.
    """
    if labeled.compared().is_audited:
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


def corrected_auc(observed: float, gap: float, labeled: Labels) -> float:
    """Return the true AUC, ``0.5 + (observed - 0.5) / gap``.

    ``gap`` is the difference between the outer sets' shares of positives.
    """
    if gap == 1:
        return observed
    estimate = float(0.5 + (observed - 0.5) / gap)
    warn_if_impossible("AUC", estimate, gap, labeled)
    return estimate


def warn_if_impossible(
    name: str, area: float, gap: float, labeled: Labels, most: float = 1.0
) -> None:
    """Warn if a corrected area lies further outside [0, most] than chance explains."""
    # The variance of an AUC p is at most p * (1 - p) / min(n). Here p is the largest
    # AUC that can be observed, (1 + gap) / 2, and the margin is two standard errors.
    fewest = row_counts([Size.of(labeled.sets[side]) for side in (0, -1)]).min()
    if gap < 1 and max(-area, area - most) > np.sqrt((1 - gap**2) / fewest) / gap:
        warn(
            f"The estimated true {name} is {area / most:.3f}, well outside [0, "
            "1]. "
            + either(
                "The unlabeled_prior or contamination given overstates how "
                "mixed the sets are, or the scores come from a model trained "
                "on these rows. If the rows labelled 0 are known negatives, "
                "label them -1.",
                "--unlabeled-prior is too high, or the model was fitted on "
                "these rows. If the unlabeled rows are known negatives, name "
                "their label with --negative.",
            )
        )
