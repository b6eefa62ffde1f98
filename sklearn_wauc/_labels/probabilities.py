"""From labels and held-out scores to probabilities, for Python and the command line."""

from typing import Any, NamedTuple, NotRequired, TypedDict

import numpy as np

from .._core.curves import ProbabilityCurve, ratio_curves
from .._core.data import RowSet, as_counts, clip_outlying_scores, weighted_quantiles
from .._core.types import Array
from .._utils.warn import warn
from .codes import UNLABELED, Labels
from .judging import compared_rows
from .reviewed import prior_before_review
from .shares import Interval, prior_interval_of

_MOST_QUANTILES, _LEAST_QUANTILES, _QUANTILES_IN_ALL = 400, 10, 2000
_TOP = 0.95  # the quantile of the scores whose probability must be supported
_WIDEST_RANGE = 0.5  # of its 90% interval; set by hand


class ScoreSummary(TypedDict):
    """Each set's held-out scores in brief. The command line stores it as JSON."""

    codes: list[int]
    #: How many rows each set counts for, and its evenly spaced quantiles.
    sizes: list[float]
    scores: list[list[float]]
    #: The unlabeled set's share of positives if none, or all, of the unreviewed are.
    before_review: NotRequired[list[float]]
    #: The scores of the refuted and of the confirmed rows.
    verdicts: NotRequired[list[list[float]]]
    #: From random verdicts: the prior with its interval, and the share of positives in
    #: all rows if none, or all, of the unreviewed are. The sets are then pure.
    audited: NotRequired[list[float]]
    #: Whether an earlier rule found the positives.
    is_flagged: NotRequired[bool]


class Calibration(NamedTuple):
    curve: ProbabilityCurve
    #: The share of positives among the rows that the curve is for.
    base_rate: float
    #: Among the unlabeled rows, if that was estimated.
    prior: Interval | None


def summarise_scores(labeled: Labels, held_out: Array) -> ScoreSummary:
    """Rows whose score is NaN are left out."""
    is_tested = np.isfinite(held_out)
    held_out, compared = np.where(is_tested, held_out, 0), compared_rows(labeled)
    sets, codes = labeled.sets, labeled.codes
    if compared.is_audited:
        sets, codes = [compared.low, compared.high], [-1, 1]
    elif len(sets) == 3 and (labeled.pooled_share or labeled.channels is not None):
        sets, codes = labeled.outer, [-1, 1]  # the unlabeled rows are of another kind
    found = summarise_sets(
        [rows[is_tested[rows.rows]] for rows in sets], held_out, codes
    )
    if compared.is_audited:
        known = sum(
            rows.mass.sum() for rows in labeled.sets[-1:] if labeled.codes[-1] == 1
        )
        checked = prior_before_review(labeled, 0), prior_before_review(labeled, 1)
        total = sum(rows.mass.sum() for rows in labeled.sets)
        unlabeled = labeled.sets[labeled.codes.index(UNLABELED)].mass.sum()
        rates = [float(known + share * unlabeled) / total for share in checked]
        found["audited"] = [*prior_interval_of(labeled, [], held_out), *rates]
    elif UNLABELED in codes:
        found["before_review"] = [prior_before_review(labeled, end) for end in (0, 1)]
        found["is_flagged"] = labeled.channels is not None
        checked_rows = (
            rows.rows[is_tested[rows.rows]] for rows in labeled.verdicts or ()
        )
        found["verdicts"] = [held_out[rows].tolist() for rows in checked_rows]
    return found


