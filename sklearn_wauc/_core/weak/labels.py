"""WSAUC's supervision: labels on rows, of which some may be wrong or missing."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy.special import expit

from ..curves import auc
from ..data import RowSet, Terms, keep_bottom, keep_top, semi_supervised_terms
from ..protocols import Comparison, Supervision, TrainingFit
from ..types import Array
from .mixture import CLEAR_SEPARATION, Mixture, fit_mixture

#: A set's share of true positives: given, to be estimated, or ignored (no trimming).
Share = float | Literal["auto"] | None
# A guessed label weighs (2 * held-out AUC - 1) to this power. Set by hand.
_SKILL_POWER = 4


class RowLabels(Supervision):
    """The sets (N, U, P), or any two, whose shares of positives are ``shares``.

    With ``supervised_weight=None`` the trimmed parts of U join P and N.
    """

    def __init__(
        self,
        sets: list[RowSet],
        shares: Sequence[Share],
        supervised_weight: float | None,
    ) -> None:
        self.sets, self._shares, self._weight = sets, list(shares), supervised_weight
        weight = 1.0 if supervised_weight is None else supervised_weight
        self.terms = semi_supervised_terms(len(sets), weight)

    def start(self, sets: list[RowSet], first: TrainingFit) -> None:
        self.first = first
        self.first_mixture = fit_mixture(first.held_out, sets, self._shares)
        if len(sets) == 3:
            self._guess_weight = _guess_weight(sets, first)
        # Overlap and skew look like wrong labels, so without evidence of those, take
        # the outer sets to be pure.
        ignored = [None] if self.first_mixture.shows_wrong_labels else [None, "auto"]
        for side, pure in (0, 0.0), (-1, 1.0):
            if self._shares[side] in ignored:
                self._shares[side] = pure

    def mixture(self, sets: list[RowSet], fit: TrainingFit | None) -> Mixture:
        """How mixed the sets look to a round; by default to the first."""
        if fit is None or fit is self.first:
            return self.first_mixture
        return fit_mixture(fit.held_out, sets, self._shares)

    def reweight(self, sets: list[RowSet], fit: TrainingFit) -> Comparison | None:
        if "auto" not in self._shares:
            return None
        mixture = self.mixture(sets, fit)
        # Where the classes overlap, further rounds only confirm their own guesses.
        if fit is not self.first and mixture.separation < CLEAR_SEPARATION:
            return None
        return self._split(sets, self._shares, fit.scores, mixture)

    def trim(self, sets: list[RowSet], fit: TrainingFit) -> Comparison | None:
        whole: list[Share] = [0.0, None, 1.0] if len(sets) == 3 else [0.0, 1.0]
        pairs = zip(self._shares, whole, strict=True)
        given = [default if share == "auto" else share for share, default in pairs]
        if given == whole:
            return None
        return self._split(sets, given, fit.scores, self.first_mixture)

    def _split(
        self, sets: list[RowSet], shares: list[Share], scores: Array, mixture: Mixture
    ) -> Comparison:
        def part(index: int, positive: bool) -> RowSet:
            rows, share = sets[index], shares[index]
            if share != "auto":
                return class_part(rows, scores, share, positive)
            odds = mixture.log_odds(index, rows)
            return rows.scaled(expit(odds if positive else -odds))

        low, high = part(0, False), part(-1, True)
        if len(sets) == 2:
            return Comparison([low, high], self.terms)
        below, above = part(1, False), part(1, True)
        if self._weight is None:
            low += below.scaled(self._guess_weight)
            high += above.scaled(self._guess_weight)
            return Comparison([low, high], semi_supervised_terms(2))
        terms = split_terms([low, below, above, high], self._weight, 1 - self._weight)
        # Solvers take no empty set, even one that is in no term.
        return Comparison([low, below or sets[1], above or sets[1], high], terms)


def class_part(
    rows: RowSet, scores: Array, share: float | None, positive: bool
) -> RowSet:
    """The rows taken to be positive, or negative, in a set with a known share."""
    if not rows or share is None or share == positive:
        return rows
    if positive:
        return keep_top(rows, scores, share)
    return keep_bottom(rows, scores, 1 - share)


def purified(
    lower: RowSet, higher: RowSet, scores: Array, purity: tuple[float, float]
) -> tuple[RowSet, RowSet]:
    """Trim two sets whose (higher, lower) shares of positives are known."""
    negatives = class_part(lower, scores, purity[1], positive=False)
    return negatives, class_part(higher, scores, purity[0], positive=True)


def split_terms(sets: Sequence[RowSet], labelled: float, unlabeled: float) -> Terms:
    """Terms of these weights for (N, U's lower part, U's upper part, P).

    The term of an empty set drops out, as one part of U is with a prior of 0 or 1.
    """
    terms = [(labelled, 3, 0), (unlabeled, 3, 1), (unlabeled, 2, 0)]
    return Terms.of(4, [(z, a, b) for z, a, b in terms if sets[a] and sets[b]])


def _guess_weight(sets: Sequence[RowSet], fit: TrainingFit) -> float:
    """The weight of an unlabeled row that joins P or N, beside a labelled row's 1.

    Guesses from a poor ranking only reinforce its errors, and however many there
    are, they must not drown the labels.
    """
    n_low, n_middle, n_high = (rows.mass.sum() for rows in sets)
    skill = max(2 * auc(fit.held_out, sets[-1], sets[0]) - 1, 0)
    return skill**_SKILL_POWER * min(1.0, np.sqrt((n_low + n_high) / n_middle))
