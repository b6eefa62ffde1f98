"""Rules' votes as supervision: how much each rule counts, and the rows' order.

The constants were the best of a few tried on the fourteen design tasks.
"""

from typing import NamedTuple

import numpy as np
from scipy.stats import norm

from ..data import RowSet, semi_supervised_terms, with_importance
from ..protocols import Supervision
from ..types import Array

_LEAST_SPREAD = 0.3  # keeps a rule that hardly ever votes from counting many times
_ALIKE_FROM = 0.6  # a correlation; at 1 two rules are copies
_UNLIKE = 0.25  # a rule is judged only by those that are less like it than this
#: For a good, a useless and a backwards rule: its chance beforehand, and the mean and
#: the deviation of its effect, in units of the typical rule's.
_KINDS = np.array([(0.8, 1.0, 0.6), (0.15, 0.0, 0.15), (0.05, -1.0, 0.6)])
_TRUST_IN_USELESS = 0.15
# Positives are mostly the rarer class, so that a vote for one tells more.
_SIDE_WEIGHTS = np.array([1.5, 1.0])
_LEAST_GAP = 1e-3  # so that a row at the mean is still in a fold


class RuleSlopes(NamedTuple):
    """How far a witness rises with each rule's vote, and the error of that."""

    slopes: Array
    errors: Array


def tally(votes: Array, points: Array) -> Array:
    """Each row's total, by `VoteMatrix.points`."""
    total = np.zeros(len(votes))
    for of_rule, (up, down) in zip(votes.T, points.T, strict=True):
        total += np.array([0, up, -down])[of_rule]
    return total


class VoteMatrix:
    """Votes of +1, -1 and 0 with a column for each rule, and the rows' weights."""

    def __init__(self, votes: Array, mass: Array) -> None:
        patterns, pattern_of = np.unique(votes, axis=0, return_inverse=True)
        self._pattern_of = pattern_of.ravel()
        self._patterns, self._row_mass = patterns.astype(float), mass
        self._mass = np.bincount(self._pattern_of, mass)
        centred = self._patterns - np.average(self._patterns, 0, self._mass)
        covariance = centred.T * (self._mass / mass.sum()) @ centred
        spreads = np.sqrt(np.diag(covariance))
        self.varies = spreads > 1e-9
        correlations = covariance / np.maximum(np.outer(spreads, spreads), 1e-18)
        self._likeness = np.clip((correlations - _ALIKE_FROM) / (1 - _ALIKE_FROM), 0, 1)
        np.fill_diagonal(self._likeness, 1)
        #: 1 for a rule like no other, and 1/2 for each of two copies.
        self._own_shares = self.varies / self._likeness.sum(axis=1)
        self._plain_weights = self._own_shares / (spreads + _LEAST_SPREAD)

    def points(self, weights: Array) -> Array:
        """What each rule's +1 adds to a row's `tally`, and what its -1 takes away.

        The two kinds of votes get a fixed say, however many rules there are of each.
        """
        sides = np.array([self._patterns > 0, self._patterns < 0]) @ self._plain_weights
        everyone = RowSet(np.arange(len(self._mass)), self._mass)
        spreads = np.array([everyone.deviation(side) for side in sides])
        return np.outer(_SIDE_WEIGHTS / (spreads + _LEAST_SPREAD), weights)

    def weights(self, *witnesses: RuleSlopes) -> Array:
        """Each rule's weight, by how it agrees with the others and with witnesses."""
        heard = sum(self._log_likelihoods(effects) for effects in witnesses)
        weights = self._plain_weights
        for _ in range(2):
            effects = self._effects_on_others(weights)
            logs = heard + self._log_likelihoods(effects)
            chances = _KINDS[:, 0] * np.exp(logs - logs.max(axis=1, keepdims=True))
            good, useless, _ = chances.T / chances.sum(axis=1)
            is_harmless = np.minimum(2 * norm.cdf(effects.slopes / effects.errors), 1)
            trust = good + _TRUST_IN_USELESS * useless * is_harmless
            weights = self._plain_weights * trust
        return weights

    def effects_on(self, values: Array) -> RuleSlopes:
        """Of a number for each row, such as a held-out score; NaN if it is unknown."""
        known = np.flatnonzero(~np.isnan(values))
        patterns, mass = self._pattern_of[known], self._row_mass[known]
        standard = _standardised(values[known], mass)
        sizes, sums = (
            np.bincount(patterns, weights, len(self._mass))
            for weights in (mass, mass * standard)
        )
        return _slopes(self._patterns, sums / np.maximum(sizes, 1e-300), sizes)

    def _effects_on_others(self, weights: Array) -> RuleSlopes:
        """Rules that never meet, as keywords seldom do, only seem to disagree.

        So a rule is also judged on just the rows where others vote, if that is kinder.
        """
        found = np.empty((2, len(weights)))
        for rule, votes in enumerate(self._patterns.T):
            others = self._patterns @ (weights * (self._likeness[rule] < _UNLIKE))
            on_all, on_shared = (
                np.ravel(_slopes(votes[:, None], _standardised(values, mass), mass))
                for values, mass in [
                    (others, self._mass),
                    (np.sign(others), self._mass * (np.abs(others) > 1e-9)),
                ]
            )
            found[:, rule] = on_all if on_all[0] >= on_shared[0] else on_shared
        return RuleSlopes(*found)

    def _log_likelihoods(self, effects: RuleSlopes) -> Array:
        """For each rule and each of the `_KINDS`."""
        slopes, errors = effects
        say = self._own_shares / (errors**2 + 0.05)
        if not say.any():
            return np.zeros((len(slopes), len(_KINDS)))
        order = slopes.argsort()
        median = order[say[order].cumsum().searchsorted(say.sum() / 2)]
        typical = max(slopes[median], 0)
        means, deviations = typical * _KINDS[:, 1:].T
        return norm.logpdf(
            np.minimum(slopes, typical)[:, None],
            means,
            np.hypot(errors[:, None], deviations),
        )


def _standardised(values: Array, mass: Array) -> Array:
    if not mass.any():
        return np.zeros(len(values))
    centred = values - np.average(values, weights=mass)
    spread = np.sqrt(np.average(centred**2, weights=mass))
    return centred / spread if spread > 1e-9 else np.zeros(len(values))


def _slopes(votes: Array, standard: Array, mass: Array) -> RuleSlopes:
    """Of standardised values on each column of votes, by least squares."""
    centred = votes - mass @ votes / (mass.sum() or 1)
    sizes = np.maximum(mass @ centred**2, 1e-9)
    return RuleSlopes((mass * standard) @ centred / sizes, 1 / np.sqrt(sizes))


class VotedRows(Supervision):
    """Rows whose ``totals`` of votes lie above the mean, and the others.

    A row weighs by how far from that mean it lies, as in `ContrastedSets`.
    """

    def __init__(self, totals: Array, everyone: RowSet) -> None:
        gaps = (totals - everyone.mean(totals))[everyone.rows]
        gaps /= np.abs(gaps).max()
        self.sets = [
            with_importance(everyone[side], np.maximum(np.abs(gaps[side]), _LEAST_GAP))
            for side in (gaps <= 0, gaps > 0)
        ]
        self.terms = semi_supervised_terms(2)
