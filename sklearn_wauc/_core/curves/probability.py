"""Probabilities that average over the slope, and the prior, that labels leave open."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, log_expit, logit, softmax

from ..data import RowSet, Scale, join, weighted_quantiles
from ..types import Array

# What is believed before any label. The slope, in log odds for each deviation of the
# scores, is log-normal about 1. The log odds of an unknown share of positives are
# normal about those of 0.15: what people rank for is mostly rare. Six settings of
# these and the overlap below were tried on the twelve design tables.
_LOG_SLOPE_DEVIATION = 0.8
_TYPICAL_SHARE, _LOG_ODDS_DEVIATION = 0.15, 1.0
_LOG_SLOPES, _SHARES = np.linspace(-6, 6, 37), expit(np.linspace(-7, 4.5, 47))
_FINE_SLOPES = 25
_NEGLIGIBLE = 1e-4  # a curve's weight, beside that of the likeliest
_NEWTON_STEPS, _STEEPEST = 30, 200.0
_FLAT = 40.0  # log odds
# Without known negatives, "half of the top rows are positive" fits the labels as well
# as "all of them are". So the curve ends this much below 1, unless it is steep enough
# to show classes that lie apart.
_HIDDEN_OVERLAP, _CLEAR_SLOPE = 0.25, 5.0


@dataclass(frozen=True)
class ProbabilityCurve:
    """A weighted mean of rising curves, ``ceiling * expit(slope * score + offset)``."""

    slopes: Array
    offsets: Array
    weights: Array
    ceilings: Array

    def __call__(self, scores: Array) -> Array:
        total = np.zeros(len(scores))
        heights = self.weights * self.ceilings
        for slope, offset, height in zip(
            self.slopes, self.offsets, heights, strict=True
        ):
            total += height * expit(slope * scores + offset)
        return total.clip(0, 1)

    def of_both(self, scores: Array) -> Array:
        """Columns for negative and positive, as from ``predict_proba``."""
        chances = self(scores)
        return np.c_[1 - chances, chances]

    def score_at(self, probability: float) -> float:
        """The score with this probability; failing that, one past all the rises."""
        slopes = np.maximum(self.slopes, 1e-100)
        low, high = (
            ((-_FLAT - self.offsets) / slopes).min(),
            ((_FLAT - self.offsets) / slopes).max(),
        )

        def excess(score: float) -> float:
            return self.weights @ self._each_at(score) - probability

        if excess(low) >= 0 or excess(high) <= 0:
            return float(high if excess(high) <= 0 else low)
        return float(brentq(excess, low, high, maxiter=2000))

    def range_at(self, score: float) -> tuple[float, float]:
        """A 90% interval of that score's probability."""
        levels = np.array([0.05, 0.95])
        low, high = weighted_quantiles(self._each_at(score), self.weights, levels)
        return float(low), float(high)

    def _each_at(self, score: float) -> Array:
        return self.ceilings * expit(self.slopes * score + self.offsets)


class RatioCurves(NamedTuple):
    """Lines for the log density ratio of a score, positive to negative."""

    slopes: Array
    offsets: Array
    weights: Array
    #: The unknown set's share of positives under each.
    shares: Array
    ceilings: Array

    def with_mean_share(self, share: float) -> "RatioCurves":
        """Reweighted as little as can be, for the unknown set to have this share."""
        shares = self.shares * self.ceilings
        steps = (shares - self.weights @ shares) / (np.ptp(shares) or 1)

        def tilted(tilt: float) -> Array:
            return softmax(np.log(self.weights) + tilt * steps)

        def excess(tilt: float) -> float:
            return tilted(tilt) @ shares - share

        if excess(-_STEEPEST) < 0 < excess(_STEEPEST):
            return self._replace(weights=tilted(brentq(excess, -_STEEPEST, _STEEPEST)))
        return self._replace(weights=tilted(-np.sign(excess(0)) * _STEEPEST))

    def at_rates(self, rates: Array | float) -> ProbabilityCurve:
        """For rows of which this share is positive."""
        return ProbabilityCurve(
            self.slopes, self.offsets + logit(rates), self.weights, self.ceilings
        )


