"""Calibrating out-of-fold scores into the probability that a row is positive."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from .._core.curves import ProbabilityCurve, auc, ratio_curves
from .._core.data import (
    HasCaches,
    RowSet,
    as_counts,
    as_counts_together,
    clip_outlying_scores,
    weighted_quantiles,
)
from .._core.types import Array
from .._labels import (
    POSITIVE,
    UNLABELED,
    Interval,
    Labels,
    check_share,
    prior_before_review,
    warn_of_missing_prior,
)
from .._utils.wording import either, how_to_audit, setting
from .prior import prior_interval_of

_MOST_QUANTILES, _LEAST_QUANTILES, _QUANTILES_IN_ALL = 400, 10, 2000
# Probabilities are refused if, at the _TOP quantile of the scores, their 90% interval
# is wider than _WIDEST_RANGE.
_TOP = 0.95
_CLEAR_Z = 3.3  # gives one false alarm of swapped codes in 2,000 tables
_WIDEST_RANGE = 0.6  # set by hand


class Calibration(NamedTuple):
    curve: ProbabilityCurve
    #: The share of positives in the population that the curve is calibrated for.
    base_rate: float
    #: The share of positives among the unlabeled rows, if it was estimated.
    prior: Interval | None
    #: Whether that estimate comes from random verdicts.
    is_audited: bool
    #: The error message if the labels cannot support probabilities, or else "".
    refusal: str = ""


@dataclass(frozen=True)
class ScoreSummary(HasCaches):
    """Quantiles of each set's out-of-fold scores, stored for later calibration."""

    codes: list[int]
    #: Each set's effective number of rows, and evenly spaced quantiles of its scores.
    sizes: list[float]
    scores: list[Array]
    #: The unlabeled set's share of positives if none of its unreviewed rows are
    #: positive, and if all of them are.
    before_review: Sequence[float] = (0.0, 1.0)
    #: The sorted scores of the refuted rows and of the confirmed rows.
    verdicts: Sequence[Array] = ()
    #: Five numbers, if there are random verdicts: the prior's (estimate, low, high),
    #: then the overall share of positives if no unreviewed row is positive, and if all
    #: are. The sets are then pure.
    audited: Sequence[float] = ()
    #: Whether an earlier rule, or an unmarked review, found the positives.
    is_flagged: bool = False
    #: The shares of positives of ordered sets. They override ``codes``.
    rates: Sequence[float] = ()
    #: The prior's (estimate, low, high). The probabilities match this estimate.
    prior: Sequence[float] = ()
    #: Whether y held only 0 and 1, so that 0 may mean negative rather than unlabeled.
    is_plain: bool = False
    #: Whether the negatives outrank the unlabeled rows, as if their codes were swapped.
    looks_swapped: bool = False

    def with_prior_of(self, ranker: Any) -> "ScoreSummary":
        """Return the summary with the ranker's estimate of the prior, if it has one."""
        ends = getattr(ranker, "unlabeled_prior_interval_", None)
        return replace(self, prior=[ranker.unlabeled_prior_, *ends]) if ends else self

    def of_named_labels(self) -> "ScoreSummary":
        """Return the summary for codes derived from label names, which are certain."""
        return replace(self, is_plain=False, looks_swapped=False)

    def calibration(self, prior: float | str | None) -> Calibration:
        """Calibrate for rows like the whole training set. The last result is cached."""
        is_given = prior not in (None, "auto")
        if is_given and not (UNLABELED in self.codes or self.audited):
            raise ValueError(
                f"{setting('unlabeled_prior')} has no effect: no training row was "
                "unlabeled, or those that were are unlike the labelled ones."
            )
        share = check_share(prior, "unlabeled_prior") if is_given else None
        if prior is None and self.is_plain:
            warn_of_missing_prior(0)
            share = 0.0
        latest = vars(self).get("_latest")
        if latest is None or latest[0] != share:
            latest = vars(self)["_latest"] = share, calibrate(self, share)
        if latest[1].refusal:
            raise ValueError(latest[1].refusal)
        return latest[1]


