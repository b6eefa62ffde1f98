"""CalibratedRanker's calibration curve and threshold, from out-of-fold scores."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import logit

from .._core.curves import auc, cut_for, true_class_rates
from .._core.data import RowSet, as_counts, clip_outlying_scores
from .._core.types import Array
from .._labels import (
    UNLABELED,
    Labels,
    needed_shares,
    positive_shares,
    prior_before_review,
)
from .._utils.warn import warn
from .._utils.wording import either
from .intervals import corrected_auc
from .probabilities import (
    Calibration,
    are_unlabeled_apart,
    calibrate,
    looks_swapped,
    summarise_scores,
)
from .record import HeldOut

# Warn if less than this share of the budget is used. Set by hand.
_LEAST_BUDGET_USED = 0.9


@dataclass(frozen=True)
class CalibratedScores:
    """A calibration, and the data to estimate the TPR and FPR at any threshold."""

    calibration: Calibration
    #: Every row's out-of-fold score, with outliers clipped.
    scores: Array
    #: The sets of rows that have out-of-fold scores, and their shares of positives.
    sets: list[RowSet]
    shares: list[float]


def clipped_scores(labels: Labels, held_out: HeldOut) -> Array:
    """Return `HeldOut.filled` with outliers clipped."""
    return clip_outlying_scores(held_out.filled, _tested(labels, held_out))


def _tested(labels: Labels, held_out: HeldOut) -> list[RowSet]:
    is_tested = np.isfinite(held_out.scores)
    return [rows[is_tested[rows.rows]] for rows in as_counts(labels.sets)]


def calibrate_scores(
    labels: Labels,
    held_out: HeldOut,
    prior: float | None,
    is_prior_estimated: bool,
    contamination: Any,
    base_rate: float | None,
) -> CalibratedScores:
    """Calibrate the scores. The last four arguments come from CalibratedRanker.

    If the prior is an estimate, the probabilities average over its plausible values.
    """
    sets, scores = _tested(labels, held_out), clipped_scores(labels, held_out)
    is_tested = np.isfinite(held_out.scores)

    tested = np.where(is_tested, scores, np.nan)
    is_swapped = labels.are_classes and looks_swapped(labels, tested)
    given = None if is_prior_estimated else prior
    estimate = [prior] * 3 if is_prior_estimated and prior is not None else []

    def calibrated(labels: Labels, rows_like: str, **known: Any) -> Calibration:
        summary = summarise_scores(labels, tested)
        assert summary is not None
        summary = replace(summary, prior=estimate, looks_swapped=is_swapped)
        return calibrate(summary, given, base_rate=base_rate or rows_like, **known)

    if not labels.are_classes:
        rates = [share or 0.0 for share in labels.known_shares]
        return CalibratedScores(calibrated(labels, "all"), scores, sets, rates)
    if (compared := labels.compared().part(is_tested)).is_audited:
        found = calibrated(labels, "unlabeled")
        pure = as_counts([compared.low, compared.high])
        return CalibratedScores(found, scores, pure, [0.0, 1.0])
    is_refused = labels.channels is not None and prior is None
    high, low = (positive_shares if is_refused else needed_shares)(
        labels, prior, contamination
    )
    corrected_auc(auc(scores, sets[-1], sets[0]), high - low, labels)
    if len(sets) == 3 and (prior is None or are_unlabeled_apart(labels)):
        outer = labels.values[[0, -1]]
        labels = replace(labels, values=outer, sets=labels.outer, verdicts=None)
    codes, shares = labels.codes, list[float | None]([low, high])
    if len(codes) == 3 and prior is not None:
        shares.insert(1, prior_before_review(labels, prior))
    if (
        is_prior_estimated
        and UNLABELED in codes
        and (len(codes) == 3 or contamination is None)
    ):
        shares[codes.index(UNLABELED)] = None
    found = calibrated(labels, "all" if prior is None else "unlabeled", shares=shares)
    return CalibratedScores(found, scores, [sets[0], sets[-1]], [low, high])


def cut_by_rates(
    calibrated: CalibratedScores, rule: str, target: float
) -> tuple[float, float]:
    """Return the threshold for "f1", "fpr" or "budget", and the rate it reaches."""
    curve, base_rate, *_ = calibrated.calibration
    scores = calibrated.scores
    log_ratios = logit(curve(scores).clip(1e-15, 1 - 1e-15)) - logit(base_rate)
    cuts, fpr, tpr = true_class_rates(
        scores, log_ratios, calibrated.sets, calibrated.shares
    )
    flagged = base_rate * tpr + (1 - base_rate) * fpr
    if rule == "f1":
        return float(cuts[np.argmax(tpr / (base_rate + flagged))]), np.nan
    return cut_for(cuts, fpr if rule == "fpr" else flagged, target)


def warn_of_unused_budget(target: float, reached: float, n_rows: int) -> None:
    if reached < _LEAST_BUDGET_USED * target - 1 / n_rows:
        warn(
            f"The budget is {target:.2%} of the rows, but only {reached:.2%} "
            "are flagged: the next rows have tied scores, and all of them "
            "would exceed it. To take an exact number, "
            + either(
                "sort decision_function.",
                "use 'score --top'.",
            )
        )