def ratio_curves(
    scores: Array,
    sets: Sequence[RowSet],
    shares: Sequence[float | None],
    verdicts: Sequence[Array] = (),
    unlabeled: int = 0,
) -> RatioCurves:
    """Weigh many lines by how likely each makes every row's set, given its score.

    The sets' weights are counts. A share of ``None`` is unknown. ``verdicts`` are the
    scores of refuted and confirmed rows of the set numbered ``unlabeled``.
    """
    everyone = join(sets)
    scale = Scale.of(scores, everyone)
    values = scale.standardise(scores)[everyone.rows]
    candidates = _SHARES if None in shares else np.array([0.5])
    by_set = np.array([candidates if s is None else s + 0 * candidates for s in shares])
    pooled = np.average(by_set, axis=0, weights=[rows.mass.sum() for rows in sets])
    by_row = by_set.repeat(list(map(len, sets)), axis=0).T
    belief = log_belief(candidates)

    def weigh(log_slopes: Array) -> tuple[Array, Array]:
        """Offsets and log weights, with a row for each share."""
        slopes, found = np.exp(log_slopes), []
        for k, rate in enumerate(pooled):
            offsets = _offsets(slopes, values, everyone.shares, rate)
            ratios = np.outer(slopes, values) + offsets[:, None]
            fit = (
                _log_mixed(ratios, by_row[k]) - _log_mixed(ratios, rate)
            ) @ everyone.mass
            for sign, checked in zip((-1, 1), verdicts, strict=False):
                odds = np.outer(slopes, scale.standardise(checked)) + offsets[:, None]
                odds += logit(np.clip(by_set[unlabeled, k], 1e-9, 1 - 1e-9))
                fit += log_expit(sign * odds).sum(axis=1)
            found.append((offsets, fit + belief[k]))
        offsets, fits = map(np.array, zip(*found, strict=True))
        return offsets, fits - (log_slopes / _LOG_SLOPE_DEVIATION) ** 2 / 2

    log_slopes = _LOG_SLOPES
    for _ in range(2):  # many labels pin the slope down between two of the first ones
        fits = weigh(log_slopes)[1].max(axis=0)
        likely = log_slopes[fits > fits.max() + np.log(_NEGLIGIBLE)]
        step = log_slopes[1] - log_slopes[0]
        log_slopes = np.linspace(likely[0] - step, likely[-1] + step, _FINE_SLOPES)
    offsets, fits = weigh(log_slopes)
    at_share, at_slope = np.nonzero(fits > fits.max() + np.log(_NEGLIGIBLE))
    slopes = np.exp(log_slopes[at_slope]) / scale.spread
    ceilings = np.ones(len(slopes))
    if None in shares and 0 not in shares:
        ceilings -= _HIDDEN_OVERLAP / (1 + (slopes * scale.spread / _CLEAR_SLOPE) ** 2)
    return RatioCurves(
        slopes,
        offsets[at_share, at_slope] - slopes * scale.centre,
        softmax(fits[at_share, at_slope]),
        candidates[at_share],
        ceilings,
    )


def log_belief(shares: Array) -> Array:
    """How likely each share of positives is before any label, up to a constant."""
    return -((logit(shares) - logit(_TYPICAL_SHARE)) ** 2) / 2 / _LOG_ODDS_DEVIATION**2


def _offsets(slopes: Array, values: Array, shares: Array, rate: float) -> Array:
    """For each slope, the offset under which a ``rate`` of all the rows is positive."""
    lines = np.outer(slopes, values) + logit(rate)
    low, high = -slopes * values.max() - 1e-9, -slopes * values.min() + 1e-9
    offsets = (low + high) / 2
    for _ in range(_NEWTON_STEPS):
        chances = expit(lines + offsets[:, None])
        excess = chances @ shares - rate
        if np.abs(excess).max() < 1e-9 * rate:
            break
        low, high = (
            np.where(excess < 0, offsets, low),
            np.where(excess > 0, offsets, high),
        )
        offsets = offsets - excess / ((chances * (1 - chances)) @ shares + 1e-12)
        offsets = np.where(
            (low <= offsets) & (offsets <= high), offsets, (low + high) / 2
        )
    return offsets


def _log_mixed(log_ratios: Array, share: Array | float) -> Array:
    """The log of ``share * ratio + 1 - share``."""
    with np.errstate(divide="ignore"):
        return np.logaddexp(np.log(share) + log_ratios, np.log1p(-share))