def summarise_sets(
    sets: list[RowSet], held_out: Array, codes: list[int]
) -> ScoreSummary:
    """The evidence of any sets. Those without rows are kept, but count for nothing."""
    scores, counted = (
        clip_outlying_scores(held_out, sets),
        iter(as_counts([*filter(len, sets)])),
    )
    most = np.clip(_QUANTILES_IN_ALL // len(sets), _LEAST_QUANTILES, _MOST_QUANTILES)
    found: ScoreSummary = {"codes": codes, "sizes": [], "scores": []}
    for rows in sets:
        rows = next(counted) if rows else rows
        count = int(min(np.ceil(rows.mass.sum() - 1e-6), most))
        levels = (np.arange(count) + 0.5) / max(count, 1)
        found["sizes"].append(float(rows.mass.sum()))
        found["scores"].append(
            weighted_quantiles(scores[rows.rows], rows.mass, levels).tolist()
            if count
            else []
        )
    return found


def calibrate(
    evidence: ScoreSummary,
    prior: float | None = None,
    shares: list[float | None] | None = None,
    base_rate: float | str = "all",
) -> Calibration:
    """``None`` is unknown. The sets' ``shares`` of positives overrule codes and prior.

    The probabilities are for rows with this ``base_rate``: a number, or that of "all"
    the rows, or of the "unlabeled" ones.
    """
    codes, sizes = evidence["codes"], np.array(evidence["sizes"])
    ends, at = (
        evidence.get("before_review", [0, 1]),
        codes.index(0) if 0 in codes else None,
    )
    known: list[float | None] = list(shares or [float(code > 0) for code in codes])
    if at is not None and shares is None:
        known[at] = None if prior is None else float(np.interp(prior, [0, 1], ends))
    starts = np.cumsum([0, *map(len, evidence["scores"])])
    sets = [
        RowSet(
            np.arange(start, stop), np.full(stop - start, size / max(stop - start, 1))
        )
        for start, stop, size in zip(starts, starts[1:], sizes, strict=False)
    ]
    is_mixed = at is not None and known[at] not in (0, 1)
    verdicts = [np.array(v) for v in evidence.get("verdicts", ()) if is_mixed]
    found = ratio_curves(
        np.concatenate(evidence["scores"]), sets, known, verdicts, at or 0
    )
    by_set = np.array(
        [found.shares if s is None else s + 0 * found.shares for s in known]
    )
    rates: Any = np.average(by_set, axis=0, weights=sizes)
    estimate = None
    if "audited" in evidence:
        estimate, ends = Interval(*evidence["audited"][:3]), evidence["audited"][3:]
        share = estimate.estimate if prior is None else prior
        rates = np.interp(share, [0, 1], ends) if base_rate == "all" else share
    elif at is not None:
        rates = (
            by_set[at] if base_rate == "unlabeled" and 0 < by_set[at][0] < 1 else rates
        )
        if known[at] is None:
            levels = np.array([0.5, 0.025, 0.975])
            quantiles = weighted_quantiles(
                found.shares * found.ceilings, found.weights, levels
            )
            estimate = Interval(*np.interp(quantiles, ends, [0, 1]).tolist())
    rates = rates if isinstance(base_rate, str) else base_rate
    curve = found.at_rates(np.clip(rates, 1e-9, 1 - 1e-9))
    _warn_if_unsupported(evidence, curve, sets)
    return Calibration(
        curve, float(np.sum(found.weights * found.ceilings * rates)), estimate
    )


def _warn_if_unsupported(
    evidence: ScoreSummary, curve: ProbabilityCurve, sets: list[RowSet]
) -> None:
    scores = np.concatenate(evidence["scores"])
    mass = np.concatenate([rows.mass for rows in sets])
    low, high = curve.range_at(weighted_quantiles(scores, mass, np.array([_TOP]))[0])
    fix = "Label more rows, best by an audit (review with the goal 'measure')."
    if evidence.get("is_flagged"):
        warn(
            "These labels cannot support probabilities: a rule found the positives, so "
            f"nothing tells how many are hidden, and they may be far off. {fix}"
        )
    elif high - low > _WIDEST_RANGE:
        warn(
            "These labels cannot support probabilities: near the top of the list the "
            f"true one may be anywhere from {low:.0%} to {high:.0%}, and what is given "
            f"is an average over that. Use the order of the rows. {fix}"
        )
