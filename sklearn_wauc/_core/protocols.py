"""The three seams: what to rank, how to learn that, and what was learnt.

`weak.train` calls a supervision and a learner in turn. Neither calls the other.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from .curves import auc_of_terms
from .data import RowSet, Terms, clip_outlying_scores, join
from .types import Array


class Comparison(NamedTuple):
    """Weighted sets of rows, and the terms that rank some of them above others."""

    sets: list[RowSet]
    terms: Terms

    def part(self, mask: Array) -> "Comparison":
        """The sets' rows in a mask, with the terms that still have both their sets."""
        sets = [rows[mask[rows.rows]] for rows in self.sets]
        present = np.array([len(rows) > 0 for rows in sets])
        both_present = np.outer(present, present)
        return Comparison(sets, self.terms.changed(lambda z: z * both_present))


class Fit(Protocol):
    """A fitted scorer. It knows nothing of labels."""

    def score(self, rows: Any, /) -> Array:
        """Score new rows, given as its learner was: as `Features`, or as `Views`."""

    def check(self, width: int) -> None:
        """Refuse loaded arrays with which scoring could read outside an array."""
        return None


class TrainingFit(Fit, Protocol):
    """A fit that still has its training rows, so that they can be reweighted."""

    @property
    def scores(self) -> Array:
        """The score of every training row."""

    @property
    def held_out(self) -> Array:
        """The score that each training row would get if the fit had not seen it."""


FitType = TypeVar("FitType", bound=Fit, covariant=True)


class Learner(Protocol[FitType]):
    """Minimises given terms, without knowing where the rows' weights came from."""

    #: The supervision's sets, weighted `as_counts`. Their rows index a fit's scores.
    sets: list[RowSet]
    #: The `Views` of the rows that it and its fits read.
    reads: tuple[str, ...] = ("encoded",)
    #: Whether a row number means the same row in every fit.
    has_fixed_rows: bool = True

    def fit(self, sets: list[RowSet], terms: Terms) -> FitType:
        """One round. It may cut corners that `finish` makes up for."""

    def finish(
        self, fits: Sequence[TrainingFit], weights: Sequence[float]
    ) -> TrainingFit:
        """The final model: the weighted mean of these rounds, on one scale."""
        return SumOfFits(fits, np.divide(weights, score_deviations(fits, self.sets)))


class Supervision(Protocol):
    """What the labels say: sets, lowest first, their terms, and which rows to doubt.

    The sets may overlap. The methods are given the learner's version of them, or a
    `Comparison.part` of that. By default no row is doubted, so training takes one
    round.
    """

    sets: list[RowSet]
    terms: Terms
    #: Whether there may be very many sets, none of which is ever reweighted.
    has_many_sets: bool = False
    #: For each row, a number that it shares with the rows that must be in its fold.
    units: Array | None = None
    #: For each row, a small number that it shares with the rows labelled like it.
    #: ``None`` means those in the same sets.
    strata: Array | None = None
    #: What the lowest and the highest set are, as label codes.
    outer_codes: tuple[int, int] = (-1, 1)
    #: The share of the score for a second model, of the highest set over all others.
    hedge_share: float = 0.0

    def judge(self, sets: list[RowSet], scores: Array) -> float:
        """The AUC by which scores are reported and chosen; NaN if rows are too few."""
        return auc_of_terms(scores, sets, self.terms.main)

    def start(self, sets: list[RowSet], first: TrainingFit) -> None:
        """Look at the fit to the whole sets, before any row is reweighted."""
        return None

    def reweight(self, sets: list[RowSet], fit: TrainingFit) -> Comparison | None:
        """Weigh rows by an estimate, which `train` undoes if it ranks worse."""
        return None

    def trim(self, sets: list[RowSet], fit: TrainingFit) -> Comparison | None:
        """Drop rows by a rule that the user gave, which `train` always follows."""
        return None


@dataclass(frozen=True)
class SumOfFits(TrainingFit):
    """The fit that is a weighted sum of others."""

    fits: Sequence[TrainingFit]
    weights: Array

    @property
    def scores(self) -> Array:
        return self.weights @ [fit.scores for fit in self.fits]

    @property
    def held_out(self) -> Array:
        return self.weights @ [fit.held_out for fit in self.fits]

    def score(self, rows: Any) -> Array:
        return self.weights @ [fit.score(rows) for fit in self.fits]


def score_deviations(
    fits: Sequence[TrainingFit], sets: Sequence[RowSet]
) -> list[float]:
    """Each fit's standard deviation of scores over all the sets; 1 if it has none."""
    everyone = join(sets)
    return [
        everyone.deviation(clip_outlying_scores(fit.scores, sets)) or 1.0
        for fit in fits
    ]