def calibration_of(
    ranker: Any, unlabeled_prior: float | str | None, outcome: int | None = None
) -> Calibration:
    """Return the calibration of a fitted ranker, or of one of its outcomes."""
    summary = getattr(ranker, "_score_summary_", None)
    if outcome is not None:
        summary = ranker._score_summaries_[outcome]
    if summary is not None:
        return summary.calibration(unlabeled_prior)
    if hasattr(ranker, "sets_"):
        raise ValueError(
            "Probabilities need the sets' rates. "
            + either(
                "Fit AutoSetAUC with each set's share of positives, from 0 to "
                "1, as its id.",
                "Fit with a --set column that holds each set's share of "
                "positives, from 0 to 1.",
            )
        )
    if hasattr(ranker, "_score_summary_") or outcome is not None:
        raise ValueError(
            "Probabilities need more labels than this model had. Check random "
            f"rows from {how_to_audit()}, and fit again with the verdicts."
        )
    raise ValueError(
        "This model lacks the summary of held-out scores that "
        "probabilities need. "
        + either(
            "Fit an Auto estimator or a CalibratedRanker.",
            "Fit it again with 'sklearn-wauc fit', without --folds 1.",
        )
    )


def summarise_scores(labels: Labels, held_out: Array) -> ScoreSummary | None:
    """Summarise the finite scores. Return ``None`` if they cannot be calibrated."""
    is_tested = np.isfinite(held_out)
    held_out = np.where(is_tested, held_out, 0)

    def summary(sets: list[RowSet], codes: list[int]) -> ScoreSummary | None:
        tested = [rows[is_tested[rows.rows]] for rows in sets]
        return _of_sets(tested, held_out, codes) if tested[0] and tested[-1] else None

    if not labels.are_classes:
        rates = [share for share in labels.known_shares if share is not None]
        found = summary(labels.sets, [1] * len(rates)) if rates else None
        return found and replace(found, rates=rates)
    labels = labels.per_case()
    if (compared := labels.compared()).is_audited:
        found = summary(as_counts([compared.low, compared.high]), [-1, 1])
        return found and replace(found, audited=_audited(labels, held_out))
    if are_unlabeled_apart(labels):
        return summary(labels.outer, [-1, 1])
    found = summary(labels.sets, labels.codes)
    if found is None or UNLABELED not in labels.codes:
        return found
    checked_rows = (rows.rows[is_tested[rows.rows]] for rows in labels.verdicts or ())
    return replace(
        found,
        before_review=[prior_before_review(labels, end) for end in (0, 1)],
        verdicts=[np.sort(held_out[rows]) for rows in checked_rows],
        is_flagged=labels.channels is not None or labels.has_unmarked_finds,
        is_plain=labels.classes.tolist() == [0, 1] and not labels.is_marked,
        looks_swapped=looks_swapped(labels, np.where(is_tested, held_out, np.nan)),
    )


def looks_swapped(labels: Labels, held_out: Array) -> bool:
    """Return whether the negatives significantly outrank the unlabeled rows."""
    sets = as_counts([rows[~np.isnan(held_out[rows.rows])] for rows in labels.sets])
    if len(sets) < 3 or not all(sets) or are_unlabeled_apart(labels):
        return False
    noise = np.sqrt(sum(1 / rows.mass.sum() for rows in sets[:2]) / 12)
    return bool(auc(np.nan_to_num(held_out), *sets[:2]) > 0.5 + _CLEAR_Z * noise)


def are_unlabeled_apart(labels: Labels) -> bool:
    """Return whether a rule picked both classes, so the unlabeled rows differ."""
    is_picked = labels.pooled_share or labels.channels is not None
    return len(labels.sets) == 3 and bool(is_picked)


def _audited(labels: Labels, held_out: Array) -> list[float]:
    sizes = {c: s.mass.sum() for c, s in zip(labels.codes, labels.sets, strict=True)}
    known, unlabeled = sizes.get(POSITIVE, 0), sizes.get(UNLABELED, 0)
    rates = [
        float(
            (known + prior_before_review(labels, end) * unlabeled) / sum(sizes.values())
        )
        for end in (0, 1)
    ]
    return [*prior_interval_of(labels, [], held_out), *rates]


