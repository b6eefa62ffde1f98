"""WSAUC's training: score, trim the rows that look mislabelled, and fit again."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import expit

from ..curves import auc
from ..data import (
    Features,
    RowSet,
    Terms,
    join,
    keep_bottom,
    keep_top,
    semi_supervised_terms,
)
from ..linear import Learner, Recipe, Ridge, Stopping, learner_for
from ..losses import SquareLoss
from ..types import Array
from .mixture import Mixture, fit_mixture

#: A set's share of true positives: given, to be estimated, or ignored (no trimming).
Share = float | Literal["auto"] | None

_TOLERATED_FALL = 0.25  # in standard errors of the AUC
_CLEAR_SEPARATION = 3.0  # in standard deviations


@dataclass(frozen=True)
class Trimmed:
    """The outcome of `train`."""

    coef: Array
    alpha: float
    n_rounds: int
    mixture: Mixture
    #: Whether the outer sets' estimated shares were trusted enough to trim by.
    trusted: bool


def train(
    learner: Learner,
    shares: Sequence[Share],
    supervised_weight: float | None,
    max_rounds: int,
) -> Trimmed:
    """Fit to sets (N, U, P), or any two, whose positive shares are ``shares``.

    With ``supervised_weight=None`` the trimmed parts of U join P and N.
    """
    return _Rounds(learner, shares, supervised_weight).run(max_rounds)


def estimate_unlabeled_prior(
    features: Features,
    sets: Sequence[RowSet],
    known: Sequence[float | None],
    stopping: Stopping,
) -> float:
    """The positive share of the one set for which ``known`` has none."""
    learner = learner_for(
        features, sets, Recipe(SquareLoss(), None, True, True, stopping)
    )
    ridge = learner.square(learner.sets, semi_supervised_terms(len(sets)))
    held_out = ridge.held_out(learner.features.dot(ridge.solution.coef))
    return float(fit_mixture(held_out, learner.sets, known).shares[known.index(None)])


@dataclass(frozen=True)
class _Round:
    """A square-loss fit, and what its held-out scores say of the given sets."""

    sets: list[RowSet]
    terms: Terms
    ridge: Ridge
    scores: Array
    mixture: Mixture
    auc: float


class _Rounds:
    def __init__(
        self, learner: Learner, shares: Sequence[Share], supervised_weight: float | None
    ) -> None:
        self.learner = learner
        self.shares = list(shares)
        self.weight = supervised_weight
        self.sets, self.worth = learner.sets, 0.0
        self.terms = semi_supervised_terms(
            len(self.sets), 1.0 if supervised_weight is None else supervised_weight
        )

    def run(self, max_rounds: int) -> Trimmed:
        first = self._square_round(self.sets, self.terms)
        mixture = first.mixture
        if len(self.sets) == 3:
            self.worth = _worth_of_guesses(self.sets, first.auc)
        # Overlap and skew mimic wrong labels, so estimates must prove themselves.
        trusted = mixture.shows_wrong_labels
        for side, pure in (0, 0.0), (-1, 1.0):
            if self.shares[side] is None or (
                self.shares[side] == "auto" and not trusted
            ):
                self.shares[side] = pure
        if "auto" in self.shares and (rounds := self._soft_rounds(first, max_rounds)):
            last = rounds[-1]
            coef = self._average(first, rounds)
            return Trimmed(coef, last.ridge.alpha, len(rounds), last.mixture, trusted)
        untrimmed: list[Share] = [0.0, None, 1.0] if len(self.sets) == 3 else [0.0, 1.0]
        pairs = zip(self.shares, untrimmed, strict=True)
        self.shares = [plain if share == "auto" else share for share, plain in pairs]
        return self._run_hard(first, 0 if self.shares == untrimmed else max_rounds)

    def _run_hard(self, first: _Round, max_rounds: int) -> Trimmed:
        outcome = self.learner.alternate(
            first.ridge,
            self.terms,
            lambda scores: self._trim(scores, first.mixture),
            max_rounds,
        )
        return Trimmed(*outcome, first.mixture, trusted=False)

    def _soft_rounds(self, first: _Round, max_rounds: int) -> list[_Round]:
        """Refit while the classes are well apart and held-out rows rank no worse.

        A class made of clusters also looks mixed, but trimming it lowers that AUC.
        """
        noise = sum(1 / self.sets[side].mass.sum() for side in (0, -1))
        floor = first.auc - _TOLERATED_FALL * np.sqrt(noise / 12)
        rounds, last = list[_Round](), first
        while len(rounds) < max_rounds:
            if rounds and last.mixture.separation < _CLEAR_SEPARATION:
                break
            sets, terms = self._trim(last.scores, last.mixture)
            if not all(map(len, sets)):
                break
            self.learner.recipe.stopping.report(f"trimming round {len(rounds) + 1}")
            last = self._square_round(sets, terms)
            if last.auc < floor:
                return []
            rounds.append(last)
        return rounds

    def _average(self, first: _Round, rounds: list[_Round]) -> Array:
        """Average the rounds, later ones weighing more, since each may have erred."""
        last = rounds[-1]
        unit = [
            r.ridge.solution.coef / self._deviation(r.scores) for r in (first, *rounds)
        ]
        average = np.average(unit, axis=0, weights=[1, *range(1, len(unit))])
        average *= self._deviation(last.scores)
        # Wrong labels do not bias a bounded, symmetric loss: it needs no trimming.
        on = first if self.learner.stays_near_start else last
        return self.learner.finish(on.sets, on.terms, on.ridge, average)

    def _square_round(self, sets: list[RowSet], terms: Terms) -> _Round:
        ridge = self.learner.square(sets, terms)
        scores = self.learner.features.dot(ridge.solution.coef)
        held_out = ridge.held_out(scores)
        known = [share if isinstance(share, float) else None for share in self.shares]
        mixture = fit_mixture(held_out, self.sets, known)
        skill = auc(held_out, self.sets[-1], self.sets[0])
        return _Round(sets, terms, ridge, scores, mixture, skill)

    def _deviation(self, scores: Array) -> float:
        return join(self.sets).deviation(scores) or 1.0

    def _part(
        self, index: int, positive: bool, scores: Array, mixture: Mixture
    ) -> RowSet:
        """The part of a set that is taken to be positive, or negative."""
        rows, share = self.sets[index], self.shares[index]
        if share is None or share == positive:
            return rows
        if share == "auto":
            odds = mixture.log_odds(index, rows)
            return rows.scaled(expit(odds if positive else -odds))
        return (
            keep_top(rows, scores, share)
            if positive
            else keep_bottom(rows, scores, 1 - share)
        )

    def _trim(self, scores: Array, mixture: Mixture) -> tuple[list[RowSet], Terms]:
        low = self._part(0, False, scores, mixture)
        high = self._part(-1, True, scores, mixture)
        if len(self.sets) == 2:
            return [low, high], self.terms
        below, above = (self._part(1, side, scores, mixture) for side in (False, True))
        if self.weight is None:
            sets = [low + below.scaled(self.worth), high + above.scaled(self.worth)]
            return sets, semi_supervised_terms(2)
        # With a prior of 0 or 1, one side of U is empty and its term drops out.
        sets = [low, below or self.sets[1], above or self.sets[1], high]
        rest = 1 - self.weight
        pairs = [
            (self.weight, 3, 0),
            (rest * bool(below), 3, 1),
            (rest * bool(above), 2, 0),
        ]
        return sets, Terms.of(4, pairs)


def _worth_of_guesses(sets: Sequence[RowSet], held_out_auc: float) -> float:
    """The weight of an unlabeled row that joins P or N, beside a labelled row's 1.

    Guesses from a poor ranking only reinforce its errors, and however many there
    are, they must not drown the labels.
    """
    n_low, n_middle, n_high = (rows.mass.sum() for rows in sets)
    skill = max(2 * held_out_auc - 1, 0)
    return skill**4 * min(1.0, np.sqrt((n_low + n_high) / n_middle))
