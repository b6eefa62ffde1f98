"""The half of CalibratedRanker that turns held-out scores into a curve and a cut."""

from dataclasses import replace
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from scipy.special import logit
from sklearn.frozen import FrozenEstimator

from .._base import FlaggedRanker
from .._core.curves import ProbabilityCurve, auc, budget_cut, cut_for, true_class_rates
from .._core.data import RowSet, as_counts, clip_outlying_scores, join
from .._core.types import Array
from .._labels import (
    UNLABELED,
    Calibration,
    Labels,
    calibrate,
    compared_rows,
    last_step,
    needed_shares,
    prior_before_review,
    prior_interval_of,
    summarise_scores,
    summarise_sets,
)
from .._utils.warn import warn
from ..metrics._shared import corrected_auc

# Flagging less than this share of the budget earns a warning. Set by hand.
_LEAST_BUDGET_USED = 0.9


class _Calibrated(NamedTuple):
    """A calibration, and the sets and shares of positives that tell a cut's rates."""

    found: Calibration
    sets: list[RowSet]
    shares: list[float]


class CalibratingRanker(FlaggedRanker):
    """Sets ``_curve_``, ``threshold_``, the base rate and the prior."""

    estimator_: Any
    unlabeled_prior: Any
    contamination: Any
    base_rate: float | None
    rule: str
    target: float | None
    cv: Any

    def _calibrate(
        self,
        labeled: Labels,
        final: Array,
        held_out: Array,
        rates: Array | None = None,
    ) -> None:
        """``rates`` are those of ordered sets. Untested rows have no finite score."""
        self.unlabeled_prior_: float | None = None
        self.unlabeled_prior_interval_: tuple[float, ...] | None = None
        everyone, is_tested = as_counts(labeled.sets), np.isfinite(held_out)
        sets = [rows[is_tested[rows.rows]] for rows in everyone]
        filled = np.where(is_tested, held_out, final)
        scores = clip_outlying_scores(filled, sets)
        if rates is None:
            found, used, shares = self._by_labels(labeled, sets, scores, is_tested)
        else:
            used, shares = sets, rates.tolist()
            evidence = summarise_sets(sets, scores, [1] * len(sets))
            found = calibrate(
                evidence, shares=[*shares], base_rate=self.base_rate or "all"
            )
        self._curve_: ProbabilityCurve = found.curve
        self.base_rate_, rows = found.base_rate, join(everyone)
        target = self._target(rows.mass.sum())
        if self.rule == "probability":
            self.threshold_ = found.curve.score_at(target)
            return
        chances = found.curve(scores).clip(1e-15, 1 - 1e-15)
        log_ratios = logit(chances) - logit(self.base_rate_)
        cuts, fpr, tpr = true_class_rates(scores, log_ratios, used, shares)
        flagged = self.base_rate_ * tpr + (1 - self.base_rate_) * fpr
        if self.rule == "f1":
            self.threshold_ = float(cuts[np.argmax(tpr / (self.base_rate_ + flagged))])
            return
        self.threshold_, reached = cut_for(
            cuts, fpr if self.rule == "fpr" else flagged, target
        )
        if self.rule == "budget" and self.base_rate is None:
            self.threshold_, reached = budget_cut(final, filled, rows, target)
        least_reached = _LEAST_BUDGET_USED * target - 1 / len(rows)
        if self.rule == "budget" and reached < least_reached:
            warn(
                f"The budget is {target:.2%} of the rows, but only {reached:.2%} are "
                "flagged: the next rows have tied scores, and all of them would exceed "
                "it. To take an exact number, sort decision_function."
            )

    def _by_labels(
        self, labeled: Labels, sets: list[RowSet], scores: Array, is_tested: Array
    ) -> _Calibrated:
        prior, is_estimated = (
            self._choose_prior(labeled, scores),
            self.unlabeled_prior == "auto",
        )
        held_out, judged = np.where(is_tested, scores, np.nan), compared_rows(labeled)
        if judged.is_audited:
            evidence, given = (
                summarise_scores(labeled, held_out),
                None if is_estimated else prior,
            )
            found = calibrate(evidence, given, base_rate=self.base_rate or "unlabeled")
            judged = judged.part(is_tested)
            return _Calibrated(found, as_counts([judged.low, judged.high]), [0.0, 1.0])
        high, low = needed_shares(labeled, prior, self.contamination)
        corrected_auc(auc(scores, sets[-1], sets[0]), high - low, labeled)
        if len(sets) == 3 and prior is None:
            outer = labeled.values[[0, -1]]
            labeled = replace(labeled, values=outer, sets=labeled.outer, verdicts=None)
        evidence = summarise_scores(labeled, held_out)
        codes, shares = evidence["codes"], list[float | None]([low, high])
        if len(codes) == 3 and prior is not None:
            shares.insert(1, prior_before_review(labeled, prior))
        if (
            is_estimated
            and UNLABELED in codes
            and (len(codes) == 3 or self.contamination is None)
        ):
            shares[codes.index(UNLABELED)] = None
        population = "all" if prior is None else "unlabeled"
        found = calibrate(
            evidence, shares=shares, base_rate=self.base_rate or population
        )
        return _Calibrated(found, [sets[0], sets[-1]], [low, high])

    def _choose_prior(self, labeled: Labels, held_out: Array) -> float | None:
        prior = self.unlabeled_prior
        if prior == "auto":
            prior, ranker = None, last_step(self.estimator_)
            is_prefit = self.cv == "prefit" or isinstance(ranker, FrozenEstimator)
            ends = getattr(ranker, "unlabeled_prior_interval_", None)
            if ends and not is_prefit:
                prior, self.unlabeled_prior_interval_ = ranker.unlabeled_prior_, ends
            elif UNLABELED in labeled.codes:
                found = prior_interval_of(labeled, as_counts(labeled.sets), held_out)
                prior, self.unlabeled_prior_interval_ = found.estimate, found[1:]
        self.unlabeled_prior_ = prior
        return prior

    def _target(self, n_rows: float) -> float:
        if self.target is None:
            return {"fpr": 0.05, "budget": 0.01}.get(self.rule, 0.5)
        if self.rule == "budget" and isinstance(self.target, Integral):
            return min(self.target / n_rows, 1.0)
        if self.target >= 1 or self.rule == "f1":
            raise ValueError(
                f"target={self.target} does not fit rule={self.rule!r}. Give a share "
                "below 1, a whole number for 'budget', or None for 'f1'."
            )
        return self.target