def _of_sets(sets: list[RowSet], held_out: Array, codes: list[int]) -> ScoreSummary:
    """Summarise each set's scores. An empty set is kept, with size 0."""
    scores = clip_outlying_scores(held_out, sets)
    counted = iter(as_counts_together([*filter(len, sets)]))
    most = np.clip(_QUANTILES_IN_ALL // len(sets), _LEAST_QUANTILES, _MOST_QUANTILES)
    sizes, quantiles = [], []
    for rows in sets:
        rows = next(counted) if rows else rows
        count = int(min(np.ceil(rows.mass.sum() - 1e-6), most))
        levels = (np.arange(count) + 0.5) / max(count, 1)
        sizes.append(float(rows.mass.sum()))
        quantiles.append(
            weighted_quantiles(scores[rows.rows], rows.mass, levels)
            if count
            else levels
        )
    return ScoreSummary(codes, sizes, quantiles)


def calibrate(
    summary: ScoreSummary,
    prior: float | None = None,
    shares: list[float | None] | None = None,
    base_rate: float | str = "all",
) -> Calibration:
    """Fit the calibration curve to a summary of scores.

    ``None`` means unknown, both for ``prior`` and within ``shares``. If given,
    ``shares`` holds each set's share of positives and overrides the codes and the
    prior.

    ``base_rate`` is the share of positives in the population to calibrate for. It is a
    number, "all" for that of all training rows, or "unlabeled" for that of the
    unlabeled ones.
    """
    codes, sizes = summary.codes, np.array(summary.sizes)
    ends, at = (
        summary.before_review,
        codes.index(0) if 0 in codes else None,
    )
    known: list[float | None] = list(
        shares or summary.rates or [float(code > 0) for code in codes]
    )
    if at is not None and shares is None:
        known[at] = None if prior is None else float(np.interp(prior, [0, 1], ends))
    starts = np.cumsum([0, *map(len, summary.scores)])
    sets = [
        RowSet(
            np.arange(start, stop), np.full(stop - start, size / max(stop - start, 1))
        )
        for start, stop, size in zip(starts, starts[1:], sizes, strict=False)
    ]
    is_mixed = at is not None and known[at] not in (0, 1)
    verdicts = [np.array(v) for v in summary.verdicts if is_mixed]
    found = ratio_curves(np.concatenate(summary.scores), sets, known, verdicts, at or 0)
    every = found  # all plausible curves, before matching the estimated prior
    if None in known and summary.prior:
        found = found.with_mean_share(float(np.interp(summary.prior[0], [0, 1], ends)))
    by_set = np.array(
        [found.shares if s is None else s + 0 * found.shares for s in known]
    )
    rates: Any = np.average(by_set, axis=0, weights=sizes)
    estimate = None
    if summary.audited:
        estimate, ends = Interval(*summary.audited[:3]), summary.audited[3:]
        share = estimate.estimate if prior is None else prior
        rates = np.interp(share, [0, 1], ends) if base_rate == "all" else share
    elif at is not None:
        rates = (
            by_set[at] if base_rate == "unlabeled" and 0 < by_set[at][0] < 1 else rates
        )
        if known[at] is None and summary.prior:
            estimate = Interval(*summary.prior)
    rates = rates if isinstance(base_rate, str) else base_rate
    curve, widest = (c.at_rates(np.clip(rates, 1e-9, 1 - 1e-9)) for c in (found, every))
    return Calibration(
        curve,
        float(np.sum(found.weights * found.ceilings * rates)),
        estimate,
        bool(summary.audited),
        _refusal(summary, widest, sets, prior is None, None in known),
    )


def _refusal(
    summary: ScoreSummary,
    curve: ProbabilityCurve,
    sets: list[RowSet],
    lacks_prior: bool,
    is_estimated: bool,
) -> str:
    cannot = "These labels cannot support probabilities"
    fix = (
        "Give the share of positives among the unlabeled rows as "
        f"{setting('unlabeled_prior')}. Or check random rows from "
        f"{how_to_audit()}, and fit again with the verdicts."
    )
    if summary.looks_swapped:
        return either(
            f"{cannot}: the rows labelled -1 outrank those labelled 0. If y "
            "follows sklearn.semi_supervised, convert it with "
            "encode_labels(y, positive=1, negative=0, unlabeled=-1). If "
            "not, leave the rows labelled 0 out.",
            f"{cannot}: the negative rows outrank the unlabeled ones. Check "
            "--negative and --unlabeled, or leave the unlabeled rows out.",
        )
    if summary.is_flagged and lacks_prior:
        return (
            f"{cannot}: a rule found the positives, or an unmarked review did, and "
            f"nothing shows what it missed. {fix}"
        )
    scores = np.concatenate(summary.scores)
    mass = np.concatenate([rows.mass for rows in sets])
    low, high = curve.range_at(weighted_quantiles(scores, mass, np.array([_TOP]))[0])
    if is_estimated and len(sets) == 2 and high - low > _WIDEST_RANGE:
        return (
            f"{cannot}: near the top of the list, a row's chance of being "
            f"positive may be anywhere from {low:.0%} to {high:.0%}. {fix}"
        )
    return ""
